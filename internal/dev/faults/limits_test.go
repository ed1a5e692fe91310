//go:build linux

package faults

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/jpeg"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/job/queue"
)

// blankPNG is an RGB image that claims side × side pixels, and has rows of them.
func blankPNG(side, rows uint32) []byte {
	var pixels bytes.Buffer
	packer, _ := zlib.NewWriterLevel(&pixels, zlib.BestSpeed)
	row := make([]byte, 1+3*side)
	for range rows {
		_, _ = packer.Write(row)
	}
	_ = packer.Close()
	be, file := binary.BigEndian, []byte("\x89PNG\r\n\x1a\n")
	for _, chunk := range [][]byte{
		append(be.AppendUint32(be.AppendUint32([]byte("IHDR"), side), side), 8, 2, 0, 0, 0),
		append([]byte("IDAT"), pixels.Bytes()...),
		[]byte("IEND"),
	} {
		file = be.AppendUint32(append(be.AppendUint32(file, uint32(len(chunk)-4)), chunk...), crc32.ChecksumIEEE(chunk))
	}
	return file
}

// phoneJPEG is a grey picture of 16,320 × 12,240 pixels in 4:2:0, made by repeating
// the four bytes that code one flat block of 16 × 16.
func phoneJPEG(t *testing.T) []byte {
	const width, height = 16320, 12240
	grey := image.NewRGBA(image.Rect(0, 0, 16, 16))
	copy(grey.Pix, bytes.Repeat([]byte{128, 128, 128, 255}, 16*16))
	var small bytes.Buffer
	check(t, jpeg.Encode(&small, grey, nil))
	end := small.Len() - 2
	header, block := bytes.Clone(small.Bytes()[:end-4]), small.Bytes()[end-4:end]
	size := header[bytes.Index(header, []byte("\xff\xc0"))+5:]
	binary.BigEndian.PutUint16(size, height)
	binary.BigEndian.PutUint16(size[2:], width)
	return append(append(header, bytes.Repeat(block, width/16*(height/16))...), "\xff\xd9"...)
}

// padded writes a file and extends it with zeros, which take no room on the disk.
func padded(t *testing.T, folder, key string, data []byte, size int64) {
	harness.Write(t, folder, key, data)
	check(t, os.Truncate(filepath.Join(folder, key), size))
}

// staysWithin compares a running process's peak resident size with a budget.
func (p *subprocess) staysWithin(mebibytes int) {
	p.t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.command.Process.Pid))
	check(p.t, err)
	peak, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)[1]))
	check(p.t, err)
	if p.t.Logf("the peak was %d MiB of %d", peak>>10, mebibytes); peak>>10 > mebibytes {
		p.t.Fail()
	}
}

func TestAWorkerHoldsItsMemoryBudget(t *testing.T) {
	t.Parallel()
	source := harness.Pictures(t, 30)
	huge, middling := blankPNG(5400, 5400), blankPNG(1900, 1900) // 111 and 14 MiB once decoded
	for i := range 4 {
		harness.Write(t, source, fmt.Sprintf("%d-huge.png", i), huge)
		harness.Write(t, source, fmt.Sprintf("%d-middling.png", i), middling)
		padded(t, source, fmt.Sprintf("%d-phone.jpg", i), phoneJPEG(t), 60<<20)
	}
	harness.Write(t, source, "too-wide.png", blankPNG(8000, 8000))
	padded(t, source, "too-heavy.jpg", queryPicture, 200<<20)

	sh := shell{t, []string{"NEARSET_STORE=" + t.TempDir(), "NEARSET_REDIS=" + testenv.Redis(t).URL}}
	worker := sh.run("worker", "--memory", "256MiB", "--threads", "8")
	wantPhrases(t, sh.run("index", source, "--name", collection, "--methods", "cch").succeeds(), "42 indexed", "2 skipped")
	worker.staysWithin(256)
	wantPhrases(t, sh.run("skipped", collection).succeeds(), "too-wide.png", "too-heavy.jpg", "--memory")

	worker.kill()
	sh.run("worker", "--memory", "1GiB")
	wantPhrases(t, sh.reindex().succeeds(), "2 indexed", "0 skipped")
}

func TestWhatIsPastALimitIsRefusedInLittleMemory(t *testing.T) {
	t.Parallel()
	source, redis, bomb := harness.Pictures(t, 2), testenv.Redis(t), blankPNG(60_000, 1)
	harness.Write(t, source, "bomb.png", bomb)
	padded(t, source, "oversized.jpg", queryPicture, picture.MaxBytes+1)
	sh := shell{t, []string{"NEARSET_STORE=" + t.TempDir(), "NEARSET_REDIS=" + redis.URL, "NEARSET_MEMORY=128MiB"}}
	worker, api := sh.run("worker"), sh.run("serve", "--listen", "127.0.0.1:0").serving()
	wantPhrases(t, sh.run("index", source, "--name", collection, "--methods", "cch").succeeds(), "2 indexed", "2 skipped")
	wantPhrases(t, sh.run("skipped", collection).succeeds(), "300 megapixels", "256 MiB")
	sh.run("query", collection, filepath.Join(source, "bomb.png")).fails("300 megapixels")
	sh.run("query", collection, filepath.Join(source, "oversized.jpg")).fails("too large")
	worker.staysWithin(128)
	worker.kill()

	refuses := func(path, body string, want int, phrase string) {
		t.Helper()
		status, answer := api.ask(http.MethodPost, "/v1/collections/c/"+path, body)
		if wantPhrases(t, answer, phrase); status != want {
			t.Errorf("%s was answered with %d, want %d", path, status, want)
		}
	}
	refuses("search", string(bomb), http.StatusUnprocessableEntity, "300 megapixels")
	refuses("search?k=10001", string(queryPicture), http.StatusUnprocessableEntity, "10000")

	// All but the last of the waiting jobs are only names.
	waiting := make([]string, queue.MaxUnfinished-1)
	for i := range waiting {
		waiting[i] = strconv.Itoa(i)
	}
	check(t, redis.Client.SAdd(t.Context(), "nearset:unfinished", waiting).Err())
	api.grants(http.MethodPost, "/v1/collections/c/index", "{}")
	refuses("index", "{}", http.StatusTooManyRequests, "10000 jobs are waiting")
	sh.reindex().fails("10000 jobs are waiting")
	api.staysWithin(128)
}
