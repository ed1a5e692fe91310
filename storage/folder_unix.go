//go:build unix

package storage

import (
	"io/fs"
	"os"
	"syscall"
)

const errOtherDisk = syscall.EXDEV

var (
	diskFull             = []error{syscall.ENOSPC, syscall.EDQUOT}
	exclusiveUnsupported = []error{syscall.EINVAL, syscall.ENOTSUP, syscall.ENOSYS}
)

func isLink(info fs.FileInfo) bool { return info.Mode()&fs.ModeSymlink != 0 }

func linkCount(_ *os.File, info fs.FileInfo) (int, error) {
	return int(info.Sys().(*syscall.Stat_t).Nlink), nil
}

// accessStamp changes with a file's mode, owner and number of names.
func accessStamp(info fs.FileInfo) uint32 {
	stat := info.Sys().(*syscall.Stat_t)
	return uint32(hashOf(int64(info.Mode()), int64(stat.Uid), int64(stat.Gid), int64(stat.Nlink)))
}
