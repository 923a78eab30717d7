package statemachine

import (
	"math"
	"time"
)

// Spreads are standard deviations of the logarithm of a duration.
const (
	// hintSpread allows for an author who timed the operation on another day.
	hintSpread = 0.5
	// lessonSpread is for a single lesson. It narrows as lessons agree, to leastSpread.
	lessonSpread = 0.35
	leastSpread  = 0.05
)

const (
	// doubt is the chance that hint and lessons say nothing about this operation,
	// which may then take any time from soonest to latest seconds.
	doubt           = 0.1
	soonest, latest = 0.1, 1e5

	// leastFactor bounds what a forecast spends on keeping the lag low. An operation that
	// may end at any time in half an hour is not worth a poll every eight seconds.
	leastFactor = 0.52

	// fullTrust is the number of lessons from which more add no confidence.
	fullTrust = 10
)

// A forecast says when an operation is likely to end, as a mixture of lognormal
// distributions: one for the hint, and one for each lesson.
type forecast struct {
	peaks   []peak
	lessons int
}

// A peak is a lognormal distribution over seconds.
type peak struct{ median, spread float64 }

func newForecast(hint time.Duration, lessons []lesson) forecast {
	f, n := forecast{lessons: len(lessons)}, float64(len(lessons))
	var sum, squares float64
	for _, l := range lessons {
		middle := max((l.pendingAt+l.doneBy).Seconds()/2, soonest)
		// A uniform distribution's deviation is its width over the root of twelve.
		f.peaks = append(f.peaks, peak{middle, (l.doneBy - l.pendingAt).Seconds() / middle / math.Sqrt(12)})
		x := math.Log(middle)
		sum, squares = sum+x, squares+x*x
	}
	for i, p := range f.peaks {
		// Lessons that are few or far apart are widened to cover the gaps between them.
		deviation := math.Sqrt(max(squares/n-sum*sum/n/n, 0))
		f.peaks[i].spread = max(p.spread, lessonSpread/n, leastSpread, min(deviation*math.Pow(n, -0.2), hintSpread))
	}
	if hint > 0 {
		f.peaks = append(f.peaks, peak{max(hint.Seconds(), soonest), hintSpread})
	}
	return f
}

// hazard is the chance, per second, that an operation ends once it has lasted t.
func (f forecast) hazard(t float64) float64 {
	t = min(max(t, soonest), latest/2)
	span := math.Log(latest / soonest)
	density, surviving := doubt/span, doubt*math.Log(latest/t)/span
	weight := (1 - doubt) / float64(len(f.peaks))
	for _, p := range f.peaks {
		z := math.Log(t/p.median) / p.spread
		density += weight * math.Exp(-z*z/2) / (p.spread * math.Sqrt(2*math.Pi))
		surviving += weight * math.Erfc(z/math.Sqrt2) / 2
	}
	return density / t / surviving
}

// interval is the time from a poll to the next.
func (f forecast) interval(elapsed time.Duration) time.Duration {
	usual := usualInterval(elapsed)
	if len(f.peaks) == 0 {
		return usual
	}

	// The rate may rise steeply within one interval, so it is added up in steps, until
	// it comes to one poll.
	longest, factor := f.longest(elapsed), f.factor()
	step, polls := usual/4, 0.0
	for interval := time.Duration(0); interval < longest; interval += step {
		share := step.Seconds() * math.Sqrt(f.hazard((elapsed + interval + step/2).Seconds())) / factor
		if polls+share >= 1 {
			return min(max(interval+scale(step, (1-polls)/share), usual/2, shortestInterval), longest)
		}
		polls += share
	}
	return longest
}

// factor is an interval in seconds times the square root of the hazard. It is
// chosen so that a forecast which is right has a little less lag than the usual
// schedule, however sharp the forecast is.
func (f forecast) factor() float64 {
	// The interval at the likeliest times is this share of the usual one. It is less
	// for a hint, since more operations end far from it, and wait longer.
	haste := f.byTrust(0.8, 0.92)
	var wanted, unscaled float64
	for _, p := range f.peaks {
		wanted += haste * usualInterval(fromSeconds(p.median)).Seconds()
		unscaled += 1 / math.Sqrt(f.hazard(p.median))
	}
	return max(wanted/unscaled, leastFactor)
}

// longest bounds an interval, and so the lag of an operation that ends, or fails,
// at a time that the forecast thought unlikely.
func (f forecast) longest(elapsed time.Duration) time.Duration {
	var overdue float64
	for _, p := range f.peaks {
		overdue = max(overdue, p.median*math.Exp(p.spread))
	}
	if elapsed.Seconds() >= overdue {
		return usualInterval(elapsed) // The forecast has no more to say.
	}
	return min(scale(rootInterval(elapsed), f.byTrust(2.5, 6)), fromSeconds(f.byTrust(25, 80)))
}

// byTrust goes from one value to the other as lessons gather. They are trusted
// further than a hint: they were measured in this run, and a wrong one is soon
// outweighed.
func (f forecast) byTrust(none, full float64) float64 {
	return none + (full-none)*float64(min(f.lessons, fullTrust))/fullTrust
}
