package queue

import (
	"errors"
	"net/url"
	"strings"

	"github.com/redis/go-redis/v9"
)

var (
	errMalformed = errors.New("NEARSET_REDIS is not a Redis URL; write redis://[user:password@]host:port[/db], " +
		"rediss://… for TLS, or add ?master_name=NAME for Sentinel, and percent-encode the password")
	errCluster = errors.New("NEARSET_REDIS names a Redis Cluster, which nearset cannot use; give it a Redis with cluster mode off, alone or behind Sentinel")
)

// dialer opens a pool of connections.
type dialer func() *redis.Client

// parse returns the ways to connect that a URL may mean, in the order to try them. It uses
// go-redis, because asynq's own parser drops the user name, and does not pass on its
// errors, which can quote the password.
func parse(rawURL string) (dialers []dialer, host string, err error) {
	parsed, err := url.Parse(rawURL)
	switch {
	case err != nil || strings.Contains(rawURL, "#"): // a bare # in a password would make the host out of what comes before it
		return nil, "", errMalformed
	case parsed.Query().Has("master_name"):
		options, err := redis.ParseFailoverURL(rawURL)
		if err != nil {
			return nil, "", errMalformed
		}
		return sentinelDialers(*options), parsed.Host, nil
	case strings.Contains(parsed.Scheme, "cluster") || parsed.Query().Has("addr"):
		return nil, "", errCluster
	}
	options, err := redis.ParseURL(rawURL)
	if err != nil {
		return nil, "", errMalformed
	}
	return []dialer{func() *redis.Client { return redis.NewClient(new(*options)) }}, options.Addr, nil
}

// sentinelDialers gives the URL's user and password to the master, unless that has its own
// in ?username= and ?password=. go-redis would give them only to the sentinels, which
// often need none.
func sentinelDialers(options redis.FailoverOptions) []dialer {
	with := func(options redis.FailoverOptions) dialer {
		return func() *redis.Client { return redis.NewFailoverClient(new(options)) }
	}
	if options.Password != "" || options.SentinelPassword == "" {
		return []dialer{with(options)}
	}
	both := options
	both.Username, both.Password = options.SentinelUsername, options.SentinelPassword
	masterOnly := both
	masterOnly.SentinelUsername, masterOnly.SentinelPassword = "", ""
	return []dialer{with(both), with(masterOnly), with(options)}
}
