package audit

import (
	"context"
	"math"
	"path"

	"github.com/nearset-search/nearset/internal/base/labels"
	"github.com/nearset-search/nearset/internal/engine/labelling"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// unlabelled is the class of an image without a label.
const unlabelled = 0

// dataSet is what the index and the labels say of each row.
type dataSet struct {
	keys   []string
	images []image

	classNames []string // by class; that of unlabelled is empty
	classSizes []int
	unmatched  []string // labelled keys that are no image's
}

type image struct {
	width, height int32
	class         int32
	digest        index.Digest
}

// side is that of a square with as many pixels.
func (i image) side() float64 { return math.Sqrt(float64(i.width) * float64(i.height)) }

func readDataSet(ctx context.Context, snapshot *index.Snapshot, given *tasks.Labels) (*dataSet, error) {
	count := snapshot.Len()
	d := &dataSet{keys: make([]string, 0, count), images: make([]image, 0, count), classNames: []string{""}, classSizes: []int{0}}
	for entry, err := range snapshot.Entries(ctx, 0, count) {
		if err != nil {
			return nil, err
		}
		d.keys = append(d.keys, entry.Key)
		d.images = append(d.images, image{width: int32(entry.Width), height: int32(entry.Height), digest: entry.Digest})
	}
	if given == nil {
		d.classSizes[unlabelled] = count
		return d, nil
	}

	names, unmatched, err := labelling.Assign(snapshot.Collection(), d.keys, *given)
	if err != nil {
		return nil, err
	}
	if given.Folders {
		useFolderNames(names)
	}
	d.unmatched = unmatched
	d.numberClasses(names)
	return d, nil
}

// useFolderNames makes train/cat and test/cat one class, which no image could be wrongly in.
func useFolderNames(folders []string) {
	for i, folder := range folders {
		_, folders[i] = path.Split(folder)
	}
	labels.Unify(folders)
}

func (d *dataSet) numberClasses(names []string) {
	numbers := map[string]int32{"": unlabelled}
	for row, name := range names {
		class, known := numbers[name]
		if !known {
			class = int32(len(d.classNames))
			numbers[name] = class
			d.classNames = append(d.classNames, name)
			d.classSizes = append(d.classSizes, 0)
		}
		d.images[row].class = class
		d.classSizes[class]++
	}
}

func (d *dataSet) label(row int) string { return d.classNames[d.images[row].class] }
