package index

import (
	"context"
	"errors"
	"strings"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/internal/store/document"
)

const settingsFolder = "settings/"

// LockSettings waits for the right to change the collection's settings. It is a lock
// apart from the writer's, so that settings need not wait for an index job.
func (x Index) LockSettings(ctx context.Context) (unlock func(), err error) {
	x.collection += "/" + strings.TrimSuffix(settingsFolder, "/") // so its locks are in that folder
	lock, err := x.Lock(ctx, func() {})
	if err != nil {
		return nil, err
	}
	return func() { lock.Unlock(ctx) }, nil
}

// SettingsCopyKey is where a second copy of the collection's definition is kept, to repair it from.
func (x Index) SettingsCopyKey() string { return x.key(settingsFolder, "copy.json") }

// SaveSettings writes both copies of the definition. The caller holds LockSettings.
func (x Index) SaveSettings(ctx context.Context, settings collection.Collection) error {
	if err := settings.Save(ctx, x.store); err != nil {
		return err
	}
	return document.Write(ctx, x.store, x.SettingsCopyKey(), settings)
}

// EditSettings changes the stored definition, or an empty one if there is none. One that is
// left with neither a source nor a pending change is deleted.
func (x Index) EditSettings(ctx context.Context, edit func(*collection.Collection) error) error {
	unlock, err := x.LockSettings(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	settings, err := collection.Load(ctx, x.store, x.collection)
	if err != nil && !errors.Is(err, problem.ErrNotFound) {
		return err
	}
	settings.Name = x.collection
	if err := edit(&settings); err != nil {
		return err
	}
	if settings.Source == "" && len(settings.Pending) == 0 {
		return errors.Join(x.store.Delete(ctx, x.SettingsCopyKey()), collection.Remove(ctx, x.store, x.collection))
	}
	return x.SaveSettings(ctx, settings)
}
