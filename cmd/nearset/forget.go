package main

import "fmt"

type forgetCommand struct {
	Collection string   `arg:"" help:"The collection."`
	Keys       []string `arg:"" name:"key" sep:"none" help:"The images, as paths below the source."`
}

func (forgetCommand) Help() string {
	return `Erases their signatures, attributes, decisions and names from every generation, with those of identical files, and deletes the jobs that name them. That content is never indexed into the collection again. The files stay in the source.

Example:

	nearset forget photos private/passport.jpg`
}

func (c forgetCommand) Run(a *app) error {
	if err := a.connect(); err != nil {
		return err
	}
	result, err := a.client.Forget(a.ctx, c.Collection, c.Keys...)
	if err != nil {
		return err
	}
	err = show(a, result, func(t *table) {
		for _, key := range result.Forgotten {
			t.row("forgot " + key)
		}
		if result.DeletedJobs > 0 {
			note("Jobs that named them were deleted with their results: %d.", result.DeletedJobs)
		}
	})
	if err == nil && len(result.UnknownKeys) > 0 {
		return fmt.Errorf("collection %s has nothing of %q; a key is the path below the source", c.Collection, result.UnknownKeys)
	}
	return err
}
