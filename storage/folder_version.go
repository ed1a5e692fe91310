package storage

import (
	"encoding/binary"
	"io/fs"
	"strconv"

	"github.com/cespare/xxhash/v2"
)

func describeFile(key string, info fs.FileInfo, born int64) Object {
	_, inode := changeStamp(info)
	content := hashOf(info.Size(), info.ModTime().UnixNano(), born, int64(inode))
	return Object{
		Key:      key,
		Size:     info.Size(),
		Version:  version(info),
		Content:  strconv.FormatUint(content, 36),
		Access:   accessStamp(info),
		Modified: info.ModTime(),
	}
}

// version is kept in indexes, so a change to it has every file read again.
func version(info fs.FileInfo) string {
	changed, inode := changeStamp(info)
	return strconv.FormatUint(hashOf(info.Size(), info.ModTime().UnixNano(), changed, int64(inode)), 36)
}

func hashOf(fields ...int64) uint64 {
	stamp := make([]byte, 0, 32)
	for _, field := range fields {
		stamp = binary.LittleEndian.AppendUint64(stamp, uint64(field))
	}
	return xxhash.Sum64(stamp)
}
