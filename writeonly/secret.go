package writeonly

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/internal/redact"
	"github.com/providerkit/providerkit/internal/value"
)

// A Secret is the value of a write-only attribute during one Create or Update.
// It prints as "(redacted)" through fmt, slog, tflog and JSON. The zero Secret is
// unset.
type Secret[T any] struct {
	reveal  func() T // Even printed as another struct's unexported field, a func shows nothing.
	changed bool
}

// IsSet reports whether the user gave a value. If not, leave the server's alone:
// null never means "clear it".
func (s Secret[T]) IsSet() bool { return s.reveal != nil }

// Changed reports whether the value must be sent. In Create that is whenever it
// is set. An API that needs the secret in every request can be given it whenever
// [Secret.IsSet].
func (s Secret[T]) Changed() bool { return s.changed }

// Reveal returns the value, or the zero T if it is unset.
func (s Secret[T]) Reveal() (value T) {
	if s.IsSet() {
		value = s.reveal()
	}
	return value
}

// Format implements [fmt.Formatter].
func (Secret[T]) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redact.Mask) }

// LogValue implements [slog.LogValuer].
func (Secret[T]) LogValue() slog.Value { return slog.StringValue(redact.Mask) }

// MarshalText implements [encoding.TextMarshaler], which JSON uses too.
func (Secret[T]) MarshalText() ([]byte, error) { return []byte(redact.Mask), nil }

// A Request is that of Create or of Update.
type Request interface {
	resource.CreateRequest | resource.UpdateRequest
}

// Get returns the write-only attribute at p, which the plan and any model read
// from it have as null. T is what a model's field would be: string,
// map[string]string, a struct with tfsdk tags, types.String and so on. Null
// entries of maps are dropped.
//
// In Update the attribute needs [TrackChanges] or [CreateOnly]. Pass the context
// that the method was given, and in a list the index that the element has in the
// plan. An Update that does not ask for a tracked value that has changed is an
// error, since the change would be lost. In Create, or with [ReplaceOnChange], it is
// a warning.
func Get[T any, R Request](ctx context.Context, req R, p path.Path) (Secret[T], diag.Diagnostics) {
	var d delivery
	var err error
	switch req := any(req).(type) {
	case resource.CreateRequest:
		d, err = forCreate(ctx, req.Config, p)
	case resource.UpdateRequest:
		d, err = forUpdate(ctx, p)
	}
	engine.Asked(ctx, p)
	var secret Secret[T]
	if err == nil && !d.value.IsNull() {
		var target T
		// The framework's own diagnostics would quote the value.
		typed, ok := value.As[attr.Value](ctx, d.of, withoutNulls(d.value))
		if ok && !tfsdk.ValueAs(ctx, typed, &target).HasError() {
			secret = Secret[T]{changed: d.changed, reveal: func() T {
				if d.changed {
					engine.Delivered(ctx, p)
				}
				return target
			}}
		} else {
			err = fmt.Errorf("cannot put %s, a %s, into a %s: choose a type that can hold its every value, nested nulls included", p, d.of, reflect.TypeFor[T]())
		}
	}
	if err != nil {
		return secret, diag.Diagnostics{mistake.New("writeonly.Get %s.", err)}
	}
	return secret, nil
}

type delivery struct {
	of      attr.Type
	value   tftypes.Value
	changed bool
}

func forCreate(ctx context.Context, config tfsdk.Config, p path.Path) (delivery, error) {
	if config.Schema != nil {
		var configured attr.Value
		a, diags := config.Schema.AttributeAtPath(ctx, p)
		if !diags.HasError() && a.IsWriteOnly() && !config.GetAttribute(ctx, p, &configured).HasError() {
			raw, err := configured.ToTerraformValue(ctx)
			return delivery{of: a.GetType(), value: raw, changed: true}, err
		}
	}
	return delivery{}, fmt.Errorf("found no write-only attribute at %s: correct the path", p)
}

func forUpdate(ctx context.Context, p path.Path) (delivery, error) {
	v, due, ok := engine.ToDeliver(ctx, p)
	if !ok {
		return delivery{}, fmt.Errorf("found no attribute with TrackChanges or CreateOnly at %s: add one of them, wrap the resource, "+
			"and pass Update's context and a path that exists in the plan", p)
	}
	// A create-only value is withheld, so that not even a resource that ignores Changed sends it again.
	if !due && !v.Declares(trackChanges) {
		v.Config = tftypes.Value{}
	}
	return delivery{of: v.Type, value: v.Config, changed: due}, nil
}

// withoutNulls drops the null entries of the maps in v.
func withoutNulls(v tftypes.Value) tftypes.Value {
	pruned, _ := tftypes.Transform(v, func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		if _, isMap := v.Type().(tftypes.Map); !isMap || !value.Present(v) {
			return v, nil
		}
		entries := maps.Clone(value.Fields(v))
		maps.DeleteFunc(entries, func(_ string, entry tftypes.Value) bool { return entry.IsNull() })
		return tftypes.NewValue(v.Type(), entries), nil
	})
	return pruned
}
