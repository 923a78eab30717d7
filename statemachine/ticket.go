package statemachine

import (
	"context"
	"sync"
	"time"
)

// A sharer is a [Poller] of any type, as a wait sees it.
type sharer interface {
	// reserve asks for a list call by a moment. It returns when any call is about to
	// begin, or ctx has ended. The call is held back briefly, until giveUp is called.
	reserve(ctx context.Context, due time.Time) (giveUp func())
}

// A ticket travels in the context from a wait to a Poller, through whatever the
// provider has wrapped around the Poller's get function, and back.
type ticket struct {
	due    time.Time // when the wait would poll if it were alone
	urgent bool      // whether the poll is a Read
	seat   func()    // gives up the wait's reservation, if it has one

	// A first poll is made before the wait knows of a Poller. If that poll is not
	// worth a list call, latest says how long it can wait for another's.
	latest   time.Time
	deadline time.Time // the wait's own

	// pending is nil unless the last poll found a status that passes. It reports
	// whether an object has that status still.
	pending func(object any) bool

	mu     sync.Mutex // A get function may ask for several objects at once.
	poller sharer     // the first that was asked
	listed time.Time  // when the call that answered it began
	queued bool       // whether it timed out for having had to wait its turn
}

type ticketKey struct{}

func withTicket(ctx context.Context, t *ticket) context.Context {
	return context.WithValue(ctx, ticketKey{}, t)
}

// ticketFrom returns the ticket of the wait that is polling. A call outside any
// wait is treated as a Read.
func ticketFrom(ctx context.Context) *ticket {
	if t, _ := ctx.Value(ticketKey{}).(*ticket); t != nil {
		return t
	}
	return &ticket{due: time.Now(), urgent: true}
}

// dueWithin is when a get function that was given ctx needs a list call. One that
// has a timeout of its own has no time to spare.
func (t *ticket) dueWithin(ctx context.Context) time.Time {
	if deadline, _ := ctx.Deadline(); deadline.Equal(t.deadline) {
		return later(t.due, t.latest)
	}
	return t.due
}

func (t *ticket) giveUpSeat() {
	if t.seat != nil {
		t.seat()
	}
}

// stamp notes how a call of a Poller's get function ended.
func (t *ticket) stamp(poller sharer, listed time.Time, queued bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.poller == nil {
		t.poller = poller
	}
	t.listed, t.queued = later(t.listed, listed), t.queued || queued
}

// unstamp says that the poll was not answered by a Poller after all.
func (t *ticket) unstamp() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.poller, t.listed, t.queued = nil, time.Time{}, false
}

func (t *ticket) outcome() (sharer, time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.poller, t.listed
}

func (t *ticket) wasQueued() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.queued
}
