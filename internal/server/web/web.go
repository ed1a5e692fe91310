// Package web serves the web UI: static files that call the public API.
package web

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
)

//go:embed assets
var files embed.FS

// Handler serves the assets, and one document for every page that assets/main.js routes.
func Handler() http.Handler {
	mux := http.NewServeMux()
	for _, page := range []string{"/{$}", "/jobs", "/collections/"} {
		mux.HandleFunc("GET "+page, func(w http.ResponseWriter, r *http.Request) { serve(w, r, "assets/page.html") })
	}
	mux.HandleFunc("GET /assets/", func(w http.ResponseWriter, r *http.Request) { serve(w, r, r.URL.Path[1:]) })
	return mux
}

func serve(w http.ResponseWriter, r *http.Request, name string) {
	content, err := files.ReadFile(name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeFileFS(w, r, files, name)
}
