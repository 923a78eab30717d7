package statemachine

import (
	"math"
	"math/rand/v2"
	"time"
)

const (
	shortestInterval = 1500 * time.Millisecond
	// longestInterval keeps the mean lag of a long operation under five seconds,
	// jitter included.
	longestInterval = 9850 * time.Millisecond

	// Under a Poller some wait is nearly always young or near its likeliest time, and
	// its haste would set the pace for all. So no wait there asks for less than
	// shortestSharedInterval, or than sharedHaste of the usual interval.
	shortestSharedInterval = 3 * time.Second
	sharedHaste            = 0.8
)

// schedule is the default [backoff.BackOff]. Its interval depends on the time
// elapsed and not on the number of polls, so slow or extra polls do not bend it.
//
// One principle sets it. For a given mean lag, the fewest calls are made by polling
// at a rate proportional to the square root of the hazard: the chance that an
// operation which is still going on ends in the next second. [usualInterval]
// applies that when nothing is known of the duration, and a [forecast] when there
// is a hint or there are lessons. The package's benchmarks measure the constants.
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

// nextShared is the interval under a Poller. It has no jitter, since the shortest
// of all the waits' intervals decides there.
func (s *schedule) nextShared() time.Duration {
	elapsed := time.Since(s.start)
	return max(s.forecast().interval(elapsed), scale(usualInterval(elapsed), sharedHaste), shortestSharedInterval)
}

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

func usualInterval(elapsed time.Duration) time.Duration {
	return min(rootInterval(elapsed), longestInterval)
}

// rootInterval takes any order of duration to be as likely as any other, so that
// the hazard falls about as one over the time elapsed.
func rootInterval(elapsed time.Duration) time.Duration {
	return max(fromSeconds(1.55*math.Sqrt(elapsed.Seconds())), shortestInterval)
}

func scale(d time.Duration, factor float64) time.Duration { return time.Duration(float64(d) * factor) }
