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
	return stat.Ctim.Nano(), stat.Ino
}

// birthStamp tells a file from an earlier one that had its inode. It is 0 on a disk that
// does not say. The file is at a path below an open folder, or for "" is the open file itself.
func birthStamp(at *os.File, path string, _ fs.FileInfo) int64 {
	const flags = unix.AT_EMPTY_PATH | unix.AT_SYMLINK_NOFOLLOW | unix.AT_STATX_DONT_SYNC
	var stat unix.Statx_t
	if unix.Statx(int(at.Fd()), path, flags, unix.STATX_BTIME, &stat) != nil || stat.Mask&unix.STATX_BTIME == 0 {
		return 0
	}
	return stat.Btime.Sec*1e9 + int64(stat.Btime.Nsec)
}

func renameExclusively(from, to string) error {
	return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
}
