package index

import "context"

// Skip is an object that is not a usable image.
type Skip struct {
	Key    string `json:"key"`
	Reason string `json:"reason"`
}

// Skips returns up to limit of the newest generation's skipped objects, in key
// order, starting after a key.
func (x Index) Skips(ctx context.Context, after string, limit int) ([]Skip, error) {
	m, err := x.Latest(ctx)
	skips := []Skip{}
	if err != nil || m.Skipped == 0 {
		return skips, err
	}
	if m, err = x.withLayers(ctx, m); err != nil {
		return skips, err
	}
	c := x.Cursor(ctx, m.Layers)
	for err := range c.From(after + "\x00") {
		if err != nil || len(skips) == min(limit, m.Skipped) {
			return skips, err
		}
		if state := c.entry().state(); state == Skipped || state == Postponed {
			skips = append(skips, Skip{Key: c.Entry().Key, Reason: c.Entry().Reason})
		}
	}
	return skips, nil
}
