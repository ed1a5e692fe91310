package catalog

import (
	"maps"
	"slices"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/tasks"
)

// noSchedule takes a collection's schedule away.
const noSchedule = "off"

// Amend returns the collection as an index request wants it. The request's source
// must be in its canonical spelling.
func Amend(c collection.Collection, request tasks.IndexRequest) (collection.Collection, error) {
	if request.Source != "" {
		if c.Source != "" && c.Source != request.Source && !request.Full {
			return c, problem.Conflict("collection %s holds %s; choose another name, or replace its images by indexing with --full", c.Name, c.Source)
		}
		c.Source = request.Source
	}
	dropped, err := registry.Expand(request.DropMethods)
	if err != nil {
		return c, err
	}
	if c.Methods, err = registry.Expand(slices.Concat(c.Methods, request.Methods)); err != nil {
		return c, err
	}
	if len(c.Methods) == 0 {
		c.Methods = []string{registry.Default}
	}
	if c.Methods = slices.DeleteFunc(c.Methods, func(name string) bool { return slices.Contains(dropped, name) }); len(c.Methods) == 0 {
		return c, problem.Invalid("a collection needs at least one method; add one, or delete the collection")
	}

	given, err := registry.Assign(c.Methods, request.Params)
	if err != nil {
		return c, err
	}
	kept := c.Params
	c.Params = registry.Settings{}
	for _, name := range c.Methods {
		params := map[string]string{}
		maps.Copy(params, kept[name])
		maps.Copy(params, given[name])
		if len(params) > 0 {
			c.Params[name] = params
		}
	}
	if len(c.Params) == 0 {
		c.Params = nil // as it reads back
	}
	if request.Schedule == noSchedule {
		c.Schedule = ""
	} else if request.Schedule != "" {
		if _, err := collection.ParseSchedule(request.Schedule); err != nil {
			return c, err
		}
		c.Schedule = request.Schedule
	}
	if labels := request.Labels; labels != nil {
		c.Labels = nil
		if labels.Folders || len(labels.ByKey) > 0 {
			c.Labels = (*collection.Labels)(labels)
		}
	}
	return c, nil
}
