package statemachine

import (
	"errors"
	"time"
)

// Retryable marks an error as one that may pass, such as a 500 or a conflict. A
// wait or [Retry] goes on after it, and reports it if time runs out. The mark
// survives wrapping with %w. Retryable(nil) is nil.
func Retryable(err error) error { return RetryAfter(err, 0) }

// RetryAfter is [Retryable] with a delay that the server set. No request of the
// wait is made sooner, even if its deadline comes first.
func RetryAfter(err error, delay time.Duration) error {
	if err == nil {
		return nil
	}
	return &retryable{err, max(delay, 0)}
}

type retryable struct {
	error
	delay time.Duration
}

func (r *retryable) Unwrap() error                { return r.error }
func (r *retryable) retry() (time.Duration, bool) { return r.delay, true }

// retry hides the marks inside a finished wait from an outer one, whose action
// would otherwise be repeated for an error that the inner wait rode out.
func (*Error) retry() (time.Duration, bool) { return 0, false }

// retryDelay reads the outermost mark on err.
func retryDelay(err error) (time.Duration, bool) {
	var mark interface{ retry() (time.Duration, bool) }
	if errors.As(err, &mark) {
		return mark.retry()
	}
	return 0, false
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
