package storage

import (
	"cmp"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

const errOtherDisk = windows.ERROR_NOT_SAME_DEVICE

var (
	diskFull             = []error{windows.ERROR_DISK_FULL, windows.ERROR_HANDLE_DISK_FULL}
	exclusiveUnsupported []error
)

func attributes(info fs.FileInfo) *syscall.Win32FileAttributeData {
	return info.Sys().(*syscall.Win32FileAttributeData)
}

// isLink counts a junction too, which Go shows as an irregular file.
func isLink(info fs.FileInfo) bool {
	return info.Mode()&fs.ModeSymlink != 0 || !info.IsDir() && attributes(info).FileAttributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0
}

// changeStamp has only the creation time to go by on Windows.
func changeStamp(info fs.FileInfo) (changed int64, inode uint64) { return birthStamp(nil, "", info), 0 }

func birthStamp(_ *os.File, _ string, info fs.FileInfo) int64 {
	return attributes(info).CreationTime.Nanoseconds()
}

// accessStamp is constant, since a change of access leaves the version as it is.
func accessStamp(fs.FileInfo) uint32 { return 0 }

func linkCount(file *os.File, _ fs.FileInfo) (int, error) {
	var data windows.ByHandleFileInformation
	err := windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &data)
	return int(data.NumberOfLinks), err
}

func renameExclusively(from, to string) error {
	fromName, fromErr := windows.UTF16PtrFromString(from)
	toName, toErr := windows.UTF16PtrFromString(to)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	return windows.MoveFileEx(fromName, toName, windows.MOVEFILE_WRITE_THROUGH)
}
