package statemachine

import (
	"math"
	"math/rand/v2"
	"time"
)

const (
	shortestInterval = time.Second
	longestInterval  = 14 * time.Second
	// longestEarlyInterval applies well before the expected duration.
	longestEarlyInterval = time.Minute
	// shortestSharedInterval applies under a Poller, where some wait is nearly always
	// young, and its eagerness would set the pace for all.
	shortestSharedInterval = 3 * time.Second
)

// schedule is the default [backoff.BackOff]. Its interval depends on the time
// elapsed and not on the number of polls, so slow or extra polls do not bend it.
//
// A doubling schedule spends its calls in the first second and is at its slowest
// within half a minute. When any order of duration is as likely as any other, the
// fewest calls for a given lag come from growing with about the square root of
// the time elapsed. BenchmarkSchedule and BenchmarkExpected measure the constants.
type schedule struct {
	expected time.Duration
	start    time.Time
}

func (s *schedule) Reset() { s.start = time.Now() }

func (s *schedule) NextBackOff() time.Duration {
	// The jitter keeps objects that were created together from polling together.
	return scale(s.interval(time.Since(s.start)), 0.9+0.2*rand.Float64())
}

func (s *schedule) interval(elapsed time.Duration) time.Duration {
	usual := min(max(scale(time.Second, 1.2*math.Pow(elapsed.Seconds(), 0.4)), shortestInterval), longestInterval)
	opens, closes := scale(s.expected, 0.7), scale(s.expected, 2)
	switch {
	case elapsed >= closes:
		return usual
	case elapsed >= opens:
		return scale(usual, 0.6)
	default:
		// Doubling bounds the lag of an early failure, or of a hint that is far too
		// long, by the time elapsed. Halving the rest closes in on the likely times.
		return max(usual, min(elapsed, (opens-elapsed)/2, longestEarlyInterval))
	}
}

func scale(d time.Duration, factor float64) time.Duration { return time.Duration(float64(d) * factor) }
