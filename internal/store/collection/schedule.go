package collection

import (
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/nearset-search/nearset/internal/base/problem"
)

// ParseSchedule reads a schedule as users write it.
func ParseSchedule(text string) (cron.Schedule, error) {
	// cron panics at a time zone with nothing after it.
	if strings.Contains(text, " ") || !strings.Contains(text, "TZ=") {
		if schedule, err := cron.ParseStandard(text); err == nil && !schedule.Next(time.Now()).IsZero() {
			return schedule, nil
		}
	}
	return nil, problem.Invalid(`%q is not a schedule; write a cron line in UTC such as "0 3 * * *", or "@daily", "@every 15m" or "off"`, text)
}

// Due reports whether the collection's schedule has a time after last that is not after now.
func (c Collection) Due(last, now time.Time) bool {
	schedule, err := ParseSchedule(c.Schedule)
	return err == nil && !schedule.Next(last.UTC()).After(now)
}
