package copies

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/nearset-search/nearset/internal/imaging/closelook"
	"github.com/nearset-search/nearset/internal/store/index"
)

// Memory keeps a collection's close looks by the digests of their files, in either order.
type Memory struct{ memo index.Memo }

// MemoryOf returns the looks that this revision of the close look has taken.
func MemoryOf(x index.Index) Memory {
	return Memory{x.Memo(fmt.Sprintf("verdicts-%d", closelook.Revision))}
}

// InReverse is true of the order in which a pair is not stored.
func InReverse(pair index.Pair) bool { return bytes.Compare(pair[0][:], pair[1][:]) > 0 }

func stored(pair index.Pair) index.Pair {
	if InReverse(pair) {
		return index.Pair{pair[1], pair[0]}
	}
	return pair
}

// turned converts a look between a pair's own order and its stored one.
func turned(look Look, pair index.Pair) Look {
	if InReverse(pair) {
		return look.Reversed()
	}
	return look
}

// Recall returns the looks that it has of pairs.
func (m Memory) Recall(ctx context.Context, pairs []index.Pair) (map[index.Pair]Look, error) {
	keys := make([]index.Pair, len(pairs))
	for i, pair := range pairs {
		keys[i] = stored(pair)
	}
	values, err := m.memo.Get(ctx, keys)
	if err != nil {
		return nil, err
	}
	looks := make(map[index.Pair]Look, len(values))
	for _, pair := range pairs {
		var look Look
		if json.Unmarshal(values[stored(pair)], &look) == nil {
			looks[pair] = turned(look, pair)
		}
	}
	return looks, nil
}

// Remember stores looks.
func (m Memory) Remember(ctx context.Context, looks map[index.Pair]Look) (err error) {
	if len(looks) == 0 {
		return nil
	}
	values := make(map[index.Pair][]byte, len(looks))
	for pair, look := range looks {
		if values[stored(pair)], err = json.Marshal(turned(look, pair)); err != nil {
			return err
		}
	}
	return m.memo.Put(ctx, values)
}
