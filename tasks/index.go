package tasks

import "github.com/nearset-search/nearset/internal/base/problem"

// IndexRequest brings a collection's index up to date with its source. The zero
// value reindexes an existing collection as it is defined. Its settings are saved when it
// is enqueued. If they are wrong, its job fails, and they have no effect.
type IndexRequest struct {
	// Source is a folder, as the workers see it, or s3://bucket/prefix. It creates
	// the collection if there is none. It can change to a place that the same files
	// have moved to; any other takes Full or AllowRemovals.
	Source string `json:"source,omitempty"`

	// Methods are added to the collection's, and DropMethods are taken away. A new
	// collection without Methods gets the default method. "all" stands for every one.
	Methods     []string `json:"methods,omitempty"`
	DropMethods []string `json:"drop_methods,omitempty"`

	// Params are laid over the collection's, and kept.
	Params Params `json:"params,omitempty"`

	// Labels, if given, are kept and used to fit the methods that can learn from them.
	Labels *Labels `json:"labels,omitempty"`

	// Schedule, if given, is kept and says when to reindex unasked: a cron line in
	// UTC, "@daily", "@every 15m", or "off".
	Schedule string `json:"schedule,omitempty"`

	// Exclude and Include are added to the collection's patterns, which are written as in
	// .gitignore, and DropPatterns are taken away. An Include that names something excluded
	// brings it back. If there are others, only what they match is indexed.
	Exclude      []string `json:"exclude,omitempty"`
	Include      []string `json:"include,omitempty"`
	DropPatterns []string `json:"drop_patterns,omitempty"`

	// Keys limits the work to these objects, which may be new, changed or gone.
	// The whole source is still listed if the collection needs more than that.
	Keys []string `json:"keys,omitempty"`

	// Full fits and signs everything again.
	Full bool `json:"full,omitempty"`

	// AllowRemovals lets the job remove over half of the collection's images.
	AllowRemovals bool `json:"allow_removals,omitempty"`
}

// KindIndex is the kind of the job that an IndexRequest starts.
const KindIndex Kind = "index"

// Kind implements Request.
func (IndexRequest) Kind() Kind { return KindIndex }

func (IndexResult) kind() Kind { return KindIndex }

// Validate implements Request.
func (r IndexRequest) Validate() error {
	switch {
	case len(r.Keys) > MaxKeys:
		return problem.Invalid("%d keys are over the limit of %d; split them, or reindex the whole source", len(r.Keys), MaxKeys)
	case len(r.Keys) > 0 && r.Full:
		return problem.Invalid("a full reindex takes no keys; leave out one or the other")
	default:
		return nil
	}
}

// IndexResult counts the objects that an index job looked at.
type IndexResult struct {
	Indexed   int `json:"indexed" doc:"Images that were downloaded and signed."`
	Unchanged int `json:"unchanged" doc:"Images that needed no work."`
	Moved     int `json:"moved" doc:"Images that were found under another key, and kept their signatures and attributes."`
	Removed   int `json:"removed" doc:"Images that are no longer in the source."`
	Skipped   int `json:"skipped" doc:"Objects that are not usable images, whenever that was found."`
	Excluded  int `json:"excluded" doc:"Objects in bins, system folders or tidy's place, and those that the patterns leave out."`

	Unread int `json:"unread,omitempty" doc:"Unchanged images that cannot be read now, and so lack a method that was added or changed since they were signed."`

	Fitted     []string `json:"fitted,omitempty" doc:"The methods whose models were fitted."`
	Repaired   []string `json:"repaired,omitempty" doc:"The damaged objects that were replaced."`
	Generation int64    `json:"generation"`
}
