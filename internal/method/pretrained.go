package method

import "context"

// ModelParam is the parameter that names a pretrained model: a repository of Hugging
// Face's hub, or an absolute folder.
const ModelParam = "model"

// Pretrained takes the place of Fit and New, for a model that was trained elsewhere.
type Pretrained struct {
	// Fetch downloads the weights and saves them with the host. The model that it
	// returns is small, and names them. It is never fetched again as a collection grows.
	Fetch func(ctx context.Context, params Params, from Downloader, host Host) (model []byte, err error)

	// New reads no weights: the method does that once it is asked to sign.
	New func(params Params, model []byte, host Host) (Method, error)

	// Files lists the weights that a model names.
	Files func(model []byte) []File
}

// Downloader reads the files of published models.
type Downloader interface {
	// Download returns a whole file, or an error that is fs.ErrNotExist if the model lacks it.
	Download(ctx context.Context, model, file string) ([]byte, error)
}

// Host keeps weights where every worker can read them, and what is built from them in memory.
type Host interface {
	Save(ctx context.Context, data []byte) (File, error)

	// Read returns what was saved, to the bit, or an error.
	Read(ctx context.Context, file File) ([]byte, error)

	// Keep returns what build made for key, which takes that many bytes of the
	// process's memory. It refuses what cannot fit.
	Keep(ctx context.Context, key string, bytes int64, build func() (any, error)) (any, error)
}

// File names weights by their content.
type File struct {
	SHA256 string `json:"sha256"`
	Size   int64  `json:"size"`
}

// Build makes the method from validated parameters and its model, if it has one.
func (d Definition) Build(params Params, model []byte, host Host) (Method, error) {
	if d.Pretrained != nil {
		return d.Pretrained.New(params, model, host)
	}
	return d.New(params, model)
}

// TextSigner is a Method that can search by words.
type TextSigner interface {
	Method

	// SignText returns a signature that is compared with those of pictures.
	SignText(ctx context.Context, text string) ([]byte, error)
}
