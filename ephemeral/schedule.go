package ephemeral

import (
	"math/rand/v2"
	"time"

	"github.com/cenkalti/backoff/v4"
)

const (
	// The cores call Renew again at once if RenewAt has passed, so every
	// schedule has a floor.
	minRenewalGap = 500 * time.Millisecond
	minRetryGap   = 50 * time.Millisecond

	maxRetryGap = time.Minute
	maxAttempt  = time.Minute

	// Servers count lifetimes in whole seconds.
	rounding = time.Second
)

// now has no monotonic reading: a credential ages while the machine sleeps.
func now() time.Time { return time.Now().Round(0) }

// A grant is a lifetime that the server gave in answer to one request. The
// server's clock started at some time between asked and answered.
type grant struct {
	asked, answered time.Time
	ttl             time.Duration // zero for ever
	jumped          time.Duration // how far the clock has jumped forward since
}

// end is the earliest time at which the grant may run out.
func (g grant) end() time.Time { return g.asked.Add(g.ttl) }

func (g grant) expired(at time.Time) bool { return g.ttl != 0 && !at.Before(g.end()) }

// hopefully is at, or if by then the grant has run out, the time that it would be
// had the clock not jumped.
func (g grant) hopefully(at time.Time) time.Time {
	if g.expired(at) {
		return at.Add(-g.jumped)
	}
	return at
}

// surelyExpired allows for the server having started its clock at the last
// moment, and for ours having jumped.
func (g grant) surelyExpired(at time.Time) bool {
	return g.ttl != 0 && !at.Before(g.answered.Add(g.ttl+g.jumped))
}

func (g grant) latency() time.Duration { return g.answered.Sub(g.asked) }

// renewAt is between 50% and 55% of the way through the grant. Any earlier would
// be more than two renewals per TTL, and much later would leave no room for a
// request that hangs, followed by one that works.
func (g grant) renewAt() time.Time {
	wait := g.ttl/2 + rand.N(g.ttl/20+1)
	return g.asked.Add(max(wait, minRenewalGap))
}

// repeats reports whether g ends when previous did, as far as rounding and
// latency let one tell. That is how a server says that a maximum is reached. An
// end that moves well back is only a shorter TTL, which can be renewed in turn.
func (g grant) repeats(previous grant) bool {
	noise := min(rounding+max(g.latency(), previous.latency()), g.asked.Sub(previous.asked)/2)
	return g.ttl < previous.ttl && g.end().Sub(previous.end()).Abs() <= noise
}

// attemptLimit is how long a request made at the given time may take: half of
// what is left, so that another can follow, but enough for a slow server.
func (g grant) attemptLimit(at time.Time) time.Duration {
	at = g.hopefully(at)
	share := g.end().Sub(at) / 2
	if g.expired(at) {
		share = max(g.ttl/2, time.Second)
	}
	return max(min(share, maxAttempt), 2*g.latency(), minRetryGap)
}

// retries is the schedule for trying again to replace the grant.
func (g grant) retries() backoff.BackOff {
	return backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(min(max(g.ttl/50, minRetryGap), time.Second)),
		backoff.WithMaxInterval(maxRetryGap),
		backoff.WithMaxElapsedTime(0),
	)
}

// retryAt shortens a wait so that several more tries fit into what is left.
func (g grant) retryAt(at time.Time, wait time.Duration) time.Time {
	left := g.end().Sub(g.hopefully(at))
	if left <= 0 {
		return at.Add(max(wait, minRenewalGap))
	}
	return at.Add(max(min(wait, left/4), minRetryGap))
}
