package source

import (
	"path"
	"strings"
)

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

// isSystemFolder takes lower-case names. These hold thumbnails and a disk's own records.
func isSystemFolder(parent, name string) bool {
	switch name {
	case "@eadir", ".@__thumb", ".wdmc", ".thumbnails", ".appledouble", "__macosx",
		"lost+found", "system volume information", ".spotlight-v100", ".fseventsd", ".temporaryitems", ".documentrevisions-v100":
		return true
	case "thumbnails":
		return parent == ".cache"
	}
	return strings.HasSuffix(parent, ".photoslibrary") && name == "resources" // the previews of Apple's Photos
}

func excludedByDefault(key string) bool {
	return hasSegment(key, func(parent, name string) bool { return isBin(parent, name) || isSystemFolder(parent, name) })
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
