package main

import (
	"fmt"

	"github.com/alecthomas/kong"
)

// checkRepeats refuses a flag that takes one value and was given several, of which
// kong would keep the last.
func checkRepeats(command *kong.Context) error {
	given := map[*kong.Flag]bool{}
	for _, step := range command.Path {
		flag := step.Flag
		if flag == nil || step.Resolved || flag.IsCumulative() || flag.IsBool() {
			continue
		}
		if given[flag] {
			return fmt.Errorf("--%s takes one value, and is given more than once", flag.Name)
		}
		given[flag] = true
	}
	return nil
}
