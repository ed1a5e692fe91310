//go:build !(linux || darwin) || !(amd64 || arm64) || static

package system

func load(string, map[string]any) bool { return false }
