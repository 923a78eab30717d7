package statemachine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// writeAllowance is how long a write may run before the deadline can cancel it.
const writeAllowance = 30 * time.Second

// Retry calls do until it succeeds, for a request that has no object to poll,
// such as a create that is refused until a new role has spread. It returns what
// the last call returned.
//
// Only an error that is marked with [Retryable] or [RetryAfter] is tried again.
// Any other, [ErrNotFound] included, is returned at once. If the deadline passes
// first, the error is an [*Error] that matches both [ErrTimedOut] and the last
// error of do. With no deadline, Retry gives up after 20 minutes.
//
// A request that may have taken effect is repeated only if that is safe, and
// otherwise the error matches [ErrInDoubt]. Since all of do is repeated, give each
// POST a Retry of its own.
//
// A write that is cancelled in flight may make an object that nobody knows of. So
// no call begins in the last ten seconds before the deadline, or in the time that
// earlier calls took, and one that has begun gets 30 seconds even if that passes
// the deadline. A short timeout shortens both. Cancelling ctx ends a call at once.
func Retry[T any](ctx context.Context, do func(context.Context) (T, error)) (T, error) {
	var result T
	if do == nil {
		return result, invalid("the function of Retry is nil; pass one that sends the request")
	}
	w := &waiter[T, struct{}]{awaited: "the request to be accepted", pace: pace{start: time.Now(), writes: true}}
	w.err = w.restart(nil, 0, nil)
	for w.err == nil {
		w.sleep(ctx)
		w.asked = time.Now()
		if !w.awake(ctx) || w.tooLateToWrite(ctx) {
			continue
		}
		err := w.try(ctx, func(ctx context.Context) (err error) {
			result, err = do(ctx)
			return err
		})
		if _, retry := retryDelay(err); err == nil || !retry && ended(ctx) == nil {
			if err = hide(ErrTimedOut, err); w.doubt.open && !errors.Is(err, ErrInDoubt) {
				err = &doubted{err}
			}
			return result, err
		}
		w.rideOut(ctx, err, &w.writeTrouble)
	}
	if e := new(Error); errors.As(w.err, &e) {
		e.advice = "If the cause passes by itself, raise the timeout and run again."
	}
	return result, w.err
}

// try calls a function that writes. Its error is not retryable if it would be unsafe
// to call the function again.
func (w *waiter[T, S]) try(ctx context.Context, do func(context.Context) error) error {
	return w.write(ctx, func(ctx context.Context) error {
		ctx, t := beginTry(withStrikes(ctx, w.writeTrouble.unadvised))
		return w.doubt.settle(ctx, t, do(ctx))
	})
}

// A refusal is a run of tries at one action that all failed as not found.
type refusal struct {
	action      string
	first, last time.Time
	err         error
}

// act calls do with the object, unless it is too early or too late for that, and
// reports whether it succeeded.
func (w *waiter[T, S]) act(ctx context.Context, name string, do func(context.Context, T) error) bool {
	if w.missing.action == name && !w.mayRepeat() {
		return false
	}
	if w.tooLateToWrite(ctx) {
		w.unsent = name
		return false
	}
	tflog.Debug(ctx, "Running action", map[string]any{"action": name, "status": fmt.Sprint(w.status), "awaited": w.awaited})
	err := w.try(ctx, func(ctx context.Context) error { return do(ctx, w.object) })
	if err == nil {
		w.missing, w.writeTrouble = refusal{}, trouble{}
		return true
	}

	_, retry := retryDelay(err)
	notFound := errors.Is(err, ErrNotFound)
	// Only a poll can say that the object is gone.
	err = fmt.Errorf("%s: %w", name, hide(ErrNotFound, err))
	if notFound && !retry {
		if w.missing.action != name {
			w.missing = refusal{action: name, first: time.Now()}
		}
		w.missing.last, w.missing.err = time.Now(), err
		err = Retryable(err)
	}
	w.rideOut(ctx, err, &w.writeTrouble)
	return false
}

// mayRepeat decides about an action that failed as not found, now that a poll has
// found the object. What the request names may be too new to be seen everywhere,
// so it gets a few tries, ever further apart, until the grace is used up.
func (w *waiter[T, S]) mayRepeat() bool {
	tried := w.missing.last.Sub(w.missing.first)
	switch {
	case w.removing(w.status):
		return false // The object is on its way out, which explains the refusal.
	case tried >= w.grace():
		w.lastErr = nil // It would be said twice.
		w.end(w.missing.err)
		return false
	}
	return time.Since(w.missing.first) >= min(4*tried, w.grace())
}

func (p *pace) tooLateToWrite(ctx context.Context) bool {
	deadline, ok := ctx.Deadline()
	return ok && time.Until(deadline) < p.writeMargin(deadline)
}

// write calls do with a context that lasts for the allowance at least, unless it
// is cancelled.
func (p *pace) write(ctx context.Context, do func(context.Context) error) error {
	began := time.Now()
	defer func() { p.slowestWrite = max(p.slowestWrite, time.Since(began)) }()

	deadline, ok := ctx.Deadline()
	allowance := min(writeAllowance, deadline.Sub(p.start)/2)
	if !ok || deadline.Sub(began) >= allowance {
		return do(ctx)
	}
	longer, cancel := context.WithTimeout(context.WithoutCancel(ctx), allowance)
	defer cancel()
	stop := context.AfterFunc(ctx, func() {
		if errors.Is(ctx.Err(), context.Canceled) {
			cancel()
		}
	})
	defer stop()
	return do(longer)
}
