package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
)

var shellExample = regexp.MustCompile("(?s)```sh\n(.*?)```")

// reader is somebody who follows the manual, in a home with the files that it names.
type reader struct{ home string }

func newReader(t *testing.T) reader {
	r := reader{t.TempDir()}
	for name, seed := range map[string]int{"beach.jpg": 1, "Pictures/2024/dog.jpg": 2, "Pictures/2023/dog.jpg": 12, "Pictures/2024/cat.jpg": 3, "Pictures/2023/sea.jpg": 11} {
		harness.Write(t, r.home, name, harness.Picture(seed))
	}
	return r
}

func (r reader) command(t *testing.T, name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), name, args...)
	command.Dir, command.Env = r.home, []string{"HOME=" + r.home, "PATH=" + os.Getenv("PATH")}
	return command
}

// follow runs a page's examples in one shell, with the server's address in place of the usual one.
func (r reader) follow(t *testing.T, page, server string) (transcript string) {
	text, err := os.ReadFile(filepath.Join("../../docs", page))
	harness.Check(t, err)
	var script string
	for _, example := range shellExample.FindAllStringSubmatch(string(text), -1) {
		script += strings.ReplaceAll(example[1], "http://127.0.0.1:8080", server)
	}
	output, err := r.command(t, testenv.Program(t, "bash"), "-exc", script).CombinedOutput()
	if err != nil || script == "" {
		t.Fatalf("%s: %v\n%s", page, err, output[max(0, len(output)-2000):])
	}
	return string(output)
}

var shownOutput = regexp.MustCompile("(?s)```text\n(.*?)```")

// The examples of the third guide, cleaning.md, are run with the reference's, and by the Python package's tests.
func TestGuidesPrintWhatTheyShow(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	for page, more := range map[string]map[string]int{
		"look-alikes.md": nil,
		"copies.md":      {"Pictures/Downloads/dog.jpg": 2, "Pictures/Downloads/cat (1).jpg": 3, "Card/IMG_0001.jpg": 11},
	} {
		r := newReader(t)
		for name, seed := range more {
			harness.Write(t, r.home, name, harness.Picture(seed))
		}
		transcript := r.follow(t, page, "")
		for _, shown := range shownOutput.FindAllStringSubmatch(string(testenv.Read(t, "../../docs", page)), -1) {
			if !strings.Contains(transcript, shown[1]) {
				t.Errorf("%s shows %q, and prints\n%s", page, shown[1], transcript)
			}
		}
	}
}

func TestCommandExamples(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	newReader(t).follow(t, "../README.md", "")
	newReader(t).follow(t, "cli.md", "")

	r := newReader(t)
	for seed := range 40 {
		harness.Write(t, r.home, "sorted/"+harness.Key(seed), harness.Picture(seed))
		harness.Write(t, r.home, []string{"pets/train/", "pets/test/"}[seed/30]+harness.Key(seed), harness.Picture(seed))
	}
	harness.Write(t, r.home, "classes.csv", []byte("key,label\n"+harness.Key(1)+",a\n"+harness.Key(11)+",a\n"+harness.Key(2)+",b\n"+harness.Key(12)+",b\n"))
	harness.Check(t, r.command(t, "nearset", "index", "Pictures", "--name", "photos", "--methods", "fusion,tnm").Run())
	harness.Check(t, r.command(t, "nearset", "index", "sorted", "--name", "uploads").Run())
	for _, page := range []string{"matrices.md", "duplicates.md", "evaluation.md", "attributes.md", "audit.md", "export.md", "cleaning.md"} {
		r.follow(t, page, "")
	}
}

func TestCurlExamples(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "curl")
	r := newReader(t)
	serve := r.command(t, "nearset", "serve", "--sources", "Pictures", "--listen", "127.0.0.1:0", "--log-level", "error")
	stderr, err := serve.StderrPipe()
	harness.Check(t, err)
	harness.Check(t, serve.Start())
	t.Cleanup(func() { _ = serve.Wait() })
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	_, server, serving := strings.Cut(strings.TrimSpace(line), "serving on ")
	if !serving {
		t.Fatal(line)
	}
	r.follow(t, "api.md", server)
}

var link = regexp.MustCompile(`\]\(([^):# ]+)[^): ]*\)`)

func TestLinksLeadSomewhere(t *testing.T) {
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		pages, _ := filepath.Glob("../../" + pattern)
		for _, page := range pages {
			text, err := os.ReadFile(page)
			harness.Check(t, err)
			for _, target := range link.FindAllStringSubmatch(string(text), -1) {
				if _, err := os.Stat(filepath.Join(filepath.Dir(page), target[1])); err != nil {
					t.Errorf("%s: %v", page, err)
				}
			}
		}
	}
}
