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
	// lastWriteMargin is how long before the deadline a wait stops sending writes.
	lastWriteMargin = 10 * time.Second
)

// pace decides when a wait polls: on its schedule, sooner where an answer at a
// certain moment could end the wait, and never before the server or the Machine
// allows.
type pace struct {
	start time.Time
	hold  time.Duration // the one in force, which an action may lengthen
	least time.Duration // between two polls

	schedule backoff.BackOff
	began    time.Time     // when the schedule did
	interval time.Duration // the last that the schedule gave
	advice   time.Duration // if positive, the server's interval, in place of that

	first     bool      // whether the next poll is the schedule's first
	urgent    bool      // whether that first poll is a Read, which the user is waiting for
	patient   bool      // whether it follows a write, so that it will seldom end the wait
	by        time.Time // if not zero, the latest time for the next poll
	notBefore time.Time

	polls   int
	asked   time.Time // when the last poll began
	latency time.Duration
	poller  sharer // the one that it went through, if any

	writes       bool // whether a poll may be followed by a write
	slowestWrite time.Duration
}

// restart begins a new schedule, whose first poll is due at once.
func (p *pace) restart(custom func() backoff.BackOff, expected time.Duration, learned *Durations) error {
	p.schedule = &schedule{expected: expected, learned: learned}
	if custom != nil {
		p.schedule = custom()
	}
	if isNil(p.schedule) {
		return invalid("Machine.BackOff returned nil; return a schedule, or leave the field unset")
	}
	p.schedule.Reset()
	p.began, p.first, p.interval, p.advice = time.Now(), true, time.Second, 0
	return nil
}

// postpone forbids any request for d, whatever the deadline.
func (p *pace) postpone(d time.Duration) { p.notBefore = later(p.notBefore, time.Now().Add(d)) }

// advise sets the server's interval, or clears it if d is not positive.
func (p *pace) advise(d time.Duration) {
	p.advice = 0
	if d > 0 {
		p.advice = max(d, minInterval)
	}
}

// earliest is the first moment at which a poll is both allowed and advised.
func (p *pace) earliest() time.Time { return later(p.notBefore, time.Now().Add(p.advice)) }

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
// Poller answers is woken for every list call, even before its own poll is due.
func (p *pace) sleep(ctx context.Context) *ticket {
	t := &ticket{due: p.due(ctx), urgent: p.first && p.urgent}
	if usual, ok := p.schedule.(*schedule); ok && p.first && p.patient {
		t.latest = p.beforeDeadline(ctx, usual.firstWorthwhile())
	}
	p.first, p.by = false, time.Time{}

	if p.poller == nil {
		sleepUntil(ctx, t.due)
		return t
	}
	sleepUntil(ctx, earlier(t.due, p.earliest()))
	if ctx.Err() == nil {
		t.seat = p.poller.reserve(ctx, later(t.due, time.Now().Add(gatheringTime)))
	}
	return t
}

func (p *pace) due(ctx context.Context) time.Time {
	due := time.Now()
	if !p.first && p.advice <= 0 {
		due = due.Add(p.nextInterval())
	}
	if !p.by.IsZero() {
		due = earlier(due, p.by)
	}
	return later(p.beforeDeadline(ctx, later(due, p.earliest())), p.notBefore)
}

func (p *pace) nextInterval() time.Duration {
	if usual, ok := p.schedule.(*schedule); ok && p.poller != nil {
		return usual.nextShared()
	}
	if next := p.schedule.NextBackOff(); next != backoff.Stop {
		p.interval = max(next, minInterval)
	}
	return p.interval
}

// beforeDeadline brings a poll forward to the last moment at which it can be
// answered in time, begin a hold, or lead to a write.
func (p *pace) beforeDeadline(ctx context.Context, due time.Time) time.Time {
	deadline, ok := ctx.Deadline()
	if !ok {
		return due
	}
	answer := scale(p.latency, 1.25)
	lastCall := deadline.Add(-max(min(lastCallMargin, deadline.Sub(p.start)/10), answer))
	moments := []time.Time{lastCall, lastCall.Add(-p.hold)}
	if p.writes {
		// The extra tenth allows for a timer that fires late.
		moments = append(moments, deadline.Add(-scale(p.writeMargin(deadline), 1.1)-answer))
	}
	for _, moment := range moments {
		if moment.After(later(p.asked, p.start)) {
			due = earlier(due, moment)
		}
	}
	return due
}

// writeMargin is the time before the deadline in which no write begins. It is at
// most a quarter of the whole, so that one slow refusal does not end all tries.
func (p *pace) writeMargin(deadline time.Time) time.Duration {
	whole := deadline.Sub(p.start)
	return min(max(min(lastWriteMargin, whole/10), scale(p.slowestWrite, 1.25)), whole/4)
}

// polled notes a poll that has just returned.
func (p *pace) polled(asked time.Time, t *ticket) {
	poller, listed := t.outcome()
	p.polls++
	p.poller, p.asked = poller, later(asked, listed)
	if poller == nil || !listed.IsZero() { // Time in a Poller's queue is not the API's.
		p.latency = time.Since(p.asked)
	}
	p.postpone(p.least)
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
