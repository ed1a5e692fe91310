package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/nearset-search/nearset/tasks"
)

// neuralSite lets nearset find ONNX Runtime and the hub's cache as this process would.
func (b *bench) neuralSite() site {
	s := b.folderSite(b.TempDir())
	for _, name := range []string{"HOME", "HF_HOME", "HF_ENDPOINT", "VIRTUAL_ENV", "NEARSET_ONNXRUNTIME"} {
		s = s.with(name + "=" + os.Getenv(name))
	}
	return s
}

// peerModel is where the peer keeps its export between runs.
func peerModel() string {
	folder := filepath.Join(must(os.UserCacheDir()), "nearset-bench")
	check(os.MkdirAll(folder, 0o755))
	return filepath.Join(folder, "dinov2-small.onnx")
}

func neuralSpeed(b *bench) {
	s := b.neuralSite()
	s.index(1, b.album(b.wang(1), 1).folder, "--name", "download", "--methods", "dinov2")
	cameras := glob(b.data, "large", "*.jpg")
	for i, set := range []struct {
		kind          string
		ours, thePeer []string
		copies        int
		target        float64
	}{
		{kind: "Wang photos", ours: b.wang(b.scaled(wangSize, 50)), thePeer: b.wang(b.scaled(200, 20)), copies: 1, target: 2.5},
		{kind: "camera JPEGs", ours: cameras, thePeer: cameras, copies: b.scaled(40, 2), target: 6},
	} {
		photos := b.album(set.ours, set.copies*len(set.ours))
		peer := rival{"Pillow and ONNX Runtime", b.peerTime("dinov2", append([]string{"time", peerModel()}, set.thePeer...)...)}
		ours := b.best(func() cost {
			_, spent := s.index(photos.size, photos.folder, "--name", fmt.Sprint("c", i), "--methods", "dinov2", "--full")
			return spent
		})
		b.faster(fmt.Sprintf("Index %d %s with `dinov2`, per image", photos.size, set.kind), per(ours.cpu, photos.size), peer, set.target)
	}
}

func neuralPrecision(b *bench) {
	s := b.neuralSite()
	for _, set := range []struct {
		name        string
		least, lead float64
	}{{"wang", 98, 0}, {"imagenette", 97, 0}, {"corel5k", 0, 2}} {
		folder := filepath.Join(b.data, set.name)
		nearset[tasks.IndexResult](s, "index", folder, "--name", set.name, "--methods", "dinov2")
		result, _ := nearset[tasks.EvaluationResult](s, "eval", set.name)
		ours, peer := 100*result.PrecisionAt20, 100*number(b.peer("dinov2", "precision", peerModel(), folder))
		target := max(set.least, peer+set.lead)
		b.print(row{
			work: "Precision at 20 of `dinov2` on " + set.name, target: fmt.Sprintf("≥ %.1f", target), missed: ours < target,
			ours: fmt.Sprintf("%.1f", ours), peer: fmt.Sprintf("float32, exact cosine %.1f", peer),
		})
	}
}
