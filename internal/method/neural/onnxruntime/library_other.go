//go:build !(linux || darwin || windows) || !(amd64 || arm64) || static

package onnxruntime

func findSymbol(string, string) (uintptr, error) { return 0, errStaticBuild }

func callC(uintptr, ...uintptr) uintptr { panic(errStaticBuild) }

func cPath(name string) *byte { return cString(name) }
