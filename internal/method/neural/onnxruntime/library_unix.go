//go:build (linux || darwin) && (amd64 || arm64) && !static

package onnxruntime

import "github.com/ebitengine/purego"

func findSymbol(library, name string) (uintptr, error) {
	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return 0, err
	}
	return purego.Dlsym(handle, name)
}

// callC calls a C function whose arguments and result are all integers or pointers.
func callC(function uintptr, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}

// cPath spells a file name as the runtime's ORTCHAR_T does.
func cPath(name string) *byte { return cString(name) }
