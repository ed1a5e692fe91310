package guard

import (
	"encoding/json"
	"html/template"
	"net/http"
	"strings"
)

// Refuse answers with an RFC 9457 problem document.
func Refuse(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(struct {
		Title  string `json:"title"`
		Status int    `json:"status"`
		Detail string `json:"detail"`
	}{http.StatusText(status), status, detail})
}

// The page needs no other file, since that would be refused too.
var refusalPage = template.Must(template.New("").Parse(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>nearset</title>
<body style="max-width: 30em; margin: 20vh auto; padding: 1em; font: 16px/1.5 system-ui, sans-serif">
<h1>nearset cannot let you in</h1>
<p>{{.}}</p>
<p><a href="">Try again</a></p>
`))

// turnAway refuses a program with detail, and a person at a browser with advice.
func turnAway(w http.ResponseWriter, r *http.Request, status int, detail, advice string) {
	if !strings.Contains(r.Header.Get("Accept"), "text/html") {
		Refuse(w, status, detail)
		return
	}
	w.Header().Set("Content-Security-Policy", "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = refusalPage.Execute(w, advice)
}
