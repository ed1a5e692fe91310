package testenv

import "testing"

func TestRedisComesBackWithItsData(t *testing.T) {
	server := Redis(t)
	check(t, server.Client.Set(t.Context(), "key", "kept", 0).Err())
	server.Restart()
	if got, err := server.Client.Get(t.Context(), "key").Result(); got != "kept" {
		t.Errorf("got %q, error %v", got, err)
	}
	server.Stop()
	if server.Client.Ping(t.Context()).Err() == nil {
		t.Error("a stopped server answered")
	}
}
