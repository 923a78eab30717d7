package statemachine_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/providerkit/providerkit/statemachine"
)

// outcome waits for a minute on a script, polling every ten seconds.
func outcome(t *testing.T, list ...string) (err error) {
	virtually(t, func(_ context.Context, t *testing.T) {
		m := machine()
		m.BackOff, m.NotFoundGrace = every(10*time.Second), 30*time.Second
		_, err = m.WaitFor(within(t, time.Minute), answers(list...).get, "available", "stopped")
	})
	return err
}

func TestATimeoutSaysAllThatIsKnown(t *testing.T) {
	err := outcome(t, "404", "creating", "500", "modifying:no capacity", "hang")
	wantEqual(t, "text", err.Error(), `timed out after 1m0s of waiting for status "available" or "stopped"; `+
		`statuses seen: not found for 10s, "creating" for 20s, "modifying" for 30s; reason: no capacity; last error: 500 Internal Server Error`)

	var e *statemachine.Error
	if !errors.As(fmt.Errorf("creating: %w", err), &e) {
		t.Fatalf("%T is not an *Error", err)
	}
	want := []statemachine.Sighting{{NotFound: true, For: 10 * time.Second}, {Status: "creating", For: 20 * time.Second}, {Status: "modifying", For: 30 * time.Second}}
	if diff := cmp.Diff(want, e.Seen); diff != "" {
		t.Error(diff)
	}
}

func TestAnErrorMatchesOnlyWhatEndedTheWait(t *testing.T) {
	all := []error{context.DeadlineExceeded, statemachine.ErrFailed, statemachine.ErrNotFound, errServer, errForbidden}
	for list, want := range map[string][]error{
		"404 creating": {context.DeadlineExceeded},
		"500":          {context.DeadlineExceeded, errServer},
		"500 failed":   {statemachine.ErrFailed},
		"500 404":      {statemachine.ErrNotFound},
		"404 500 403":  {errForbidden},
	} {
		err := outcome(t, strings.Fields(list)...)
		var got []error
		for _, target := range all {
			if errors.Is(err, target) {
				got = append(got, target)
			}
		}
		wantEqual(t, list, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func TestTheHistoryOfAFlappingObjectIsBounded(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		polls := 0
		_, err := machine().WaitFor(ctx, func(context.Context) (*object, error) {
			polls++
			return &object{status: fmt.Sprint("step-", polls)}, nil
		}, "available")
		wantErr(t, err, context.DeadlineExceeded, fmt.Sprintf(`seen: %d earlier, "step-%d" for`, polls-20, polls-19), fmt.Sprintf(`"step-%d"`, polls))
	})
}

func TestDiagnostic(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	requestTimeout := func(context.Context) (*object, error) { return nil, fmt.Errorf("GET: %w", context.DeadlineExceeded) }
	for _, c := range []struct {
		err             error
		summary, detail string
	}{
		{outcome(t, "creating", "500"), "Wait Timed Out", "\n\nStatuses seen: \"creating\" for 1m0s\nLast error: 500 Internal Server Error\n\nThe operation may"},
		{outcome(t, "failed:quota"), "Object Failed", "\nReason: quota\n"},
		{outcome(t, "404"), "Object Not Found", "Statuses seen: not found for 30s\n\n"},
		{outcome(t, "403"), "Request Failed", ": 403 Forbidden.\n\nCorrect"},
		{fmt.Errorf("resizing: %w", outcome(t, "creating")), "Wait Timed Out", "For the disk: resizing: timed out after 1m0s"},
		{errOf(machine().Settle(cancelled, requestTimeout)), "Wait Interrupted", "interrupted after"},
		{errOf(machine().Settle(t.Context(), requestTimeout)), "Request Failed", "GET: context deadline exceeded"},
		{errOf(machine().Settle(t.Context(), nil)), "Invalid Provider Implementation", "For the disk: the get function is nil"},
		{errForbidden, "Request Failed", "For the disk: 403 Forbidden"},
	} {
		d := statemachine.Diagnostic("the disk", c.err)
		if d.Summary() != c.summary || !strings.Contains(d.Detail(), c.detail) {
			t.Errorf("got %q: %q, want %q with %q", d.Summary(), d.Detail(), c.summary, c.detail)
		}
	}
	if d := statemachine.Diagnostic("the disk", statemachine.Retryable(nil)); d != nil {
		t.Errorf("no error gave %v", d)
	}
}

func TestADiagnosticOfReadSuitsADataSource(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, missing := machine().Read(t.Context(), answers("404").get)
	d := statemachine.Diagnostic("the disk", missing)
	wantEqual(t, "message", d.Summary()+": "+d.Detail(), "Object Not Found: For the disk: not found.")

	_, _, removing := machine().Read(t.Context(), answers("deleting").get)
	_, _, interrupted := machine().Read(cancelled, answers("available").get)
	for _, err := range []error{removing, interrupted, outcome(t, "404")} {
		if detail := statemachine.Diagnostic("the disk", err).Detail(); strings.Contains(detail, "plan") {
			t.Errorf("the message speaks of a plan: %s", detail)
		}
	}
}

func TestOnlyTheWaitsOwnDeadlineIsErrTimedOut(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer server.Close()
	client := &http.Client{Timeout: 10 * time.Millisecond}
	err := errOf(machine().Settle(within(t, time.Hour), func(context.Context) (*object, error) {
		resp, err := client.Get(server.URL)
		if err == nil {
			err = resp.Body.Close()
		}
		return nil, err
	}))
	wantErr(t, err, context.DeadlineExceeded)
	wantNot(t, err, statemachine.ErrTimedOut)

	virtually(t, func(ctx context.Context, t *testing.T) {
		inner := func(context.Context) (*object, error) {
			return machine().Settle(within(t, time.Second), answers("creating").get)
		}
		innerAction := func(ctx context.Context, _ *object) error { return errOf(inner(ctx)) }
		for name, err := range map[string]error{
			"a bare context error":    errOf(machine().Settle(ctx, func(context.Context) (*object, error) { return nil, context.DeadlineExceeded })),
			"a wait inside a poll":    errOf(machine().Settle(ctx, inner)),
			"a wait inside an action": errOf(machine().WhenSettled(ctx, answers("available").get, innerAction)),
			"a wait inside a Retry":   errOf(statemachine.Retry(ctx, inner)),
		} {
			wantErr(t, err, context.DeadlineExceeded)
			wantEqual(t, name, errors.Is(err, statemachine.ErrTimedOut), false)
		}
		for _, answer := range []string{"creating", "hang", "500", "404"} {
			err := errOf(machine().Settle(within(t, 30*time.Second), answers(answer).get))
			wantErr(t, fmt.Errorf("wrapped: %w", err), statemachine.ErrTimedOut)
			wantErr(t, err, context.DeadlineExceeded)
		}
	})
}

func TestAWaitThatItsContextEndedNeverMatchesErrNotFound(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		errAPI := errors.New("no such disk")
		errMissing := fmt.Errorf("%w: %w", statemachine.ErrNotFound, errAPI)
		missing := func(context.Context) (*object, error) { return nil, errMissing }
		interrupted, cancel := context.WithCancel(ctx)
		time.AfterFunc(time.Second, cancel)
		for i, ctx := range []context.Context{interrupted, within(t, 30*time.Second)} {
			err := errOf(machine().Settle(ctx, missing))
			wantErr(t, err, []error{context.Canceled, statemachine.ErrTimedOut}[i])
			wantErr(t, err, errAPI)
			wantNot(t, err, statemachine.ErrNotFound)
		}
		wantNot(t, errOf(statemachine.Retry(within(t, time.Minute), func(context.Context) (*object, error) {
			return nil, statemachine.Retryable(errMissing)
		})), statemachine.ErrNotFound)
	})
}

type quotaError struct{ limit int }

func (e *quotaError) Error() string { return fmt.Sprint("over the quota of ", e.limit) }

func TestAFailedObjectsOwnErrorIsWrapped(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		m, cause := machine(), &quotaError{8}
		m.Cause = func(*object) error { return cause }
		for name, err := range map[string]error{
			"WaitFor":  errOf(m.WaitFor(ctx, answers("failed").get, "available")),
			"WaitGone": m.WaitGone(ctx, answers("deleting", "failed").get),
			"GiveUp":   errOf(m.Drive(ctx, answers("stopped").get, goal{Want: []string{"available"}, GiveUp: []string{"stopped"}})),
		} {
			wantErr(t, err, statemachine.ErrFailed, "reason: over the quota of 8")
			var got *quotaError
			wantEqual(t, name, errors.As(err, &got) && got == cause, true)
		}
		wantErr(t, errOf(m.Settle(ctx, answers("failed:ask support").get)), cause, "reason: ask support")
		wantNot(t, errOf(m.Settle(within(t, time.Second), answers("creating").get)), cause)

		other := m
		other.Cause = func(*object) error { return fmt.Errorf("its network: %w", statemachine.ErrNotFound) }
		wantNot(t, errOf(other.Settle(ctx, answers("failed").get)), statemachine.ErrNotFound)

		cause = nil // Cause now returns a nil pointer in an error that is not nil.
		wantErr(t, errOf(m.Settle(ctx, answers("failed").get)), statemachine.ErrFailed)
	})
}
