package tolerance

//go:generate go run -C ../../dev/asm ./tolerance -pkg tolerance -out ../../method/tolerance/avo_amd64.s -stubs ../../method/tolerance/avo_amd64.go

const (
	// unit is the coordinate that stands for 1. It is a power of two, so that
	// distances taken in floating point from Describe's values are ours exactly.
	unit = 1024

	tileSize = 16

	// farAway is the squared norm of the points that fill up the last tile.
	farAway = 1 << 29
)

// line holds one number, or two 16-bit coordinates, for each point of a tile.
type line = [tileSize]int32

// points are the descriptions of a picture's blocks, in tiles. A tile's first
// line holds its points' squared norms and the others their coordinates.
type points struct {
	count, tileLines int
	lines            []line
}

// newPoints asks describe for the coordinates of each point; dimensions is even.
func newPoints(count, dimensions int, describe func(point int, coordinates []int16)) points {
	p := points{count: count, tileLines: 1 + dimensions/2}
	p.lines = make([]line, p.tiles()*p.tileLines)
	coordinates := make([]int16, dimensions)
	for point := range p.tiles() * tileSize {
		tile := p.tile(point / tileSize)
		lane := point % tileSize
		if point >= count {
			tile[0][lane] = farAway
			continue
		}
		describe(point, coordinates)
		for i := range dimensions / 2 {
			low, high := int32(coordinates[2*i]), int32(coordinates[2*i+1])
			tile[0][lane] += low*low + high*high
			tile[1+i][lane] = low | high<<16
		}
	}
	return p
}

func (p *points) tiles() int { return (p.count + tileSize - 1) / tileSize }

func (p *points) tile(i int) []line { return p.lines[i*p.tileLines:][:p.tileLines] }

var measure = measurePlain

// measurePlain takes the squared distances between two tiles, and marks in a word
// for each left point the right points whose square is below limit.
func measurePlain(squares *[tileSize]line, near *[tileSize]uint16, left, right []line, limit int32) {
	for i := range squares {
		near[i] = 0
		for j := range tileSize {
			square := left[0][i] + right[0][j]
			for k := 1; k < len(left); k++ {
				a, b := left[k][i], right[k][j]
				square -= 2 * ((a&0xffff)*(b&0xffff) + (a>>16)*(b>>16))
			}
			squares[i][j] = square
			if square < limit {
				near[i] |= 1 << j
			}
		}
	}
}
