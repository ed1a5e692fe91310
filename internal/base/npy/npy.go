// Package npy reads and writes arrays in NumPy's .npy format.
package npy

import (
	"encoding/binary"
	"fmt"
	"strings"
)

const magic = "\x93NUMPY"

// Header starts a file in version 1.0 of the format. The values follow it row after
// row, as dtype says: "<f4" is little-endian float32.
func Header(dtype string, rows, columns int) []byte {
	const version, lengthBytes, alignment = "\x01\x00", 2, 64
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%d, %d), }", dtype, rows, columns)
	unpadded := len(magic) + len(version) + lengthBytes + len(text)
	text += strings.Repeat(" ", alignment-1-unpadded%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic+version), uint16(len(text))), text...)
}
