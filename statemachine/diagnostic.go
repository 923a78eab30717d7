package statemachine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/providerkit/providerkit/internal/mistake"
)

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
		return mistake.New("For %s: %s.", subject, strings.TrimPrefix(err.Error(), ErrInvalid.Error()+": "))
	case !errors.As(err, &e):
		return diag.NewErrorDiagnostic("Request Failed", fmt.Sprintf("For %s: %s", subject, err))
	}

	// Keep whatever the provider wrapped around the error.
	headline := strings.TrimSuffix(strings.Replace(err.Error(), e.Error(), e.headline(), 1), ".")
	lines := []string{fmt.Sprintf("For %s: %s.\n", subject, headline)}
	for _, f := range e.facts() {
		lines = append(lines, f.label+": "+f.text)
	}
	summary, advice := e.verdict()
	return diag.NewErrorDiagnostic(summary, strings.TrimSpace(strings.Join(lines, "\n"))+"\n\n"+advice)
}

func (e *Error) verdict() (summary, advice string) {
	switch {
	case e.is(context.DeadlineExceeded):
		return "Wait Timed Out", cmp.Or(e.advice, "The operation may still finish. Check the object, and if it only needs longer, raise the timeout and run again.")
	case e.is(context.Canceled):
		return "Wait Interrupted", "The operation may still finish. Run a plan to see where it stands."
	case e.is(ErrFailed):
		return "Object Failed", "Waiting longer would not help. Correct the cause and run again."
	case e.is(ErrUnexpectedStatus):
		return "Unexpected Status", "The provider does not know what this status means. Check the object, and run again once it is in order."
	case e.is(ErrNotFound):
		return "Object Not Found", "Something else may have deleted it. Run a plan to see whether it has to be created again."
	}
	return "Request Failed", "Correct the cause and run again."
}
