package onnxruntime

import (
	"cmp"
	"os"
	"runtime"
	"unsafe"

	"github.com/klauspost/cpuid/v2"

	"github.com/nearset-search/nearset/internal/base/problem"
)

// DeviceVariable chooses where networks run: cpu, cuda or coreml.
const DeviceVariable = "NEARSET_DEVICE"

// Model is an ONNX file, and the file beside it that holds its weights, if any.
type Model struct {
	Graph []byte

	ExternalName string
	External     []byte
}

// Session runs one model. It is safe for concurrent use, and each run keeps only its
// caller's thread busy. Its memory is freed when it is collected.
type Session struct {
	Inputs, Outputs []string

	api    *api
	handle handle
}

// NewSession loads a model. It keeps none of its bytes.
func NewSession(model Model) (*Session, error) {
	a, err := load()
	if err != nil {
		return nil, err
	}
	if len(model.Graph) == 0 {
		return nil, problem.Invalid("the ONNX file is empty")
	}
	var options handle
	if err := a.call(createSessionOptions, uintptr(unsafe.Pointer(&options))); err != nil {
		return nil, err
	}
	defer a.release(releaseSessionOptions, options)
	var pinned runtime.Pinner
	defer pinned.Unpin()
	err = cmp.Or(
		a.call(setIntraOpNumThreads, options, 1),
		a.avoidOverflow(options),
		a.chooseDevice(options),
		a.addExternal(options, model, &pinned),
	)
	if err != nil {
		return nil, err
	}

	s := &Session{api: a}
	err = a.call(createSessionFromArray, a.environment, uintptr(unsafe.Pointer(&model.Graph[0])), uintptr(len(model.Graph)), options, uintptr(unsafe.Pointer(&s.handle)))
	if err != nil {
		return nil, problem.Invalid("the model cannot be loaded: %w", err)
	}
	runtime.AddCleanup(s, func(session handle) { a.release(releaseSession, session) }, s.handle)
	if s.Inputs, err = s.names(sessionGetInputCount, sessionGetInputName); err != nil {
		return nil, err
	}
	s.Outputs, err = s.names(sessionGetOutputCount, sessionGetOutputName)
	return s, err
}

// avoidOverflow has products of 8-bit numbers made in a slower way on x86 processors
// that lack VNNI, whose quick way saturates.
func (a *api) avoidOverflow(options handle) error {
	if cpuid.CPU.Has(cpuid.AVX512VNNI) || cpuid.CPU.Has(cpuid.AVXVNNI) {
		return nil
	}
	return a.call(addSessionConfigEntry, options, uintptr(unsafe.Pointer(cString("session.x64quantprecision"))), uintptr(unsafe.Pointer(cString("1"))))
}

func (a *api) chooseDevice(options handle) error {
	var err error
	device := cmp.Or(os.Getenv(DeviceVariable), "cpu")
	switch device {
	case "cpu":
	case "cuda":
		err = a.useCUDA(options)
	case "coreml":
		err = a.call(appendExecutionProvider, options, uintptr(unsafe.Pointer(cString("CoreML"))), 0, 0, 0)
	default:
		return problem.Conflict("%s must be cpu, cuda or coreml, not %q", DeviceVariable, device)
	}
	if err != nil {
		return problem.Conflict("%s asks for %s, which cannot be used (%w); install a runtime that has it, or ask for cpu", DeviceVariable, device, err)
	}
	return nil
}

func (a *api) useCUDA(options handle) error {
	var cuda handle
	if err := a.call(createCUDAProviderOptions, uintptr(unsafe.Pointer(&cuda))); err != nil {
		return err
	}
	defer a.release(releaseCUDAProviderOptions, cuda)
	return a.call(appendExecutionProviderCUDA, options, cuda)
}

// addExternal lends the runtime a model's weights, which it copies as it makes the session.
func (a *api) addExternal(options handle, model Model, pinned *runtime.Pinner) error {
	if len(model.External) == 0 {
		return nil
	}
	name := cPath(model.ExternalName)
	data := &model.External[0]
	size := uintptr(len(model.External))
	pinned.Pin(name)
	pinned.Pin(data)
	return a.call(addExternalFilesInMemory, options, uintptr(unsafe.Pointer(&name)), uintptr(unsafe.Pointer(&data)), uintptr(unsafe.Pointer(&size)), 1)
}

func (s *Session) names(getCount, getName function) ([]string, error) {
	defer runtime.KeepAlive(s)
	var count uintptr
	if err := s.api.call(getCount, s.handle, uintptr(unsafe.Pointer(&count))); err != nil {
		return nil, err
	}
	names := make([]string, count)
	for i := range count {
		var name uintptr
		if err := s.api.call(getName, s.handle, i, s.api.allocator, uintptr(unsafe.Pointer(&name))); err != nil {
			return nil, err
		}
		names[i] = goString(name)
		if err := s.api.call(allocatorFree, s.api.allocator, name); err != nil {
			return nil, err
		}
	}
	return names, nil
}

// Run returns one output, which must hold floats, for the named inputs.
func (s *Session) Run(inputs map[string]Tensor, output string) (Tensor, error) {
	defer runtime.KeepAlive(s)
	var names []*byte
	var values []handle
	for name, tensor := range inputs {
		value, err := s.api.newValue(tensor)
		if err != nil {
			return Tensor{}, err
		}
		defer s.api.release(releaseValue, value)
		names = append(names, cString(name))
		values = append(values, value)
	}
	outputName := cString(output)
	var result handle
	const defaultOptions = 0
	err := s.api.call(run, s.handle, defaultOptions,
		uintptr(unsafe.Pointer(unsafe.SliceData(names))), uintptr(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(values)),
		uintptr(unsafe.Pointer(&outputName)), 1, uintptr(unsafe.Pointer(&result)))
	if err != nil {
		return Tensor{}, err
	}
	defer s.api.release(releaseValue, result)
	return s.api.readValue(result)
}
