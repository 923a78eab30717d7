package statemachine_test

import (
	"context"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/providerkit/providerkit/statemachine"
)

func TestAContradictoryMachineIsAnErrorBeforeAnyPoll(t *testing.T) {
	type m = statemachine.Machine[*object, string]
	for says, spoil := range map[string]func(*m){
		"Machine.Status is nil":                                            func(m *m) { m.Status = nil },
		`"stopped" is in both Machine.Stable and Machine.Failed`:           func(m *m) { m.Failed = []string{"stopped"} },
		`"stopping" is in both Machine.Transient and Machine.Removing`:     func(m *m) { m.Removing = []string{"stopping"} },
		`"stopping" stand for "modifying", which is not in Machine.Stable`: func(m *m) { m.Transient["stopping"] = "modifying" },
		`"failed" is in both Machine.Pending and Machine.Failed`:           func(m *m) { m.Pending = []string{"failed"} },
		"MinInterval and ReadWait is negative":                             func(m *m) { m.MinInterval = -time.Second },
		"is negative":                                                      func(m *m) { m.Hold = -time.Second },
		"Machine.BackOff returned nil":                                     func(m *m) { m.BackOff = func() backoff.BackOff { return nil } },
	} {
		t.Run(says, func(t *testing.T) {
			ctx, m, api := t.Context(), machine(), answers("available")
			spoil(&m)
			_, _, read := m.Read(ctx, api.get)
			for _, err := range []error{
				read,
				m.WaitGone(ctx, api.get),
				errOf(m.WaitFor(ctx, api.get, "available")),
				errOf(m.Settle(ctx, api.get)),
				errOf(m.Until(ctx, api.get, func(*object) bool { return true })),
				errOf(m.WhenSettled(ctx, api.get, nothing)),
				errOf(m.Drive(ctx, api.get, goal{Gone: true})),
			} {
				wantErr(t, err, statemachine.ErrInvalid, says)
			}
			wantEqual(t, "polls", len(api.polls), 0)
		})
	}
}

func TestAMistakenCallIsAnError(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		m, get, up := machine(), answers("creating").get, []string{"available"}
		bare := statemachine.Machine[*object, string]{Status: m.Status}
		drive := func(g goal) error { return errOf(m.Drive(ctx, get, g)) }
		for says, err := range map[string]error{
			"WaitFor has no target":           errOf(m.WaitFor(ctx, get)),
			`WaitFor names status "Stopped"`:  errOf(m.WaitFor(ctx, get, "Stopped")),
			"the get function is nil":         errOf(m.Settle(ctx, nil)),
			"a nil object and no error":       errOf(m.Settle(ctx, func(context.Context) (*object, error) { return nil, nil })),
			"Machine.Stable is empty":         errOf(bare.Settle(ctx, get)),
			"condition of Until is nil":       errOf(m.Until(ctx, get, nil)),
			"function of WhenSettled is nil":  errOf(m.WhenSettled(ctx, get, nil)),
			"function of Retry is nil":        errOf(statemachine.Retry[int](ctx, nil)),
			"the Locks is nil":                errOf((*statemachine.Locks[int])(nil).Lock(ctx, 1)),
			"or neither":                      drive(goal{}),
			"both Want and Gone":              drive(goal{Want: up, Gone: true}),
			"Goal.Hold is negative":           drive(goal{Want: up, Hold: -1}),
			"both Goal.Want and Goal.GiveUp":  drive(goal{Want: up, GiveUp: up}),
			`Goal.Want names status "up"`:     drive(goal{Want: []string{"up"}}),
			`Goal.GiveUp names status "down"`: drive(goal{Want: up, GiveUp: []string{"down"}}),
			`Action "start" has no Do`:        drive(goal{Want: up, Actions: []action{{Name: "start"}}}),
			`Action "start" names status "x"`: drive(goal{Want: up, Actions: []action{{Name: "start", From: []string{"x"}, Do: nothing}}}),
			"the Poller or its List is nil":   errOf(m.Settle(ctx, new(statemachine.Poller[int, *object]).Get(1))),
		} {
			wantErr(t, err, statemachine.ErrInvalid, says)
		}
		wantErr(t, errOf(bare.WaitFor(ctx, get, "creating")), nil)
	})
}

func nothing(context.Context, *object) error { return nil }

func errOf[V any](_ V, err error) error { return err }
