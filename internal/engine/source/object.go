package source

import (
	"time"

	"github.com/nearset-search/nearset/storage"
)

// Object is an object of a source, as it was listed. Its fields are storage.Object's.
type Object struct {
	Key      string    `json:"key"`
	Size     int64     `json:"size"`
	Version  string    `json:"version"`
	Content  string    `json:"content,omitempty"`
	Access   uint32    `json:"access,omitempty"`
	Modified time.Time `json:"modified,omitzero"`
}

// Listed makes a listing's object fit to travel as JSON, which has no years past 9999.
func Listed(o storage.Object) Object {
	o.Modified = o.Modified.UTC()
	if o.Modified.Year() < 0 || o.Modified.Year() > 9999 {
		o.Modified = time.Time{}
	}
	return Object(o)
}
