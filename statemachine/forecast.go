package statemachine

import (
	"math"
	"time"
)

// Spreads are standard deviations of the logarithm of a duration.
var (
	// hintSpread allows for an author who timed the operation on another day.
	hintSpread = 0.5
	// lessonSpread is for a single lesson. It narrows as lessons agree, to leastSpread.
	lessonSpread = 0.35
	leastSpread  = 0.06

	// doubt is the chance that hint and lessons say nothing about this operation,
	// which may then take any time from soonest to latest seconds.
	doubt           = 0.1
	soonest, latest = 0.1, 1e5

	// haste is the interval at the likeliest times, as a share of the usual one.
	haste  = 0.85
	lhaste = 0.85
	// An interval is at most this many times the usual one, which bounds the lag of an
	// operation that ends, or fails, long before it was expected to.
	hintStretch   = 2.5
	lessonStretch = 4.5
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

	// The rate is scaled so that a forecast which is right has a little less lag than
	// the usual schedule, however long the operation and however sharp the forecast.
	var wanted, unscaled, last float64
	h := haste
	if f.lessons > 0 {
		h = lhaste
	}
	for _, p := range f.peaks {
		wanted += h * usualInterval(fromSeconds(p.median)).Seconds()
		unscaled += 1 / math.Sqrt(f.hazard(p.median))
		last = max(last, p.median)
	}
	longest := scale(usual, min(hintStretch+float64(f.lessons)/4, lessonStretch))
	if elapsed.Seconds() >= last {
		longest = usual // The operation is overdue, so the forecast has no more to say.
	}

	// The rate may rise steeply within one interval, so it is added up in steps, until
	// it comes to one poll.
	step, polls := usual/4, 0.0
	for interval := time.Duration(0); interval < longest; interval += step {
		share := step.Seconds() * math.Sqrt(f.hazard((elapsed + interval + step/2).Seconds())) * unscaled / wanted
		if polls+share >= 1 {
			return min(max(interval+scale(step, (1-polls)/share), usual/2, shortestInterval), longest)
		}
		polls += share
	}
	return longest
}
