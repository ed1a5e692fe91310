package dinov2

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
)

// checkpoint is a safetensors file: the length of a JSON header, the header, and the
// tensors' bytes. It remembers the first tensor that it could not give.
type checkpoint struct {
	tensors map[string]tensorInfo
	data    []byte
	err     error
}

type tensorInfo struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

func readCheckpoint(file []byte) (*checkpoint, error) {
	const prefix = 8
	if len(file) < prefix || binary.LittleEndian.Uint64(file) > uint64(len(file)-prefix) {
		return nil, errors.New("the weights are not a whole safetensors file")
	}
	end := prefix + binary.LittleEndian.Uint64(file)
	c := &checkpoint{data: file[end:]}
	if err := json.Unmarshal(file[prefix:end], &c.tensors); err != nil {
		return nil, fmt.Errorf("the weights are not a safetensors file: %w", err)
	}
	return c, nil
}

// floats returns a tensor, or zeros if the file has none of that name and shape.
func (c *checkpoint) floats(name string, shape ...int) []float32 {
	count := 1
	for _, length := range shape {
		count *= length
	}
	values := make([]float32, count)
	info := c.tensors[name]
	from, to := info.Offsets[0], info.Offsets[1]
	if info.Type != "F32" || !slices.Equal(info.Shape, shape) || from < 0 || to < from || to > len(c.data) || to-from != 4*count {
		if c.err == nil {
			c.err = fmt.Errorf("the weights lack %s as %v 32-bit floats", name, shape)
		}
		return values
	}
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(c.data[from+4*i:]))
	}
	return values
}
