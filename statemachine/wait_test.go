package statemachine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v4"
	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-log/tflogtest"

	"github.com/providerkit/providerkit/statemachine"
)

func TestWaitForEndsAtTheRightPoll(t *testing.T) {
	for name, c := range map[string]struct {
		answers, targets string
		polls            int
		last             string // the status of the object that comes back
		err              error
		says             string
	}{
		"undeclared statuses are waited out":  {"queued backing-up available", "available", 3, "available", nil, ""},
		"other stable statuses are too":       {"stopped deleting available", "available", 3, "available", nil, ""},
		"any of several targets will do":      {"creating stopped available", "available stopped", 2, "stopped", nil, ""},
		"a transient status is not a target":  {"modifying modifying available", "available", 3, "available", nil, ""},
		"unless it is named":                  {"available modifying", "modifying", 2, "modifying", nil, ""},
		"a failed status stops at that poll":  {"creating failed:quota available", "available", 2, "failed", statemachine.ErrFailed, "reason: quota"},
		"a failed status may be a target":     {"creating failed", "available failed", 2, "failed", nil, ""},
		"a new object may be missing a while": {"404 404 available", "available", 3, "available", nil, ""},
		"and may go missing again":            {"creating 404 available", "available", 3, "available", nil, ""},
		"but not once it was being removed":   {"deleting 404 available", "available", 2, "deleting", statemachine.ErrNotFound, ""},
		"a 500 is ridden out":                 {"creating 500 500 available", "available", 4, "available", nil, ""},
		"a 403 stops":                         {"creating 403 available", "available", 2, "creating", errForbidden, `"creating" for`},
	} {
		t.Run(name, func(t *testing.T) {
			virtually(t, func(ctx context.Context, t *testing.T) {
				api := answers(strings.Fields(c.answers)...)
				o, err := machine().WaitFor(ctx, api.get, strings.Fields(c.targets)...)
				if c.err != nil {
					wantErr(t, err, c.err, c.says)
				} else {
					wantErr(t, err, nil)
				}
				wantEqual(t, "polls", len(api.polls), c.polls)
				wantEqual(t, "last status", o.status, c.last)
				wantEqual(t, "time after the last poll", time.Since(api.start), api.polls[len(api.polls)-1])
			})
		})
	}
}

func TestTheOldStatusAfterAnUpdateIsNotTakenAsDone(t *testing.T) {
	stale := []string{"available:old", "available:old", "modifying:new", "available:new"}
	t.Run("Until", func(t *testing.T) {
		virtually(t, func(ctx context.Context, t *testing.T) {
			o, err := machine().Until(ctx, answers(stale...).get, func(o *object) bool { return o.status == "available" && o.reason == "new" })
			wantErr(t, err, nil)
			wantEqual(t, "poll", o.poll, 4)
		})
	})
	t.Run("Hold", func(t *testing.T) {
		virtually(t, func(ctx context.Context, t *testing.T) {
			m := machine()
			m.Hold = 5 * time.Second
			o, err := m.WaitFor(ctx, answers(stale...).get, "available")
			wantErr(t, err, nil)
			wantEqual(t, "version", o.reason, "new")
		})
	})
}

func TestUntilStopsOnAFailureThatItsConditionAccepts(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		_, err := machine().Until(ctx, answers("404", "failed").get, func(o *object) bool { return o.status != "" })
		wantErr(t, err, statemachine.ErrFailed)
	})
}

func TestHoldOutlastsThePreviousUpdatesFailure(t *testing.T) {
	for name, c := range map[string]struct {
		answers string
		hold    time.Duration
		err     error
		took    time.Duration
	}{
		"that lingers":                    {"failed failed modifying available", 10 * time.Second, nil, 13 * time.Second},
		"after an error":                  {"500 failed available", 10 * time.Second, nil, 12 * time.Second},
		"that a cache shows again":        {"failed modifying failed available", 10 * time.Second, nil, 13 * time.Second},
		"but not one that stays":          {"failed", 10 * time.Second, statemachine.ErrFailed, 10 * time.Second},
		"nor one that comes back to stay": {"failed modifying failed", 10 * time.Second, statemachine.ErrFailed, 12 * time.Second},
		"nor a new one":                   {"modifying failed available", 10 * time.Second, statemachine.ErrFailed, time.Second},
		"and only if it is set":           {"failed available", 0, statemachine.ErrFailed, 0},
	} {
		t.Run(name, func(t *testing.T) {
			virtually(t, func(ctx context.Context, t *testing.T) {
				m, api := machine(), answers(strings.Fields(c.answers)...)
				m.Hold, m.BackOff = c.hold, every(time.Second)
				wantErr(t, errOf(m.Until(ctx, api.get, func(o *object) bool { return o.status == "available" })), c.err)
				wantEqual(t, "time taken", time.Since(api.start), c.took)
			})
		})
	}
}

func TestPendingEndsEveryWaitOnAnUndeclaredStatus(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		m := machine()
		m.Pending = []string{"creating"}
		get := func() statemachine.Getter[*object] {
			return answers("creating", "modifying", "deleting", "locked", "available", "404").get
		}
		for _, err := range []error{
			errOf(m.WaitFor(ctx, get(), "available")),
			errOf(m.Settle(ctx, get())),
			errOf(m.Until(ctx, get(), func(o *object) bool { return o.status == "available" })),
			errOf(m.WhenSettled(ctx, get(), nothing)),
			errOf(m.Drive(ctx, get(), goal{Want: []string{"available"}})),
			m.WaitGone(ctx, get()),
		} {
			wantErr(t, err, statemachine.ErrUnexpectedStatus, `unexpected status "locked"`)
			wantNot(t, err, statemachine.ErrFailed)
			wantEqual(t, "summary", statemachine.Diagnostic("it", err).Summary(), "Unexpected Status")
		}
		_, status, err := m.Read(ctx, answers("locked").get)
		wantErr(t, err, nil)
		wantEqual(t, "status from Read", status, "locked")
	})
}

func TestAFlippingCacheRestartsTheHold(t *testing.T) {
	for _, old := range []string{"modifying", "404"} {
		virtually(t, func(ctx context.Context, t *testing.T) {
			m := machine()
			m.Hold, m.BackOff = 10*time.Second, every(time.Minute)
			api := answers("available", old, "available")
			_, err := m.WaitFor(ctx, api.get, "available")
			wantErr(t, err, nil)
			wantEqual(t, "polls", len(api.polls), 5)
			wantEqual(t, "halfway check", api.polls[3]-api.polls[2], 5*time.Second)
			wantEqual(t, "time held", api.polls[4]-api.polls[2], 10*time.Second)
		})
	}
}

func TestSettleAcceptsAnyStableStatus(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		o, err := machine().Settle(ctx, answers("stopping", "odd", "suspended").get)
		wantErr(t, err, nil)
		wantEqual(t, "status", o.status, "suspended")
	})
}

func TestNotFoundGrace(t *testing.T) {
	for grace, want := range map[time.Duration]time.Duration{0: time.Minute, -1: 0, 10 * time.Minute: 10 * time.Minute} {
		virtually(t, func(ctx context.Context, t *testing.T) {
			m, api := machine(), answers("404")
			m.NotFoundGrace = grace
			_, err := m.WaitFor(ctx, api.get, "available")
			wantErr(t, err, statemachine.ErrNotFound)
			wantEqual(t, "time waited", time.Since(api.start), want)
		})
	}
}

func TestWaitGone(t *testing.T) {
	for list, want := range map[string]error{
		"404":                        nil,
		"available deleting 500 404": nil,
		"failed failed deleting 404": nil,
		"deleting failed":            statemachine.ErrFailed,
		"failed deleting failed":     statemachine.ErrFailed,
		"deleting 403":               errForbidden,
	} {
		t.Run(list, func(t *testing.T) {
			virtually(t, func(ctx context.Context, t *testing.T) {
				api := answers(strings.Fields(list)...)
				wantErr(t, machine().WaitGone(ctx, api.get), want)
				wantEqual(t, "polls", len(api.polls), len(api.answers))
			})
		})
	}
	t.Run("with a hold", func(t *testing.T) {
		virtually(t, func(ctx context.Context, t *testing.T) {
			m, api := machine(), answers("404", "deleting", "404")
			m.Hold = 3 * time.Second
			wantErr(t, m.WaitGone(ctx, api.get), nil)
			wantEqual(t, "time held", time.Since(api.start)-api.polls[2], m.Hold)
		})
	})
}

func TestRead(t *testing.T) {
	for name, c := range map[string]struct {
		answers        string
		wait, deadline time.Duration
		status         string
		err            error
		took           time.Duration
	}{
		"stable":                       {"stopped", time.Minute, time.Hour, "stopped", nil, 0},
		"transient":                    {"stopping available", 0, time.Hour, "stopped", nil, 0},
		"transient, passes in time":    {"stopping available", time.Minute, time.Hour, "available", nil, time.Second},
		"transient, does not":          {"stopping", time.Minute, time.Hour, "stopped", nil, time.Minute},
		"transient until the deadline": {"stopping", time.Hour, time.Minute, "stopped", nil, time.Minute},
		"undeclared":                   {"odd", 0, time.Hour, "odd", nil, 0},
		"failed":                       {"failed", time.Minute, time.Hour, "failed", nil, 0},
		"a 404 is gone at once":        {"404 available", time.Minute, time.Hour, "", statemachine.ErrNotFound, 0},
		"removing":                     {"deleting", 0, time.Hour, "deleting", statemachine.ErrNotFound, 0},
		"removing, then failed":        {"deleting failed", time.Minute, time.Hour, "failed", nil, time.Second},
		"a 500":                        {"500 available", 0, time.Hour, "available", nil, time.Second},
		"only 500s":                    {"500", 0, time.Minute, "", errServer, time.Minute},
		"a 403":                        {"403", 0, time.Hour, "", errForbidden, 0},
	} {
		t.Run(name, func(t *testing.T) {
			virtually(t, func(_ context.Context, t *testing.T) {
				m, api := machine(), answers(strings.Fields(c.answers)...)
				m.ReadWait, m.BackOff, m.Delay, m.Hold = c.wait, every(time.Second), time.Minute, time.Minute
				_, status, err := m.Read(within(t, c.deadline), api.get)
				wantErr(t, err, c.err)
				wantEqual(t, "status", status, c.status)
				wantEqual(t, "time taken", time.Since(api.start), c.took)
			})
		})
	}
}

func TestReadyTwoSecondsBeforeTheDeadlineIsASuccess(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for i := range 300 {
		timeout := 3*time.Second + time.Duration(random.Int64N(int64(20*time.Minute)))
		latency := time.Duration(random.Int64N(int64(900 * time.Millisecond)))
		m := machine()
		switch i % 5 {
		case 1:
			m.BackOff = every(time.Hour)
		case 2:
			m.Expected = time.Hour
		case 3:
			m.Delay = timeout / 2
		case 4:
			m.Hold, latency = time.Minute, latency/3
		}
		virtually(t, func(_ context.Context, t *testing.T) {
			if _, err := m.WaitFor(within(t, timeout+m.Hold), readyAfter(timeout-2*time.Second, latency), "available"); err != nil {
				t.Errorf("case %d, with a timeout of %s and a latency of %s: %v", i, timeout, latency, err)
			}
		})
	}
}

func TestAThreeHourWaitDoesNotGiveUpEarly(t *testing.T) {
	for name, schedule := range map[string]func() backoff.BackOff{
		"default":                     nil,
		"stops after fifteen minutes": func() backoff.BackOff { return backoff.NewExponentialBackOff() },
		"stops at once":               func() backoff.BackOff { return &backoff.StopBackOff{} },
	} {
		t.Run(name, func(t *testing.T) {
			virtually(t, func(_ context.Context, t *testing.T) {
				m := machine()
				m.BackOff = schedule
				_, err := m.WaitFor(context.Background(), readyAfter(3*time.Hour, 0), "available")
				wantErr(t, err, nil)
			})
		})
	}
}

func TestAScheduleOfZerosDoesNotSpin(t *testing.T) {
	virtually(t, func(_ context.Context, t *testing.T) {
		m := machine()
		m.BackOff = func() backoff.BackOff { return &backoff.ZeroBackOff{} }
		_, err := m.WaitFor(within(t, time.Second), answers("creating").get, "available")
		wantErr(t, err, context.DeadlineExceeded)
	})
}

func TestAnEndedContextReturnsOnTimeWithTheLastObject(t *testing.T) {
	for _, list := range []string{"creating", "creating hang", "creating 500", "creating 429"} {
		for _, want := range []error{context.Canceled, context.DeadlineExceeded} {
			t.Run(fmt.Sprint(list, "/", want), func(t *testing.T) {
				virtually(t, func(ctx context.Context, t *testing.T) {
					ctx, cancel := context.WithCancel(ctx)
					defer cancel()
					if errors.Is(want, context.Canceled) {
						time.AfterFunc(time.Minute, cancel)
					} else {
						ctx = within(t, time.Minute)
					}
					api := answers(strings.Fields(list)...)
					o, err := machine().WaitFor(ctx, api.get, "available")
					wantErr(t, err, want, `"creating" for 1m0s`)
					wantEqual(t, "time taken", time.Since(api.start), time.Minute)
					wantEqual(t, "last status", o.status, "creating")
				})
			})
		}
	}
}

func TestAContextThatHasEndedMakesNoPoll(t *testing.T) {
	api := answers("available")
	_, err := machine().WaitFor(within(t, -1), api.get, "available")
	wantErr(t, err, context.DeadlineExceeded)
	wantEqual(t, "polls", len(api.polls), 0)
}

func TestRetryAfterIsObeyedEvenAtTheDeadline(t *testing.T) {
	virtually(t, func(_ context.Context, t *testing.T) {
		api := answers("429", "429", "available")
		_, err := machine().WaitFor(within(t, 2*time.Minute), api.get, "available")
		wantErr(t, err, context.DeadlineExceeded)
		wantErr(t, err, errThrottled)
		if diff := cmp.Diff([]time.Duration{0, 90 * time.Second}, api.polls); diff != "" {
			t.Error(diff)
		}
	})
}

func TestDelayAndBackOffSetTheTimesOfPolls(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		m, api := machine(), answers("creating", "creating", "available")
		m.Delay, m.BackOff = time.Minute, every(7*time.Second)
		var progress []string
		m.Progress = func(_ context.Context, o *object, elapsed time.Duration) {
			progress = append(progress, fmt.Sprint(o.status, " ", elapsed))
		}
		_, err := m.WaitFor(ctx, api.get, "available")
		wantErr(t, err, nil)
		if diff := cmp.Diff([]string{"creating 1m0s", "creating 1m7s", "available 1m14s"}, progress); diff != "" {
			t.Error(diff)
		}
	})
}

func TestExpectedMovesPollsTowardsThatTime(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		m, api := machine(), answers("creating")
		m.Expected = 20 * time.Minute
		_, err := m.WaitFor(ctx, api.get, "available")
		wantErr(t, err, context.DeadlineExceeded)
		during := func(from time.Duration) int {
			first, _ := slices.BinarySearch(api.polls, from)
			last, _ := slices.BinarySearch(api.polls, from+10*time.Minute)
			return last - first
		}
		early, near, late := during(2*time.Minute), during(15*time.Minute), during(45*time.Minute)
		wantBetween(t, "polls in ten minutes, early", early, 22, 27)
		wantBetween(t, "polls in ten minutes, near the expected time", near, 34, 42)
		wantBetween(t, "polls in ten minutes, overdue", late, 58, 64)
	})
}

func TestTheLogHasStatusChangesAndNothingFromTheServer(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		var log bytes.Buffer
		api := answers("creating:hunter2", "creating:hunter2", "500", "available:hunter2")
		_, err := machine().WaitFor(tflogtest.RootLogger(ctx, &log), api.get, "available")
		wantErr(t, err, nil)
		if text := log.String(); strings.Contains(text, "hunter2") || strings.Contains(text, errServer.Error()) {
			t.Errorf("the log quotes the server:\n%s", text)
		}
		entries, err := tflogtest.MultilineJSONDecode(&log)
		wantErr(t, err, nil)
		var got []string
		for _, e := range entries {
			got = append(got, fmt.Sprint(e["@message"], ": ", e["status"]))
		}
		if diff := cmp.Diff([]string{"Status changed: creating", "Retrying after an error: <nil>", "Status changed: available"}, got); diff != "" {
			t.Error(diff)
		}
	})
}

type phase int

func (p phase) String() string { return [...]string{"PENDING", "ACTIVE", "BROKEN"}[p] }

func TestAStatusNeedNotBeAString(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		m := statemachine.Machine[phase, phase]{Status: func(p phase) phase { return p }, Stable: []phase{1}, Failed: []phase{2}}
		next := phase(-2)
		_, err := m.WaitFor(ctx, func(context.Context) (phase, error) { next += 2; return next, nil }, 1)
		wantErr(t, err, statemachine.ErrFailed, `status "ACTIVE"`, `"PENDING" for`, `ended in status "BROKEN"`)
	})
}
