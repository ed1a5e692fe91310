package tasks

import (
	"fmt"
	"strings"

	"github.com/nearset-search/nearset/internal/base/problem"
)

// ParseParams reads settings of the form name=value.
func ParseParams(settings []string) (Params, error) {
	params := Params{}
	for _, setting := range settings {
		name, value, ok := strings.Cut(setting, "=")
		if !ok {
			return nil, problem.Invalid("%q is not a parameter; write name=value", setting)
		}
		params[name] = value
	}
	return params, nil
}

// ParseRegion reads x,y,width,height.
func ParseRegion(text string) (*Region, error) {
	var r Region
	if _, err := fmt.Sscanf(text+"\n", "%g,%g,%g,%g\n", &r.X, &r.Y, &r.Width, &r.Height); err != nil {
		return nil, problem.Invalid("%q is not a region; write x,y,width,height in fractions of the image, such as 0.5,0,0.5,1", text)
	}
	return &r, nil
}
