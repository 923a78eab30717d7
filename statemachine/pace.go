package statemachine

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v4"
)

const (
	// minInterval keeps a schedule of zeros from spinning.
	minInterval = time.Millisecond
	// lastCallMargin is how long before the deadline a wait makes its last poll.
	lastCallMargin = time.Second
)

// pace decides when a wait polls: on its schedule, sooner where an answer at a
// certain moment could end the wait, and never before the server allows.
type pace struct {
	start    time.Time
	hold     time.Duration // the one in force, which an action may lengthen
	schedule backoff.BackOff
	interval time.Duration // the last that the schedule gave

	first     bool          // whether the next poll is the schedule's first
	delay     time.Duration // before that first poll
	by        time.Time     // if not zero, the latest time for the next poll
	notBefore time.Time

	asked   time.Time // when the last poll began
	latency time.Duration
	shared  bool // whether a Poller answered it
}

// restart begins a new schedule, whose first poll is due at once.
func (p *pace) restart(custom func() backoff.BackOff, expected time.Duration) error {
	p.schedule = &schedule{expected: expected}
	if custom != nil {
		p.schedule = custom()
	}
	if isNil(p.schedule) {
		return invalid("Machine.BackOff returned nil; return a schedule, or leave the field unset")
	}
	p.schedule.Reset()
	p.first, p.interval = true, shortestInterval
	return nil
}

// postpone delays the schedule's first poll.
func (p *pace) postpone(d time.Duration) { p.delay = d }

// lasted reports whether d has passed since a moment. If not, it brings the next
// poll forward so that one falls at the end of d, and one before that.
func (p *pace) lasted(since time.Time, d time.Duration) bool {
	left := d - time.Since(since)
	if left > 0 {
		p.by = time.Now().Add(min(left, d-d/2))
	}
	return left <= 0
}

// sleep returns when the next poll should begin, or ctx has ended. A wait that a
// Poller answers does its sleeping there, so that it hears every list call.
func (p *pace) sleep(ctx context.Context) *ticket {
	first, due := p.first, p.due(ctx)
	if p.shared && !first {
		sleepUntil(ctx, p.notBefore)
	} else {
		sleepUntil(ctx, due)
	}
	return &ticket{due: due}
}

func (p *pace) due(ctx context.Context) time.Time {
	wait := p.delay
	if !p.first {
		if next := p.schedule.NextBackOff(); next != backoff.Stop {
			p.interval = max(next, minInterval)
		}
		wait = p.interval
		if _, usual := p.schedule.(*schedule); usual && p.shared {
			wait = max(wait, shortestSharedInterval)
		}
	}
	due := time.Now().Add(wait)
	if !p.by.IsZero() {
		due = earlier(due, p.by)
	}
	p.first, p.by = false, time.Time{}

	if deadline, ok := ctx.Deadline(); ok {
		// The last moment for a poll to be answered in time, and for one to begin a hold.
		lastCall := deadline.Add(-max(min(lastCallMargin, deadline.Sub(p.start)/10), p.latency+p.latency/4))
		for _, moment := range []time.Time{lastCall, lastCall.Add(-p.hold)} {
			if moment.After(later(p.asked, p.start)) {
				due = earlier(due, moment)
			}
		}
	}
	return later(due, p.notBefore)
}

// polled notes a poll that has just returned.
func (p *pace) polled(asked time.Time, t *ticket) {
	listed := t.listed.Load()
	if p.shared = listed != nil; p.shared {
		asked = later(asked, *listed)
	}
	p.asked, p.latency = asked, time.Since(asked)
}

func sleepUntil(ctx context.Context, moment time.Time) {
	if d := time.Until(moment); d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
