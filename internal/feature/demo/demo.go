// Package demo makes the sample collection that `nearset demo` serves.
package demo

import (
	"context"
	"strconv"

	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

// Collection is the name of the sample collection.
const Collection = "demo"

// reports give every page of the UI something to show. The evaluation leaves out the
// near-set methods, which would cost more than all the rest of the demo.
var reports = []tasks.Request{
	tasks.DuplicatesRequest{},
	tasks.AuditRequest{Labels: &tasks.Labels{Folders: true}},
	tasks.MatrixRequest{},
	tasks.EvaluationRequest{Methods: []string{"fusion", "cch", "pfg", "nrs", "itrcts", "circts"}},
}

// attributes gives the filters something of the user's own to test.
func attributes() tasks.AttributesRequest {
	artists := []string{"Ann", "Bo", "Cyrus"}
	request := tasks.AttributesRequest{ByKey: map[string]map[string]string{}}
	for seed := range originals {
		request.ByKey[stemOf(uint64(seed))+".jpg"] = map[string]string{"artist": artists[seed%len(artists)], "stars": strconv.Itoa(1 + seed/7%5)}
	}
	return request
}

// Prepare draws the pictures in folder and indexes them with every method. It returns
// once they can be searched, while the reports on them are still being made.
func Prepare(ctx context.Context, client *tasks.Client, folder string) (source storage.Location, err error) {
	if err := draw(ctx, folder); err != nil {
		return source, err
	}
	if source, err = storage.ParseLocation(folder); err != nil {
		return source, err
	}
	job, err := client.Enqueue(ctx, Collection, tasks.IndexRequest{Source: source.String(), Methods: []string{"all"}})
	if err != nil {
		return source, err
	}
	if _, err := client.Wait(ctx, job.ID); err != nil {
		return source, err
	}
	if _, err := client.SetAttributes(ctx, Collection, attributes()); err != nil {
		return source, err
	}
	for _, report := range reports {
		if _, err := client.Enqueue(ctx, Collection, report); err != nil {
			return source, err
		}
	}
	return source, nil
}
