package providerkit

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// Timeouts are the longest times that a resource's calls may take. Zero is no limit.
type Timeouts struct{ Create, Read, Update, Delete time.Duration }

// ResourceWithDefaultTimeouts is a resource whose calls have a deadline even if the user
// sets none.
//
// Users set theirs in the attribute or block of terraform-plugin-framework-timeouts, which
// needs only to be in the schema: [Wrap] gives the context of Create, Read, Update and
// Delete its deadline. Once that has passed, [context.Cause] names the timeout. Read and
// Delete get theirs from state, so an edit of one takes effect after an apply. A timeout
// of zero or less counts as unset.
type ResourceWithDefaultTimeouts interface {
	resource.Resource
	DefaultTimeouts() Timeouts
}

func (w wrapper) defaultTimeouts() Timeouts {
	if r, ok := w.inner.(ResourceWithDefaultTimeouts); ok {
		return r.DefaultTimeouts()
	}
	return Timeouts{}
}

// limit gives ctx the deadline that the object has for a call, or else the fallback.
func (w wrapper) limit(ctx context.Context, call string, fallback time.Duration, schema any, object tftypes.Value) (context.Context, context.CancelFunc) {
	t := timeout{call: call, length: fallback}
	for _, attribute := range w.shared.Tree(ctx, w.inner, schema).Root.Children {
		if !attribute.Timeouts() || attribute.Child(call) == nil {
			continue
		}
		t.setting = attribute.Child(call).String()
		// The attribute's own validator has refused what does not parse.
		text, _ := value.String(value.Field(value.Field(object, attribute.Name), call))
		if length, err := time.ParseDuration(text); err == nil && length > 0 {
			t.length = length
		}
	}
	if t.length <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, t.length, t)
}

// A timeout is the cause of a context's end. net/http returns it in place of the context's
// own error, so it has to pass for that.
type timeout struct {
	call, setting string
	length        time.Duration
}

func (t timeout) Error() string {
	advice := ""
	if t.setting != "" {
		advice = "; " + t.setting + " can allow more"
	}
	return fmt.Sprintf("%s (the %s timeout is %s%s)", context.DeadlineExceeded, t.call, t.length, advice)
}

func (timeout) Unwrap() error { return context.DeadlineExceeded }
func (timeout) Timeout() bool { return true }
