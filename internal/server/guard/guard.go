// Package guard is the one check in front of everything that nearset serves.
package guard

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// Listen opens a TCP address. Without a token, it must be a loopback one.
func Listen(address string, tokens Tokens) (net.Listener, error) {
	if err := tokens.check(); err != nil {
		return nil, err
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q (%w); write HOST:PORT", address, err)
	}
	if tokens.none() && !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("others could reach %s; set NEARSET_TOKEN to a secret, or listen on 127.0.0.1", address)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return listener, nil
}

// Protect lets through the health checks, and otherwise only requests that have
// a token which admits them or, if there is none, that were addressed to this machine.
// A page on another origin can neither write nor embed.
func Protect(next http.Handler, tokens Tokens, admits Policy) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; frame-ancestors 'none'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		switch role := tokens.roleOf(r); {
		case r.URL.Path == "/healthz" || r.URL.Path == "/readyz":
			next.ServeHTTP(w, r)
		case tokens.none() && !isLoopback(r.Host):
			turnAway(w, r, http.StatusForbidden, "without NEARSET_TOKEN, this server answers only to localhost and loopback addresses",
				"Open it at localhost, or start it with NEARSET_TOKEN.")
		case role == 0:
			header.Set("WWW-Authenticate", `Basic realm="nearset: give the token as the password", charset="UTF-8"`)
			turnAway(w, r, http.StatusUnauthorized, "send the token as Authorization: Bearer TOKEN",
				"Sign in with any name, and the server's token as the password.")
		case origins.Check(r) != nil:
			Refuse(w, http.StatusForbidden, "a page on another origin may not write")
		case role != Administrator && !admits(role, r):
			turnAway(w, r, http.StatusForbidden, "this token does not admit "+r.Method+" "+r.URL.Path+"; that needs NEARSET_TOKEN",
				"The token that you signed in with does not admit this page.")
		default:
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), roleKey{}, role)))
		}
	})
}

// isLoopback goes by the name alone: any other name that resolves here may be a
// stranger's, rebound to reach this machine through its user's browser.
func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}
