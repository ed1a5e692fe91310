package neural

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/plane"
	"github.com/nearset-search/nearset/internal/method/neural/onnxruntime"
)

const largestSide = 2048

// size is a width and a height, or the length of a shorter side alone.
type size struct {
	Width   int `json:"width,omitempty"`
	Height  int `json:"height,omitempty"`
	Shorter int `json:"shortest_edge,omitempty"`
}

func square(side int) size { return size{Width: side, Height: side} }

// preprocessing turns a picture into a network's input: it is resized, its centre is
// cropped, and each channel's values v become v·Gain + Offset.
type preprocessing struct {
	Resize   size       `json:"resize"`
	Crop     size       `json:"crop"`
	Bilinear bool       `json:"bilinear,omitempty"`
	Gain     [3]float32 `json:"gain"`
	Offset   [3]float32 `json:"offset"`
}

func (p preprocessing) validate() error {
	resized := p.Resize
	if resized.Shorter != 0 {
		resized = square(resized.Shorter)
	}
	if min(p.Crop.Width, p.Crop.Height) < 1 || p.Crop.Width > resized.Width || p.Crop.Height > resized.Height || max(resized.Width, resized.Height) > largestSide {
		return fmt.Errorf("pictures must be resized to at most %d pixels a side, and cropped within that", largestSide)
	}
	if slices.ContainsFunc(p.Gain[:], func(gain float32) bool { return !(gain > 0 && gain < 1e6) }) {
		return errors.New("each channel needs a deviation above zero")
	}
	return nil
}

// normalising sets the gains and offsets for (v·rescale − mean) / deviation.
func (p preprocessing) normalising(rescale float32, mean, deviation [3]float32) preprocessing {
	for c := range mean {
		p.Gain[c] = rescale / deviation[c]
		p.Offset[c] = -mean[c] / deviation[c]
	}
	return p
}

func (p preprocessing) scale() picture.Scale {
	return picture.Scale{Side: max(p.Resize.Shorter, p.Resize.Width, p.Resize.Height), Shorter: true}
}

// tensor returns a batch of one picture. It is resampled as Pillow does, since that is what networks are trained on.
func (p preprocessing) tensor(pic *picture.Picture) onnxruntime.Tensor {
	resized := p.Resize
	if shorter := min(pic.Width, pic.Height); resized.Shorter != 0 {
		resized = size{Width: resized.Shorter * pic.Width / shorter, Height: resized.Shorter * pic.Height / shorter}
	}
	kernel := plane.Bicubic
	if p.Bilinear {
		kernel = plane.Bilinear
	}
	crop := image.Pt(p.Crop.Width, p.Crop.Height)
	scaler := kernel.ScalerOver(image.Pt(pic.Width, pic.Height), crop, centre(resized.Width, crop.X), centre(resized.Height, crop.Y))

	area := p.Crop.Width * p.Crop.Height
	values := make([]float32, 3*area)
	for c, pix := range [][]uint8{pic.R, pic.G, pic.B} {
		channel := values[c*area:][:area]
		scaler.PartInto(channel, pix, image.Rectangle{Max: crop})
		for i, value := range channel {
			channel[i] = value*p.Gain[c] + p.Offset[c]
		}
	}
	return onnxruntime.Tensor{Shape: []int64{1, 3, int64(p.Crop.Height), int64(p.Crop.Width)}, Floats: values}
}

// centre is the part of an axis that remains when it is resized and then cropped.
func centre(resized, cropped int) plane.Span {
	margin := (resized - cropped) / 2
	return plane.Span{Start: float64(margin) / float64(resized), Length: float64(cropped) / float64(resized)}
}

// configuredSize is a size as transformers spells it. What a bare number means depends on the model.
type configuredSize struct {
	size
	number int
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *configuredSize) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &s.number) == nil {
		return nil
	}
	return json.Unmarshal(data, &s.size)
}

// parseProcessor reads the preprocessor_config.json of transformers.
func parseProcessor(file []byte) (preprocessing, error) {
	const pillowBilinear = 2
	config := struct {
		Size      configuredSize `json:"size"`
		CropSize  configuredSize `json:"crop_size"`
		Crops     *bool          `json:"do_center_crop"`
		CropShare float64        `json:"crop_pct"`
		Resample  int            `json:"resample"`
		Rescales  bool           `json:"do_rescale"`
		Rescale   float32        `json:"rescale_factor"`
		Normalise bool           `json:"do_normalize"`
		Mean      [3]float32     `json:"image_mean"`
		Deviation [3]float32     `json:"image_std"`
	}{Resample: pillowBilinear, Rescales: true, Rescale: 1.0 / 255, Normalise: true}
	if err := json.Unmarshal(file, &config); err != nil {
		return preprocessing{}, err
	}
	crop := cmp.Or(config.CropSize.size, square(config.CropSize.number))
	if config.Crops != nil && !*config.Crops {
		crop = size{}
	}
	p := preprocessing{Resize: config.Size.size, Bilinear: config.Resample == pillowBilinear}
	if side := config.Size.number; side != 0 {
		p.Resize = square(side)
		if crop == square(side) || config.CropShare > 0 {
			p.Resize = size{Shorter: side}
		}
	}
	p.Crop = cmp.Or(crop, square(p.Resize.Shorter), p.Resize)
	if side := p.Resize.Shorter; side != 0 && config.CropShare > 0 {
		// ConvNeXt's processor, which ResNets use too, stretches pictures from 384 pixels up.
		p.Resize = size{Shorter: int(float64(side) / config.CropShare)}
		if side >= 384 {
			p.Resize = square(side)
		}
	}
	if !config.Rescales {
		config.Rescale = 1
	}
	if !config.Normalise {
		config.Mean, config.Deviation = [3]float32{}, [3]float32{1, 1, 1}
	}
	p = p.normalising(config.Rescale, config.Mean, config.Deviation)
	return p, p.validate()
}

// parseTimm reads the config.json of timm.
func parseTimm(file []byte) (preprocessing, error) {
	var config struct {
		Pretrained struct {
			Input         [3]int     `json:"input_size"`
			Interpolation string     `json:"interpolation"`
			CropShare     float64    `json:"crop_pct"`
			CropMode      string     `json:"crop_mode"`
			Mean          [3]float32 `json:"mean"`
			Deviation     [3]float32 `json:"std"`
		} `json:"pretrained_cfg"`
	}
	if err := json.Unmarshal(file, &config); err != nil {
		return preprocessing{}, err
	}
	c := config.Pretrained
	share := cmp.Or(c.CropShare, 0.875)
	p := preprocessing{Crop: size{Width: c.Input[2], Height: c.Input[1]}, Bilinear: c.Interpolation == "bilinear"}
	p.Resize = size{Width: int(float64(p.Crop.Width) / share), Height: int(float64(p.Crop.Height) / share)}
	if c.CropMode != "squash" {
		p.Resize = size{Shorter: max(p.Resize.Width, p.Resize.Height)}
	}
	p = p.normalising(1.0/255, c.Mean, c.Deviation)
	return p, p.validate()
}
