package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/nearset-search/nearset/internal/base/labels"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

type paramFlags struct {
	Param []string `sep:"none" placeholder:"NAME=VALUE" help:"Set a method's parameter. May be repeated."`
}

// params spells a model's folder so that a worker in another folder finds it.
func (f paramFlags) params() (tasks.Params, error) {
	params, err := tasks.ParseParams(f.Param)
	for name, value := range params {
		if info, statErr := os.Stat(value); registry.NamesModel(name) && statErr == nil && info.IsDir() {
			if params[name], err = filepath.Abs(value); err != nil {
				return nil, err
			}
		}
	}
	return params, err
}

type methodFlags struct {
	Method string `placeholder:"M" help:"The method; fusion by default, or the first of a collection that lacks it."`
	paramFlags
}

// modelFlags choose a method for images that need not be in a collection.
type modelFlags struct {
	methodFlags
	In string `placeholder:"C" help:"Use this collection's fitted model and parameters, and not generic ones."`
}

// signatures signs image files, and names the method that it used.
func (f modelFlags) signatures(a *app, images ...string) (string, []method.Signature, error) {
	params, paramErr := f.params()
	examples, imageErr := a.examples(images, nil)
	if err := cmp.Or(paramErr, imageErr); err != nil {
		return "", nil, err
	}
	resources := process.Storeless(a.Threads, int64(a.Memory))
	if definition, _ := registry.Find(f.Method); f.In != "" || definition.Pretrained != nil {
		if err := a.openStore(); err != nil {
			return "", nil, err
		}
		resources = a.resources
	}
	return search.Load(a.ctx, resources, search.Choice{Collection: f.In, Method: f.Method, Params: params}, examples...)
}

// missingFile is the name of an example that does not exist.
type missingFile string

func (name missingFile) Error() string { return "there is no file " + string(name) }

// examples reads image files or s3:// URLs, and adds keys to them.
func (a *app) examples(images, keys []string) (examples []tasks.Example, err error) {
	for _, name := range images {
		data, err := storage.ReadURL(a.ctx, name, picture.MaxBytes)
		if errors.Is(err, storage.ErrNotFound) {
			return nil, missingFile(name)
		}
		if err != nil {
			return nil, err
		}
		if _, err := picture.Open(data); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		examples = append(examples, tasks.Example{Image: data})
	}
	for _, key := range keys {
		examples = append(examples, tasks.Example{Key: key})
	}
	return examples, nil
}

// readLabels takes "folders", a file or an s3:// URL, or nothing.
func (a *app) readLabels(from string) (*tasks.Labels, error) {
	switch from {
	case "":
		return nil, nil
	case "folders":
		return &tasks.Labels{Folders: true}, nil
	}
	data, err := storage.ReadURL(a.ctx, from, labels.MaxBytes)
	if err != nil {
		return nil, err
	}
	byKey, err := labels.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", from, err)
	}
	return &tasks.Labels{ByKey: byKey}, nil
}
