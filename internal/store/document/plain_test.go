package document

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/storage"
)

func TestPlainFilesAreChecked(t *testing.T) {
	folder := t.TempDir()
	store, err := OpenStore(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	for _, size := range []int{10, 2 * checkedAtOnce} {
		content := []byte(`{"text":"` + strings.Repeat("a", size) + `"}`)
		if err := PutFile(t.Context(), store, "file", bytes.NewReader(content), int64(len(content))); err != nil {
			t.Fatal(err)
		}
		if err := storage.WriteAll(t.Context(), store, "object", WithChecksum(content)); err != nil || !json.Valid(WithChecksum(content)) {
			t.Fatalf("an object with its checksum is not stored as JSON: %v", err)
		}
		for key, open := range map[string]func(context.Context, storage.Bucket, string) (io.ReadCloser, int64, error){"file": OpenFile, "object": OpenObject} {
			read := func(stored []byte) ([]byte, error) {
				if err := os.WriteFile(filepath.Join(folder, key), stored, 0o600); err != nil {
					t.Fatal(err)
				}
				body, size, err := open(t.Context(), store, key)
				if err != nil {
					return nil, err
				}
				defer body.Close()
				var got bytes.Buffer
				_, err = io.CopyN(&got, body, size) // as a caller does that never reads the end
				return got.Bytes(), err
			}
			stored, _ := os.ReadFile(filepath.Join(folder, key))
			if got, err := read(stored); err != nil || !bytes.Equal(got, content) {
				t.Errorf("a sound %s of %d bytes gave %d: %v", key, len(content), len(got), err)
			}
			flipped := bytes.Clone(stored)
			flipped[len(flipped)-5] ^= 1
			for _, damaged := range [][]byte{flipped, stored[:len(stored)-3]} {
				if _, err := read(damaged); err == nil || !strings.Contains(err.Error(), key+" is damaged") {
					t.Errorf("a damaged %s of %d bytes gave %v", key, len(content), err)
				}
			}
			_ = os.Remove(filepath.Join(folder, key+ChecksumSuffix))
			if got, err := read(content); err != nil || !bytes.Equal(got, content) {
				t.Errorf("a %s of format 1 gave %d bytes: %v", key, len(got), err)
			}
		}
	}
}
