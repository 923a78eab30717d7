package statemachine

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// RequestedDelay returns how long a response asks its client to wait before the
// next request, or zero. Use it in [Machine.PollAfter]. It takes the first of:
//
//   - retry-after-ms or x-ms-retry-after-ms, in milliseconds;
//   - Retry-After, in seconds or as a date;
//   - the IETF's RateLimit, such as "default";r=0;t=30: the longest time among the
//     limits that are used up. Its drafts also name those two numbers a and w, or
//     remaining and reset;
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
		if n, ok := number(header.Get(name)); ok {
			return fromSeconds(n / 1000), true
		}
	}
	if n, ok := number(header.Get("Retry-After")); ok {
		return fromSeconds(n), true
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return at.Sub(serverTime(header)), true
	}
	return 0, false
}

// rateLimitReset returns the time until a limit that is used up is lifted.
func rateLimitReset(header http.Header) (time.Duration, bool) {
	if reset, ok := draftReset(header); ok {
		return untilReset(header, reset), true
	}
	for _, prefix := range []string{"X-Ratelimit-", "X-Rate-Limit-", "Ratelimit-"} {
		if remaining, ok := number(header.Get(prefix + "Remaining")); !ok || remaining > 0 {
			continue
		}
		if reset, ok := number(header.Get(prefix + "Reset")); ok {
			return untilReset(header, reset), true
		}
	}
	return 0, false
}

// quoted matches a string in a structured field (RFC 9651), which may hold separators.
var quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// draftReset reads the RateLimit field of draft-ietf-httpapi-ratelimit-headers.
func draftReset(header http.Header) (longest float64, found bool) {
	field := quoted.ReplaceAllString(strings.Join(header.Values("Ratelimit"), ","), "")
	note := func(parameters []string, remaining, reset string) {
		left, known := parameter(parameters, remaining)
		if seconds, ok := parameter(parameters, reset); ok && known && left == 0 {
			longest, found = max(longest, seconds), true
		}
	}
	members := strings.Split(field, ",")
	note(members, "remaining", "reset")
	for _, limit := range members {
		note(strings.Split(limit, ";"), "r", "t")
		note(strings.Split(limit, ";"), "a", "w")
	}
	return longest, found
}

func parameter(parameters []string, name string) (float64, bool) {
	for _, p := range parameters {
		if value, ok := strings.CutPrefix(strings.TrimSpace(p), name+"="); ok {
			return number(value)
		}
	}
	return 0, false
}

// untilReset tells the unit by the size: APIs do not agree on it, but no limit lasts
// for years.
func untilReset(header http.Header, reset float64) time.Duration {
	if reset > 1e11 {
		reset /= 1000
	}
	if reset > 1e8 {
		return time.Unix(0, 0).Add(fromSeconds(reset)).Sub(serverTime(header))
	}
	return fromSeconds(reset)
}

// serverTime is the time by the server's clock, which may not agree with ours.
func serverTime(header http.Header) time.Time {
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return now
	}
	return time.Now()
}

// number reads a number of zero or more.
func number(text string) (float64, bool) {
	if n, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil && n >= 0 {
		return n, true
	}
	return 0, false
}

// fromSeconds stops at two centuries, short of where a Duration overflows.
func fromSeconds(n float64) time.Duration { return scale(time.Second, min(n, 200*365*24*3600)) }
