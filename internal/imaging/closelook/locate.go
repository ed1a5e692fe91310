package closelook

import (
	"cmp"
	"image"
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// Located says where a picture a lies in a picture b, and where they differ.
type Located struct {
	// Aligned is false for unrelated pictures, of which nothing more is known.
	Aligned bool

	// Placement takes the places of a to b.
	Placement plane.Projection

	// Regions are the parts of a that differ from b by more than resampling, compression
	// and a change of tone explain, the largest first.
	Regions []picture.Region
}

const maxRegions = 50

// Locate compares the first frames of two files. It needs no more than [Memory].
func Locate(a, b *picture.File) (Located, error) {
	found, err := compareFirstFrames(open(a), open(b), nil)
	return found.Located, err
}

// reversed is for the same pictures in the other order.
func (l Located) reversed() Located {
	if !l.Aligned {
		return l
	}
	other := Located{Aligned: true, Placement: l.Placement.Inverse()}
	for _, region := range l.Regions {
		low, high := plane.Place{X: 1, Y: 1}, plane.Place{}
		for _, corner := range plane.Corners {
			p := l.Placement.At(plane.Place{X: region.X + corner.X*region.Width, Y: region.Y + corner.Y*region.Height})
			low = plane.Place{X: max(min(low.X, p.X), 0), Y: max(min(low.Y, p.Y), 0)}
			high = plane.Place{X: min(max(high.X, p.X), 1), Y: min(max(high.Y, p.Y), 1)}
		}
		if high.X > low.X && high.Y > low.Y {
			other.Regions = append(other.Regions, picture.Region{X: low.X, Y: low.Y, Width: high.X - low.X, Height: high.Y - low.Y})
		}
	}
	return other
}

// A cellSet holds some cells of a picture, by column and row.
type cellSet map[image.Point]bool

// regions returns a box for each cluster of the cells, in a picture of some size. It empties the set.
func (s cellSet) regions(size image.Point) []picture.Region {
	var boxes []image.Rectangle
	for cell := range s {
		boxes = append(boxes, s.takeCluster(cell).Intersect(image.Rectangle{Max: size}))
	}
	slices.SortFunc(boxes, func(a, b image.Rectangle) int {
		return cmp.Or(cmp.Compare(area(b.Size()), area(a.Size())), cmp.Compare(a.Min.Y, b.Min.Y), cmp.Compare(a.Min.X, b.Min.X))
	})
	var regions []picture.Region
	width, height := float64(size.X), float64(size.Y)
	for _, box := range boxes[:min(len(boxes), maxRegions)] {
		regions = append(regions, picture.Region{
			X: float64(box.Min.X) / width, Y: float64(box.Min.Y) / height,
			Width: float64(box.Dx()) / width, Height: float64(box.Dy()) / height,
		})
	}
	return regions
}

// takeCluster removes the cells that small gaps join to start, and returns their bounds in pixels.
func (s cellSet) takeCluster(start image.Point) (bounds image.Rectangle) {
	const reach = 2
	delete(s, start)
	for pending := []image.Point{start}; len(pending) > 0; pending = pending[1:] {
		cell := pending[0]
		bounds = bounds.Union(image.Rect(cell.X, cell.Y, cell.X+1, cell.Y+1))
		for y := cell.Y - reach; y <= cell.Y+reach; y++ {
			for x := cell.X - reach; x <= cell.X+reach; x++ {
				if near := image.Pt(x, y); s[near] {
					delete(s, near)
					pending = append(pending, near)
				}
			}
		}
	}
	return image.Rectangle{Min: bounds.Min.Mul(cellSide), Max: bounds.Max.Mul(cellSide)}
}

// regions leaves out specks.
func (m *marks) regions() []picture.Region {
	const fewest = 4 // pixels in a cell
	counts, cells := map[image.Point]int{}, cellSet{}
	for i, differs := range m.differs {
		if !differs {
			continue
		}
		cell := image.Pt(i%m.size.X, i/m.size.X).Div(cellSide)
		counts[cell]++
		if counts[cell] == fewest {
			cells[cell] = true
		}
	}
	return cells.regions(m.size)
}
