package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"reflect"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/dustin/go-humanize"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/imaging/picture"
)

// Limits on a request's body. A route that sets none takes 1 MiB.
const (
	maxUpload  = picture.MaxBytes
	maxRequest = 64 << 20
	maxFile    = 6 * maxUpload // of a fileBody
)

const (
	// unbudgeted is the memory that a request may take without waiting its turn.
	unbudgeted = 256 << 10

	// replyTime keeps a caller that does not read its answer from holding memory.
	replyTime = 15 * time.Second

	rawBodyField = "RawBody" // huma's name for a body that is not parsed

	// fileBody, in an operation's Metadata, leaves its body in the spool, for bodyFile.
	fileBody = "fileBody"
)

// admit keeps requests' bodies within the memory budget. A body is received whole before
// it takes any, so that its true cost is known and a slow sender holds nobody up.
func (s *server) admit(ctx huma.Context, next func(huma.Context)) {
	if ctx.Operation().MaxBodyBytes <= 0 {
		next(ctx)
		return
	}
	if err := s.withBody(ctx, next); err != nil {
		status := statusOf(err)
		if refusal, ok := errors.AsType[huma.StatusError](err); ok {
			status = refusal.GetStatus()
		}
		_ = huma.WriteErr(s.api, ctx, status, err.Error())
	}
}

func (s *server) withBody(ctx huma.Context, next func(huma.Context)) error {
	request, response := humago.Unwrap(ctx)
	connection := http.NewResponseController(response)
	room := s.Resources.Budget.FileBytes()
	limit := ctx.Operation().MaxBodyBytes
	_, isFile := ctx.Operation().Metadata[fileBody]
	if !isFile {
		limit = min(limit, room)
	}
	body, err := s.receive(ctx, connection, limit)
	if err != nil {
		return err
	}
	defer body.close()
	if isFile {
		next(huma.WithValue(ctx, admittedKey{}, admitted{connection: connection, file: body.reader()}))
		return nil
	}

	_, isRaw := ctx.Operation().Metadata[rawBodyField]
	cost := body.size
	if !isRaw || startsAsJSON(body.reader()) {
		if cost, err = jsonCost(body.reader(), room); err != nil {
			return err
		}
	}
	if cost > room {
		return problem.Invalid("reading this much JSON would take over %s, a quarter of the server's --memory; send less at a time", humanize.IBytes(uint64(room)))
	}

	serve := func(budgeted context.Context) error {
		held := admitted{connection: connection}
		request.Body = io.NopCloser(body.reader())
		if isRaw {
			// huma would read it into a buffer that doubles, so it sees only that there is one.
			held.rawBody = make([]byte, body.size)
			if _, err := io.ReadFull(request.Body, held.rawBody); err != nil {
				return err
			}
			request.Body = io.NopCloser(bytes.NewReader(held.rawBody[:min(1, body.size)]))
		}
		next(huma.WithContext(ctx, context.WithValue(budgeted, admittedKey{}, held)))
		return nil
	}
	if cost <= unbudgeted {
		return serve(ctx.Context())
	}
	return s.Resources.Budget.Download(ctx.Context(), cost, serve)
}

// receive refuses a body that is announced as too large without reading it.
func (s *server) receive(ctx huma.Context, connection *http.ResponseController, limit int64) (*spool, error) {
	cause := "this route's limit of " + humanize.IBytes(uint64(limit))
	if limit < ctx.Operation().MaxBodyBytes {
		cause += ", a quarter of the server's --memory"
	}
	tooLarge := huma.Error413RequestEntityTooLarge("the body is over " + cause)
	if announced, _ := strconv.ParseInt(ctx.Header("Content-Length"), 10, 64); announced > limit {
		return nil, tooLarge
	}

	body, err := newSpool(io.LimitReader(&deadlineReader{ctx.BodyReader(), connection, time.Now().Add(uploadTime)}, limit+1), s.spoolSpace)
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, huma.NewError(http.StatusRequestTimeout, "the body stalled for "+stallTime.String()+", or took over "+uploadTime.String())
	case err != nil:
		return nil, err
	case body.size > limit:
		body.close()
		return nil, tooLarge
	}
	_ = connection.SetReadDeadline(time.Time{})
	return body, nil
}

// admitted is what admit leaves in a request's context.
type admitted struct {
	connection *http.ResponseController
	rawBody    []byte
	file       *io.SectionReader
}

type admittedKey struct{}

func bodyFile(ctx context.Context) *io.SectionReader { return ctx.Value(admittedKey{}).(admitted).file }

// takingBody makes an operation's handler the other end of admit.
func takingBody[In, Out any](op *huma.Operation, handler func(context.Context, *In) (*Out, error)) func(context.Context, *In) (*Out, error) {
	op.BodyReadTimeout = -1 // the body has arrived by the time that huma reads it
	field, isRaw := reflect.TypeFor[In]().FieldByName(rawBodyField)
	if isRaw {
		op.Metadata = map[string]any{rawBodyField: true}
	}
	return func(ctx context.Context, in *In) (*Out, error) {
		held, ok := ctx.Value(admittedKey{}).(admitted)
		if !ok {
			return handler(ctx, in)
		}
		if isRaw {
			reflect.ValueOf(in).Elem().FieldByIndex(field.Index).SetBytes(held.rawBody)
		}
		defer func() { _ = held.connection.SetWriteDeadline(time.Now().Add(replyTime)) }()
		return handler(ctx, in)
	}
}
