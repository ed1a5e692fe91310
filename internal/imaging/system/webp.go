package system

import "image"

type webpFunctions struct {
	decodeRGBA func(data *byte, length uintptr, pix *byte, size uintptr, stride int32) uintptr
	decodeYUV  func(data *byte, length uintptr,
		y *byte, ySize uintptr, yStride int32, u *byte, uSize uintptr, uStride int32, v *byte, vSize uintptr, vStride int32) uintptr
}

var libwebp = library([]string{"libwebp.so.7", "/opt/homebrew/lib/libwebp.7.dylib", "/usr/local/lib/libwebp.7.dylib"},
	func(f *webpFunctions) map[string]any {
		return map[string]any{"WebPDecodeRGBAInto": &f.decodeRGBA, "WebPDecodeYUVInto": &f.decodeYUV}
	})

// LosslessWebP decodes a still file of the given size.
func LosslessWebP(file []byte, size image.Point) (img *image.NRGBA, ok bool) {
	lib := libwebp()
	if lib == nil {
		return nil, false
	}
	img = image.NewNRGBA(image.Rectangle{Max: size})
	return img, lib.decodeRGBA(&file[0], uintptr(len(file)), &img.Pix[0], uintptr(len(img.Pix)), int32(img.Stride)) != 0
}

// LossyWebP decodes a still, opaque file of the given size.
func LossyWebP(file []byte, size image.Point) (img *image.YCbCr, ok bool) {
	lib := libwebp()
	if lib == nil {
		return nil, false
	}
	img = image.NewYCbCr(image.Rectangle{Max: size}, image.YCbCrSubsampleRatio420)
	return img, lib.decodeYUV(&file[0], uintptr(len(file)),
		&img.Y[0], uintptr(len(img.Y)), int32(img.YStride),
		&img.Cb[0], uintptr(len(img.Cb)), int32(img.CStride),
		&img.Cr[0], uintptr(len(img.Cr)), int32(img.CStride)) != 0
}
