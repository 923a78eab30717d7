package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/statemachine"
)

// ErrUnknownSettings is what a client returns, wrapped or not, in place of sending a
// request while a setting that the request needs is unknown, as in a plan that also
// makes the server. A refresh then keeps state as it is. So it does if the provider's
// Configure sets no ResourceData, and then no function of a [Resource] is called.
var ErrUnknownSettings = errors.New("the provider's settings are not known until apply")

var errNoClient = fmt.Errorf("%w, or else its Configure hands over no client", ErrUnknownSettings)

// Accepted marks an error of Create or Update as having come after the API accepted the
// write, as when its operation fails or times out. The call is not repeated. A new object
// is saved, tainted, so return beside the error whatever holds its id, and do not mark
// an error which says that the name is somebody else's. Accepted(nil) is nil.
//
//	_, err = operations.WaitFor(ctx, c.operation(op.ID), "done")
//	return &disk{ID: op.Target}, lifecycle.Accepted(err)
func Accepted(err error) error {
	if err == nil {
		return nil
	}
	return &acceptedError{err}
}

type acceptedError struct{ error }

func (e *acceptedError) Unwrap() error { return e.error }

func isAccepted(err error) bool { return errors.As(err, new(*acceptedError)) }

// A diagnosed carries the diagnostics of Store, or of a model's conversion, as an error.
type diagnosed struct{ diag.Diagnostics }

func (d *diagnosed) Error() string { return d.Errors()[0].Summary() }

func asError(diags diag.Diagnostics) error {
	if diags.HasError() {
		return &diagnosed{diags}
	}
	return nil
}

// report says what went wrong with the subject, if anything did.
func report(diags *diag.Diagnostics, subject string, err error) {
	var d *diagnosed
	switch {
	case errors.As(err, &d):
		diags.Append(d.Diagnostics...)
	case errors.Is(err, ErrUnknownSettings):
		diags.AddError("Provider Settings Not Known", fmt.Sprintf("For %s: %s. Apply what they depend on first, with -target.", subject, err))
	default:
		diags.Append(statemachine.Diagnostic(subject, err))
	}
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", statemachine.ErrInvalid, fmt.Sprintf(format, args...))
}

func mistakeText(err error) string {
	return strings.TrimPrefix(err.Error(), statemachine.ErrInvalid.Error()+": ")
}

// errPanicked leaves out the panic's value, which may hold a secret.
var errPanicked = invalid("a function of the lifecycle.Resource panicked; TF_LOG=ERROR shows where")

// guard turns a panic of the author's into an error. A crash would lose every object
// that the provider is creating at that moment.
func guard(ctx context.Context, f func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errPanicked
			logPanic(ctx)
		}
	}()
	return f()
}

// survive is [guard] for a whole method, which defers it.
func survive(ctx context.Context, diags *diag.Diagnostics) {
	if recover() != nil {
		diags.Append(mistake.New("A function of the lifecycle.Resource panicked. TF_LOG=ERROR shows where."))
		logPanic(ctx)
	}
}

func logPanic(ctx context.Context) {
	tflog.Error(ctx, "A function of a lifecycle.Resource panicked", map[string]any{"stack": string(debug.Stack())})
}
