package storage

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// changeStamp tells apart files that have the same size and modification time.
func changeStamp(info fs.FileInfo) (changed int64, inode uint64) {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ctimespec.Nano(), stat.Ino
}

// birthStamp tells a file from an earlier one that had its inode.
func birthStamp(_ *os.File, _ string, info fs.FileInfo) int64 {
	return info.Sys().(*syscall.Stat_t).Birthtimespec.Nano()
}

func renameExclusively(from, to string) error { return unix.RenamexNp(from, to, unix.RENAME_EXCL) }
