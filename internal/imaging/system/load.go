//go:build (linux || darwin) && (amd64 || arm64) && !static

package system

import "github.com/ebitengine/purego"

// load points each of the Go functions at the library's function of that name.
func load(name string, functions map[string]any) bool {
	handle, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return false
	}
	for symbol, function := range functions {
		address, err := purego.Dlsym(handle, symbol)
		if err != nil {
			return false
		}
		purego.RegisterFunc(function, address)
	}
	return true
}
