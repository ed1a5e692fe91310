package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/nearset-search/nearset/internal/base/npy"
	tables "github.com/nearset-search/nearset/internal/base/table"
	"github.com/nearset-search/nearset/internal/feature/attach"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

type importCommand struct {
	Collection  string `arg:"" help:"The collection."`
	File        string `arg:"" help:"A .npy file with a vector in each row, or a Parquet file with the columns key and vector."`
	Keys        string `placeholder:"FILE" help:"For a .npy file, the key of each row, one a line."`
	Method      string `required:"" placeholder:"NAME" help:"The name to search the vectors by."`
	Replace     bool   `help:"Drop all the vectors that were imported under this name before."`
	SkipUnknown bool   `help:"Pass over the keys that are no images of the collection, and import the rest."`
}

func (importCommand) Help() string {
	return `Examples:

	nearset import photos vectors.npy --keys keys.txt --method mine
	nearset query photos --vector one.npy --method mine`
}

func (c importCommand) Run(a *app) error {
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	vectors, err := c.vectors(a, file)
	if err != nil {
		return err
	}
	target, err := a.attachTarget(c.Collection)
	if err != nil {
		return err
	}
	result, err := target.Import(a.ctx, tasks.ImportOptions{Method: c.Method, Replace: c.Replace, SkipUnknown: c.SkipUnknown}, vectors)
	if err != nil && a.JSON && len(result.UnknownKeys) > 0 {
		return errors.Join(err, printJSON(result))
	}
	if err != nil {
		return err
	}
	return show(a, result, func(t *table) {
		noteUnknownKeys(result.UnknownKeys)
		t.row(fmt.Sprintf("Imported %d vectors of %d numbers as %s.", result.Imported, result.Dimensions, c.Method))
	})
}

func (c importCommand) vectors(a *app, file *os.File) (attach.Vectors, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var keys []byte
	if c.Keys != "" {
		if keys, err = storage.ReadURL(a.ctx, c.Keys, tables.MaxBytes); err != nil {
			return nil, err
		}
	}
	vectors, err := attach.OpenVectors(file, info.Size(), keys)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.File, err)
	}
	return vectors, nil
}

// vectorExamples adds an example for each .npy file.
func (a *app) vectorExamples(examples []tasks.Example, files []string) ([]tasks.Example, error) {
	for _, name := range files {
		data, err := storage.ReadURL(a.ctx, name, tables.MaxBytes)
		if err != nil {
			return nil, err
		}
		vector, err := npy.Vector(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		examples = append(examples, tasks.Example{Vector: vector})
	}
	return examples, nil
}
