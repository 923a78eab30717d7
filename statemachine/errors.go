package statemachine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

var (
	// ErrNotFound is what a [Getter] returns, wrapped or not, for an object that does
	// not exist. A wait that ends for that reason matches it too. One that its context
	// ended never does, since the object may yet appear.
	ErrNotFound = errors.New("not found")

	// ErrConflict matches the error that [FromHTTP] makes of a 409. It is not retryable
	// by itself, since it may mean that a name is taken or that the object is busy.
	ErrConflict = errors.New("conflict")

	// ErrFailed matches a wait that ended on a failed status, or on one in which its
	// [Goal] gives up.
	ErrFailed = errors.New("the object failed")

	// ErrUnexpectedStatus matches a wait that ended on a status that its Machine does
	// not declare. Only a Machine with Pending statuses ends a wait so.
	ErrUnexpectedStatus = errors.New("unexpected status")

	// ErrTimedOut matches a wait whose own deadline passed. Test for it, and not for
	// [context.DeadlineExceeded], which the timeout of one request matches too.
	ErrTimedOut = errors.New("timed out")

	// ErrInDoubt matches an error of [Retry], [Machine.WhenSettled] or [Machine.Drive]
	// after which a request may have taken effect: it met a 5xx, lost its connection,
	// was cancelled in flight, or succeeded before a later step failed.
	//
	// An HTTP request that is in doubt is sent again only if that is safe: by its
	// method, by an Idempotency-Key header, or because its error is marked
	// [Idempotent]. The doubt remains if no repeat succeeds, or if the key has changed.
	ErrInDoubt = errors.New("the request may have taken effect")

	// ErrInvalid matches a mistake in the provider's code, such as a contradictory
	// declaration. The message says how to correct it.
	ErrInvalid = errors.New("invalid provider implementation")
)

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// An Error describes a wait that did not succeed. Every error of a wait is one, or
// else matches [ErrInvalid].
type Error struct {
	// Err is what ended the wait: [context.DeadlineExceeded], [context.Canceled],
	// [ErrFailed], [ErrUnexpectedStatus], [ErrNotFound], or the error of a poll or
	// an action.
	Err error

	// Awaited is a phrase such as `status "running"`.
	Awaited string

	// Elapsed is how long the wait took.
	Elapsed time.Duration

	// Seen holds the last 20 statuses, oldest first.
	Seen []Sighting

	// Reason is what [Machine.Reason] said of the last object, or else the text of
	// its [Machine.Cause].
	Reason string

	// LastErr is the last error of a poll or an action that the wait rode out.
	LastErr error

	omitted int    // sightings that came before Seen
	cause   error  // from Machine.Cause
	foreign bool   // whether Err is a request's, although it is a context's error
	unsent  string // the action that there was no time for
	advice  string // if not empty, what to do about a timeout
	inDoubt bool   // whether a write that failed may have taken effect
	reading bool   // whether the wait was a Read, so that no operation is in progress
}

// A Sighting is a run of polls that gave the same answer.
type Sighting struct {
	Status   string // empty if NotFound
	NotFound bool
	// For is the time from the first of these polls until a different answer, or
	// the end of the wait.
	For time.Duration
}

// String gives the status and its duration.
func (s Sighting) String() string {
	what := quote(s.Status)
	if s.NotFound {
		what = "not found"
	}
	if d := round(s.For); d > 0 {
		return fmt.Sprintf("%s for %s", what, d)
	}
	return what
}

// Error gives all that is known of the wait, on one line.
func (e *Error) Error() string {
	parts := []string{e.headline()}
	for _, f := range e.facts() {
		parts = append(parts, strings.ToLower(f.label)+": "+f.text)
	}
	if e.inDoubt {
		parts = append(parts, doubtText)
	}
	return strings.Join(parts, "; ")
}

// Unwrap returns Err and the object's [Machine.Cause]. It adds LastErr where that
// may be the real cause: when the context ended the wait, or the object was not
// found. Only Err can match [ErrNotFound].
func (e *Error) Unwrap() []error {
	// Any of these may come from an inner wait, whose deadline is not this one's.
	errs := []error{hide(ErrTimedOut, e.Err)}
	if e.cause != nil {
		errs = append(errs, hide(ErrNotFound, hide(ErrTimedOut, e.cause)))
	}
	if e.LastErr != nil && (e.is(context.DeadlineExceeded) || e.is(context.Canceled) || e.is(ErrNotFound)) {
		errs = append(errs, hide(ErrNotFound, hide(ErrTimedOut, e.LastErr)))
	}
	return errs
}

// Is makes a wait whose own deadline passed match [ErrTimedOut], and one with a write
// that may have taken effect match [ErrInDoubt].
func (e *Error) Is(target error) bool {
	return target == ErrTimedOut && e.is(context.DeadlineExceeded) || target == ErrInDoubt && e.inDoubt
}

// is tells the wait's own outcome from a request's error that wraps the same
// value, as the timeout of one HTTP request does.
func (e *Error) is(outcome error) bool {
	return !e.foreign && e.Err == outcome //nolint:errorlint // Identity is the point.
}

func (e *Error) headline() string {
	waiting := fmt.Sprintf("after %s of waiting for %s", round(e.Elapsed), e.Awaited)
	switch {
	case e.is(context.DeadlineExceeded):
		return "timed out " + waiting
	case e.is(context.Canceled):
		return "interrupted " + waiting
	case e.is(ErrFailed) && len(e.Seen) > 0:
		return fmt.Sprintf("ended in status %q %s", e.Seen[len(e.Seen)-1].Status, waiting)
	case e.is(ErrUnexpectedStatus) && len(e.Seen) > 0:
		return fmt.Sprintf("met the unexpected status %q %s", e.Seen[len(e.Seen)-1].Status, waiting)
	case e.is(ErrNotFound) && e.reading:
		return "not found"
	case e.is(ErrNotFound):
		return "not found " + waiting
	}
	return fmt.Sprintf("stopped %s: %v", waiting, e.Err)
}

type fact struct{ label, text string }

func (e *Error) facts() []fact {
	var facts []fact
	var seen []string
	if e.omitted > 0 {
		seen = append(seen, fmt.Sprintf("%d earlier", e.omitted))
	}
	for _, s := range e.Seen {
		seen = append(seen, s.String())
	}
	if len(seen) > 0 && (!e.reading || len(seen) > 1 || !e.Seen[0].NotFound) {
		facts = append(facts, fact{"Statuses seen", strings.Join(seen, ", ")})
	}
	if e.Reason != "" {
		facts = append(facts, fact{"Reason", e.Reason})
	}
	// A bare ErrNotFound adds nothing to the statuses.
	if e.LastErr != nil && (len(e.Seen) == 0 || e.LastErr.Error() != ErrNotFound.Error()) {
		facts = append(facts, fact{"Last error", e.LastErr.Error()})
	}
	if e.unsent != "" {
		facts = append(facts, fact{"Not sent", e.unsent + ", since too little time was left for it to finish"})
	}
	return facts
}

// round drops the digits of a duration that nobody reads.
func round(d time.Duration) time.Duration {
	if d < 10*time.Second {
		return d.Round(100 * time.Millisecond)
	}
	return d.Round(time.Second)
}
