// Package system decodes with the machine's own libavif and libwebp, where they are
// installed. They are several times faster than the decoders that are built in, which
// remain for other machines and for whatever these refuse.
package system

import "sync"

// library returns a function that loads a library at its first call, and returns nil if
// it is not installed. The names are of the versions whose interface bind expects.
func library[T any](names []string, bind func(functions *T) map[string]any) func() *T {
	return sync.OnceValue(func() *T {
		functions := new(T)
		for _, name := range names {
			if load(name, bind(functions)) {
				return functions
			}
		}
		return nil
	})
}
