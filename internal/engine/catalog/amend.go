package catalog

import (
	"maps"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

// NoSchedule takes a collection's schedule away.
const NoSchedule = "off"

// A Change holds the settings that a user has given at one time.
type Change struct {
	tasks.IndexRequest
	Given time.Time

	// Late says that newer changes may have been saved since Given. It leaves alone
	// whatever they set, so changes may come in any order, and any number of times.
	Late bool

	// Replace has the lists that are given take the place of the collection's, and makes
	// its methods the collection's at once. Otherwise they are so once a job has built them.
	Replace bool

	// IfMatch, if it has any, holds the ETags of the settings that the change may be made to.
	IfMatch []string
}

// resolveSource gives the source its one spelling.
func (c *Change) resolveSource() error {
	if c.Source == "" {
		return nil
	}
	location, err := storage.ParseLocation(c.Source)
	c.Source = location.String()
	return err
}

// amendment lays a change over a copy of a collection.
type amendment struct {
	collection.Collection
	change Change
}

func amend(c collection.Collection, change Change) (collection.Collection, error) {
	a := &amendment{Collection: c.Clone(), change: change}
	for _, step := range []func() error{a.source, a.methods, a.params, a.patterns, a.schedule, a.labels} {
		if err := step(); err != nil {
			return c, err
		}
	}
	return a.Collection, nil
}

// claim reports whether the change may set a setting, and if so notes that it has.
func (a *amendment) claim(setting string) bool {
	given := a.change.Given.UTC()
	last := a.Given[setting]
	if !given.After(last) {
		if a.change.Late {
			return false
		}
		given = last.Add(time.Nanosecond) // another machine's clock is ahead
	}
	a.Given[setting] = given
	return true
}

func (a *amendment) source() error {
	repeated := a.change.Source == a.Source && !a.change.Late // it would cost every run a write
	if a.change.Source != "" && !repeated && a.claim("source") {
		a.Source = a.change.Source
	}
	return nil
}

func (a *amendment) methods() error {
	added, err := registry.Expand(a.change.Methods)
	if err != nil {
		return err
	}
	dropped, err := registry.Expand(a.change.DropMethods)
	if err != nil {
		return err
	}
	isNew := len(a.Methods) == 0
	if isNew && len(added) == 0 {
		added = []string{registry.Default}
	}
	if a.change.Replace && len(added) > 0 {
		dropped = without(slices.Concat(a.Methods, a.Requested), added...)
	}
	added = without(added, dropped...)

	for _, name := range dropped {
		if a.claim("method " + name) {
			a.Methods = without(a.Methods, name)
			a.Requested = without(a.Requested, name)
		}
	}
	// With none left, there is nothing to go back to if the job is cancelled.
	atOnce := a.change.Replace || len(a.Methods) == 0
	for _, name := range added {
		switch {
		case !atOnce && slices.Contains(a.Requested, name):
		case !a.claim("method "+name) || slices.Contains(a.Methods, name):
		case atOnce:
			a.Methods = append(a.Methods, name)
			a.Requested = without(a.Requested, name)
		default:
			a.Requested = append(a.Requested, name)
		}
	}
	if len(a.Methods) == 0 {
		return problem.Invalid("a collection needs at least one method; add one, or delete the collection")
	}
	return nil
}

func (a *amendment) params() error {
	added, _ := registry.Expand(a.change.Methods) // methods has checked them
	owners := slices.Concat(a.Methods, without(added, a.Methods...))
	given, err := registry.Assign(owners, a.change.Params)
	if err != nil && (!a.change.Late || !a.hasNewerMethods()) { // a late change's method may have been dropped since
		return err
	}
	for method, params := range given {
		for name, value := range params {
			if !a.claim("param " + method + "." + name) {
				continue
			}
			if a.Params[method] == nil {
				a.Params[method] = map[string]string{}
			}
			a.Params[method][name] = value
		}
	}
	maps.DeleteFunc(a.Params, func(method string, _ map[string]string) bool {
		return !slices.Contains(a.Methods, method) && !slices.Contains(a.Requested, method)
	})
	return nil
}

// hasNewerMethods reports whether a method has been added or dropped since the change was given.
func (a *amendment) hasNewerMethods() bool {
	return slices.ContainsFunc(registry.Names(), func(name string) bool { return a.Given["method "+name].After(a.change.Given) })
}

func (a *amendment) patterns() error {
	if _, err := source.NewPatterns(a.change.Exclude, a.change.Include); err != nil {
		return err
	}
	before, err := source.NewPatterns(a.Exclude, a.Include)
	if err != nil {
		return err
	}
	for _, pattern := range a.change.DropPatterns {
		if !a.change.Late && !slices.Contains(a.Exclude, pattern) && !slices.Contains(a.Include, pattern) {
			return problem.Invalid("collection %s has no pattern %q; `nearset collections show %s` lists them", a.Name, pattern, a.Name)
		}
	}
	// To exclude what was included means to stop including it.
	a.Include = a.amendList("include", a.Include, a.change.Include, slices.Concat(a.change.DropPatterns, a.change.Exclude))
	a.Exclude = a.amendList("exclude", a.Exclude, a.change.Exclude, a.change.DropPatterns)
	after, err := source.NewPatterns(a.Exclude, a.Include)
	if err != nil {
		return err
	}
	// An exception goes with its exclude. Left behind, it would be all that is indexed.
	a.Include = slices.DeleteFunc(a.Include, func(pattern string) bool {
		return before.IsException(pattern) && !after.IsException(pattern) && !slices.Contains(a.change.Include, pattern)
	})
	return nil
}

func (a *amendment) amendList(name string, list, added, dropped []string) []string {
	if a.change.Replace && added != nil {
		dropped = slices.Clone(list)
		list = nil // the order of excludes matters
	}
	for _, pattern := range without(dropped, added...) {
		if a.claim(name + " " + pattern) {
			list = without(list, pattern)
		}
	}
	for _, pattern := range added {
		if a.claim(name+" "+pattern) && !slices.Contains(list, pattern) {
			list = append(list, pattern)
		}
	}
	return list
}

func (a *amendment) schedule() error {
	schedule := a.change.Schedule
	if schedule == "" {
		return nil
	}
	if schedule == NoSchedule {
		schedule = ""
	} else if _, err := collection.ParseSchedule(schedule); err != nil {
		return err
	}
	if a.claim("schedule") && schedule != a.Schedule {
		a.Schedule = schedule
		a.ScheduleSet = a.change.Given.UTC()
	}
	return nil
}

func (a *amendment) labels() error {
	labels := a.change.Labels
	if labels == nil || !a.claim("labels") {
		return nil
	}
	a.Labels = nil
	if labels.Folders || len(labels.ByKey) > 0 {
		a.Labels = (*collection.Labels)(labels)
	}
	return nil
}

// without returns a copy of a list that lacks some names.
func without(list []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(name string) bool { return slices.Contains(names, name) })
}
