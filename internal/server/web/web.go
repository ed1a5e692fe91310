// Package web serves the web UI: static files that call the public API.
package web

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"net/http"
	"regexp"
)

//go:embed assets
var files embed.FS

const pageFile = "assets/page.html"

// Handler serves the assets, and one document for every page that assets/main.js routes.
func Handler() http.Handler {
	mux := http.NewServeMux()
	scripts := scriptPolicy()
	for _, page := range []string{"/{$}", "/jobs", "/collections/"} {
		mux.HandleFunc("GET "+page, func(w http.ResponseWriter, r *http.Request) {
			const policy = "Content-Security-Policy"
			w.Header().Set(policy, w.Header().Get(policy)+"; "+scripts)
			serve(w, r, pageFile)
		})
	}
	mux.HandleFunc("GET /assets/", func(w http.ResponseWriter, r *http.Request) { serve(w, r, r.URL.Path[1:]) })
	return mux
}

// scriptPolicy admits one inline script: the page's import map, which browsers take in no other form.
func scriptPolicy() string {
	page, _ := files.ReadFile(pageFile) // it is embedded
	sum := sha256.Sum256(regexp.MustCompile(`"importmap">(.*)</script>`).FindSubmatch(page)[1])
	return "script-src 'self' 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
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
