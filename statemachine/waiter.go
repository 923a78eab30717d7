package statemachine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

const (
	defaultNotFoundGrace = time.Minute
	// maxSightings bounds the history of an object that flaps for hours.
	maxSightings = 20
)

// A waiter is one wait in progress. Its user loops on poll, judges each answer,
// and leaves the loop or calls end.
type waiter[T any, S comparable] struct {
	Machine[T, S]
	pace
	get     Getter[T]
	awaited string

	object T // the last one found
	status S
	seen   bool // whether any poll found the object
	found  bool // whether the last answered poll did

	changes   int       // how many different answers have followed one another
	changed   time.Time // when the last of them was first seen
	heldSince time.Time // zero unless the last answer was the awaited one
	history   []Sighting
	lastErr   error // the last error that was ridden out

	err error // why the wait ended
}

// begin starts a wait. If the declaration or the call has a mistake, the wait has
// already ended.
func (m Machine[T, S]) begin(get Getter[T], awaited string, mistake error) *waiter[T, S] {
	w := &waiter[T, S]{Machine: m, get: get, awaited: awaited, pace: pace{start: time.Now(), hold: m.Hold}}
	if get == nil {
		mistake = invalid("the get function is nil; pass one that fetches the object")
	}
	if w.err = cmp.Or(m.Check(), mistake); w.err == nil {
		w.err = w.restart(m.BackOff, m.Expected)
	}
	return w
}

// poll sleeps until a poll is due and makes it, again if it fails as retryable.
// It returns true with an answer, found or not, and false if the wait has ended.
func (w *waiter[T, S]) poll(ctx context.Context) bool {
	for w.err == nil {
		ticket := w.sleep(ctx)
		if ctx.Err() != nil {
			w.end(ctx.Err())
			break
		}
		asked := time.Now()
		object, err := w.get(withTicket(ctx, ticket))
		w.polled(asked, ticket)

		switch {
		case err == nil && isNil(object):
			w.err = invalid("the get function returned a nil object and no error; return ErrNotFound for a missing object")
		case err == nil:
			w.recordFound(ctx, object)
			return true
		case errors.Is(err, ErrNotFound):
			w.recordMissing(ctx, err)
			return true
		default:
			w.rideOut(ctx, err)
		}
	}
	return false
}

// act calls do with the object, and reports whether it succeeded.
func (w *waiter[T, S]) act(ctx context.Context, name string, do func(context.Context, T) error) bool {
	tflog.Debug(ctx, "Running action", map[string]any{"action": name, "status": fmt.Sprint(w.status), "awaited": w.awaited})
	err := do(ctx, w.object)
	if err == nil {
		return true
	}
	if errors.Is(err, ErrNotFound) {
		// Only a poll can say that the object is gone, so just the text is kept.
		delay, _ := retryDelay(err)
		err = RetryAfter(errors.New(err.Error()), delay)
	}
	w.rideOut(ctx, fmt.Errorf("%s: %w", name, err))
	return false
}

// rideOut notes a retryable error, and ends the wait on any other.
func (w *waiter[T, S]) rideOut(ctx context.Context, err error) {
	delay, retry := retryDelay(err)
	switch {
	case ctx.Err() != nil:
		// Rather than repeat that time ran out, keep what the server last said.
		if !errors.Is(err, ctx.Err()) || w.lastErr == nil && err.Error() != ctx.Err().Error() {
			w.lastErr = err
		}
		w.end(ctx.Err())
	case retry:
		// An error's text may quote a request or an object, so it is not logged.
		tflog.Debug(ctx, "Retrying after an error", map[string]any{"retry_after": delay.String(), "awaited": w.awaited})
		w.lastErr = err
		w.notBefore = time.Now().Add(delay)
	default:
		w.end(err)
	}
}

func (w *waiter[T, S]) recordFound(ctx context.Context, object T) {
	status := w.Status(object)
	if !w.found || status != w.status {
		w.recordChange(ctx, Sighting{Status: fmt.Sprint(status)})
	}
	if errors.Is(w.lastErr, ErrNotFound) {
		w.lastErr = nil // A timeout must not match ErrNotFound once the object has appeared.
	}
	w.object, w.status, w.seen, w.found = object, status, true, true
	if w.Progress != nil {
		w.Progress(ctx, object, time.Since(w.start))
	}
}

func (w *waiter[T, S]) recordMissing(ctx context.Context, err error) {
	if w.found || w.changes == 0 {
		w.recordChange(ctx, Sighting{NotFound: true})
	}
	w.found, w.lastErr = false, err
}

func (w *waiter[T, S]) recordChange(ctx context.Context, s Sighting) {
	tflog.Debug(ctx, "Status changed", map[string]any{
		"status": s.Status, "found": !s.NotFound, "awaited": w.awaited, "elapsed": round(time.Since(w.start)).String(),
	})
	w.timeLastSighting()
	w.history = append(w.history[max(0, len(w.history)+1-maxSightings):], s)
	w.changes++
	w.changed = time.Now()
}

func (w *waiter[T, S]) timeLastSighting() {
	if len(w.history) > 0 {
		w.history[len(w.history)-1].For = time.Since(w.changed)
	}
}

// holds reports whether the awaited condition, given for each answer, has been
// true for d without a break.
func (w *waiter[T, S]) holds(ok bool, d time.Duration) bool {
	if !ok {
		w.heldSince = time.Time{}
		return false
	}
	if w.heldSince.IsZero() {
		w.heldSince = time.Now()
	}
	return w.lasted(w.heldSince, d)
}

// end ends the wait with an [Error].
func (w *waiter[T, S]) end(cause error) {
	w.timeLastSighting()
	e := &Error{
		Err: cause, Awaited: w.awaited, Elapsed: time.Since(w.start),
		Seen: w.history, LastErr: w.lastErr, omitted: w.changes - len(w.history),
	}
	if w.seen && w.Reason != nil {
		e.Reason = w.Reason(w.object)
	}
	w.err = e
}

func isNil[T any](object T) bool {
	v := reflect.ValueOf(object)
	return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()
}
