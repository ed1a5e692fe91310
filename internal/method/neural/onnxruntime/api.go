// Package onnxruntime calls ONNX Runtime's C interface without cgo. The library is
// loaded when it is first needed, so that everything else runs without it.
package onnxruntime

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"unsafe"

	"github.com/nearset-search/nearset/internal/base/problem"
)

// apiVersion is that of release 1.20. Later releases serve it too.
const apiVersion = 20

// function is a position in the OrtApi table. Releases only ever add to its end.
type function int

const (
	getErrorMessage                function = 2
	createEnv                      function = 3
	disableTelemetryEvents         function = 6
	createSessionFromArray         function = 8
	run                            function = 9
	createSessionOptions           function = 10
	setIntraOpNumThreads           function = 24
	sessionGetInputCount           function = 30
	sessionGetOutputCount          function = 31
	sessionGetInputName            function = 36
	sessionGetOutputName           function = 37
	createTensorAsOrtValue         function = 48
	getTensorMutableData           function = 51
	getTensorElementType           function = 60
	getDimensionsCount             function = 61
	getDimensions                  function = 62
	getTensorTypeAndShape          function = 65
	allocatorFree                  function = 76
	getAllocatorWithDefaultOptions function = 78
	releaseStatus                  function = 93
	releaseSession                 function = 95
	releaseValue                   function = 96
	releaseTensorTypeAndShapeInfo  function = 99
	releaseSessionOptions          function = 100
	addSessionConfigEntry          function = 130
	appendExecutionProviderCUDA    function = 204
	createCUDAProviderOptions      function = 205
	releaseCUDAProviderOptions     function = 208
	appendExecutionProvider        function = 216
	addExternalFilesInMemory       function = 279

	functionCount = 280
)

// handle is a pointer to one of the runtime's own objects.
type handle = uintptr

// api is the loaded library. It lasts as long as the process.
type api struct {
	table       *[functionCount]uintptr
	environment handle
	allocator   handle
}

var errStaticBuild = errors.New("this build of nearset cannot load libraries")

var load = sync.OnceValues(func() (*api, error) {
	// Some builds would report to their maker, from the moment that they are loaded.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return nil, err
	}
	cause := "it was not found"
	for _, library := range candidates() {
		loaded, err := open(library)
		if err == nil {
			return loaded, nil
		}
		if errors.Is(err, errStaticBuild) {
			return nil, problem.Conflict("this method needs ONNX Runtime, and %w; use a build without the tag static", err)
		}
		if _, statErr := os.Stat(library); statErr == nil || os.Getenv(libraryVariable) != "" {
			cause = err.Error()
		}
	}
	return nil, problem.Conflict("this method needs ONNX Runtime 1.%d or later (%s); run `pip install onnxruntime`, and if it is still not found, set %s to its library",
		apiVersion, cause, libraryVariable)
})

// Check loads the library, or says how to get it.
func Check() error {
	_, err := load()
	return err
}

func open(library string) (*api, error) {
	getBase, err := findSymbol(library, "OrtGetApiBase")
	if err != nil {
		return nil, err
	}
	base := pointerTo[struct{ getAPI, getVersion uintptr }](callC(getBase))
	version := goString(callC(base.getVersion))
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || (major == 1 && minor < apiVersion) {
		return nil, fmt.Errorf("%s is release %s", library, version)
	}
	a := &api{table: pointerTo[[functionCount]uintptr](callC(base.getAPI, apiVersion))}
	if a.table == nil {
		return nil, fmt.Errorf("%s is release %s", library, version)
	}
	const logOnlyFatal = 4 // every error is returned as well
	if err := a.call(createEnv, logOnlyFatal, uintptr(unsafe.Pointer(cString("nearset"))), uintptr(unsafe.Pointer(&a.environment))); err != nil {
		return nil, err
	}
	return a, errors.Join(
		a.call(disableTelemetryEvents, a.environment),
		a.call(getAllocatorWithDefaultOptions, uintptr(unsafe.Pointer(&a.allocator))),
	)
}

// call calls a function that returns a status. The directive keeps what the arguments
// point to alive and in place, provided that they are converted within the call.
//
//go:uintptrescapes
func (a *api) call(f function, args ...uintptr) error {
	status := callC(a.table[f], args...)
	if status == 0 {
		return nil
	}
	defer a.release(releaseStatus, status)
	message := goString(callC(a.table[getErrorMessage], status))
	return errors.New("ONNX Runtime: " + strings.Join(strings.Fields(message), " "))
}

func (a *api) release(f function, object handle) { callC(a.table[f], object) }

// pointerTo takes the address of C's memory, which Go's collector never moves.
func pointerTo[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

func cString(text string) *byte { return &append([]byte(text), 0)[0] }

func goString(address uintptr) string {
	var text []byte
	for ; *pointerTo[byte](address) != 0; address++ {
		text = append(text, *pointerTo[byte](address))
	}
	return string(text)
}
