package index

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/storage"
)

// ErrUnpublished says that a collection exists, but no index job on it has succeeded.
var ErrUnpublished = errors.New("has no index yet")

// Manifest is one generation of an index.
type Manifest struct {
	Name   string `json:"-"`
	Format int    `json:"format,omitempty"` // 0 in format 1

	// Identity tells the index from any that an earlier collection of its name had. It is
	// empty in one that began in format 1.
	Identity string `json:"identity,omitempty"`

	Job    string          `json:"job"`
	Result json.RawMessage `json:"result,omitempty"` // the job's, should it die before it can say so

	Generation int64     `json:"generation"`
	Published  time.Time `json:"published"`
	Source     string    `json:"source"`
	Images     int       `json:"images"`
	Skipped    int       `json:"skipped"`
	Columns    []Column  `json:"columns"`

	// Layers are oldest first. A key's newest entry is its only true one. Format 1 stores
	// them here, and format 2 in Tables, which Latest does not read.
	Layers []Layer `json:"layers,omitempty"`
	Tables []Table `json:"tables,omitempty"`

	Derived []Derived `json:"derived,omitempty"`

	// HiddenSince is when the layers first held data of a removed or replaced image, if they do.
	HiddenSince time.Time `json:"hidden_since,omitzero"`
}

// Derived is immutable objects that were computed from a column, such as inverted lists.
// They stay in the manifest for as long as the column does, and the layer if one is named.
// Objects that hold anything of single images must name it, so that erasing takes them too.
type Derived struct {
	Kind    string          `json:"kind"`
	Column  string          `json:"column"`          // its ID
	Layer   string          `json:"layer,omitempty"` // its ID
	Objects []Ref           `json:"objects"`
	Details json.RawMessage `json:"details,omitempty"` // their maker's own
}

func (m Manifest) supports(d Derived) bool {
	hasLayer := slices.ContainsFunc(m.Tables, func(table Table) bool { return table.Layer == d.Layer })
	return slices.Contains(IDs(m.Columns), d.Column) && (d.Layer == "" || hasLayer)
}

// NextID is above the ID of every image of the generation, and not above that of any that comes later.
func (m Manifest) NextID() ID { return FirstID(m.Generation + 1) }

// manifestName sorts the newest generation first and, within one, the work of the
// writer that took the lock last.
func manifestName(generation int64, locked time.Time) string {
	return fmt.Sprintf("%016x-%016x.json", math.MaxInt64-generation, math.MaxInt64-locked.UnixMicro())
}

// fenceSuffix ends the name of a copy of the generation before the one in that name.
const fenceSuffix = ".fence"

func generationOf(name string) (generation int64, ok bool) {
	var locked int64
	_, err := fmt.Sscanf(name, "%16x-%16x.json", &generation, &locked)
	generation = math.MaxInt64 - generation
	if strings.HasSuffix(name, fenceSuffix) {
		generation--
	}
	return generation, err == nil
}

// latestName asks the store every time, so that a search sees the index job that
// has just ended.
func (x Index) latestName(ctx context.Context) (string, error) {
	prefix := x.key(manifestFolder, "")
	for object, err := range x.store.List(ctx, prefix, "") {
		if err != nil {
			return "", err
		}
		if _, ok := generationOf(object.Key[len(prefix):]); ok {
			return object.Key[len(prefix):], nil
		}
	}
	if _, err := collection.Load(ctx, x.store, x.collection); err != nil {
		return "", err
	}
	return "", problem.Conflict("collection %s %w; wait for its index job, or start one", x.collection, ErrUnpublished)
}

// manifests lists the generations, newest first.
func (x Index) manifests(ctx context.Context) ([]storage.Object, error) {
	objects, err := x.list(ctx, manifestFolder)
	return slices.DeleteFunc(objects, func(object storage.Object) bool {
		_, ok := generationOf(object.Key)
		return !ok
	}), err
}

// Latest returns the newest generation.
func (x Index) Latest(ctx context.Context) (Manifest, error) {
	name, err := x.latestName(ctx)
	if err != nil {
		return Manifest{}, err
	}
	return x.readManifest(ctx, name)
}

// CheckFormat refuses an index that a later nearset has written. Whoever would
// change the collection calls it first.
func (x Index) CheckFormat(ctx context.Context) error {
	if _, err := x.Latest(ctx); !problem.Is(err) || errors.Is(err, document.ErrNewer) {
		return err
	}
	return nil
}

func (x Index) readManifest(ctx context.Context, name string) (Manifest, error) {
	key := x.key(manifestFolder, name)
	manifest, err := document.Read[Manifest](ctx, x.store, key)
	if errors.Is(err, storage.ErrNotFound) {
		err = &document.DamagedError{Key: key, Cause: "it is missing"}
	}
	manifest.Name = name
	return manifest, err
}

// refs returns every data object that the generation needs, if its Layers are filled in.
func (m Manifest) refs() []Ref {
	var refs []Ref
	for _, column := range m.Columns {
		if column.Model != nil {
			refs = append(refs, column.Model.Ref)
		}
	}
	for _, derived := range m.Derived {
		refs = append(refs, derived.Objects...)
	}
	for _, table := range m.Tables {
		refs = append(refs, table.Ref)
	}
	for _, segment := range slices.Concat(m.Layers...) {
		refs = append(refs, segment.Refs()...)
	}
	return refs
}

// Size is the generation's bytes in the store.
func (m Manifest) Size() (bytes int64) {
	for _, table := range m.Tables {
		bytes += table.Bytes
		m.Layers = nil // not to be counted twice
	}
	for _, ref := range m.refs() {
		bytes += ref.Size
	}
	return bytes
}
