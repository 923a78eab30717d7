package statemachine

import (
	"math"
	"math/rand/v2"
	"time"
)

const (
	shortestInterval = 1500 * time.Millisecond
	longestInterval  = 10 * time.Second
	// shortestSharedInterval applies under a Poller, where some wait is nearly always
	// young, and its eagerness would set the pace for all.
	shortestSharedInterval = 3 * time.Second
)

// schedule is the default [backoff.BackOff]. Its interval depends on the time
// elapsed and not on the number of polls, so slow or extra polls do not bend it.
//
// One principle sets it. For a given mean lag, the fewest calls are made by polling
// at a rate proportional to the square root of the hazard: the chance that an
// operation which is still going on ends in the next second. [usualInterval]
// applies that when nothing is known of the duration, and a [forecast] when there
// is a hint or there are lessons. BenchmarkWaiting measures the constants.
type schedule struct {
	expected time.Duration
	learned  *Durations
	start    time.Time
}

func (s *schedule) Reset() { s.start = time.Now() }

func (s *schedule) NextBackOff() time.Duration {
	// The jitter keeps objects that were created together from polling together.
	return scale(s.forecast().interval(time.Since(s.start)), 0.9+0.2*rand.Float64())
}

// nextShared is the interval under a Poller. The shortest of all the waits'
// intervals decides there, so jitter, or one wait's haste around its likeliest
// time, would be paid for all the time.
func (s *schedule) nextShared() time.Duration {
	elapsed := time.Since(s.start)
	return max(s.forecast().interval(elapsed), scale(usualInterval(elapsed), sharedFloor), shortestSharedInterval)
}

var sharedFloor = 0.9

// firstWorthwhile is the time before which earlier waits say that a poll is not
// worth a list call of its own.
func (s *schedule) firstWorthwhile() time.Time {
	if f := s.forecast(); f.lessons > 0 && f.interval(0) > shortestSharedInterval {
		return s.start.Add(longestInterval)
	}
	return s.start
}

// forecast is made anew for each poll, since a sibling may have finished meanwhile.
func (s *schedule) forecast() forecast { return newForecast(s.expected, s.learned.all()) }

// usualInterval takes any order of duration to be as likely as any other, so that
// the hazard falls about as one over the time elapsed. The upper bound keeps the
// lag of a long operation at five seconds.
func usualInterval(elapsed time.Duration) time.Duration {
	return min(max(scale(time.Second, 1.6*math.Sqrt(elapsed.Seconds())), shortestInterval), longestInterval)
}

func scale(d time.Duration, factor float64) time.Duration { return time.Duration(float64(d) * factor) }
