package statemachine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// boardingTime is the longest that a list call is held back for the waits that it
// has woken. One whose get function takes longer to ask is in the next call.
const boardingTime = 100 * time.Millisecond

// A batch is one list call and those who wait for it. It gathers until it is due,
// wakes the waits that are asleep so that they ask too, and then calls. Once the
// call has begun, nobody joins.
type batch[K comparable, T any] struct {
	// The Poller's mutex guards these.
	askers   map[K]int
	sleepers int // waits that have reserved a place and not yet asked
	due      time.Time
	urgent   bool
	began    time.Time
	split    bool // whether it has become several calls

	changed  chan struct{} // says that due, urgent or sleepers has
	boarding chan struct{} // is closed to wake the sleepers
	cancel   context.CancelFunc
	done     chan struct{}

	// These are set before done is closed.
	objects map[K]T
	errs    map[K]error
}

func (b *batch[K, T]) notify() {
	select {
	case b.changed <- struct{}{}:
	default:
	}
}

func (b *batch[K, T]) answer(keys []K, objects map[K]T, err error) {
	for _, key := range keys {
		if err != nil {
			b.errs[key] = err
		} else if object, ok := objects[key]; ok {
			b.objects[key] = object
		}
	}
}

func (p *Poller[K, T]) reserve(ctx context.Context, due time.Time) func() {
	b := p.join(ctx, due, func(b *batch[K, T]) { b.sleepers++ })
	select {
	case <-b.boarding:
	case <-ctx.Done():
	}
	return sync.OnceFunc(func() { p.leave(b, func() { b.sleepers-- }) })
}

// join finds or starts the next batch, and calls enter on it under the mutex.
func (p *Poller[K, T]) join(ctx context.Context, due time.Time, enter func(*batch[K, T])) *batch[K, T] {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.turn == nil {
		p.turn = make(chan struct{}, 1)
	}
	b := p.gathering
	if b == nil {
		ctx, cancel := context.WithCancel(withTicket(context.WithoutCancel(ctx), nil))
		b = &batch[K, T]{
			askers: map[K]int{}, due: due, objects: map[K]T{}, errs: map[K]error{},
			changed: make(chan struct{}, 1), boarding: make(chan struct{}), cancel: cancel, done: make(chan struct{}),
		}
		p.gathering = b
		go p.run(ctx, b)
	}
	wasUrgent := b.urgent
	enter(b)
	if due.Before(b.due) || b.urgent != wasUrgent {
		b.due = earlier(b.due, due)
		b.notify()
	}
	return b
}

// leave calls exit under the mutex. The last to leave a batch stops it.
func (p *Poller[K, T]) leave(b *batch[K, T], exit func()) {
	p.mu.Lock()
	exit()
	// A sleeper that has missed the call does not keep it alive.
	last := len(b.askers) == 0 && (b.sleepers == 0 || p.gathering != b)
	if last {
		b.cancel()
		if p.gathering == b {
			p.gathering = nil
		}
	} else if b.sleepers == 0 {
		b.notify()
	}
	p.mu.Unlock()
	if last {
		<-b.done
	}
}

func (p *Poller[K, T]) run(ctx context.Context, b *batch[K, T]) {
	defer close(b.done)
	defer b.cancel()
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return
	}

	p.await(ctx, b, func() time.Time {
		interval := time.Second
		if b.urgent {
			interval = gatheringTime
		}
		return later(b.due, later(p.notBefore, p.lastCall.Add(cmp.Or(p.Interval, interval))))
	})
	close(b.boarding)
	departure := time.Now().Add(boardingTime)
	p.await(ctx, b, func() time.Time {
		if b.sleepers == 0 {
			return time.Time{}
		}
		return departure
	})

	p.mu.Lock()
	if p.gathering == b {
		p.gathering = nil
	}
	b.began = time.Now()
	keys := slices.Collect(maps.Keys(b.askers))
	p.mu.Unlock()
	if len(keys) > 0 {
		p.fetch(ctx, b, keys)
	}
}

// await sleeps until a moment, which it reads under the mutex whenever the batch
// changes, or until everyone has left.
func (p *Poller[K, T]) await(ctx context.Context, b *batch[K, T], moment func() time.Time) {
	for ctx.Err() == nil {
		p.mu.Lock()
		wait := time.Until(moment())
		p.mu.Unlock()
		if wait <= 0 {
			return
		}
		select {
		case <-time.After(wait):
		case <-b.changed:
		case <-ctx.Done():
		}
	}
}
