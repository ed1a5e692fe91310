package duplicates

import (
	"cmp"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/nearset-search/nearset/internal/base/spreadsheet"
	"github.com/nearset-search/nearset/internal/imaging/sketch"
	"github.com/nearset-search/nearset/tasks"
)

const csvFile = "duplicates.csv"

// report puts the byte-identical files back, and adds the groups that hold no others.
func (c *census) report(groups []sketch.Duplicates) tasks.DuplicatesResult {
	result := tasks.DuplicatesResult{
		Generation: c.new.Generation, Images: c.new.Len(), Groups: []tasks.DuplicateGroup{}, Files: tasks.DuplicatesFiles{CSV: csvFile},
	}
	if c.against() {
		result.Against = c.old.Collection()
	}
	grouped := make([]bool, len(c.files))
	for _, group := range groups {
		grouped[group.Keep] = true
		for _, member := range group.Copies {
			grouped[member.ID] = true
		}
	}
	for original, files := range c.files {
		if !grouped[original] && len(files) > 1 {
			groups = append(groups, sketch.Duplicates{Keep: int32(original)})
		}
	}

	for _, found := range groups {
		group := c.describe(found)
		elsewhere := func(d tasks.Duplicate) bool { return d.Collection != group.Members[0].Collection }
		if c.against() && !slices.ContainsFunc(group.Members, elsewhere) {
			continue
		}
		result.Groups = append(result.Groups, group)
		for _, member := range group.Members[1:] {
			result.Copies++
			result.CopyBytes += member.Size
		}
	}
	slices.SortStableFunc(result.Groups, func(a, b tasks.DuplicateGroup) int { return cmp.Compare(a.Keys[0], b.Keys[0]) })
	return result
}

func (c *census) describe(found sketch.Duplicates) (group tasks.DuplicateGroup) {
	for _, original := range slices.Insert(found.Copies, 0, sketch.Copy{ID: found.Keep, Match: sketch.Match{Score: 1}}) {
		first := len(group.Members)
		for i, f := range c.files[original.ID] {
			entry := c.entry(f)
			member := tasks.Duplicate{
				Collection: c.snapshot(f).Collection(), Key: entry.Key, Size: entry.Size, Width: entry.Width, Height: entry.Height,
				Score: original.Match.Score, Differences: []string{},
			}
			if i > 0 {
				member.Identical, member.IdenticalTo = first == 0, group.Keys[first]
			}
			if first > 0 {
				member.Differences = differences(group.Members[0], member, original.Match.Changes)
			}
			group.Keys, group.Members = append(group.Keys, member.Key), append(group.Members, member)
		}
	}
	return group
}

// reframings are the changes that alter an image's dimensions without scaling it.
var reframings = []sketch.Change{
	sketch.Cropped, sketch.Uncropped, sketch.Bordered, sketch.Unbordered, sketch.Captioned, sketch.Uncaptioned, sketch.Tilted,
}

// differences adds what the sketches cannot show to the changes that they do.
func differences(keep, other tasks.Duplicate, changes []sketch.Change) (names []string) {
	sides := func(d tasks.Duplicate) [2]int { return [2]int{max(d.Width, d.Height), min(d.Width, d.Height)} }
	resized := sides(keep) != sides(other)
	if slices.ContainsFunc(changes, func(change sketch.Change) bool { return slices.Contains(reframings, change) }) {
		resized = 3*sides(other)[0] < 2*sides(keep)[0] // by more than a crop or a border explains
	}
	if resized {
		names = append(names, "resized")
	}
	for _, change := range changes {
		names = append(names, string(change))
	}
	if len(names) == 0 {
		return []string{"recompressed"}
	}
	return names
}

func writeCSV(w io.Writer, groups []tasks.DuplicateGroup) error {
	table := csv.NewWriter(w)
	_ = table.Write([]string{"group", "keep", "collection", "key", "size", "width", "height", "score", "identical_to", "differences"})
	for number, group := range groups {
		for i, m := range group.Members {
			_ = table.Write([]string{
				strconv.Itoa(number + 1), strconv.FormatBool(i == 0), spreadsheet.Text(m.Collection), spreadsheet.Text(m.Key),
				strconv.FormatInt(m.Size, 10), strconv.Itoa(m.Width), strconv.Itoa(m.Height),
				strconv.FormatFloat(float64(m.Score), 'f', 3, 32), spreadsheet.Text(m.IdenticalTo), strings.Join(m.Differences, " "),
			})
		}
	}
	table.Flush()
	return table.Error()
}
