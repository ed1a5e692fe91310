package closelook

import (
	"cmp"
	"image"
	"maps"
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
	// and a change of tone explain, the worst first.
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

// A cellSet holds some cells of a picture, by column and row, with how far each differs.
type cellSet map[image.Point]float32

// A cluster is some cells that only small gaps part.
type cluster struct {
	bounds image.Rectangle // in cells
	worst  image.Point
	excess float32 // of the worst
}

// clusters returns the worst first. It empties the set.
func (s cellSet) clusters() (clusters []cluster) {
	cells := slices.SortedFunc(maps.Keys(s), func(a, b image.Point) int {
		return cmp.Or(cmp.Compare(s[b], s[a]), cmp.Compare(a.Y, b.Y), cmp.Compare(a.X, b.X))
	})
	for _, cell := range cells {
		if excess, left := s[cell]; left {
			clusters = append(clusters, cluster{bounds: s.takeAround(cell), worst: cell, excess: excess})
		}
	}
	return clusters
}

// takeAround removes a cell's cluster, and returns its bounds.
func (s cellSet) takeAround(start image.Point) (bounds image.Rectangle) {
	const reach = 2
	delete(s, start)
	for pending := []image.Point{start}; len(pending) > 0; pending = pending[1:] {
		cell := pending[0]
		bounds = bounds.Union(image.Rect(cell.X, cell.Y, cell.X+1, cell.Y+1))
		for y := cell.Y - reach; y <= cell.Y+reach; y++ {
			for x := cell.X - reach; x <= cell.X+reach; x++ {
				if _, left := s[image.Pt(x, y)]; left {
					delete(s, image.Pt(x, y))
					pending = append(pending, image.Pt(x, y))
				}
			}
		}
	}
	return bounds
}

func regionsOf(clusters []cluster, size image.Point) (regions []picture.Region) {
	for _, c := range clusters[:min(len(clusters), maxRegions)] {
		box := image.Rectangle{Min: c.bounds.Min.Mul(cellSide), Max: c.bounds.Max.Mul(cellSide)}
		regions = append(regions, regionOf(box.Intersect(image.Rectangle{Max: size}), size))
	}
	return regions
}

func regionOf(box image.Rectangle, size image.Point) picture.Region {
	width, height := float64(size.X), float64(size.Y)
	return picture.Region{
		X: float64(box.Min.X) / width, Y: float64(box.Min.Y) / height,
		Width: float64(box.Dx()) / width, Height: float64(box.Dy()) / height,
	}
}

// regions leaves out specks.
func (m *marks) regions() []picture.Region {
	const fewest = 4 // pixels in a cell
	cells := cellSet{}
	for i, differs := range m.differs {
		if differs {
			cells[image.Pt(i%m.size.X, i/m.size.X).Div(cellSide)]++
		}
	}
	maps.DeleteFunc(cells, func(_ image.Point, pixels float32) bool { return pixels < fewest })
	return regionsOf(cells.clusters(), m.size)
}
