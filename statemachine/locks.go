package statemachine

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Locks keeps apart the resources that change one remote object, such as rules
// that each read a firewall, add themselves and write it back. Without it, the
// CLI runs them at once and the last write undoes the others.
//
// The zero value is ready for use, and must not be copied afterwards. It keeps
// nothing for a key that nobody holds or awaits. It works within one provider
// process: each alias of a provider has a process of its own.
type Locks[K comparable] struct {
	mu sync.Mutex
	// A claim joins the queues of all its keys in one step, so any two claims are in
	// the same order in every queue, and cannot each wait for the other.
	queues map[K][]*claim
}

// A claim is one call of Lock. It holds its keys once it is first in every queue.
type claim struct {
	behind  int // the number of queues in which it is not first
	granted chan struct{}
}

// Lock waits until it holds all the keys, and returns the function that frees
// them. Callers are served in order of arrival. Keys may come in any order and
// may repeat, and unlock may be called more than once.
//
// Name all the keys that you need in one call. Such calls never deadlock, but a
// second call made while a key is held can.
//
// If ctx ends first, Lock holds nothing, unlock does nothing, and the error is an
// [*Error] that matches [ErrTimedOut] or [context.Canceled].
func (l *Locks[K]) Lock(ctx context.Context, keys ...K) (unlock func(), err error) {
	if l == nil {
		return func() {}, invalid("the Locks is nil; make one with new, and share it between the resources")
	}
	start, c := time.Now(), &claim{granted: make(chan struct{})}
	keys = l.join(c, keys)
	unlock = sync.OnceFunc(func() { l.leave(c, keys) })
	select {
	case <-c.granted:
	case <-ctx.Done():
	}
	if err := ended(ctx); err != nil {
		unlock()
		return unlock, &Error{
			Err: err, Awaited: "other changes to the same object to finish", Elapsed: time.Since(start),
			advice: "This change was not sent. Raise the timeout, or run again.",
		}
	}
	return unlock, nil
}

// join queues the claim, and returns its distinct keys in a slice of its own.
func (l *Locks[K]) join(c *claim, keys []K) (distinct []K) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.queues == nil {
		l.queues = map[K][]*claim{}
	}
	for _, key := range keys {
		queue := l.queues[key]
		if len(queue) > 0 && queue[len(queue)-1] == c {
			continue
		}
		if len(queue) > 0 {
			c.behind++
		}
		l.queues[key], distinct = append(queue, c), append(distinct, key)
	}
	if c.behind == 0 {
		close(c.granted)
	}
	return distinct
}

func (l *Locks[K]) leave(c *claim, keys []K) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, key := range keys {
		queue := l.queues[key]
		if len(queue) <= 1 {
			delete(l.queues, key)
			continue
		}
		i := slices.Index(queue, c)
		if next := queue[1]; i == 0 {
			if next.behind--; next.behind == 0 {
				close(next.granted)
			}
		}
		l.queues[key] = slices.Delete(queue, i, i+1)
	}
	if len(l.queues) == 0 {
		l.queues = nil // A map never gives back the room that it has grown to.
	}
}
