// Package export writes a collection's keys, attributes and vectors to a file that
// other tools read. It holds a batch of vectors at a time.
package export

import (
	"bufio"
	"cmp"
	"context"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/attribute"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

const (
	keysFile  = "keys.json"
	batchRows = 4096

	// writerBytes covers a batch, and a Parquet row group.
	writerBytes = 64 << 20
)

// GroupFinder searches a generation for duplicates, as part of a job.
type GroupFinder = func(context.Context, *runner.Run, *index.Snapshot) ([]tasks.DuplicateGroup, error)

type handlers struct {
	*process.Resources
	findGroups GroupFinder
}

// Register adds the handler of exports.
func Register(rt *runner.Runtime, resources *process.Resources, findGroups GroupFinder) {
	h := handlers{resources, findGroups}
	runner.HandleJob(rt, func(ctx context.Context, run *runner.Run, request tasks.ExportRequest) (tasks.ExportResult, error) {
		return intermediate.Pinned(ctx, h.Indexes, run, "", func(snapshot, _ *index.Snapshot) (tasks.ExportResult, error) {
			return h.coordinate(ctx, run, snapshot, request)
		})
	})
}

// Check refuses a request that the collection, as it now is, rules out.
func Check(ctx context.Context, indexes *index.Library, collection string, request tasks.ExportRequest) error {
	if err := cmp.Or(tasks.CheckName(collection), request.Validate(), attribute.Check(request.Where)); err != nil {
		return err
	}
	manifest, err := indexes.Of(collection).Latest(ctx)
	if err != nil {
		return err
	}
	_, err = chooseVectors(ctx, indexes.Of(collection), manifest, request)
	return err
}

// vectors is the column that an export's vectors come from.
type vectors struct {
	column    index.Column
	embedding method.Embedding
}

// chooseVectors returns nil if none are wanted.
func chooseVectors(ctx context.Context, x index.Index, manifest index.Manifest, request tasks.ExportRequest) (*vectors, error) {
	if request.NoVectors {
		return nil, nil
	}
	m, err := measure.Choose(ctx, x, manifest, request.Method, nil)
	if err != nil {
		return nil, err
	}
	embedding, err := m.Embedding()
	if err != nil {
		return nil, problem.Invalid("%w; or export no vectors", err)
	}
	return &vectors{m.Column, embedding}, nil
}

// dimensions may be fewer than a signature has bytes.
func (v *vectors) dimensions() int {
	if v == nil {
		return 0
	}
	return len(method.VectorOf(v.embedding, make([]byte, v.embedding.Dimensions())))
}

func (h handlers) coordinate(ctx context.Context, run *runner.Run, snapshot *index.Snapshot, request tasks.ExportRequest) (result tasks.ExportResult, err error) {
	format := cmp.Or(request.Format, tasks.Parquet)
	result = tasks.ExportResult{Generation: snapshot.Generation, Files: tasks.ExportFiles{Data: "export." + string(format), Keys: keysFile}}
	c := content{snapshot: snapshot}
	if c.vectors, err = chooseVectors(ctx, snapshot.Index(), snapshot.Manifest, request); err != nil {
		return result, err
	}
	if c.vectors != nil {
		result.Method = c.vectors.column.Method
		result.Dimensions = c.vectors.dimensions()
	}
	if c.rows, err = h.chooseRows(ctx, run, c, request, &result); err != nil {
		return result, err
	}
	if err := checkSize(format, result); err != nil {
		return result, err
	}
	if format != tasks.NPY {
		if c.attributes, err = loadAttributes(ctx, snapshot); err != nil {
			return result, err
		}
	}

	run.Begin("writing", int64(result.Images))
	return result, intermediate.Publish(ctx, h.Store, run.ResultKey(result.Files.Data), func(data *bufio.Writer) error {
		return intermediate.Publish(ctx, h.Store, run.ResultKey(keysFile), func(keys *bufio.Writer) error {
			return h.Budget.Hold(ctx, writerBytes, func(ctx context.Context) error {
				return h.write(ctx, run, c, newWriter(format, data, c, result), &keyList{Writer: keys})
			})
		})
	})
}

// checkSize keeps a file within one S3 upload.
func checkSize(format tasks.Format, result tasks.ExportResult) error {
	limit := tasks.MaxCells
	if format == tasks.CSV {
		limit = 3 * tasks.MaxCSVCells
	}
	if result.Images*result.Dimensions > limit {
		return problem.Invalid("%d vectors of %d numbers are too many for one %s file, which holds %d; export them in parts, by conditions on their attributes",
			result.Images, result.Dimensions, format, limit/result.Dimensions)
	}
	return nil
}

// content is what an export holds.
type content struct {
	snapshot   *index.Snapshot
	rows       rank.Rows
	attributes []*attribute.Column
	vectors    *vectors
}

func loadAttributes(ctx context.Context, snapshot *index.Snapshot) ([]*attribute.Column, error) {
	names, err := attribute.Names(ctx, snapshot)
	columns := make([]*attribute.Column, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		columns[i], err = attribute.Load(ctx, snapshot, names[i])
	}
	return columns, err
}

func (h handlers) write(ctx context.Context, run *runner.Run, c content, writers ...writer) error {
	for _, batch := range c.rows.Split(batchRows) {
		records, signatures, err := c.read(ctx, batch)
		if err != nil {
			return err
		}
		err = h.Budget.Compute(ctx, 0, func(context.Context) error {
			for i, r := range records {
				if c.vectors != nil {
					r.vector = method.VectorOf(c.vectors.embedding, signatures[i])
				}
				for _, w := range writers {
					if err := w.write(r); err != nil {
						return err
					}
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		run.Advance(int64(len(records)))
	}
	for _, w := range writers {
		if err := w.close(); err != nil {
			return err
		}
	}
	return nil
}

// read returns a batch's chosen rows, as yet without vectors, and their signatures.
func (c content) read(ctx context.Context, batch rank.Range) (records []record, signatures [][]byte, _ error) {
	if c.rows.Only.Count(batch.From, batch.To) == 0 {
		return nil, nil, nil
	}
	keys, err := c.snapshot.Keys(ctx, batch.From, batch.To)
	if err != nil {
		return nil, nil, err
	}
	var rows []int
	for i, key := range keys {
		if row := batch.From + i; c.rows.Only.Has(row) {
			rows = append(rows, row)
			records = append(records, record{row: row, key: key})
		}
	}
	if c.vectors != nil {
		signatures, err = c.snapshot.SignaturesAt(ctx, c.vectors.column, rows)
	}
	return records, signatures, err
}
