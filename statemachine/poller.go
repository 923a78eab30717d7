package statemachine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// A Poller answers many concurrent waits and Reads with one list call. Make one
// for each kind of object when the provider is configured, and give a wait
// [Poller.Get] in place of its own get function.
//
// It suits an API that fetches many objects by their keys, as reliably as it fetches
// one. For a paged list of everything, which may be stale, use a [SharedList].
//
// A call is made when the first of the waits is due to poll, and it answers them
// all, so each sees a change sooner than it would alone. No wait is given the
// answer of a call that began before it asked. Waits may join and leave at any
// time. There is nothing to close: no goroutine is left once the last has gone.
//
// A Poller must not be copied or changed after its first use.
type Poller[K comparable, T any] struct {
	// List fetches the objects with these keys, which are distinct and in no order,
	// following pages if the API has them. It may return other objects too. List is
	// required.
	//
	// The only way to say that an object is gone is to leave its key out. An error
	// never says so, since a 404 may be about another key, or the route. Some APIs
	// fail a whole request for one missing key. Let that error match [ErrNotFound],
	// and the Poller asks again in halves, so that the other keys get their answers.
	// When a request for one key fails so, return no object and no error.
	//
	// Any other error goes to every wait in the call, and a delay from [RetryAfter]
	// also holds back those that join later. List is never run twice at once, so give
	// its requests a timeout. Its context has the values of one of the waits, and
	// ends only when all that are in the call have left.
	List func(ctx context.Context, keys []K) (map[K]T, error)

	// Interval is the least time from the end of one call to the start of the next.
	// If it is zero, waits get a call each second at most, and a Read gets one as
	// soon as the last has ended. If it is set, Reads keep to it too, so a refresh
	// slows down, and a wait may lose its last poll before the deadline.
	Interval time.Duration

	mu        sync.Mutex
	gathering *batch[K, T]  // the next call, if anyone has asked for one
	turn      chan struct{} // holds a token while a batch has the right to call
	lastCall  time.Time     // when it ended
	notBefore time.Time     // as the server asked
}

// gatheringTime lets those whom one call answered, and who ask again at the same
// moment, share the next. Without it, the first would have a call to itself and
// the rest would wait for two.
const gatheringTime = 3 * time.Millisecond

// errListRefused marks a list call that failed as not found for a single key.
var errListRefused = errors.New("the list call failed, which does not show that the object is gone")

// Get returns the get function for the object with this key. Those who ask for the
// same key are given the same object, so they must not change it.
//
// The function may be wrapped in a timeout for one request: a wait sleeps outside
// it, and does not count time in the Poller's queue as a failure. Called outside a
// wait, it is treated as a Read.
func (p *Poller[K, T]) Get(key K) Getter[T] {
	return func(ctx context.Context) (T, error) {
		var none T
		if p == nil || p.List == nil {
			return none, invalid("the Poller or its List is nil; set List to a function that fetches objects by key")
		}
		if err := ctx.Err(); err != nil {
			return none, err
		}
		t, asked := ticketFrom(ctx), time.Now()
		b := p.join(ctx, t.dueWithin(ctx), func(b *batch[K, T]) {
			b.askers[key]++
			b.urgent = b.urgent || t.urgent
		})
		t.giveUpSeat()

		select {
		case <-b.done:
		case <-ctx.Done():
			p.leave(b, func() {
				if b.askers[key]--; b.askers[key] == 0 {
					delete(b.askers, key)
				}
				queued := b.began.IsZero() || b.began.Sub(asked) > boardingTime || b.split
				t.stamp(p, time.Time{}, queued && errors.Is(ctx.Err(), context.DeadlineExceeded))
			})
			return none, ctx.Err()
		}

		t.stamp(p, b.began, false)
		if err := b.errs[key]; err != nil {
			return none, err
		}
		if object, ok := b.objects[key]; ok {
			return object, nil
		}
		return none, ErrNotFound
	}
}

// fetch answers the keys, in one call if it can.
func (p *Poller[K, T]) fetch(ctx context.Context, b *batch[K, T], keys []K) {
	var stop error // a failure that the calls for the other parts would meet too
	for parts := [][]K{keys}; len(parts) > 0; {
		part := parts[0]
		parts = parts[1:]
		objects, err := map[K]T(nil), cmp.Or(stop, ctx.Err())
		if err == nil {
			objects, err = p.list(ctx, part)
		}

		delay, _ := retryDelay(err)
		switch missing := errors.Is(err, ErrNotFound); {
		case missing && delay == 0 && len(part) > 1:
			half := len(part) / 2
			parts = append(parts, part[:half], part[half:])
			p.mu.Lock()
			b.split = true
			p.mu.Unlock()
		case missing && delay == 0:
			b.answer(part, nil, fmt.Errorf("%w: %w", errListRefused, hide(ErrNotFound, err)))
		default:
			stop = hide(ErrNotFound, err)
			b.answer(part, objects, stop)
		}
		if len(parts) > 0 && stop == nil {
			sleepUntil(ctx, time.Now().Add(p.Interval))
		}
	}
}

// list makes one call. It turns a panic into an error, since no caller could
// recover it on this goroutine, and a crash would lose the state of every resource
// in progress.
func (p *Poller[K, T]) list(ctx context.Context, keys []K) (objects map[K]T, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = invalid("Poller.List panicked: %v", r)
		}
		delay, _ := retryDelay(err)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.lastCall, p.notBefore = time.Now(), time.Now().Add(delay)
	}()
	// The keys are needed afterwards, and List may change its argument.
	return p.List(ctx, slices.Clone(keys))
}
