package index

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/nearset-search/nearset/internal/store/document"
)

// A backup holds a segment's given values beside their keys, and can be read without any
// other object. Its first value is a backupHeader. Each row that no newer layer hid follows
// as an entry and a value for each column. Names sort by generation, and the later holds.
type backupHeader struct {
	Columns []Column          `json:"columns"`
	Models  map[string][]byte `json:"models,omitempty"` // by column ID
}

// backUpGiven writes a backup for each of m's segments that lacks one, and names it there.
func (w *Writer) backUpGiven(ctx context.Context, m Manifest) error {
	header := backupHeader{Columns: m.GivenColumns(), Models: map[string][]byte{}}
	if len(header.Columns) == 0 {
		return nil
	}
	for _, column := range header.Columns {
		if column.Model != nil {
			model, err := w.ReadData(ctx, column.Model.Ref)
			if err != nil {
				return err
			}
			header.Models[column.ID] = model
		}
	}
	encoded, err := json.Marshal(header)
	if err != nil {
		return err
	}
	for l, layer := range m.Layers {
		err := inParallelUpTo(ctx, wholeSegments, len(layer), func(ctx context.Context, s int) error {
			if layer[s].Backup != "" {
				return nil
			}
			// With the lock's name in it, no earlier writer's deletion can be meant for this one.
			layer[s].Backup = fmt.Sprintf("%016x-%s", m.Generation, document.Sum([]byte(w.name + layer[s].Entries.SHA256))[:32])
			return w.writeBackup(ctx, &layer[s], m.Layers[l+1:], IDs(header.Columns), encoded)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) writeBackup(ctx context.Context, segment *Segment, above []Layer, columns []string, header []byte) error {
	rows, err := w.wholeSegment(ctx, segment, columns)
	if err != nil {
		return err
	}
	values := [][]byte{header}
	newer := w.Cursor(ctx, above)
	for _, row := range rows {
		if err := newer.Seek(row.Key); err != nil {
			return err
		}
		if !newer.At(row.Key) {
			values = append(values, Entry{Key: row.Key, Digest: row.Digest}.encode())
			values = append(values, row.Signatures...)
		}
	}
	return w.writeChecked(ctx, w.key(backupFolder, segment.Backup), values)
}

// checkBackups returns the keys of m's backups that are missing or, in a small index,
// damaged, and has the next Publish write them again.
func (w *Writer) checkBackups(ctx context.Context, m Manifest) (damaged []string, err error) {
	if len(m.GivenColumns()) == 0 {
		return nil, nil
	}
	objects, err := w.list(ctx, backupFolder)
	if err != nil {
		return nil, err
	}
	sound := map[string]bool{"": true}
	small := m.Size() <= smallIndex
	for _, object := range objects {
		var err error
		if small {
			_, err = w.readChecked(ctx, w.key(backupFolder, object.Key))
		}
		if err != nil && !IsDamage(err) {
			return nil, err
		}
		sound[object.Key] = err == nil
	}
	for _, segment := range slices.Concat(m.Layers...) {
		if !sound[segment.Backup] {
			damaged = append(damaged, w.key(backupFolder, segment.Backup))
			m.dropBackup(segment.Backup)
		}
	}
	return damaged, nil
}

// RestoreGiven returns m with the given values and columns that a repair has cost it.
func (w *Writer) RestoreGiven(ctx context.Context, m Manifest) (Manifest, error) {
	backups, err := w.list(ctx, backupFolder)
	if err != nil {
		return m, err
	}
	m.Layers = cloneLayers(m.Layers)
	for _, object := range backups {
		backup, err := w.readChecked(ctx, w.key(backupFolder, object.Key))
		if IsDamage(err) {
			m.dropBackup(object.Key)
			continue
		}
		if err == nil {
			m, err = w.restore(ctx, m, backup)
		}
		if err != nil {
			return m, err
		}
	}
	return m, nil
}

func (m Manifest) dropBackup(name string) {
	for _, layer := range m.Layers {
		if at := slices.IndexFunc(layer, func(s Segment) bool { return s.Backup == name }); at >= 0 {
			layer[at].Backup = ""
		}
	}
}

func (w *Writer) restore(ctx context.Context, m Manifest, backup Block) (Manifest, error) {
	var header backupHeader
	if err := json.Unmarshal(backup.At(0), &header); err != nil {
		return m, err
	}
	for c, column := range header.Columns {
		if model, ok := header.Models[column.ID]; ok {
			if _, err := w.WriteData(ctx, model); err != nil {
				return m, err
			}
		}
		m = m.withColumn(column)
		edit := w.editColumn(ctx, m.Layers, column.ID)
		for at := 1; at < backup.Len(); at += 1 + len(header.Columns) {
			owner := encodedEntry(backup.At(at))
			entry, err := edit.seek(string(owner.key()))
			if err != nil {
				return m, err
			}
			if entry == nil || entry.state() == Removed || (column.Given == GivenToContent && entry.digest() != owner.digest()) {
				continue
			}
			if err := edit.set(backup.At(at + 1 + c)); err != nil {
				return m, err
			}
		}
		if err := edit.finish(); err != nil {
			return m, err
		}
	}
	return m, nil
}
