// Package monitor serves asynqmon, the dashboard of the queues.
//
// asynqmon finds its own page and scripts with path/filepath, which fails on Windows.
// So only its API is used, and the folder asynqmon has a copy of the rest.
package monitor

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/hibiken/asynqmon"

	"github.com/nearset-search/nearset/internal/job/queue"
)

const (
	root = "/monitor"

	// maxShown keeps a task's row on one screen. A part's payload may list hundreds of keys.
	maxShown = 400

	icon    = `<link rel="icon" href="/assets/logo.svg">`
	wayBack = `<a href="/" style="position:fixed;top:20px;right:24px;z-index:2000;font:16px sans-serif;color:#4379ff">Back to nearset</a>`
)

//go:embed asynqmon/*.gz
var scripts embed.FS

//go:embed asynqmon/index.html
var pageTemplate string

// links are to icons, and to fonts on other sites.
var links = regexp.MustCompile(`<link [^>]*>`)

// Handler serves everything below /monitor/.
func Handler(q *queue.Queue) http.Handler {
	page := strings.NewReplacer(
		"/[[.RootPath]]", root, "/[[.PrometheusAddr]]", "", "/[[.ReadOnly]]", "false", "</head>", icon+"</head>", "<body>", "<body>"+wayBack,
	).Replace(links.ReplaceAllString(pageTemplate, ""))

	mux := http.NewServeMux()
	mux.Handle(root+"/api/", asynqmon.New(asynqmon.Options{
		RootPath: root, RedisConnOpt: q,
		PayloadFormatter: asynqmon.PayloadFormatterFunc(abridge), ResultFormatter: asynqmon.ResultFormatterFunc(abridge),
	}))
	mux.HandleFunc(root+"/static/js/{file}", serveScript)
	mux.HandleFunc(root+"/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self' 'unsafe-inline' data:; frame-ancestors 'none'")
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, page)
	})
	return mux
}

func serveScript(w http.ResponseWriter, r *http.Request) {
	compressed, err := scripts.ReadFile("asynqmon/" + r.PathValue("file") + ".gz")
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	w.Header().Set("Content-Encoding", "gzip")
	w.Header().Set("Cache-Control", "private, max-age=86400") // its name has its checksum
	_, _ = w.Write(compressed)
}

// abridge shows a payload or a result. JSON stays JSON, which asynqmon indents.
func abridge(_ string, data []byte) string {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if len(data) > maxShown && decoder.Decode(&value) == nil {
		if short, err := json.Marshal(shorten(value)); err == nil && len(short) <= 4*maxShown {
			return string(short)
		}
	}
	return clip(string(data), maxShown)
}

// shorten keeps the first item of each list, and the start of each text.
func shorten(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			value[name] = shorten(member)
		}
	case []any:
		if len(value) > 1 {
			return []any{shorten(value[0]), fmt.Sprintf("and %d more", len(value)-1)}
		}
		for i, item := range value {
			value[i] = shorten(item)
		}
	case string:
		return clip(value, maxShown/4)
	}
	return value
}

func clip(text string, limit int) string {
	if len(text) <= limit && utf8.ValidString(text) {
		return text
	}
	return fmt.Sprintf("%s… (%s)", strings.ToValidUTF8(text[:min(len(text), limit)], ""), humanize.Bytes(uint64(len(text))))
}
