package statemachine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v4"
)

// A Machine declares the statuses of one kind of remote object, and how to wait
// on it. T is the object as the API's client returns it. S is its status,
// usually a string type; messages show it as fmt prints it.
//
// A status is in at most one of Stable, Transient, Removing and Failed. Unless
// Pending is set, a status that is declared nowhere is waited out, so one that the
// API gains later breaks nothing.
//
// A Machine is a value. Declare it once, use it from any goroutine, and tune one
// wait by changing a copy.
type Machine[T any, S comparable] struct {
	// Status returns the object's status. It is required.
	Status func(T) S

	// Stable lists the statuses in which the object can rest.
	Stable []S

	// Transient maps each status that passes by itself to the stable status that
	// it stands for meanwhile. See [Machine.Collapse].
	Transient map[S]S

	// Removing lists the statuses of an object that is on its way out, or that the
	// API still shows after its deletion. [Machine.Read] reports it as not found.
	Removing []S

	// Failed lists the statuses that end a wait with [ErrFailed].
	Failed []S

	// Pending lists further statuses to wait out, such as "creating", and says that
	// the declaration is complete: a status that is in none of these lists then ends
	// a wait with [ErrUnexpectedStatus], unless it is what the wait is for.
	// [Machine.Read] is not affected.
	Pending []S

	// Reason returns the server's explanation of the object's status, or "". Errors
	// show it to the user, so it must hold no secret.
	Reason func(T) string

	// Cause returns a failed object's own error, or nil. The error of a wait that
	// ends on the object's status wraps it, for [errors.Is] and [errors.As]. Its text
	// is shown to the user if there is no Reason.
	Cause func(T) error

	// Delay is the time before the first poll. In [Machine.Drive] it follows each
	// action instead. It is never cut short: if the deadline comes first, the wait
	// times out.
	Delay time.Duration

	// Hold is how long the awaited condition must last before it is believed. It is
	// checked at least halfway and at the end, and a poll that contradicts it starts
	// the hold again. A failed status that the first poll finds may be left from an
	// earlier change, so it too must last this long before it ends the wait.
	Hold time.Duration

	// NotFoundGrace is how long an object may go on being not found before a wait
	// ends with [ErrNotFound]. Zero means one minute, because many APIs do not show
	// a new object at once. A negative value means no grace.
	NotFoundGrace time.Duration

	// Expected is how long the wait usually takes. Polls are then few until that
	// time draws near, and frequent around it. It is a hint and never a limit, and
	// polls are at most about 25 seconds apart however wrong it is.
	Expected time.Duration

	// Learned remembers how long waits took, so that later ones need no Expected.
	// Give one [Durations] to all the waits for one kind of operation.
	Learned *Durations

	// PollAfter returns the server's advice on when to poll the object again, such as
	// [RequestedDelay] reads from a 200 response, or zero if it gave none. Advice
	// replaces the schedule. Only the last poll before the deadline may come sooner.
	PollAfter func(T) time.Duration

	// MinInterval is the least time from the end of one poll to the start of the
	// next. No poll comes sooner, not even the last before the deadline.
	MinInterval time.Duration

	// ReadWait is how long [Machine.Read] waits for a status to pass before it
	// collapses it. By default it does not wait.
	ReadWait time.Duration

	// BackOff makes the schedule of one wait, in place of the default, Expected and
	// Learned. It cannot end the wait: after [backoff.Stop], its last interval
	// repeats until the context ends.
	BackOff func() backoff.BackOff

	// Progress is called with each object that a poll returns, and the time since
	// the wait began, on the waiting goroutine.
	Progress func(ctx context.Context, object T, elapsed time.Duration)
}

// A Getter fetches one object. It returns [ErrNotFound] if there is none, and
// marks with [Retryable] or [RetryAfter] an error that a later poll may not
// meet. Any other error ends the wait. It must return when its context ends.
type Getter[T any] = func(context.Context) (T, error)

// Collapse returns the stable status that a transient one stands for. It returns
// any other status unchanged.
func (m Machine[T, S]) Collapse(status S) S {
	if stable, ok := m.Transient[status]; ok {
		return stable
	}
	return status
}

// Check reports a contradiction in the declaration, as an error that matches
// [ErrInvalid]. Every wait does this first; call it to find out in a unit test.
func (m Machine[T, S]) Check() error {
	if m.Status == nil {
		return invalid("Machine.Status is nil; set it to a function that returns the object's status")
	}
	declared := map[S]string{}
	for _, class := range m.classes() {
		for _, status := range class.statuses {
			if other, ok := declared[status]; ok && other != class.name {
				return invalid("status %s is in both Machine.%s and Machine.%s; keep it in one", quote(status), other, class.name)
			}
			declared[status] = class.name
		}
	}
	for _, status := range m.transient() {
		if stable := m.Transient[status]; !m.stable(stable) {
			return invalid("Machine.Transient makes %s stand for %s, which is not in Machine.Stable; name a stable status",
				quote(status), quote(stable))
		}
	}
	if i := slices.IndexFunc(m.Pending, m.failed); i >= 0 {
		return invalid("status %s is in both Machine.Pending and Machine.Failed; keep it in one", quote(m.Pending[i]))
	}
	if min(m.Delay, m.Hold, m.Expected, m.MinInterval, m.ReadWait) < 0 {
		return invalid("one of Machine.Delay, Hold, Expected, MinInterval and ReadWait is negative; leave it zero for none")
	}
	return nil
}

// checkDeclared catches a misspelt status, which would be awaited until the
// deadline. A Machine without stable statuses has not tried to list them all.
func (m Machine[T, S]) checkDeclared(where string, statuses []S) error {
	for _, status := range statuses {
		if len(m.Stable) > 0 && !m.declared(status) {
			return invalid("%s names status %s, which the Machine does not declare; correct it or declare it", where, quote(status))
		}
	}
	return nil
}

type class[S comparable] struct {
	name     string
	statuses []S
}

func (m Machine[T, S]) classes() []class[S] {
	return []class[S]{{"Stable", m.Stable}, {"Transient", m.transient()}, {"Removing", m.Removing}, {"Failed", m.Failed}}
}

// transient lists the transient statuses in a fixed order.
func (m Machine[T, S]) transient() []S {
	return slices.SortedFunc(maps.Keys(m.Transient), func(a, b S) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}

func (m Machine[T, S]) stable(status S) bool   { return slices.Contains(m.Stable, status) }
func (m Machine[T, S]) removing(status S) bool { return slices.Contains(m.Removing, status) }
func (m Machine[T, S]) failed(status S) bool   { return slices.Contains(m.Failed, status) }

func (m Machine[T, S]) declared(status S) bool {
	return m.stable(m.Collapse(status)) || m.removing(status) || m.failed(status) || slices.Contains(m.Pending, status)
}

func (m Machine[T, S]) unexpected(status S) bool { return len(m.Pending) > 0 && !m.declared(status) }

func quote[S comparable](status S) string { return fmt.Sprintf("%q", fmt.Sprint(status)) }

// either joins statuses as `"a", "b" or "c"`.
func either[S comparable](statuses []S) string {
	words := make([]string, len(statuses))
	for i, status := range statuses {
		words[i] = quote(status)
	}
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " or " + words[last]
	}
	return strings.Join(words, "")
}
