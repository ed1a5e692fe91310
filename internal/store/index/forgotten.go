package index

import "context"

// forgottenMemo lists the contents that may not be indexed again, and the stamps of the
// objects that are known to have them.
const forgottenMemo = "forgotten"

// Forgotten is a set of contents and stamps.
type Forgotten map[Digest]bool

// StampOf stands for one version of an object, without giving away its key.
func StampOf(key, version string) Digest { return DigestOf([]byte(key + "\x00" + version)) }

// HasObject reports whether an object is known to have forgotten content, and so need not be read.
func (f Forgotten) HasObject(key, version string) bool {
	return len(f) > 0 && version != "" && f[StampOf(key, version)]
}

// Forgotten returns what may not be indexed.
func (x Index) Forgotten(ctx context.Context) (Forgotten, error) {
	pairs, err := x.Memo(forgottenMemo).All(ctx)
	forgotten := make(Forgotten, len(pairs))
	for pair := range pairs {
		forgotten[pair[0]] = true
	}
	return forgotten, err
}

// AddForgotten lists contents or stamps as Forgotten.
func (x Index) AddForgotten(ctx context.Context, digests []Digest) error {
	values := map[Pair][]byte{}
	for _, digest := range digests {
		values[Pair{digest, digest}] = []byte{1}
	}
	return x.Memo(forgottenMemo).Put(ctx, values)
}
