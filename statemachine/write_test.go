package statemachine_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/providerkit/providerkit/statemachine"
)

func TestRetry(t *testing.T) {
	for list, c := range map[string]struct {
		calls int
		err   error
	}{
		"made":         {1, nil},
		"500 500 made": {3, nil},
		"403 made":     {1, errForbidden},
		"500 403 made": {2, errForbidden},
		"404 made":     {1, statemachine.ErrNotFound},
	} {
		t.Run(list, func(t *testing.T) {
			virtually(t, func(ctx context.Context, t *testing.T) {
				api := answers(strings.Fields(list)...)
				o, err := statemachine.Retry(ctx, api.get)
				wantEqual(t, "error", err, c.err)
				wantEqual(t, "has a result", o != nil, c.err == nil)
				wantEqual(t, "calls", len(api.polls), c.calls)
				wantEqual(t, "time after the last call", time.Since(api.start), api.polls[c.calls-1])
			})
		})
	}
}

func TestRetryObeysRetryAfterAndNeedsNoDeadline(t *testing.T) {
	virtually(t, func(_ context.Context, t *testing.T) {
		api := answers("429", "429", "made")
		wantErr(t, errOf(statemachine.Retry(context.Background(), api.get)), nil)
		wantEqual(t, "calls", fmt.Sprint(api.polls), "[0s 1m30s 3m0s]")
	})
}

func TestARetryThatTimesOutMatchesItsLastErrorAndSpeaksOfNoStatus(t *testing.T) {
	for _, last := range []error{errServer, errConflict} {
		virtually(t, func(_ context.Context, t *testing.T) {
			_, err := statemachine.Retry(within(t, time.Minute), func(context.Context) (int, error) { return 0, statemachine.Retryable(last) })
			wantErr(t, err, statemachine.ErrTimedOut, "timed out after 1m0s")
			wantErr(t, err, last, last.Error())
			if text := err.Error() + statemachine.Diagnostic("the role", err).Detail(); strings.Contains(strings.ToLower(text), "status") {
				t.Errorf("the message speaks of a status: %s", text)
			}
		})
	}
}

func TestRetryCallsNothingOnceItsContextHasEnded(t *testing.T) {
	api := answers("made")
	wantErr(t, errOf(statemachine.Retry(within(t, -1), api.get)), statemachine.ErrTimedOut)
	wantEqual(t, "calls", len(api.polls), 0)
}

// writers are the three ways to send a request that may be refused.
var writers = map[string]func(context.Context, func(context.Context) error) error{
	"Retry": func(ctx context.Context, do func(context.Context) error) error {
		return errOf(statemachine.Retry(ctx, func(ctx context.Context) (int, error) { return 0, do(ctx) }))
	},
	"WhenSettled": func(ctx context.Context, do func(context.Context) error) error {
		return errOf(machine().WhenSettled(ctx, answers("available").get, func(ctx context.Context, _ *object) error { return do(ctx) }))
	},
	"Drive": func(ctx context.Context, do func(context.Context) error) error {
		status := "stopped"
		start := action{Name: "start", Do: func(ctx context.Context, _ *object) error {
			err := do(ctx)
			if err == nil {
				status = "available"
			}
			return err
		}}
		get := func(context.Context) (*object, error) { return &object{status: status}, nil }
		return errOf(machine().Drive(ctx, get, goal{Want: []string{"available"}, Actions: []action{start}}))
	},
}

// request is refused at once for a time, and from then on takes a while to succeed.
// It counts the calls that were cancelled in flight.
func request(refusedFor, takes time.Duration, cancelled *int) func(context.Context) error {
	accepts := time.Now().Add(refusedFor)
	return func(ctx context.Context) error {
		if time.Now().Before(accepts) {
			return statemachine.Retryable(errConflict)
		}
		select {
		case <-time.After(takes):
			return nil
		case <-ctx.Done():
			*cancelled++
			return ctx.Err()
		}
	}
}

func TestTheDeadlineCancelsNoWriteInFlight(t *testing.T) {
	const timeout = 5 * time.Minute
	for name, write := range writers {
		for _, takes := range []time.Duration{3 * time.Second, 25 * time.Second} {
			for left := time.Second; left < 40*time.Second; left += time.Second {
				virtually(t, func(_ context.Context, t *testing.T) {
					what, cancelled := fmt.Sprintf("%s of %s, accepted with %s left", name, takes, left), 0
					err := write(within(t, timeout), request(timeout-left, takes, &cancelled))
					wantEqual(t, what+": cancelled", cancelled, 0)
					switch {
					case left < 10*time.Second:
						wantErr(t, err, statemachine.ErrTimedOut)
						wantErr(t, err, errConflict)
					case left > 11*time.Second && (name != "Drive" || takes < 10*time.Second):
						wantEqual(t, what, err, nil) // Drive also needs time to see the result.
					}
				})
			}
		}
	}
}

func TestAWriteThatOutlivesTheDeadlineIsStillBoundedAndCanBeInterrupted(t *testing.T) {
	for name, write := range writers {
		t.Run(name, func(t *testing.T) {
			virtually(t, func(_ context.Context, t *testing.T) {
				start := time.Now()
				wantErr(t, write(within(t, 5*time.Minute), request(285*time.Second, time.Hour, new(int))), statemachine.ErrTimedOut)
				wantBetween(t, "time taken", time.Since(start), 315*time.Second, 320*time.Second)

				start = time.Now()
				ctx, cancel := context.WithCancel(within(t, 5*time.Minute))
				time.AfterFunc(295*time.Second, cancel)
				wantErr(t, write(ctx, request(285*time.Second, time.Hour, new(int))), context.Canceled)
				wantEqual(t, "time taken", time.Since(start), 295*time.Second)
			})
		})
	}
}

func TestAnActionThatThereWasNoTimeForIsNamed(t *testing.T) {
	virtually(t, func(_ context.Context, t *testing.T) {
		_, err := machine().WhenSettled(within(t, 5*time.Minute), readyAfter(295*time.Second, 0), func(context.Context, *object) error {
			return errForbidden
		})
		wantErr(t, err, statemachine.ErrTimedOut, "not sent: change")
		wantNot(t, err, errForbidden)
	})
}

func TestAnActionThatIsNotFoundIsTriedOnlyAFewTimes(t *testing.T) {
	errNetwork := errors.New("no such network")
	for _, name := range []string{"WhenSettled", "Drive"} {
		for _, appears := range []time.Duration{40 * time.Second, time.Hour} {
			virtually(t, func(ctx context.Context, t *testing.T) {
				start, writes := time.Now(), 0
				err := writers[name](ctx, func(context.Context) error {
					if writes++; time.Since(start) >= appears {
						return nil
					}
					return fmt.Errorf("%w: %w", statemachine.ErrNotFound, errNetwork)
				})
				wantBetween(t, name+": writes", writes, 2, 5)
				wantBetween(t, name+": time taken", time.Since(start), 40*time.Second, 90*time.Second)
				if appears < time.Minute {
					wantErr(t, err, nil)
				} else {
					wantErr(t, err, errNetwork)
					wantNot(t, err, statemachine.ErrNotFound) // The polls found the object.
				}
			})
		}
	}
}
