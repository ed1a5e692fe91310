package queue

import (
	"context"
	"time"
)

// Chore is work that one process does for all. They are listed together so that no two share a name.
type Chore string

// The chores.
const (
	ReviveJobs     Chore = "revive"
	MaintainJobs   Chore = "maintain"
	Refresh        Chore = "refresh"
	CheckSchedules Chore = "schedule"
	EraseRemoved   Chore = "erase"
)

// Turn is true for one caller in each period, among all workers.
func (q *Queue) Turn(ctx context.Context, chore Chore, period time.Duration) (bool, error) {
	return redisOf(q).SetNX(ctx, "nearset:turn:"+string(chore), 1, period).Result()
}
