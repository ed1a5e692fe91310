package picture

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"github.com/nearset-search/nearset/internal/imaging/hevc"
	"github.com/nearset-search/nearset/internal/imaging/jpegscale"
)

// A reader reads the header of one format.
type reader func(data []byte) (header, error)

// has reports whether data holds one of the signatures at offset.
func has(data []byte, offset int, signatures ...string) bool {
	for _, s := range signatures {
		if len(data) >= offset+len(s) && string(data[offset:offset+len(s)]) == s {
			return true
		}
	}
	return false
}

func recognise(data []byte) (format string, read reader, err error) {
	switch {
	case has(data, 0, "\xff\xd8\xff"):
		return "jpeg", readJPEG, nil
	case has(data, 0, "\x89PNG\r\n\x1a\n"):
		return "png", readPNG, nil
	case has(data, 0, "GIF87a", "GIF89a"):
		return "gif", readGIF, nil
	case has(data, 0, "RIFF") && has(data, 8, "WEBP"):
		return "webp", readWebP, nil
	case has(data, 0, "BM") && has(data, 15, "\x00\x00\x00"):
		return "bmp", readBMP, nil
	case has(data, 0, "II*\x00", "MM\x00*") && !has(data, 8, "CR\x02"):
		return "tiff", readTIFF, nil
	case hasBrand(data, "avif", "avis"):
		return "avif", readAVIF, nil
	case hasBrand(data, "heic", "heix", "heim", "heis"):
		return "heic", readHEIC, nil
	case len(data) == 0:
		return "", nil, errors.New("the file is empty")
	case has(data, 0, "version https://git-lfs."):
		return "", nil, errors.New("the file is a Git LFS pointer, not the image that it stands for")
	}
	return "", nil, refuseOther(data)
}

const cameraRaw = "camera raw"

// refuseOther says what a file is that is in no format that is read.
func refuseOther(data []byte) error {
	switch {
	case has(data, 0, "II+\x00", "MM\x00+"):
		return unsupported("BigTIFF")
	case has(data, 0, "FUJIFILMCCD-RAW", "IIRO", "IIRS", "MMOR", "IIU\x00", "\x00MRM", "FOVb"),
		has(data, 6, "HEAPCCDR"), has(data, 8, "CR\x02", "crx "):
		return unsupported(cameraRaw)
	}
	detected := mimetype.Detect(data)
	mediaType, _, _ := strings.Cut(detected.String(), ";")
	name := fmt.Sprintf("%s (%s)", strings.ToUpper(strings.TrimPrefix(detected.Extension(), ".")), mediaType)
	switch {
	case detected.Extension() == "":
		return refusal("the file is not an image, or is in an unknown format")
	case mediaType == "text/plain":
		return refusal("the file is text, not an image")
	case strings.HasPrefix(mediaType, "image/"), strings.HasPrefix(mediaType, "video/"), mediaType == "application/pdf":
		return unsupported(name)
	}
	return refusal("the file is " + name + ", not an image")
}

// A refusal turns away a file that may well be sound.
type refusal string

func (r refusal) Error() string { return string(r) }

func unsupported(format string) error { return refusal(format + " is not supported") }

func panicError(cause any) error { return fmt.Errorf("the decoder failed: %v", cause) }

// catch, when deferred, turns a decoder's panic into an error.
func catch(result *error) {
	if cause := recover(); cause != nil {
		*result = panicError(cause)
	}
}

// explain, when deferred, puts a decoder's error or panic in words for the file's owner.
func explain(format string, result *error) {
	if cause := recover(); cause != nil {
		*result = panicError(cause)
	}
	err := *result
	name := strings.Replace(strings.ToUpper(format), "WEBP", "WebP", 1)
	_, refused := errors.AsType[refusal](err)
	_, rareJPEG := errors.AsType[jpegscale.UnsupportedError](err)
	_, rareHEIC := errors.AsType[hevc.UnsupportedError](err)
	switch {
	case err == nil || refused || rareJPEG || rareHEIC:
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, jpegscale.ErrTruncated):
		*result = fmt.Errorf("truncated %s file: %w", name, jpegscale.ErrTruncated)
	default:
		*result = fmt.Errorf("damaged %s file: %s", name, strings.TrimPrefix(err.Error(), format+": "))
	}
}
