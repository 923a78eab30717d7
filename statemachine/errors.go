package statemachine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

var (
	// ErrNotFound is what a [Getter] returns, wrapped or not, for an object that does
	// not exist. A wait that ends for that reason matches it too.
	ErrNotFound = errors.New("not found")

	// ErrFailed matches a wait that ended on a failed status, or on one in which its
	// [Goal] gives up.
	ErrFailed = errors.New("the object failed")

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
	// [ErrFailed], [ErrNotFound], or the error of a poll or an action.
	Err error

	// Awaited is a phrase such as `status "running"`.
	Awaited string

	// Elapsed is how long the wait took.
	Elapsed time.Duration

	// Seen holds the last 20 statuses, oldest first.
	Seen []Sighting

	// Reason is what [Machine.Reason] said of the last object.
	Reason string

	// LastErr is the last error of a poll or an action that the wait rode out.
	LastErr error

	omitted int // sightings that came before Seen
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
	return strings.Join(parts, "; ")
}

// Unwrap returns Err, and also LastErr where that may be the real cause: when the
// context ended the wait, or the object was not found.
func (e *Error) Unwrap() []error {
	if e.LastErr != nil && (e.is(context.DeadlineExceeded) || e.is(context.Canceled) || e.is(ErrNotFound)) {
		return []error{e.Err, e.LastErr}
	}
	return []error{e.Err}
}

// is tells the wait's own outcome from a request's error that wraps the same
// value, as the timeout of one HTTP request does.
func (e *Error) is(outcome error) bool {
	return e.Err == outcome //nolint:errorlint // Identity is the point.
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
	if len(seen) > 0 {
		facts = append(facts, fact{"Statuses seen", strings.Join(seen, ", ")})
	}
	if e.Reason != "" {
		facts = append(facts, fact{"Reason", e.Reason})
	}
	// A bare ErrNotFound adds nothing to the statuses.
	if e.LastErr != nil && e.LastErr.Error() != ErrNotFound.Error() {
		facts = append(facts, fact{"Last error", e.LastErr.Error()})
	}
	return facts
}

// Diagnostic turns the error of a wait into a diagnostic that says what happened
// and what the user can do. The subject names the object, as in `container "web"`.
// Any other error is reported as a failed request.
//
// For a nil error it returns nil, which [diag.Diagnostics.Append] ignores:
//
//	resp.Diagnostics.Append(statemachine.Diagnostic("database "+id, err))
func Diagnostic(subject string, err error) diag.Diagnostic {
	var e *Error
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrInvalid):
		return diag.NewErrorDiagnostic("Invalid Provider Implementation", fmt.Sprintf(
			"This is a mistake in the provider, not in your configuration. Please report it to the provider's developers.\n\nFor %s: %s.",
			subject, strings.TrimPrefix(err.Error(), ErrInvalid.Error()+": ")))
	case !errors.As(err, &e):
		return diag.NewErrorDiagnostic("Request Failed", fmt.Sprintf("For %s: %s", subject, err))
	}

	// Keep whatever the provider wrapped around the error.
	headline := strings.TrimSuffix(strings.Replace(err.Error(), e.Error(), e.headline(), 1), ".")
	lines := []string{fmt.Sprintf("For %s: %s.\n", subject, headline)}
	for _, f := range e.facts() {
		lines = append(lines, f.label+": "+f.text)
	}
	summary, advice := e.advice()
	return diag.NewErrorDiagnostic(summary, strings.TrimSpace(strings.Join(lines, "\n"))+"\n\n"+advice)
}

func (e *Error) advice() (summary, advice string) {
	switch {
	case e.is(context.DeadlineExceeded):
		return "Wait Timed Out", "The operation may still finish. Check the object, and if it only needs longer, raise the timeout and run again."
	case e.is(context.Canceled):
		return "Wait Interrupted", "The operation may still finish. Run a plan to see where it stands."
	case e.is(ErrFailed):
		return "Object Failed", "Waiting longer would not help. Correct the cause and run again."
	case e.is(ErrNotFound):
		return "Object Not Found", "Something else may have deleted it. Run a plan to see whether it has to be created again."
	}
	return "Request Failed", "Correct the cause and run again."
}

// round drops the digits of a duration that nobody reads.
func round(d time.Duration) time.Duration {
	if d < 10*time.Second {
		return d.Round(100 * time.Millisecond)
	}
	return d.Round(time.Second)
}
