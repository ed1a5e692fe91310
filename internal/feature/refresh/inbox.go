package refresh

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"
)

// inbox is a set of strings in Redis that loses none if its reader dies.
type inbox struct {
	redis redis.UniversalClient
	key   string
}

func (b inbox) add(ctx context.Context, members []string) error {
	for chunk := range slices.Chunk(members, 1000) {
		if err := b.redis.SAdd(ctx, b.key, chunk).Err(); err != nil {
			return err
		}
	}
	return nil
}

func (b inbox) size(ctx context.Context) (int64, error) { return b.redis.SCard(ctx, b.key).Result() }

// What an earlier reader took and did not finish comes first.
var take = redis.NewScript(`
if redis.call('EXISTS', KEYS[2]) == 0 and redis.call('EXISTS', KEYS[1]) == 1 then redis.call('RENAME', KEYS[1], KEYS[2]) end
return redis.call('SMEMBERS', KEYS[2])`)

// drain hands the members, if there are any, to handle, and forgets them if that
// succeeds. One that is added meanwhile stays, even if it is among them.
func (b inbox) drain(ctx context.Context, handle func(members []string) error) error {
	taken := b.key + ":taken"
	if found, err := b.redis.Exists(ctx, b.key, taken).Result(); found == 0 {
		return err
	}
	members, err := take.Run(ctx, b.redis, []string{b.key, taken}).StringSlice()
	if err != nil || len(members) == 0 {
		return err
	}
	if err := handle(members); err != nil {
		return err
	}
	return b.redis.Del(ctx, taken).Err()
}
