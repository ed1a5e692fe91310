package onnxruntime

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unsafe"
)

// Tensor holds Floats or Integers, with the last dimension running fastest.
type Tensor struct {
	Shape    []int64
	Floats   []float32
	Integers []int64
}

// The element types, as ONNX numbers them.
const (
	floatType = 1
	int64Type = 7
)

func elements(shape []int64) int {
	count := 1
	for _, length := range shape {
		count *= int(length)
	}
	return count
}

// newValue copies a tensor into the runtime's memory.
func (a *api) newValue(t Tensor) (value handle, err error) {
	count := elements(t.Shape)
	if count == 0 || count != len(t.Floats)+len(t.Integers) {
		return 0, fmt.Errorf("a tensor of shape %v cannot hold %d numbers", t.Shape, len(t.Floats)+len(t.Integers))
	}
	elementType := uintptr(floatType)
	if t.Floats == nil {
		elementType = int64Type
	}
	err = a.call(createTensorAsOrtValue, a.allocator, uintptr(unsafe.Pointer(unsafe.SliceData(t.Shape))), uintptr(len(t.Shape)), elementType, uintptr(unsafe.Pointer(&value)))
	if err != nil {
		return 0, err
	}
	var data uintptr
	if err := a.call(getTensorMutableData, value, uintptr(unsafe.Pointer(&data))); err != nil {
		a.release(releaseValue, value)
		return 0, err
	}
	copy(unsafe.Slice(pointerTo[float32](data), len(t.Floats)), t.Floats)
	copy(unsafe.Slice(pointerTo[int64](data), len(t.Integers)), t.Integers)
	return value, nil
}

// readValue copies a tensor of floats out of the runtime's memory.
func (a *api) readValue(value handle) (Tensor, error) {
	var info handle
	if err := a.call(getTensorTypeAndShape, value, uintptr(unsafe.Pointer(&info))); err != nil {
		return Tensor{}, err
	}
	defer a.release(releaseTensorTypeAndShapeInfo, info)
	var elementType int32
	var rank, data uintptr
	err := cmp.Or(
		a.call(getTensorElementType, info, uintptr(unsafe.Pointer(&elementType))),
		a.call(getDimensionsCount, info, uintptr(unsafe.Pointer(&rank))),
		a.call(getTensorMutableData, value, uintptr(unsafe.Pointer(&data))),
	)
	if err != nil {
		return Tensor{}, err
	}
	if elementType != floatType {
		return Tensor{}, errors.New("the output is not of 32-bit floats")
	}
	shape := make([]int64, rank)
	if err := a.call(getDimensions, info, uintptr(unsafe.Pointer(unsafe.SliceData(shape))), rank); err != nil {
		return Tensor{}, err
	}
	return Tensor{Shape: shape, Floats: slices.Clone(unsafe.Slice(pointerTo[float32](data), elements(shape)))}, nil
}
