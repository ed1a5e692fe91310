package main

import (
	"fmt"

	"github.com/nearset-search/nearset/internal/method/registry"
)

type methodsCommand struct{}

func (methodsCommand) Run(a *app) error {
	catalogue := registry.Describe()
	return show(a, catalogue, func(t *table) {
		for _, method := range catalogue.Methods {
			t.row(method.Name + ": " + method.Summary)
			for _, param := range method.Params {
				allowed := param.Range()
				if param.Indexed {
					allowed += "; set when indexing"
				}
				t.row("", param.Name+"="+param.Default, fmt.Sprintf("%s (%s)", param.Summary, allowed))
			}
		}
	})
}
