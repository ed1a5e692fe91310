package queue

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"
)

// Set is a set of strings in Redis.
type Set struct {
	queue *Queue
	key   string
}

// Set returns the set under a key.
func (q *Queue) Set(key string) Set { return Set{q, key} }

// Add adds any number of members.
func (s Set) Add(ctx context.Context, members ...string) error {
	for chunk := range slices.Chunk(members, 1000) {
		if err := redisOf(s.queue).SAdd(ctx, s.key, chunk).Err(); err != nil {
			return err
		}
	}
	return nil
}

// Remove takes a member out, if it is there.
func (s Set) Remove(ctx context.Context, member string) error {
	return redisOf(s.queue).SRem(ctx, s.key, member).Err()
}

// Size counts the members.
func (s Set) Size(ctx context.Context) (int64, error) {
	return redisOf(s.queue).SCard(ctx, s.key).Result()
}

// Members lists them, in no order.
func (s Set) Members(ctx context.Context) ([]string, error) {
	return redisOf(s.queue).SMembers(ctx, s.key).Result()
}

// What an earlier reader took and did not finish comes first.
var take = redis.NewScript(`
if redis.call('EXISTS', KEYS[2]) == 0 and redis.call('EXISTS', KEYS[1]) == 1 then redis.call('RENAME', KEYS[1], KEYS[2]) end
return redis.call('SMEMBERS', KEYS[2])`)

// Drain hands the members, if there are any, to handle, and forgets them if that
// succeeds. One that is added meanwhile stays, even if it is among them. A set must
// have one reader, and then loses no member if that dies.
func (s Set) Drain(ctx context.Context, handle func(members []string) error) error {
	taken := s.key + ":taken"
	if found, err := redisOf(s.queue).Exists(ctx, s.key, taken).Result(); found == 0 {
		return err
	}
	members, err := take.Run(ctx, redisOf(s.queue), []string{s.key, taken}).StringSlice()
	if err != nil || len(members) == 0 {
		return err
	}
	if err := handle(members); err != nil {
		return err
	}
	return redisOf(s.queue).Del(ctx, taken).Err()
}
