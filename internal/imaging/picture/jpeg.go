package picture

import (
	"image"

	"github.com/nearset-search/nearset/internal/imaging/jpegscale"
)

func readJPEG(data []byte) (header, error) {
	file, err := jpegscale.Parse(data)
	if err != nil {
		return header{}, err
	}
	h := header{stored: file.Size, orientation: jpegOrientation(file), source: &reduced{file: file}}
	h.describe = func(v *inventory) { v.addJPEG(file, data) }
	h.frames = func() []frameHeader {
		frames := []frameHeader{{header: h}}
		for _, extra := range extraImages(file, data) {
			if extra.role == frameImage {
				next, err := readJPEG(extra.data)
				frames = append(frames, frameHeader{header: next, err: err})
			}
		}
		return frames
	}
	return h, nil
}

// reduced decodes a JPEG at the scale that each picture needs.
type reduced struct {
	file    *jpegscale.File
	decoded []decodedPlan
}

type decodedPlan struct {
	jpegscale.Plan
	*jpegscale.Image
}

func (s *reduced) inked() bool {
	return s.file.Model == jpegscale.CMYK || s.file.Model == jpegscale.YCCK
}

func (s *reduced) plan(part image.Rectangle, side int) jpegscale.Plan {
	if s.inked() {
		side *= inkDetail
	}
	// A fingerprint or a preview of a large photo can do with half the chroma, as a JPEG of it
	// would have. It then shares one decoding with the methods' smaller pictures.
	const leastPreview = 384
	if side >= leastPreview && 4*side <= max(part.Dx(), part.Dy()) {
		return s.file.PlanChroma(part, side, side/2)
	}
	return s.file.Plan(part, side)
}

func (s *reduced) raster(part image.Rectangle, side int) (raster, error) {
	plan := s.plan(part, side)
	img, err := s.decode(plan)
	if err != nil {
		return raster{}, err
	}
	r := raster{origin: plan.Rect.Min}
	if s.inked() {
		r.layers = []layer{inkLayer(img.Planes, s.file.Model)}
		return r, nil
	}
	if s.file.Model == jpegscale.YCbCr {
		r.matrix = &jfif
	}
	for _, p := range img.Planes {
		l := planeLayer(p.Pix, p.Stride, p.Size)
		l.across, l.down = pitch{p.Pixels.X, p.Samples.X}, pitch{p.Pixels.Y, p.Samples.Y}
		r.layers = append(r.layers, l)
	}
	return r, nil
}

func (s *reduced) decode(plan jpegscale.Plan) (*jpegscale.Image, error) {
	for _, d := range s.decoded {
		if d.Plan == plan {
			return d.Image, nil
		}
	}
	// Other scales of the same part are kept; another part is seldom asked for twice.
	if len(s.decoded) > 0 && s.decoded[0].Rect != plan.Rect {
		s.release()
	}
	img, err := s.file.Decode(plan)
	if err == nil {
		s.decoded = append(s.decoded, decodedPlan{plan, img})
	}
	return img, err
}

func (s *reduced) memory(part image.Rectangle, side int) int64 {
	// Planes kept from smaller scales come to less than as much again.
	return 2 * s.file.Memory(s.plan(part, side))
}

func (s *reduced) release() {
	for _, d := range s.decoded {
		d.Release()
	}
	s.decoded = nil
}
