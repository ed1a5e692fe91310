package tolerance

import (
	"testing"

	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/methodtest"
)

func BenchmarkSign(b *testing.B) {
	m, pic := build(b, TNM, nil), methodtest.Scenes(TNM, 1)[0]
	for b.Loop() {
		methodtest.Sign(m, pic)
	}
}

// overWang runs a benchmark for each method on a tenth of the Wang images.
func overWang(b *testing.B, run func(b *testing.B, m method.Method, stored [][]byte)) {
	paths, signer := wangPaths(b), build(b, TNM, nil)
	var stored [][]byte
	for i := 0; i < len(paths); i += 10 {
		stored = append(stored, signFile(b, signer, paths[i]))
	}
	for _, def := range definitions {
		b.Run(def.Name, func(b *testing.B) {
			b.ReportAllocs()
			run(b, build(b, def, nil), stored)
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	overWang(b, func(b *testing.B, m method.Method, stored [][]byte) {
		for i := 0; b.Loop(); i++ {
			m.Load(stored[i%len(stored)])
		}
	})
}

func BenchmarkCompare(b *testing.B) {
	overWang(b, func(b *testing.B, m method.Method, stored [][]byte) {
		count := len(stored)
		signatures := make([]method.Signature, count)
		for i := range signatures {
			signatures[i] = m.Load(stored[i])
		}
		for i := 0; b.Loop(); i++ {
			signatures[i%count].Compare(signatures[(i+1+i/count%(count-1))%count])
		}
	})
}
