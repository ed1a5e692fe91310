package job

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
)

// DeleteMentions removes the ended jobs on a collection, or against it, that name any of
// some keys in their records or files, and counts them. The others lose their finished
// parts, which may hold values of those images without naming them.
func (t *Tracker) DeleteMentions(ctx context.Context, collection string, keys []string) (deleted int, err error) {
	wanted := keySet{}
	for _, key := range keys {
		wanted[key] = true
	}
	for page, err := range t.pages(ctx, t.allIDs, "", maxPage) {
		if err != nil {
			return deleted, err
		}
		for _, job := range page {
			concerned := job.Collection == collection || keySet{collection: true}.inJSON(bytes.NewReader(job.Request))
			if !job.Ended() || !concerned {
				continue
			}
			found, err := t.mentions(ctx, job, wanted)
			if err == nil && found {
				err = t.erase(ctx, job)
				deleted++
			} else if err == nil && job.State != Succeeded {
				err = storage.DeleteAll(ctx, t.store, layout.WorkPrefix(job.ID))
			}
			if err != nil {
				return deleted, err
			}
		}
	}
	return deleted, nil
}

func (t *Tracker) mentions(ctx context.Context, job Job, keys keySet) (bool, error) {
	if keys.inJSON(bytes.NewReader(job.Request)) || keys.quotedIn(job.Error) {
		return true, nil
	}
	for _, prefix := range []string{layout.RequestKey(job.ID), layout.ResultKey(job.ID, ""), layout.WorkPrefix(job.ID)} {
		for object, err := range t.store.List(ctx, prefix, "") {
			if err != nil {
				return false, err
			}
			if found, err := t.fileMentions(ctx, object.Key, keys); found || err != nil {
				return found, err
			}
		}
	}
	return false, nil
}

// fileMentions reads only text. A binary result has a list of its keys beside it.
func (t *Tracker) fileMentions(ctx context.Context, file string, keys keySet) (bool, error) {
	search := keys.inJSON
	switch path.Ext(file) {
	case ".json", "":
	case ".csv":
		search = keys.inTable
	default:
		return false, nil
	}
	body, _, err := t.store.Open(ctx, file)
	if errors.Is(err, storage.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer body.Close()
	reader := &watchedReader{Reader: body}
	found := search(reader)
	return found, reader.failure
}

// watchedReader tells a read that broke off from text that a parser gave up on.
type watchedReader struct {
	io.Reader
	failure error
}

func (r *watchedReader) Read(buffer []byte) (int, error) {
	n, err := r.Reader.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		r.failure = err
	}
	return n, err
}

type keySet map[string]bool

func (k keySet) inJSON(r io.Reader) bool {
	decoder := json.NewDecoder(r)
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		if text, ok := token.(string); ok && (k[text] || k.quotedIn(text)) {
			return true
		}
	}
}

func (k keySet) inTable(r io.Reader) bool {
	table := csv.NewReader(r)
	table.FieldsPerRecord = -1
	table.ReuseRecord = true
	for {
		cells, err := table.Read()
		if err != nil {
			return false
		}
		// A cell that looks like a formula was written with an apostrophe before it.
		if slices.ContainsFunc(cells, func(cell string) bool { return k[cell] || k[strings.TrimPrefix(cell, "'")] }) {
			return true
		}
	}
}

// quotedIn looks for a key as messages quote it.
func (k keySet) quotedIn(message string) bool {
	for at := range message {
		if message[at] != '"' {
			continue
		}
		quoted, _ := strconv.QuotedPrefix(message[at:])
		if text, err := strconv.Unquote(quoted); err == nil && k[text] {
			return true
		}
	}
	return false
}
