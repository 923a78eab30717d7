package statemachine

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// FromHTTP marks the error of a request by its response:
//
//   - 404 and 410 match [ErrNotFound].
//   - 408, 429 and any 5xx but 501 are [Retryable].
//   - Any error status is retryable if the server says when to try again, with
//     Retry-After or retry-after-ms. So is a 403 that has used up a rate limit.
//
// The next request waits for [RequestedDelay]. FromHTTP returns any other error
// unchanged, as it does if resp is nil. If err is nil, as it is from
// [http.Client.Do], a status of 400 or more makes one.
func FromHTTP(err error, resp *http.Response) error {
	if resp == nil || err == nil && resp.StatusCode < http.StatusBadRequest {
		return err
	}
	code := resp.StatusCode
	if err == nil {
		err = fmt.Errorf("the server answered %d %s", code, http.StatusText(code))
	}
	if code == http.StatusNotFound || code == http.StatusGone {
		err = fmt.Errorf("%w: %w", ErrNotFound, err)
	}

	_, invited := retryAfter(resp.Header)
	// Any answer may be the one that uses up the limit, so that excuses only a 403.
	_, exhausted := rateLimitReset(resp.Header)
	switch {
	case code == http.StatusRequestTimeout, code == http.StatusTooManyRequests,
		code >= http.StatusInternalServerError && code != http.StatusNotImplemented,
		code >= http.StatusBadRequest && invited,
		code == http.StatusForbidden && exhausted:
		return RetryAfter(err, RequestedDelay(resp.Header))
	}
	return err
}

// RequestedDelay returns how long a response asks its client to wait before the
// next request, or zero. Use it in [Machine.PollAfter]. It takes the first of:
//
//   - retry-after-ms or x-ms-retry-after-ms, in milliseconds;
//   - Retry-After, in seconds or as a date;
//   - x-ratelimit-reset, in seconds or as a Unix time, if x-ratelimit-remaining
//     is 0. These may also be spelt x-rate-limit-* or ratelimit-*.
func RequestedDelay(header http.Header) time.Duration {
	delay, ok := retryAfter(header)
	if !ok {
		delay, _ = rateLimitReset(header)
	}
	return max(delay, 0)
}

func retryAfter(header http.Header) (time.Duration, bool) {
	for _, name := range []string{"Retry-After-Ms", "X-Ms-Retry-After-Ms"} {
		if n, ok := number(header, name); ok {
			return fromSeconds(n / 1000), true
		}
	}
	if n, ok := number(header, "Retry-After"); ok {
		return fromSeconds(n), true
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return at.Sub(serverTime(header)), true
	}
	return 0, false
}

func rateLimitReset(header http.Header) (time.Duration, bool) {
	for _, prefix := range []string{"X-Ratelimit-", "X-Rate-Limit-", "Ratelimit-"} {
		if remaining, ok := number(header, prefix+"Remaining"); !ok || remaining > 0 {
			continue
		}
		// APIs do not agree on the unit, but no limit lasts for years, so the size tells.
		reset, ok := number(header, prefix+"Reset")
		if reset > 1e11 {
			reset /= 1000
		}
		if reset > 1e8 {
			return time.Unix(0, 0).Add(fromSeconds(reset)).Sub(serverTime(header)), true
		}
		if ok {
			return fromSeconds(reset), true
		}
	}
	return 0, false
}

// serverTime is the time by the server's clock, which may not agree with ours.
func serverTime(header http.Header) time.Time {
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return now
	}
	return time.Now()
}

// number reads a header that holds a number of zero or more.
func number(header http.Header, name string) (float64, bool) {
	if n, err := strconv.ParseFloat(strings.TrimSpace(header.Get(name)), 64); err == nil && n >= 0 {
		return n, true
	}
	return 0, false
}

// fromSeconds stops at two centuries, short of where a Duration overflows.
func fromSeconds(n float64) time.Duration { return scale(time.Second, min(n, 200*365*24*3600)) }
