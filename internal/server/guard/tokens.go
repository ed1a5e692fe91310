package guard

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"strings"
)

// Role is what a caller may do.
type Role int

// The roles. The zero Role may do nothing.
const (
	Administrator Role = iota + 1 // anything
	Reader                        // search and look
	Notifier                      // send bucket events
)

// Policy reports whether a role other than Administrator may make a request.
type Policy func(Role, *http.Request) bool

// Tokens are the secrets of the roles. One that is empty admits nobody. With none at all,
// every caller on this machine is an Administrator.
type Tokens struct{ Administrator, Reader, Notifier string }

func (t Tokens) none() bool { return t == Tokens{} }

func (t Tokens) check() error {
	same := func(a, b string) bool { return a != "" && a == b }
	if same(t.Administrator, t.Reader) || same(t.Administrator, t.Notifier) || same(t.Reader, t.Notifier) {
		return errors.New("NEARSET_TOKEN, NEARSET_READ_TOKEN and NEARSET_EVENTS_TOKEN must differ, or one gives what another should not")
	}
	return nil
}

// roleOf also takes a token as a Basic password, which is how a browser sends it.
func (t Tokens) roleOf(r *http.Request) Role {
	_, given, _ := r.BasicAuth()
	if scheme, value, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		given = value
	}
	is := func(token string) bool {
		a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(token))
		return token != "" && subtle.ConstantTimeCompare(a[:], b[:]) == 1
	}
	switch {
	case t.none() || is(t.Administrator):
		return Administrator
	case is(t.Reader):
		return Reader
	case is(t.Notifier):
		return Notifier
	default:
		return 0
	}
}

type roleKey struct{}

// RoleOf returns the role of the request that Protect let through.
func RoleOf(ctx context.Context) Role {
	role, _ := ctx.Value(roleKey{}).(Role)
	return role
}
