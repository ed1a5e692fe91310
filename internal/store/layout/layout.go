// Package layout names the keys in the store of everything that belongs to a job.
package layout

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// RecordPrefix is where jobs' records are in the store.
const RecordPrefix = "jobs/"

// RequestPrefix is where the requests are that are not in their jobs' records.
const RequestPrefix = "requests/"

// ResultFile is the name of the result that every successful job has.
const ResultFile = "result.json"

var jobID = regexp.MustCompile(`^[0-9a-f]{11}[a-z2-7]{9}$`)

// NewJobID returns an ID that sorts before all older ones, so that a listing of
// the store gives the newest jobs first.
func NewJobID(now time.Time) string {
	const endOfTime = 1<<44 - 1 // in milliseconds: the year 2527
	return fmt.Sprintf("%011x%s", endOfTime-now.UnixMilli(), strings.ToLower(rand.Text()[:9]))
}

// IsJobID reports whether id is of NewJobID's form, and so is safe in a key.
func IsJobID(id string) bool { return jobID.MatchString(id) }

// RecordKey is the key of a job's record in the store.
func RecordKey(job string) string { return RecordPrefix + job + ".json" }

// KindPrefix is where the jobs of a kind are listed.
func KindPrefix(kind string) string { return "kinds/" + kind + "/" }

// KindKey is the key of the empty object that lists a job under its kind.
func KindKey(kind, job, collection string) string { return KindPrefix(kind) + job + "." + collection }

// KindsCompleteKey exists once the jobs of format 1 are listed under their kinds too.
const KindsCompleteKey = "kinds/complete"

// RequestKey is the key of a request that is too large for its job's record, or has an upload.
func RequestKey(job string) string { return RequestPrefix + job + ".json" }

// ResultKey is the key of one of a job's result files.
func ResultKey(job, file string) string { return "results/" + job + "/" + file }

// ResultURL is where a job's result is, given the location of the store.
func ResultURL(store, job string) string {
	return strings.TrimSuffix(store, "/") + "/" + ResultKey(job, ResultFile)
}

// WorkPrefix is where a job keeps its finished parts until it succeeds.
func WorkPrefix(job string) string { return "work/" + job + "/" }
