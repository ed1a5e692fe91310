//go:build (amd64 || arm64) && !static

package onnxruntime

import (
	"syscall"
	"unicode/utf16"
	"unsafe"
)

func findSymbol(library, name string) (uintptr, error) {
	handle, err := syscall.LoadLibrary(library)
	if err != nil {
		return 0, err
	}
	return syscall.GetProcAddress(handle, name)
}

// callC calls a C function whose arguments and result are all integers or pointers.
func callC(function uintptr, args ...uintptr) uintptr {
	result, _, _ := syscall.SyscallN(function, args...)
	return result
}

// cPath spells a file name as the runtime's ORTCHAR_T does.
func cPath(name string) *byte {
	return (*byte)(unsafe.Pointer(&utf16.Encode([]rune(name + "\x00"))[0]))
}
