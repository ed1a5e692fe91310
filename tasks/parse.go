package tasks

import (
	"fmt"
	"strconv"
	"strings"
	"time"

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
		if earlier, repeated := params[name]; repeated && earlier != value {
			return nil, problem.Invalid("the parameter %s is given twice, as %q and %q; give one", name, earlier, value)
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

// ParseDuration reads a length of time as time.ParseDuration does, or whole days, such as 30d.
func ParseDuration(text string) (time.Duration, error) {
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return time.Duration(days) * 24 * time.Hour, nil
		}
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return 0, problem.Invalid("%q is not a length of time; write one such as 30s, 12h or 7d", text)
	}
	return duration, nil
}
