package statemachine_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/providerkit/providerkit/statemachine"
)

var errConflict = errors.New("409 Conflict")

func TestDrive(t *testing.T) {
	busy := statemachine.Retryable(errConflict)
	for name, c := range map[string]struct {
		goal, answers string
		refusals      []error // of the first actions
		ran           string  // each action, with the poll that it followed
		err           error
		took          time.Duration
	}{
		"a goal that is met needs no action or hold": {"up", "available", nil, "", nil, 0},
		"a transient status is waited out":           {"up", "stopping stopped available", nil, "start@2", nil, 4 * time.Second},
		"and does not meet the goal":                 {"up", "modifying available", nil, "", nil, time.Second},
		"a stale status repeats no action":           {"up", "stopped stopped stopped available", nil, "start@1", nil, 5 * time.Second},
		"actions follow one another":                 {"up", "suspended stopped available", nil, "resume@1 start@2", nil, 3 * time.Second},
		"a goal that does not last is given up":      {"up", "stopped available stopped", nil, "start@1", statemachine.ErrFailed, 4 * time.Second},
		"as is one that is never seen":               {"up", "stopped", nil, "start@1", statemachine.ErrFailed, 3 * time.Second},
		"a refused action is retried when valid":     {"up", "stopped stopping stopped available", []error{busy}, "start@1 start@3", nil, 5 * time.Second},
		"but not if another met the goal":            {"up", "stopped modifying available", []error{busy}, "start@1", nil, 2 * time.Second},
		"its delay is obeyed":                        {"up", "stopped available", []error{statemachine.RetryAfter(errThrottled, time.Minute)}, "start@1", nil, time.Minute},
		"a forbidden action stops":                   {"up", "stopped", []error{errForbidden}, "start@1", errForbidden, 0},
		"a failed status stops":                      {"up", "stopped failed", nil, "start@1", statemachine.ErrFailed, 0},
		"also at the first poll":                     {"up", "failed", nil, "", statemachine.ErrFailed, 0},
		"a missing object has its grace":             {"up", "404", nil, "", statemachine.ErrNotFound, time.Minute},
		"what is gone needs no delete":               {"gone", "404", nil, "", nil, 0},
		"a delete may find it gone":                  {"gone", "available 404", []error{statemachine.ErrNotFound}, "delete@1", nil, time.Second},
		"a crash loop does not hold up a delete":     {"gone", "modifying deleting 404", nil, "delete@1", nil, time.Second},
		"a failure may linger after its cure":        {"gone", "failed failed 404", nil, "delete@1", nil, time.Second},
		"but not come back":                          {"gone", "failed deleting failed", nil, "delete@1", statemachine.ErrFailed, time.Second},
		"nor follow the action":                      {"gone", "available failed", nil, "delete@1", statemachine.ErrFailed, 0},
	} {
		t.Run(name, func(t *testing.T) {
			virtually(t, func(ctx context.Context, t *testing.T) {
				var ran []string
				act := func(name string, from ...string) action {
					return action{Name: name, From: from, Do: func(_ context.Context, o *object) error {
						if ran = append(ran, fmt.Sprint(name, "@", o.poll)); len(ran) <= len(c.refusals) {
							return c.refusals[len(ran)-1]
						}
						return nil
					}}
				}
				goals := map[string]goal{
					"up": {
						Want: []string{"available"}, GiveUp: []string{"stopped"}, Hold: 3 * time.Second,
						Actions: []action{act("start", "stopped"), act("resume", "suspended")},
					},
					"gone": {Gone: true, Actions: []action{act("delete")}},
				}
				m, api := machine(), answers(strings.Fields(c.answers)...)
				m.BackOff = every(time.Second)
				_, err := m.Drive(ctx, api.get, goals[c.goal])
				wantErr(t, err, c.err)
				wantEqual(t, "actions", strings.Join(ran, " "), c.ran)
				wantEqual(t, "time taken", time.Since(api.start), c.took)
				wantEqual(t, "first action of the caller's goal", goals["up"].Actions[0].Name, "start")
			})
		})
	}
}

func TestDriveDelaysAfterAnActionAndNotBefore(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		m, api := machine(), answers("stopped", "available")
		m.Delay = time.Minute
		_, err := m.Drive(ctx, api.get, goal{Want: []string{"available"}, Actions: []action{{Do: nothing}}})
		wantErr(t, err, nil)
		wantEqual(t, "polls", fmt.Sprint(api.polls), "[0s 1m0s]")
	})
}

func TestAnActionThatIsAlwaysRefusedIsNamedInTheTimeout(t *testing.T) {
	for _, refusal := range []error{statemachine.Retryable(errConflict), fmt.Errorf("its network: %w", statemachine.ErrNotFound)} {
		virtually(t, func(ctx context.Context, t *testing.T) {
			start := action{Name: "start", Do: func(context.Context, *object) error { return refusal }}
			_, err := machine().Drive(ctx, answers("stopped", "stopped", "stopped", "hang").get, goal{Want: []string{"available"}, Actions: []action{start}})
			wantErr(t, err, context.DeadlineExceeded, "last error: start: "+refusal.Error())
			wantEqual(t, "matches ErrNotFound", errors.Is(err, statemachine.ErrNotFound), false)
		})
	}
}

func TestAnActionIsNotRepeatedForAnErrorThatItsOwnWaitRodeOut(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		calls := 0
		_, err := machine().WhenSettled(ctx, answers("available").get, func(context.Context, *object) error {
			calls++
			return errOf(machine().Settle(within(t, time.Minute), answers("500").get))
		})
		wantErr(t, err, errServer)
		wantEqual(t, "calls", calls, 1)
	})
}

func TestResourcesThatChangeOneObjectTakeTurns(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		var (
			mu        sync.Mutex
			busyUntil time.Time
			attached  []int
			refused   int
			group     sync.WaitGroup
		)
		get := func(context.Context) (*object, error) {
			mu.Lock()
			defer mu.Unlock()
			if time.Now().Before(busyUntil) {
				return &object{status: "modifying"}, nil
			}
			return &object{status: "available"}, nil
		}
		for i := range 5 {
			group.Go(func() {
				_, err := machine().WhenSettled(ctx, get, func(_ context.Context, o *object) error {
					wantEqual(t, "status when acting", o.status, "available")
					time.Sleep(time.Second) // Long enough for all five to see it available.
					mu.Lock()
					defer mu.Unlock()
					if time.Now().Before(busyUntil) {
						refused++
						return statemachine.Retryable(errConflict)
					}
					attached, busyUntil = append(attached, i), time.Now().Add(time.Minute)
					return nil
				})
				wantEqual(t, "error", err, nil)
			})
		}
		group.Wait()
		slices.Sort(attached)
		wantEqual(t, "attached", fmt.Sprint(attached), "[0 1 2 3 4]")
		if refused < 4 || refused > 10 {
			t.Errorf("%d refusals, want from 4 to 10", refused)
		}
	})
}

func TestWhenSettledLeavesAFailedObjectAlone(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		_, err := machine().WhenSettled(ctx, answers("404", "failed").get, func(context.Context, *object) error { return errForbidden })
		wantErr(t, err, statemachine.ErrFailed)
	})
}
