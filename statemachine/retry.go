package statemachine

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// Retryable marks an error from a poll or an action as one that may pass, such as
// a 500 or a conflict. The wait goes on, and reports the error if it runs out of
// time. The mark survives wrapping with %w. Retryable(nil) is nil.
func Retryable(err error) error { return RetryAfter(err, 0) }

// RetryAfter is [Retryable] with a delay that the server set. No request of the
// wait is made sooner, even if its deadline comes first.
func RetryAfter(err error, delay time.Duration) error {
	if err == nil {
		return nil
	}
	return &retryable{err, max(delay, 0)}
}

// FromHTTP marks the error of a request by its response: 404 and 410 match
// [ErrNotFound]; 408, 429 and any 5xx but 501 are [Retryable], and obey a
// Retry-After header. It returns any other error unchanged, as it does if resp is
// nil. If err is nil, as it is from [http.Client.Do], a status of 400 or more
// makes one.
func FromHTTP(err error, resp *http.Response) error {
	if resp == nil || err == nil && resp.StatusCode < http.StatusBadRequest {
		return err
	}
	if err == nil {
		err = fmt.Errorf("the server answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	}
	switch code := resp.StatusCode; {
	case code == http.StatusNotFound, code == http.StatusGone:
		return fmt.Errorf("%w: %w", ErrNotFound, err)
	case code == http.StatusRequestTimeout, code == http.StatusTooManyRequests,
		code >= http.StatusInternalServerError && code != http.StatusNotImplemented:
		return RetryAfter(err, requestedDelay(resp.Header))
	}
	return err
}

// requestedDelay reads Retry-After, which holds seconds or a date.
func requestedDelay(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	// The date is by the server's clock, which may not agree with ours.
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return at.Sub(now)
	}
	return time.Until(at)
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
