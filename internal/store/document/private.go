package document

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// openFolders are those that format 1 made readable by every user.
var openFolders = []string{"collections", "indexes", "jobs", "requests", "results", "work"}

// makePrivate closes a folder store that every user can read. One that has been closed to
// all but a group stays so. A folder that also holds other things, such as /tmp or a home,
// keeps its mode, and only the store's own folders in it are closed.
func makePrivate(store string) {
	if !isOpen(store) {
		return
	}
	entries, err := os.ReadDir(store)
	if err != nil {
		return
	}
	shared := false
	for _, entry := range entries {
		if slices.Contains(openFolders, entry.Name()) {
			closeFolder(filepath.Join(store, entry.Name()))
		} else if !strings.HasPrefix(entry.Name(), ".") {
			shared = true
		}
	}
	if !shared {
		closeFolder(store)
	}
}

func isOpen(folder string) bool {
	info, err := os.Stat(folder)
	return err == nil && info.IsDir() && info.Mode()&0o007 != 0
}

func closeFolder(folder string) {
	info, err := os.Stat(folder)
	if err != nil || !isOpen(folder) || info.Mode()&fs.ModeSticky != 0 {
		return
	}
	closed := info.Mode() &^ 0o077
	if info.Mode()&fs.ModeSetgid != 0 { // it has been made for a group
		closed = info.Mode() &^ 0o007
	}
	_ = os.Chmod(folder, closed) // only the owner may, and not every disk has modes
}
