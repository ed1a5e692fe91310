package queue

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/redis/go-redis/v9"
)

// ErrUnreachable is in the error of any call that got no answer from Redis.
var ErrUnreachable = errors.New("Redis does not answer") //nolint:staticcheck // a proper noun

// namedOutages is a redis.Hook that says in plain words what a network error means.
type namedOutages struct{}

func nameOutage(ctx context.Context, err error) error {
	_, fromNetwork := errors.AsType[net.Error](err)
	if ctx.Err() != nil || errors.Is(err, ErrUnreachable) || (!fromNetwork && !errors.Is(err, io.EOF)) {
		return err
	}
	return fmt.Errorf("%w; jobs go on when it is back (%w)", ErrUnreachable, err)
}

func (namedOutages) DialHook(next redis.DialHook) redis.DialHook { return next }

func (namedOutages) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error { return nameOutage(ctx, next(ctx, cmd)) }
}

func (namedOutages) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error { return nameOutage(ctx, next(ctx, cmds)) }
}
