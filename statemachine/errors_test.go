package statemachine_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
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

func TestFromHTTP(t *testing.T) {
	const never = -1
	errAPI := errors.New("from the API")
	for _, c := range []struct {
		code             int
		retryAfter, date string
		again            time.Duration
		err              error
	}{
		{400, "", "", never, errAPI},
		{403, "", "", never, errAPI},
		{404, "", "", never, statemachine.ErrNotFound},
		{410, "", "", never, errAPI},
		{501, "", "", never, errAPI},
		{408, "", "", time.Second, nil},
		{500, "soon", "", time.Second, nil},
		{502, "-5", "", time.Second, nil},
		{429, "120", "", 2 * time.Minute, nil},
		{503, "Sat, 01 Jan 2000 00:03:00 GMT", "", 3 * time.Minute, nil}, // Virtual time begins in 2000.
		{503, "Sun, 01 Jan 2023 00:04:00 GMT", "Sun, 01 Jan 2023 00:00:00 GMT", 4 * time.Minute, nil},
	} {
		t.Run(fmt.Sprint(c.code, " ", c.retryAfter), func(t *testing.T) {
			virtually(t, func(ctx context.Context, t *testing.T) {
				m, start, again, first := machine(), time.Now(), time.Duration(never), true
				m.BackOff = every(time.Second)
				_, _, err := m.Read(ctx, func(context.Context) (*object, error) {
					if first {
						first = false
						resp := &http.Response{StatusCode: c.code, Header: http.Header{"Retry-After": {c.retryAfter}, "Date": {c.date}}}
						return nil, fmt.Errorf("wrapped: %w", statemachine.FromHTTP(errAPI, resp))
					}
					again = time.Since(start)
					return &object{status: "available"}, nil
				})
				wantErr(t, err, c.err)
				wantEqual(t, "second poll", again, c.again)
			})
		})
	}
	wantEqual(t, "without a response", statemachine.FromHTTP(errAPI, nil), errAPI)
	wantEqual(t, "a success", statemachine.FromHTTP(nil, &http.Response{StatusCode: http.StatusOK}), nil)
	wantErr(t, statemachine.FromHTTP(nil, &http.Response{StatusCode: http.StatusNotFound}), statemachine.ErrNotFound, "404 Not Found")
}
