package index

import (
	"context"
	"strings"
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
