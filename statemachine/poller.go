package statemachine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A Poller answers many concurrent waits with one list call. Make one for each
// kind of object when the provider is configured, and give a wait [Poller.Get] in
// place of its own get function.
//
// A call is made when the first of the waits is due to poll, and it answers them
// all, so each sees a change sooner than it would alone. No wait is given the
// answer of a call that began before it asked. Waits may join and leave at any
// time. There is nothing to close: no goroutine is left once the last has gone.
//
// A Poller must not be copied or changed after its first use.
type Poller[K comparable, T any] struct {
	// List fetches the objects with these keys, which are distinct and in no order,
	// following pages if the API has them. It may return other objects too. A key
	// that it leaves out is not found. List is required.
	//
	// Its error goes to every wait in the call, and a delay from [RetryAfter] also
	// holds back those that join later. It is never run twice at once, so give its
	// requests a timeout. Its context has the values of one of the waits, and ends
	// only when all that are in the call have left.
	List func(ctx context.Context, keys []K) (map[K]T, error)

	// Interval is the least time from the end of one call to the start of the next.
	// Zero means one second. A longer one can cost a wait its last poll before the
	// deadline.
	Interval time.Duration

	mu        sync.Mutex
	gathering *batch[K, T]  // the next call, if anyone has asked for one
	turn      chan struct{} // holds a token while a batch has the right to call
	notBefore time.Time
}

// A batch is one list call and those who wait for it. Once the call has begun,
// nobody joins.
type batch[K comparable, T any] struct {
	// The Poller's mutex guards these two.
	askers map[K]int
	due    time.Time

	sooner chan struct{} // says that due has moved
	cancel context.CancelFunc
	done   chan struct{}

	// These are set before done is closed.
	began   time.Time
	objects map[K]T
	err     error
}

// A ticket travels in the context from a wait to a Poller, through whatever the
// provider has wrapped around the Poller's get function, and back.
type ticket struct {
	due    time.Time                 // when the wait would poll if it were alone
	listed atomic.Pointer[time.Time] // when the call that answered it began
}

type ticketKey struct{}

func withTicket(ctx context.Context, t *ticket) context.Context {
	return context.WithValue(ctx, ticketKey{}, t)
}

// Get returns the get function for the object with this key. Called outside a
// wait, that function asks for a list call as soon as Interval allows. Those who
// ask for the same key are given the same object, so they must not change it.
func (p *Poller[K, T]) Get(key K) Getter[T] {
	return func(ctx context.Context) (T, error) {
		var none T
		if p == nil || p.List == nil {
			return none, invalid("the Poller or its List is nil; set List to a function that fetches objects by key")
		}
		if err := ctx.Err(); err != nil {
			return none, err
		}
		t, _ := ctx.Value(ticketKey{}).(*ticket)
		if t == nil {
			t = &ticket{due: time.Now()}
		}

		b := p.join(ctx, key, t.due)
		select {
		case <-b.done:
		case <-ctx.Done():
			p.leave(b, key)
			return none, ctx.Err()
		}

		t.listed.Store(&b.began)
		if b.err != nil {
			return none, b.err
		}
		if object, ok := b.objects[key]; ok {
			return object, nil
		}
		return none, ErrNotFound
	}
}

func (p *Poller[K, T]) join(ctx context.Context, key K, due time.Time) *batch[K, T] {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.turn == nil {
		p.turn = make(chan struct{}, 1)
	}
	b := p.gathering
	if b == nil {
		ctx, cancel := context.WithCancel(withTicket(context.WithoutCancel(ctx), nil))
		b = &batch[K, T]{askers: map[K]int{}, due: due, sooner: make(chan struct{}, 1), cancel: cancel, done: make(chan struct{})}
		p.gathering = b
		go p.run(ctx, b)
	}
	b.askers[key]++
	if due.Before(b.due) {
		b.due = due
		select {
		case b.sooner <- struct{}{}:
		default:
		}
	}
	return b
}

// leave takes a cancelled asker out of its batch. The last one stops the batch.
func (p *Poller[K, T]) leave(b *batch[K, T], key K) {
	p.mu.Lock()
	if b.askers[key]--; b.askers[key] == 0 {
		delete(b.askers, key)
	}
	last := len(b.askers) == 0
	if last {
		b.cancel()
		if p.gathering == b {
			p.gathering = nil
		}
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

	keys := p.gather(ctx, b)
	if len(keys) == 0 {
		return
	}
	b.began = time.Now()
	b.objects, b.err = p.list(ctx, keys)

	delay, _ := retryDelay(b.err)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.notBefore = time.Now().Add(max(delay, cmp.Or(p.Interval, time.Second)))
}

// gather waits until the batch is due, closes it, and returns its keys: none if
// everyone has left.
func (p *Poller[K, T]) gather(ctx context.Context, b *batch[K, T]) []K {
	for {
		p.mu.Lock()
		wait := time.Until(later(b.due, p.notBefore))
		if wait <= 0 || ctx.Err() != nil {
			defer p.mu.Unlock()
			if p.gathering == b {
				p.gathering = nil
			}
			return slices.Collect(maps.Keys(b.askers))
		}
		p.mu.Unlock()

		select {
		case <-time.After(wait):
		case <-b.sooner:
		case <-ctx.Done():
		}
	}
}

// list turns a panic into an error, since no caller could recover it on this
// goroutine, and a crash would lose the state of every resource in progress.
func (p *Poller[K, T]) list(ctx context.Context, keys []K) (objects map[K]T, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = invalid("Poller.List panicked: %v", r)
		}
	}()
	return p.List(ctx, keys)
}
