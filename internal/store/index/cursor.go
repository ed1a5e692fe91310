package index

import (
	"bytes"
	"context"
	"iter"
	"slices"
)

// Cursor walks the entries of several layers in key order, holding one block of
// each at a time. It starts at no key: call Seek first.
type Cursor struct {
	load   func(blockRef) (Block, error)
	places []place

	// holders are the layers that have the present key, newest first.
	holders []*place
}

// place is where a cursor is in one layer.
type place struct {
	layer   Layer
	segment int
	entries Block // of layer[segment], or empty until it is needed
	row     int
	entry   encodedEntry // nil past the end of the layer
}

func newCursor(layers []Layer, load func(blockRef) (Block, error)) *Cursor {
	c := &Cursor{load: load}
	for _, layer := range slices.Backward(layers) {
		c.places = append(c.places, place{layer: layer})
	}
	return c
}

// Cursor returns a cursor that reads blocks as it reaches them.
func (x Index) Cursor(ctx context.Context, layers []Layer) *Cursor {
	return newCursor(layers, func(ref blockRef) (Block, error) { return x.cachedBlock(ctx, ref) })
}

// Seek moves to the first key that is not below key.
func (c *Cursor) Seek(key string) error {
	for i := range c.places {
		p := &c.places[i]
		segment := p.layer.reaching(key)
		if err := c.enter(p, segment); err != nil {
			return err
		}
		p.moveTo(p.entries.entriesBefore(key))
	}
	c.findHolders()
	return nil
}

// Next moves to the following key.
func (c *Cursor) Next() error {
	for _, p := range c.holders {
		p.moveTo(p.row + 1)
		if p.entry == nil {
			if err := c.enter(p, p.segment+1); err != nil {
				return err
			}
			p.moveTo(0)
		}
	}
	c.findHolders()
	return nil
}

// Valid reports whether the cursor is at a key.
func (c *Cursor) Valid() bool { return len(c.holders) > 0 }

// Entry returns the newest entry of the present key, which may say that it is Removed.
func (c *Cursor) Entry() Entry { return c.entry().decode() }

func (c *Cursor) entry() encodedEntry { return c.holders[0].entry }

// At reports whether the cursor is at key.
func (c *Cursor) At(key string) bool { return c.Valid() && string(c.entry().key()) == key }

// Location says where the present Entry is stored.
func (c *Cursor) Location() Location { return c.holders[0].location() }

func (p *place) location() Location { return Location{&p.layer[p.segment], p.row} }

// placeIn says where the cursor is in a layer, counted from the oldest.
func (c *Cursor) placeIn(layer int) (segment, row int) {
	p := &c.places[len(c.places)-1-layer]
	return p.segment, p.row
}

func (c *Cursor) enter(p *place, segment int) (err error) {
	if segment == p.segment && p.entries.Len() > 0 {
		return nil
	}
	p.segment, p.entries = segment, Block{}
	if segment < len(p.layer) {
		p.entries, err = c.load(p.layer[segment].entries())
	}
	return err
}

func (p *place) moveTo(row int) {
	p.row, p.entry = row, nil
	if row < p.entries.Len() {
		p.entry = p.entries.At(row)
	}
}

func (c *Cursor) findHolders() {
	c.holders = c.holders[:0]
	for i := range c.places {
		p := &c.places[i]
		if p.entry == nil {
			continue
		}
		order := -1
		if c.Valid() {
			order = bytes.Compare(p.entry.key(), c.holders[0].entry.key())
		}
		if order < 0 {
			c.holders = c.holders[:0]
		}
		if order <= 0 {
			c.holders = append(c.holders, p)
		}
	}
}

// From stops at every key that is not below first, or at an error.
func (c *Cursor) From(first string) iter.Seq[error] {
	return func(yield func(error) bool) {
		for err := c.Seek(first); err != nil || c.Valid(); err = c.Next() {
			if !yield(err) || err != nil {
				return
			}
		}
	}
}
