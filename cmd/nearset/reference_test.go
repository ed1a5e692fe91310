package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/nearset-search/nearset/internal/dev/clienttypes"
	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/server/api"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the docs, and the clients' types")

var generated = regexp.MustCompile(`(?s)(<!-- generated: \w+ -->\n).*(<!-- end -->)`)

func wantGenerated(t *testing.T, path, text string) {
	page, err := os.ReadFile(path)
	harness.Check(t, err)
	current := generated.ReplaceAllString(string(page), "${1}"+strings.ReplaceAll(text, "$", "$$")+"${2}")
	if !strings.Contains(current, text) {
		t.Fatalf("%s has no generated part", path)
	}
	wantFile(t, path, current)
}

func wantFile(t *testing.T, path, want string) {
	if *update {
		harness.Check(t, os.WriteFile(path, []byte(want), 0o644))
	} else if string(testenv.Read(t, path)) != want {
		t.Errorf("%s is out of date; run go test ./cmd/nearset -run Reference -update", path)
	}
}

func TestFlagReference(t *testing.T) {
	var text strings.Builder
	flags := func(node *kong.Node) {
		fmt.Fprint(&text, "| flag | variable | meaning |\n|---|---|---|\n")
		for _, f := range node.Flags {
			if f.Name != "help" {
				fmt.Fprintf(&text, "| `%s` | %s | %s |\n", strings.ReplaceAll(f.String(), "|", `\|`), strings.Join(f.Envs, ""), f.Help)
			}
		}
		fmt.Fprintln(&text)
	}
	model := newParser(&commands{}).Model
	fmt.Fprint(&text, "## Commands\n\n")
	for _, command := range model.Leaves(true) {
		fmt.Fprintf(&text, "### nearset %s\n\n%s\n\n", strings.TrimSuffix(strings.NewReplacer("<", "", ">", "").Replace(command.Summary()), " [flags]"), command.Help)
		if len(command.Flags) > 0 {
			flags(command)
		}
	}
	fmt.Fprint(&text, "## Settings\n\nEvery command takes these.\n\n")
	flags(model.Node)
	wantGenerated(t, "../../docs/cli.md", text.String())
}

func openAPI(t *testing.T) []byte {
	s, response := harness.Connect(t, harness.EmbeddedRedis(t), t.TempDir()), httptest.NewRecorder()
	api.New(api.Config{Resources: s.Resources, Queue: s.Queue, Client: s.Client}).ServeHTTP(response, httptest.NewRequest("GET", "http://localhost/openapi.json", nil))
	return response.Body.Bytes()
}

func TestClientTypesReference(t *testing.T) {
	var document clienttypes.Document
	harness.Check(t, json.Unmarshal(openAPI(t), &document))
	wantFile(t, "../../python/src/nearset/options.py", document.Options())
	wantFile(t, "../../python/src/nearset/results.py", document.Results())
	wantFile(t, "../../internal/server/web/types/api.d.ts", document.TypeScript())
}

func TestRouteReference(t *testing.T) {
	var spec struct {
		Paths map[string]map[string]struct{ Summary string }
	}
	harness.Check(t, json.Unmarshal(openAPI(t), &spec))
	text := "| route | does |\n|---|---|\n"
	for _, path := range slices.Sorted(maps.Keys(spec.Paths)) {
		for _, method := range slices.SortedFunc(maps.Keys(spec.Paths[path]), func(a, b string) int { return cmp.Compare(b, a) }) {
			text += fmt.Sprintf("| `%s %s` | %s |\n", strings.ToUpper(method), path, spec.Paths[path][method].Summary)
		}
	}
	wantGenerated(t, "../../docs/api.md", text)
}
