package collection

import (
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/nearset-search/nearset/internal/base/problem"
)

// ParseSchedule reads a schedule as users write it.
func ParseSchedule(text string) (cron.Schedule, error) {
	if _, interval, found := strings.Cut(text, "@every "); found { // cron takes any shorter one for a second
		if d, err := time.ParseDuration(interval); err == nil && d < time.Second {
			return nil, problem.Invalid("%q is not a schedule; the interval must be at least 1s", text)
		}
	}
	// cron panics at a time zone with nothing after it.
	if strings.Contains(text, " ") || !strings.Contains(text, "TZ=") {
		if schedule, err := cron.ParseStandard(text); err == nil && !schedule.Next(time.Now()).IsZero() {
			return schedule, nil
		}
	}
	return nil, problem.Invalid(`%q is not a schedule; write a cron line in UTC such as "0 3 * * *", or "@daily", "@every 15m" or "off"`, text)
}

// NextRun returns the schedule's first time after a given one, or zero if there is no
// schedule. Intervals are counted from when the schedule was set.
func (c Collection) NextRun(after time.Time) time.Time {
	schedule, err := ParseSchedule(c.Schedule)
	if err != nil {
		return time.Time{}
	}
	start := time.Unix(max(c.ScheduleSet.Unix(), 0), 0).UTC()
	if after.Before(start) {
		after = start
	}
	if every, ok := schedule.(cron.ConstantDelaySchedule); ok {
		return start.Add(after.Sub(start).Truncate(every.Delay) + every.Delay)
	}
	return schedule.Next(after.UTC())
}

// Due reports whether the collection's schedule has a time after last that is not after now.
func (c Collection) Due(last, now time.Time) bool {
	next := c.NextRun(last)
	return !next.IsZero() && !next.After(now)
}
