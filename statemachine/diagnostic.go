package statemachine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/providerkit/providerkit/internal/mistake"
)

// Diagnostic turns the error of a wait into a diagnostic that says what happened
// and what the user can do, in a resource or a data source. The subject names the
// object, as in `container "web"`. Any other error is reported as a failed request.
//
// For a nil error it returns nil, which [diag.Diagnostics.Append] ignores:
//
//	resp.Diagnostics.Append(statemachine.Diagnostic("database "+id, err))
func Diagnostic(subject string, err error) diag.Diagnostic {
	if err == nil {
		return nil
	}
	if errors.Is(err, ErrInvalid) {
		return mistake.New("For %s: %s.", subject, strings.TrimPrefix(err.Error(), ErrInvalid.Error()+": "))
	}

	summary, happened, facts, advice := "Request Failed", err.Error(), []string(nil), ""
	if e := new(Error); errors.As(err, &e) {
		// Keep whatever the provider wrapped around the error.
		happened = strings.TrimSuffix(strings.Replace(happened, e.Error(), e.headline(), 1), ".") + "."
		for _, f := range e.facts() {
			facts = append(facts, f.label+": "+f.text)
		}
		summary, advice = e.verdict()
	}
	if errors.Is(err, ErrInDoubt) {
		summary, happened = "Request May Have Taken Effect", strings.ReplaceAll(happened, "; "+doubtText, "")
		advice = "The object may exist, or have changed, although the request failed. Look for it before you run again, " +
			"and import it if it was created and is not in state."
	}
	paragraphs := []string{fmt.Sprintf("For %s: %s", subject, happened), strings.Join(facts, "\n"), advice}
	return diag.NewErrorDiagnostic(summary, strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n"))
}

func (e *Error) verdict() (summary, advice string) {
	switch {
	case e.is(context.DeadlineExceeded) && e.reading:
		return "Wait Timed Out", "The API did not answer in time. Run again once it does."
	case e.is(context.DeadlineExceeded):
		return "Wait Timed Out", cmp.Or(e.advice, "The operation may still finish. Check the object, and if it only needs longer, raise the timeout and run again.")
	case e.is(context.Canceled) && e.reading:
		return "Wait Interrupted", ""
	case e.is(context.Canceled):
		return "Wait Interrupted", "The operation may still finish. Check the object before you run again."
	case e.is(ErrFailed):
		return "Object Failed", "Waiting longer would not help. Correct the cause and run again."
	case e.is(ErrUnexpectedStatus):
		return "Unexpected Status", "The provider does not know what this status means. Check the object, and run again once it is in order."
	case e.is(ErrNotFound) && e.reading:
		return "Object Not Found", ""
	case e.is(ErrNotFound):
		return "Object Not Found", "It does not exist, or something else has deleted it."
	}
	return "Request Failed", "Correct the cause and run again."
}
