package statemachine

import (
	"errors"
	"time"
)

// Retryable marks an error as one that may pass, such as a 500 or a conflict. A
// wait or [Retry] goes on after it, and reports it if time runs out. The mark
// survives wrapping with %w. Retryable(nil) is nil, as for all the marks.
//
// It does not make an HTTP request safe to send twice: see [ErrInDoubt].
func Retryable(err error) error { return marked(err, func(m *marks) { m.retry = true }) }

// RetryAfter is [Retryable] with a delay that the server set. No request of the
// wait is made sooner, even if its deadline comes first. Under a [Limiter], no request
// of the client is.
func RetryAfter(err error, delay time.Duration) error {
	return marked(err, func(m *marks) {
		m.retry, m.delay, m.throttled = true, max(m.delay, delay), m.throttled || delay > 0
	})
}

// Throttled is [Retryable] for a refusal that says only that the client is too fast,
// as a 429 without Retry-After does. The pause is a second, and grows to a minute if
// the refusals go on.
func Throttled(err error) error {
	return marked(err, func(m *marks) { m.retry, m.throttled = true, true })
}

// Idempotent says that the request that failed is safe to send twice although its
// method does not show it, as a POST is that has a client token in its body. The
// request is repeated only if its error is also [Retryable].
func Idempotent(err error) error { return marked(err, func(m *marks) { m.idempotent = true }) }

// marks is what is known of a request that failed.
type marks struct {
	retry      bool
	delay      time.Duration
	throttled  bool // whether the refusal concerns all the client's requests
	idempotent bool
	conflict   bool
	unsent     bool    // whether it never left a Limiter's queue
	answer     *effect // what a response says of its request
}

type markedError struct {
	error
	known marks
}

func (e *markedError) Unwrap() error        { return e.error }
func (e *markedError) Is(target error) bool { return target == ErrConflict && e.known.conflict }
func (e *markedError) marks() marks         { return e.known }

// marks hides those inside a finished wait from an outer one, whose action would
// otherwise be repeated for an error that the inner wait rode out.
func (*Error) marks() marks { return marks{} }

// marked adds to the marks that err has.
func marked(err error, add func(*marks)) error {
	if err == nil {
		return nil
	}
	e := &markedError{err, marksOf(err)}
	add(&e.known)
	return e
}

func marksOf(err error) marks {
	var outermost interface{ marks() marks }
	if errors.As(err, &outermost) {
		return outermost.marks()
	}
	return marks{}
}

func retryDelay(err error) (time.Duration, bool) {
	m := marksOf(err)
	return m.delay, m.retry
}

// unadvisedPause is how long to leave a server alone that has throttled this many
// requests in a row, and not said for how long.
func unadvisedPause(refusals int) time.Duration {
	return min(time.Second<<(2*min(refusals-1, 3)), time.Minute)
}

// hide returns an error that reads and matches as err does, except that it does
// not match sentinel. Callers remove or delete an object on [ErrNotFound] and
// [ErrTimedOut], so one that was said of something else must not reach them.
func hide(sentinel, err error) error {
	if !errors.Is(err, sentinel) {
		return err
	}
	return &hiding{err, sentinel}
}

// A hiding has no Unwrap, through which errors.Is would find the sentinel.
type hiding struct {
	error
	sentinel error
}

func (h *hiding) Is(target error) bool {
	return !errors.Is(h.sentinel, target) && errors.Is(h.error, target)
}
func (h *hiding) As(target any) bool { return errors.As(h.error, target) }
