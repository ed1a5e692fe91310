package index

import "context"

// Entry is EntryAt for callers that have no context yet.
func (s *Snapshot) Entry(row int) Entry {
	entry, err := s.EntryAt(context.Background(), row)
	if err != nil {
		panic(err)
	}
	return entry
}
