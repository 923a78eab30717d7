package statemachine_test

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/providerkit/providerkit/statemachine"
)

type object struct {
	status, reason string
	poll           int
}

type (
	goal   = statemachine.Goal[*object, string]
	action = statemachine.Action[*object, string]
)

var (
	errServer    = errors.New("500 Internal Server Error")
	errForbidden = errors.New("403 Forbidden")
	errThrottled = errors.New("429 Too Many Requests")
)

func machine() statemachine.Machine[*object, string] {
	return statemachine.Machine[*object, string]{
		Status:    func(o *object) string { return o.status },
		Reason:    func(o *object) string { return o.reason },
		Stable:    []string{"available", "stopped", "suspended"},
		Transient: map[string]string{"modifying": "available", "stopping": "stopped"},
		Removing:  []string{"deleting"},
		Failed:    []string{"failed"},
	}
}

func every(d time.Duration) func() backoff.BackOff {
	return func() backoff.BackOff { return backoff.NewConstantBackOff(d) }
}

// A script gives one answer for each poll, and then repeats the last. An answer
// is a status, with a reason after a colon, or an HTTP code, or "hang".
type script struct {
	answers []string
	start   time.Time
	polls   []time.Duration
}

func answers(list ...string) *script { return &script{answers: list, start: time.Now()} }

func (s *script) get(ctx context.Context) (*object, error) {
	answer := s.answers[min(len(s.polls), len(s.answers)-1)]
	s.polls = append(s.polls, time.Since(s.start))
	switch answer {
	case "403":
		return nil, errForbidden
	case "404":
		return nil, statemachine.ErrNotFound
	case "429":
		return nil, statemachine.RetryAfter(errThrottled, 90*time.Second)
	case "500":
		return nil, statemachine.Retryable(errServer)
	case "hang":
		<-ctx.Done()
		return nil, ctx.Err()
	}
	status, reason, _ := strings.Cut(answer, ":")
	return &object{status, reason, len(s.polls)}, nil
}

func statusAt(ready time.Time) string {
	if time.Now().Before(ready) {
		return "creating"
	}
	return "available"
}

// readyAfter is an object that is "creating" for d, behind an API that takes
// latency to answer.
func readyAfter(d, latency time.Duration) statemachine.Getter[*object] {
	ready := time.Now().Add(d)
	return func(ctx context.Context) (*object, error) {
		o := &object{status: statusAt(ready)}
		select {
		case <-time.After(latency):
			return o, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// virtually runs f in virtual time, with a deadline an hour away. It fails the
// test if f leaves a goroutine behind.
func virtually(t *testing.T, f func(ctx context.Context, t *testing.T)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { f(within(t, time.Hour), t) })
}

func within(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), d)
	t.Cleanup(cancel)
	return ctx
}

func wantErr(t *testing.T, err, want error, texts ...string) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("error %q does not say %q", err, text)
		}
	}
}

func wantNot(t *testing.T, err, unwanted error) {
	t.Helper()
	if err == nil || errors.Is(err, unwanted) {
		t.Errorf("got error %v, want one that does not match %q", err, unwanted)
	}
}

func wantBetween[V cmp.Ordered](t *testing.T, what string, got, least, most V) {
	t.Helper()
	if got < least || got > most {
		t.Errorf("%s: got %v, want from %v to %v", what, got, least, most)
	}
}

func wantEqual[V comparable](t *testing.T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
