package team

import (
	"runtime"
	"sync"
	"testing"
	"time"
)

func TestEveryTaskRunsOnce(t *testing.T) {
	for _, team := range []*Team{nil, New(1), New(2), New(7)} {
		// Plain counters let the race detector see a worker number used twice at once.
		perWorker, total := make([]int, team.Size()), 0
		for job := range 3000 {
			runs := make([]int, job%13)
			team.Run(len(runs), func(worker, task int) {
				runs[task]++
				perWorker[worker]++
			})
			for task, n := range runs {
				if n != 1 {
					t.Fatalf("size %d: task %d ran %d times", team.Size(), task, n)
				}
			}
			total += len(runs)
		}
		for _, n := range perWorker {
			total -= n
		}
		if total != 0 {
			t.Errorf("size %d: %d tasks are unaccounted for", team.Size(), total)
		}
		team.Close()
	}
}

// Each task waits for all the others, so the job ends only if every worker wakes.
func TestParkedWorkersAndCallerWake(t *testing.T) {
	team := New(4)
	defer team.Close()
	for range 20 {
		time.Sleep(10 * spinTime)
		var started sync.WaitGroup
		started.Add(team.Size())
		team.Run(team.Size(), func(worker, _ int) {
			started.Done()
			started.Wait()
			time.Sleep(time.Duration(worker) * 3 * spinTime)
		})
	}
}

func TestClosedTeamRunsOnTheCaller(t *testing.T) {
	team := New(0)
	if team.Size() != runtime.GOMAXPROCS(0) {
		t.Errorf("size %d", team.Size())
	}
	team.Close()
	team.Close()
	runs := make([]int, team.Size())
	if team.Run(5, func(worker, _ int) { runs[worker]++ }); runs[0] != 5 {
		t.Errorf("tasks by worker: %v", runs)
	}
}
