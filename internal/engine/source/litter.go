package source

import (
	"path"
	"strings"
)

// TidyMarker names the file that marks a place where `nearset tidy` puts files. No
// collection indexes a folder or prefix that holds one.
const TidyMarker = ".nearset-tidy"

// InBin reports whether a key, or a path with "/" between its segments, lies in a bin
// or a snapshot: somewhere that is emptied unasked.
func InBin(key string) bool { return hasSegment(key, isBin) }

// isBin takes lower-case names. A plain "trash" may be a class of a data set.
func isBin(parent, name string) bool {
	switch name {
	case "$recycle.bin", ".trash", ".trashes", "network trash folder", ".dtrash", // Windows, macOS and digiKam
		"#recycle", "@recycle", ".recycle", ".recyclebin", // Synology, QNAP and Samba
		"#snapshot", "@recently-snapshot", ".snapshot", ".snapshots", ".zfs", ".stversions":
		return true
	case "trash":
		return parent == "share" // ~/.local/share/Trash
	}
	return strings.HasPrefix(name, ".trash-") || strings.HasPrefix(name, ".trashed-") // Linux and Android
}

// isLitter reports whether a key is a file that file managers leave in every folder.
func isLitter(key string) bool {
	name := path.Base(key)
	return name == ".DS_Store" || strings.HasPrefix(name, "._") || strings.EqualFold(name, "Thumbs.db") || strings.EqualFold(name, "desktop.ini")
}

// hasSegment reports whether any segment of a key matches, in lower case.
func hasSegment(key string, matches func(parent, name string) bool) bool {
	parent := ""
	for name := range strings.SplitSeq(strings.ToLower(key), "/") {
		if matches(parent, name) {
			return true
		}
		parent = name
	}
	return false
}
