package main

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
)

// TestMain puts the program on PATH, as nearset.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"nearset": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("NEARSET_STORE", filepath.Join(env.WorkDir, "store"))
			env.Values["t"] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// draw SEED FILE
			"draw": func(script *testscript.TestScript, _ bool, args []string) {
				seed, err := strconv.Atoi(args[0])
				script.Check(err)
				harness.Write(script.Value("t").(testing.TB), script.MkAbs("."), args[1], harness.Picture(seed))
			},
			// servers starts Redis, and a MinIO with the bucket photos.
			"servers": func(script *testscript.TestScript, _ bool, _ []string) {
				t := script.Value("t").(testing.TB)
				server := testenv.MinIO(t)
				server.Bucket(t, "photos")
				for _, setting := range append(server.Env(), "NEARSET_REDIS="+testenv.Redis(t).URL) {
					name, value, _ := strings.Cut(setting, "=")
					script.Setenv(name, value)
				}
			},
		},
	})
}
