package statemachine

import (
	"cmp"
	"context"
	"errors"
	"slices"
)

// WaitFor polls until the object has one of the target statuses, and returns it.
// Targets are taken literally: a transient status does not count as the one that
// it stands for.
//
// It ends early on a failed or unexpected status that is not a target, on an
// object that stays not found, and on an error from get that is not retryable.
// Like every wait, it returns the last object that it saw beside an error, or the
// zero T if it saw none.
func (m Machine[T, S]) WaitFor(ctx context.Context, get Getter[T], targets ...S) (T, error) {
	mistake := m.checkDeclared("WaitFor", targets)
	if len(targets) == 0 {
		mistake = invalid("WaitFor has no target; name one, or call Settle or WaitGone")
	}
	w := m.begin(get, "status "+either(targets), mistake)
	return w.until(ctx, func() bool { return slices.Contains(targets, w.status) })
}

// Settle is [Machine.WaitFor] with every stable status as a target. An object in
// a crash loop may never settle, so do not call it ahead of a stop or a delete
// that the API would accept anyway.
func (m Machine[T, S]) Settle(ctx context.Context, get Getter[T]) (T, error) {
	w := m.begin(get, "a stable status", m.checkCanSettle())
	return w.until(ctx, func() bool { return m.stable(w.status) })
}

// Until polls until done accepts the object, and otherwise behaves as
// [Machine.WaitFor]. A failed status ends it whatever done would say.
//
// Use it after an update, when the status alone cannot tell "finished" from "not
// begun": let done check both the status and the value that was changed. If the
// previous update failed, the API may show that failure for a while longer; set
// Hold to outlast it.
func (m Machine[T, S]) Until(ctx context.Context, get Getter[T], done func(T) bool) (T, error) {
	var mistake error
	if done == nil {
		mistake = invalid("the condition of Until is nil; pass a function that accepts the finished object")
	}
	w := m.begin(get, "the change to take effect", mistake)
	return w.until(ctx, func() bool { return !m.failed(w.status) && done(w.object) })
}

// WaitGone polls until the object is not found. If the API goes on showing
// deleted objects, let get return [ErrNotFound] for them.
//
// An object that has already failed at the first poll is waited for, since
// deleting it is the cure. One that fails later ends the wait with [ErrFailed].
func (m Machine[T, S]) WaitGone(ctx context.Context, get Getter[T]) error {
	w := m.begin(get, "the object to be gone", nil)
	w.followWrite()
	for w.poll(ctx) {
		if w.reached(!w.found) {
			return nil
		}
		if w.found && (w.changes > 1 || !m.failed(w.status)) {
			w.endIfLost()
		}
	}
	return w.err
}

// WhenSettled calls do once the object has a stable status. If do fails with a
// [Retryable] error, as when another resource has just begun a change to the same
// object, it lets the object settle and calls do again, unless that is unsafe: see
// [ErrInDoubt].
//
// It does not wait for what do began: the object that it returns is the one that
// do was given. Delay, Hold, Expected and Learned do not apply. Near the deadline,
// and after [ErrNotFound], do is treated as an [Action] is.
//
// It relies on the API to refuse a second change, and keeps no two callers apart.
// Where do writes back something that it has read, hold a key of [Locks] too.
func (m Machine[T, S]) WhenSettled(ctx context.Context, get Getter[T], do func(context.Context, T) error) (T, error) {
	mistake := m.checkCanSettle()
	if do == nil {
		mistake = invalid("the function of WhenSettled is nil; pass one, or call Settle")
	}
	mistake = cmp.Or(m.Check(), mistake)
	m.Hold, m.Expected, m.Learned = 0, 0, nil
	w := m.begin(get, "the object to accept a change", mistake)
	w.writes = true
	for w.poll(ctx) {
		if !w.found || !m.stable(w.status) {
			w.endIfLost()
		} else if w.act(ctx, "change", do) {
			return w.object, nil
		}
	}
	return w.object, w.err
}

// Read fetches the object for a resource's Read, and returns it with a status
// that is never a transient one: after waiting for up to ReadWait, it collapses
// the status. Delay, Hold, Expected and Learned do not apply.
//
// An object that is not found, or still Removing, gives [ErrNotFound] with no
// grace. A failed or undeclared status is returned as it is, with no error, since
// an error in Read would block the plan that replaces or destroys the object.
//
// Retryable errors are retried until the deadline of ctx. With none, Read gives up
// after four minutes, or at once if the server asks for a longer delay.
func (m Machine[T, S]) Read(ctx context.Context, get Getter[T]) (T, S, error) {
	w := m.read(ctx, get)
	return w.object, m.Collapse(w.status), w.err
}

func (m Machine[T, S]) read(ctx context.Context, get Getter[T]) *waiter[T, S] {
	m.Expected, m.Learned, m.NotFoundGrace = 0, nil, -1
	w := m.begin(get, "the object to be read", nil)
	for w.pollToRead(ctx) {
		if !w.found || m.stable(w.status) || m.failed(w.status) {
			break
		}
		if w.lasted(w.start, m.ReadWait) || w.earliest().After(w.start.Add(m.ReadWait)) {
			break
		}
	}
	if w.found && errors.Is(w.err, ErrTimedOut) {
		w.err = nil // The deadline only cut ReadWait short.
	}
	if w.err == nil && (!w.found || m.removing(w.status)) {
		w.end(ErrNotFound)
	}
	return w
}

// pollToRead is poll for a caller who is waiting, and may have set no deadline.
func (w *waiter[T, S]) pollToRead(ctx context.Context) bool {
	_, limited := ctx.Deadline()
	w.urgent, w.reading, w.ownDeadline = true, true, !limited
	if !limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, readPatience)
		defer cancel()
	}
	return w.poll(ctx)
}

// until waits for done, which is asked only about an object that was found.
func (w *waiter[T, S]) until(ctx context.Context, done func() bool) (T, error) {
	w.followWrite()
	for w.poll(ctx) {
		ok := w.found && done()
		if w.reached(ok) {
			break
		}
		if !ok {
			w.endIfLost()
		}
	}
	return w.object, w.err
}

// endIfLost ends the wait if the object has failed, has an unexpected status, or
// has used up its grace.
func (w *waiter[T, S]) endIfLost() {
	switch {
	case !w.found:
		if w.seen && w.removing(w.status) || w.lasted(w.changed, w.grace()) {
			w.end(ErrNotFound)
		}
	case !w.failed(w.status) && !w.unexpected(w.status):
	case w.opening != nil && *w.opening == w.status && !w.lasted(w.changed, w.Hold):
		// The API may still be showing how the change before this one ended.
	case w.failed(w.status):
		w.endOnStatus(ErrFailed)
	default:
		w.endOnStatus(ErrUnexpectedStatus)
	}
}

func (m Machine[T, S]) checkCanSettle() error {
	if len(m.Stable) == 0 {
		return invalid("Machine.Stable is empty, so the object can never settle; list its stable statuses")
	}
	return nil
}
