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

	// A wait that has no deadline gives up on an API that has only failed for this
	// long. A user is watching a Read, and nothing is lost if it fails.
	readPatience = 4 * time.Minute
	patience     = 20 * time.Minute
)

// A waiter is one wait in progress. Its user loops on poll, judges each answer,
// and leaves the loop or calls end.
type waiter[T any, S comparable] struct {
	Machine[T, S]
	pace
	get     Getter[T]
	awaited string

	object  T // the last one found
	status  S
	opening *S   // the status in the first answer, if that had one
	seen    bool // whether any poll found the object
	found   bool // whether the last answered poll did

	changes   int       // how many different answers have followed one another
	changed   time.Time // when the last of them was first seen
	heldSince time.Time // zero unless the last answer was the awaited one
	history   []Sighting
	lastErr   error // the last error that was ridden out

	pendingAt, doneBy time.Time // the polls between which the operation finished
	unlisted          time.Time // since when list calls have failed as not found
	missing           refusal   // of the last action, if it failed as not found
	unsent            string    // the action that there was no time for

	pollTrouble, writeTrouble trouble
	doubt                     uncertainty
	reading                   bool // whether the wait is a Read
	ownDeadline               bool // whether that Read was given no deadline, and has set one

	err error // why the wait ended
}

// A trouble is an unbroken run of errors.
type trouble struct {
	since     time.Time
	unadvised int // how many were throttled with no delay
}

// begin starts a wait. If the declaration or the call has a mistake, the wait has
// already ended.
func (m Machine[T, S]) begin(get Getter[T], awaited string, mistake error) *waiter[T, S] {
	w := &waiter[T, S]{Machine: m, get: get, awaited: awaited, pace: pace{start: time.Now(), hold: m.Hold, least: m.MinInterval}}
	if get == nil {
		mistake = invalid("the get function is nil; pass one that fetches the object")
	}
	if w.err = cmp.Or(m.Check(), mistake); w.err == nil {
		w.err = w.restart(m.BackOff, m.Expected, m.Learned)
	}
	return w
}

// poll sleeps until a poll is due and makes it, again if it fails as retryable.
// It returns true with an answer, found or not, and false if the wait has ended.
func (w *waiter[T, S]) poll(ctx context.Context) bool {
	for w.err == nil {
		ticket := w.sleep(ctx)
		if !w.awake(ctx) {
			ticket.giveUpSeat()
			break
		}
		object, err := w.ask(ctx, ticket)
		switch {
		case err == nil && isNil(object):
			w.err = invalid("the get function returned a nil object and no error; return ErrNotFound for a missing object")
		case err == nil:
			w.recordFound(ctx, object)
			return true
		case ticket.wasQueued():
			// The get function's own timeout ran out in a Poller's queue, which says
			// nothing of the API. The next poll does its queueing in sleep.
		case errors.Is(err, ErrNotFound):
			w.recordMissing(ctx, err)
			return true
		default:
			w.rideOut(ctx, w.excuse(err), &w.pollTrouble)
		}
	}
	return false
}

// ask calls the get function once.
func (w *waiter[T, S]) ask(ctx context.Context, t *ticket) (T, error) {
	defer w.polled(time.Now(), t)
	defer t.giveUpSeat()
	if _, limited := ctx.Deadline(); !limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	t.deadline, _ = ctx.Deadline()
	t.pending = w.pending()
	return w.get(withTicket(withStrikes(outsideTry(ctx), w.pollTrouble.unadvised), t))
}

// pending returns the test by which a [SharedList] can tell that there is nothing new,
// or nil if this poll needs the object itself.
func (w *waiter[T, S]) pending() func(any) bool {
	status, statusOf := w.status, w.Status
	if !w.found || w.reading || !w.heldSince.IsZero() || len(w.Stable) == 0 || w.stable(status) || w.failed(status) {
		return nil
	}
	return func(object any) bool {
		typed, ok := object.(T)
		return ok && statusOf(typed) == status
	}
}

// followWrite says that the next poll is the first after a request that began an
// operation.
func (w *waiter[T, S]) followWrite() {
	w.postpone(w.Delay)
	w.patient = true
}

// awake reports whether the wait may go on, and ends it if its context has ended.
func (w *waiter[T, S]) awake(ctx context.Context) bool {
	if err := ended(ctx); err != nil {
		w.end(err)
	}
	return w.err == nil
}

// rideOut notes a retryable error, and ends the wait on any other.
func (w *waiter[T, S]) rideOut(ctx context.Context, err error, run *trouble) {
	known := marksOf(err)
	if run.since.IsZero() {
		run.since = w.asked
	}
	if known.throttled && known.delay == 0 {
		run.unadvised++
		known.delay = unadvisedPause(run.unadvised)
	}
	over := ended(ctx)
	if over == nil && (known.retry || errors.Is(err, context.DeadlineExceeded)) && w.outOfPatience(ctx, run, known.delay) {
		over = context.DeadlineExceeded
	}
	switch {
	case over != nil:
		// Rather than repeat that time ran out, keep what the server last said.
		if !errors.Is(err, over) || w.lastErr == nil && err.Error() != over.Error() {
			w.lastErr = err
		}
		w.end(over)
	case known.retry:
		// An error's text may quote a request or an object, so it is not logged.
		tflog.Debug(ctx, "Retrying after an error", map[string]any{"retry_after": known.delay.String(), "awaited": w.awaited})
		w.lastErr = err
		w.postpone(known.delay)
	default:
		e := w.report(err)
		e.foreign = e.is(context.DeadlineExceeded) || e.is(context.Canceled)
		w.err = e
	}
}

// outOfPatience reports whether a wait whose caller set no deadline should give up.
func (w *waiter[T, S]) outOfPatience(ctx context.Context, run *trouble, delay time.Duration) bool {
	if deadline, limited := ctx.Deadline(); limited {
		return w.ownDeadline && delay > time.Until(deadline)
	}
	return time.Since(run.since) >= patience
}

// excuse makes a list call's "not found" retryable for as long as a new object
// may take to appear.
func (w *waiter[T, S]) excuse(err error) error {
	if _, retry := retryDelay(err); retry || !errors.Is(err, errListRefused) {
		return err
	}
	if w.unlisted.IsZero() {
		w.unlisted = time.Now()
	}
	if w.lasted(w.unlisted, w.grace()) {
		return err
	}
	return Retryable(err)
}

func (w *waiter[T, S]) grace() time.Duration { return cmp.Or(w.NotFoundGrace, defaultNotFoundGrace) }

func (w *waiter[T, S]) recordFound(ctx context.Context, object T) {
	status := w.Status(object)
	if w.changes == 0 {
		w.opening = &status
	}
	if !w.found || status != w.status {
		w.recordChange(ctx, Sighting{Status: fmt.Sprint(status)})
	}
	if errors.Is(w.lastErr, ErrNotFound) {
		w.lastErr = nil // It explains nothing once the object has appeared.
	}
	w.object, w.status, w.seen, w.found = object, status, true, true
	w.unlisted, w.pollTrouble = time.Time{}, trouble{}
	if w.PollAfter != nil {
		w.advise(w.PollAfter(object))
	}
	if w.Progress != nil {
		w.Progress(ctx, object, time.Since(w.start))
	}
}

func (w *waiter[T, S]) recordMissing(ctx context.Context, err error) {
	if w.found || w.changes == 0 {
		w.recordChange(ctx, Sighting{NotFound: true})
	}
	w.found, w.lastErr, w.advice, w.pollTrouble = false, err, 0, trouble{}
	delay, _ := retryDelay(err)
	w.postpone(delay)
}

func (w *waiter[T, S]) recordChange(ctx context.Context, s Sighting) {
	tflog.Debug(ctx, "Status changed", map[string]any{
		"status": s.Status, "found": !s.NotFound, "awaited": w.awaited, "elapsed": round(time.Since(w.start)).String(),
	})
	w.timeLastSighting()
	w.history = append(w.history[max(0, len(w.history)+1-maxSightings):], s)
	w.changes++
	w.changed, w.writeTrouble = time.Now(), trouble{}
}

func (w *waiter[T, S]) timeLastSighting() {
	if len(w.history) > 0 {
		w.history[len(w.history)-1].For = time.Since(w.changed)
	}
}

// reached reports whether the awaited condition, given for each answer, has been
// true for the hold time without a break. If so, the wait has succeeded.
func (w *waiter[T, S]) reached(ok bool) bool {
	if !ok {
		w.heldSince, w.pendingAt = time.Time{}, w.asked
		return false
	}
	if w.heldSince.IsZero() {
		w.heldSince, w.doneBy = time.Now(), w.asked
	}
	if !w.lasted(w.heldSince, w.hold) {
		return false
	}
	w.Learned.add(later(w.pendingAt, w.began).Sub(w.began), w.doneBy.Sub(w.began))
	return true
}

func (w *waiter[T, S]) end(why error) { w.err = w.report(why) }

// report describes the wait as it ends.
func (w *waiter[T, S]) report(why error) *Error {
	w.timeLastSighting()
	e := &Error{
		Err: why, Awaited: w.awaited, Elapsed: time.Since(w.start),
		Seen: w.history, LastErr: w.lastErr, omitted: w.changes - len(w.history), unsent: w.unsent,
		inDoubt: w.doubt.open, reading: w.reading,
	}
	if w.seen && w.Reason != nil {
		e.Reason = w.Reason(w.object)
	}
	return e
}

// endOnStatus ends the wait because of the object's status, which the object may
// explain with an error of its own.
func (w *waiter[T, S]) endOnStatus(why error) {
	e := w.report(why)
	w.err = e
	if w.Cause == nil {
		return
	}
	// A Cause that returns the object's field of a pointer type may give a typed nil.
	if cause := w.Cause(w.object); !isNil(cause) {
		e.cause, e.Reason = cause, cmp.Or(e.Reason, cause.Error())
	}
}

// ended is ctx.Err, except that it does not lag behind the deadline. A dialer
// keeps its own timer for that moment, and may report it first.
func ended(ctx context.Context) error {
	if deadline, ok := ctx.Deadline(); ok && ctx.Err() == nil && !time.Now().Before(deadline) {
		return context.DeadlineExceeded
	}
	return ctx.Err()
}

func isNil[T any](object T) bool {
	v := reflect.ValueOf(object)
	return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()
}
