package statemachine

import (
	"math"
	"time"

	"golang.org/x/time/rate"
)

// Paces are in requests a second. BenchmarkRateLimit measures the constants.
const (
	// credible is the least pace that a first refusal is believed to show. The CLI
	// begins with ten requests at once, so a lower one may show only that the server
	// allows no bursts.
	credible = 16
	// A pace that is not credible is tested by a ramp, from twice that pace or rampStart.
	rampStart, rampSlope = 4, 20

	headroom = 0.985 // allows for requests that arrive closer together than they left
	cut      = 0.9   // is what is left of a pace that was refused
	deepCut  = 0.75  // and of one that was soon refused again
	// A pace doubles in creep. It grows with a high power of the time, so that it stays
	// at what is known to work for long, and yet has no ceiling.
	creep, creepPower = 40 * time.Second, 8

	// A pace that is refused soon is too fast, unless maxCuts in a row have not helped.
	// A refusal that comes later than stale has nothing to do with the last.
	soon, stale = 10 * time.Second, time.Minute
	maxCuts     = 3

	maxAccepted = 4096
)

// A gauge works out, from what a server accepts and refuses, how fast to call it. A
// refusal costs every caller a pause, so it aims to find the pace in one or two.
type gauge struct {
	accepted []time.Time // when the latest accepted requests were sent

	refused time.Time     // when the request behind a refusal that is not yet judged was sent
	window  time.Duration // the time over which that refusal suggests that the server counts

	since   time.Time // when the last pause ended; zero until the first refusal
	base    float64   // the pace then
	ramping bool
	burst   float64 // how many requests were accepted before the refusal that began the ramp
	cuts    int     // how many in a row were soon refused again
}

func (g *gauge) accept(sent time.Time) {
	g.accepted = append(g.accepted[max(0, len(g.accepted)+1-maxAccepted):], sent)
}

func (g *gauge) refuse(sent time.Time, pause time.Duration) {
	g.refused, g.window = sent, max(pause, time.Second)
}

// pace judges a refusal only when requests resume, since those that were in flight
// have been answered by then.
func (g *gauge) pace(now, resumed time.Time) float64 {
	if !g.refused.IsZero() {
		g.judge()
		g.refused, g.since = time.Time{}, resumed
	}
	return g.at(now)
}

func (g *gauge) at(moment time.Time) float64 {
	elapsed := moment.Sub(g.since).Seconds()
	switch {
	case g.since.IsZero():
		return float64(rate.Inf)
	case g.ramping:
		return max(2*g.base, rampStart) + rampSlope*elapsed
	}
	return g.base * (1 + math.Pow(elapsed/creep.Seconds(), creepPower))
}

func (g *gauge) judge() {
	count := g.acceptedAfter(g.refused.Add(-g.window))
	seen, tried, lasted := count/g.window.Seconds(), g.at(g.refused), g.refused.Sub(g.since)
	if g.cuts++; lasted > soon || g.ramping {
		g.cuts = 0
	}

	// Evenly spaced requests may have one more just outside the window.
	most := headroom * (count + 1) / g.window.Seconds()
	// Callers that were well within the pace have not put it to the test.
	untested := lasted > 3*g.window && seen < tried/2

	switch {
	case lasted > stale || untested || count == 0 || g.cuts > maxCuts:
		g.base, g.burst, g.ramping, g.cuts = headroom*seen, count, seen < credible, 0
	case g.ramping:
		// A token bucket refuses once the ramp's excess over its rate adds up to its
		// burst. A server that counts in windows showed its rate the first time.
		refill := max(tried-math.Sqrt(2*rampSlope*g.burst), (count-g.burst)/g.window.Seconds())
		g.base, g.ramping = max(g.base, headroom*min(refill, 2*seen)), false
	case lasted > soon:
		g.base = min(most, max(g.base, cut*tried))
	case g.cuts == 1:
		g.base = min(most, cut*tried)
	default:
		g.base = min(most, deepCut*tried)
	}
	g.base = max(g.base, headroom/g.window.Seconds()) // The pause has earned one request.
}

func (g *gauge) acceptedAfter(moment time.Time) (count float64) {
	for _, sent := range g.accepted {
		if sent.After(moment) {
			count++
		}
	}
	return count
}
