// Package quantiser shortens byte vectors, as package vector has them, to codes from which their
// dot products with a query can be estimated. Its results are the same on every processor.
//
// It is product quantisation with four bits for each part of a vector, so that the query's
// products with all of a part's words fit one register, in which a shuffle looks up many codes at once.
package quantiser

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/nearset-search/nearset/internal/base/kmeans"
)

//go:generate go run -C ../../dev/asm ./quantiser -out ../../base/quantiser/avo_amd64.s -stubs ../../base/quantiser/avo_amd64.go -pkg quantiser

const (
	// Words is how many values each part of a vector is rounded to.
	Words = 16

	// Codes are kept in blocks. A block has a line of blockRows bytes for every two parts.
	blockRows = 64
)

// Codebook has Words bytes for each dimension: what each word of its part holds there.
// Of p parts, part i has the dimensions i, i+p, i+2p and so on, which evens out their energy.
type Codebook []byte

func (c Codebook) dims() int { return len(c) / Words }

// parts have two dimensions each, or four in a long vector, whose errors average out better.
func (c Codebook) parts() int {
	const longestShort = 256
	if c.dims() > longestShort {
		return c.dims() / 4
	}
	return c.dims() / 2
}

func (c Codebook) line(dimension int) *[Words]byte { return (*[Words]byte)(c[dimension*Words:]) }

// Train clusters each part of a sample, of one row at least.
func Train(ctx context.Context, sample []byte, dims int) (Codebook, error) {
	const padded = 32 // the shortest vector that kmeans takes
	c, count := make(Codebook, dims*Words), len(sample)/dims
	points, random := make([]byte, count*padded), rand.New(rand.NewPCG(1, 1))
	for part := range c.parts() {
		for d := part; d < dims; d += c.parts() {
			for row := range count {
				points[row*padded+d/c.parts()] = sample[row*dims+d]
			}
		}
		words := kmeans.Seed(points, padded, Words, random)
		if err := words.Fit(ctx, points, 1); err != nil {
			return nil, err
		}
		for d := part; d < dims; d += c.parts() {
			for word := range Words {
				c.line(d)[word] = words.Row(word)[d/c.parts()]
			}
		}
	}
	return c, nil
}

// CodeBytes is the size of the codes of so many rows.
func (c Codebook) CodeBytes(rows int) int { return blocksOf(rows) * c.blockBytes() }

func (c Codebook) blockBytes() int { return blockRows * c.parts() / 2 }

func blocksOf(rows int) int { return (rows + blockRows - 1) / blockRows }

// placeOf is a row's byte in each line of its block. The kernels add even and odd bytes
// apart, so the first half of the rows have the even ones.
func placeOf(row int) int { return row%(blockRows/2)*2 + row%blockRows/(blockRows/2) }

// Encode writes the codes of rows into codes, which has CodeBytes zeros.
func (c Codebook) Encode(codes, rows []byte) {
	dims, parts := c.dims(), c.parts()
	for row := range len(rows) / dims {
		block := codes[row/blockRows*c.blockBytes()+placeOf(row):]
		for part := range parts {
			block[part/2*blockRows] |= c.nearestWord(rows[row*dims:][:dims], part, parts) << (part % 2 * 4)
		}
	}
}

func (c Codebook) nearestWord(row []byte, part, parts int) byte {
	var distances [Words]int32
	for d := part; d < len(row); d += 2 * parts {
		first, second := signed(row[d]), signed(row[d+parts])
		ofFirst, ofSecond := c.line(d), c.line(d+parts)
		for word := range distances {
			a, b := first-signed(ofFirst[word]), second-signed(ofSecond[word])
			distances[word] += a*a + b*b
		}
	}
	nearest := int32(math.MaxInt32)
	for word, distance := range &distances {
		nearest = min(nearest, distance*Words+int32(word))
	}
	return byte(nearest % Words)
}

func signed(b byte) int32 { return int32(int8(b)) }
