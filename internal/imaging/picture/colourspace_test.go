package picture

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/imaging/scene"
)

// profileOf has the X and Y of three primaries, and a gamma.
func profileOf(primaries [6]float64, gamma float64) string {
	be := binary.BigEndian
	table := be.AppendUint32(make([]byte, 128), 4)
	var data []byte
	for i, name := range []string{"rXYZ", "gXYZ", "bXYZ", "gTRC"} {
		table = be.AppendUint64(append(table, name...), uint64(128+4+4*12+len(data))<<32)
		if i < 3 {
			data = be.AppendUint32(append(data, "XYZ ...."...), uint32(primaries[2*i]*65536))
			data = be.AppendUint32(data, uint32(primaries[2*i+1]*65536))
		}
	}
	return string(table) + string(be.AppendUint16(append(data, "curv....\x00\x00\x00\x01"...), uint16(gamma*256)))
}

func TestAColourSpaceIsHeldWhateverStatesIt(t *testing.T) {
	srgb := [6]float64{0.4361, 0.2225, 0.3851, 0.7169, 0.1431, 0.0606}
	p3 := [6]float64{0.5151, 0.2412, 0.2920, 0.6922, 0.1571, 0.0666}
	png, jpeg := encode(t, "png", scene.Draw(3, 16, 16)), encode(t, "jpeg", scene.Draw(3, 16, 16))
	profiled := func(primaries [6]float64, gamma float64) []byte {
		return withSegment(jpeg, markerProfile, "ICC_PROFILE\x00\x01\x01"+profileOf(primaries, gamma))
	}
	heic := func(primaries, curve byte) []byte {
		file := testenv.Read(t, "testdata", "10-bit-709.heic")
		copy(file[bytes.Index(file, []byte("nclx"))+4:], []byte{0, primaries, 0, curve})
		return file
	}
	spaces := map[string][][]byte{
		"sRGB":   {png, profiled(srgb, 2.2), heic(1, 13), withChunk(png, "gAMA", "\x00\x00\xb1\x8f")},
		"P3":     {profiled(p3, 2.2), heic(12, 13), withChunk(png, "cICP", "\x0c\x0d\x00\x01")},
		"linear": {profiled(srgb, 1), heic(1, 8), withChunk(png, "gAMA", "\x00\x01\x86\xa0")},
		"HDR":    {heic(9, 16), withChunk(png, "cICP", "\x09\x10\x00\x01")},
	}
	for name, files := range spaces {
		for i, file := range files {
			for other, keepers := range spaces {
				lacks := mustOpen(t, keepers[0]).Lacks(mustOpen(t, file))&ColourProfile != 0
				if want := name != other && name != "sRGB"; lacks != want {
					t.Errorf("%s lacks file %d in %s: %v", other, i, name, lacks)
				}
			}
		}
	}
}
