package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/tasks"
)

// formatOf reads a file's format from its extension.
func formatOf(file string) tasks.Format {
	return tasks.Format(strings.TrimPrefix(strings.ToLower(filepath.Ext(file)), "."))
}

// checkOut refuses, before a job starts, a place that its result could not be saved to.
func (d detachable) checkOut(out string) error {
	if out == "" {
		return nil
	}
	if d.Detach {
		return errors.New("--out needs the job's result, which --detach does not wait for; leave out one or the other")
	}
	return checkWritable(out)
}

func checkWritable(out string) error {
	if info, err := os.Stat(out); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("--out %s is not a file", out)
	}
	draft, err := createDraft(out)
	if err != nil {
		return err
	}
	return cmp.Or(draft.Close(), os.Remove(draft.Name()))
}

// createDraft opens a new file in the folder of the one that it is to become.
func createDraft(final string) (*os.File, error) {
	draft, err := os.OpenFile(filepath.Join(filepath.Dir(final), ".nearset-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", final, errors.Unwrap(err))
	}
	return draft, nil
}

// download is one of a job's result files, and where to save it.
type download struct{ file, to string }

// beside names files after out: m.npy has m.keys.json beside it.
func beside(out string, files ...string) (downloads []download) {
	for _, file := range files {
		if file != "" {
			downloads = append(downloads, download{file, out[:len(out)-len(filepath.Ext(out))] + "." + file})
		}
	}
	return downloads
}

// save replaces no file until it has all of them whole.
func (a *app) save(job string, downloads []download) error {
	var drafts []string
	for _, d := range downloads {
		draft, err := createDraft(d.to)
		if err != nil {
			return err
		}
		defer os.Remove(draft.Name())
		if err := cmp.Or(a.copyResult(draft, job, d.file), draft.Sync(), draft.Close()); err != nil {
			return fmt.Errorf("save %s: %w; the result stays in the store, with job %s", d.to, err, job)
		}
		drafts = append(drafts, draft.Name())
	}
	for i, d := range downloads {
		if err := os.Rename(drafts[i], d.to); err != nil {
			return err
		}
		note("Saved %s", d.to)
	}
	return nil
}

func (a *app) copyResult(w io.Writer, job, file string) error {
	body, size, err := a.client.OpenResult(a.ctx, job, file)
	if err != nil {
		return err
	}
	defer body.Close()
	_, err = io.CopyN(w, body, size)
	return err
}

// stored says where in the store a job's result file is.
func (a *app) stored(job, file string) string {
	return strings.TrimSuffix(a.resources.Store.Location().String(), "/") + "/" + layout.ResultKey(job, file)
}
