package index

import (
	"context"
	"errors"
	"strings"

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

// ForgetLabels takes some keys out of the labels in both copies of the definition.
func (x Index) ForgetLabels(ctx context.Context, keys []string) error {
	unlock, err := x.LockSettings(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	settings, err := collection.Load(ctx, x.store, x.collection)
	if err != nil || settings.Labels == nil {
		return err
	}
	for _, key := range keys {
		delete(settings.Labels.ByKey, key)
	}
	return errors.Join(document.Write(ctx, x.store, x.SettingsCopyKey(), settings), settings.Save(ctx, x.store))
}
