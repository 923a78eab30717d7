package statemachine_test

import (
	"context"
	"testing"
	"time"

	"github.com/providerkit/providerkit/statemachine"
)

// BenchmarkLearned has the exact figures.
func TestSiblingsLearnFromOneAnother(t *testing.T) {
	virtually(t, func(_ context.Context, t *testing.T) {
		w := siblings(1, 100, 10, 5*time.Minute, 0.1)
		for _, poller := range []bool{false, true} {
			usual, learned := w.measure(t, setup{poller: poller}.contend), w.measure(t, setup{poller: poller, learn: true}.contend)
			wantBetween(t, "share of the usual calls", learned.calls/usual.calls, 0.2, 0.6)
			wantBetween(t, "lag in seconds", learned.lag, 0, 7)
		}
	})
}

func TestOnlyAWaitThatSucceedsTeaches(t *testing.T) {
	type m = statemachine.Machine[*object, string]
	// after is an object that is being created for five minutes.
	after := func(answer string) statemachine.Getter[*object] {
		ready := time.Now().Add(5 * time.Minute)
		return func(ctx context.Context) (*object, error) {
			return answers(map[bool]string{true: "creating", false: answer}[time.Now().Before(ready)]).get(ctx)
		}
	}
	for name, c := range map[string]struct {
		wait    func(context.Context, m) error
		teaches bool
	}{
		"a success":  {func(ctx context.Context, m m) error { return errOf(m.Settle(ctx, after("available"))) }, true},
		"a deletion": {func(ctx context.Context, m m) error { return m.WaitGone(ctx, after("404")) }, true},
		"a success that had to hold": {func(ctx context.Context, m m) error {
			m.Hold = 4 * time.Minute
			return errOf(m.Settle(ctx, after("available")))
		}, true},
		"a failure": {func(ctx context.Context, m m) error { return errOf(m.Settle(ctx, after("failed"))) }, false},
		"an error":  {func(ctx context.Context, m m) error { return errOf(m.Settle(ctx, after("403"))) }, false},
		"a timeout": {func(ctx context.Context, m m) error { return errOf(m.Settle(ctx, after("creating"))) }, false},
		"a Read": {func(ctx context.Context, m m) error {
			m.ReadWait = time.Hour
			_, _, err := m.Read(ctx, after("available"))
			return err
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			virtually(t, func(_ context.Context, t *testing.T) {
				m := machine()
				m.Learned = new(statemachine.Durations)
				for range 10 {
					_ = c.wait(within(t, 10*time.Minute), m)
				}
				get, polls := counted(after("available"))
				wantErr(t, errOf(m.Settle(within(t, time.Hour), get)), nil)
				wantEqual(t, "fewer than half the usual 36 polls", len(*polls) < 18, c.teaches)
				wantBetween(t, "time of the last poll", (*polls)[len(*polls)-1], 5*time.Minute, 5*time.Minute+15*time.Second)
			})
		})
	}
}
