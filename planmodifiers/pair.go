package planmodifiers

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// A pair makes the decisions about a request and its effective value. They are
// pure functions of the values.
type pair interface {
	// satisfied reports whether the effective value will do for the request.
	satisfied(ctx context.Context, requested, effective tftypes.Value) bool
	// drifted returns the request to store when the server's value has gone from
	// baseline to remote.
	drifted(ctx context.Context, requested, baseline, remote tftypes.Value) tftypes.Value
	// unmet returns the request with each unsatisfied part replaced by what the
	// server has, so that the next plan asks for it again.
	unmet(ctx context.Context, requested, remote tftypes.Value) tftypes.Value
	// toSend returns what to ask of the server when the request goes from prior
	// to planned.
	toSend(ctx context.Context, prior, planned, effective tftypes.Value) tftypes.Value
}

// whole is a pair that treats the value as one.
type whole struct {
	request, twin attr.Type
	widened       predicate // may be nil
}

func (w whole) same(ctx context.Context, a, b tftypes.Value) bool {
	return value.Same(ctx, w.request, a, b) || value.Same(ctx, w.twin, a, b)
}

func (w whole) satisfied(ctx context.Context, requested, effective tftypes.Value) bool {
	switch {
	case requested.IsNull():
		return true
	case !requested.IsFullyKnown() || !effective.IsFullyKnown():
		return false
	case effective.IsNull():
		return isEmpty(requested)
	}
	return w.same(ctx, requested, effective) || w.widened != nil && w.widened(ctx, requested, effective) ||
		covers(ctx, w.request, requested, effective)
}

// covers reports whether effective has every attribute that the requested
// objects set. An unset attribute is the server's to choose.
func covers(ctx context.Context, t attr.Type, requested, effective tftypes.Value) bool {
	if t == nil || !value.Present(requested) || !value.Present(effective) {
		return value.Equal(requested, effective)
	}
	_, isObject := t.(attr.TypeWithAttributeTypes)
	return value.Alike(requested, effective, func(at value.Step, requested, effective tftypes.Value) bool {
		part := value.PartType(t, at)
		return isObject && requested.IsNull() || value.Same(ctx, part, requested, effective) || covers(ctx, part, requested, effective)
	})
}

// isEmpty reports whether v is an empty collection, which many APIs leave out.
func isEmpty(v tftypes.Value) bool {
	switch v.Type().(type) {
	case tftypes.List, tftypes.Set, tftypes.Map:
		return len(value.Elements(v))+len(value.Fields(v)) == 0
	}
	return false
}

func (w whole) drifted(ctx context.Context, requested, baseline, remote tftypes.Value) tftypes.Value {
	if w.same(ctx, baseline, remote) {
		return requested
	}
	return w.unmet(ctx, requested, remote)
}

func (w whole) unmet(ctx context.Context, requested, remote tftypes.Value) tftypes.Value {
	if w.satisfied(ctx, requested, remote) {
		return requested
	}
	return remote
}

func (w whole) toSend(ctx context.Context, _, planned, effective tftypes.Value) tftypes.Value {
	if w.widened != nil && value.Present(planned) && value.Present(effective) && w.widened(ctx, planned, effective) {
		return effective
	}
	return planned
}

// perKey is a pair of maps, in which the user owns only the requested keys.
type perKey struct{ element whole }

func (p perKey) satisfied(ctx context.Context, requested, effective tftypes.Value) bool {
	for key, want := range value.Fields(requested) {
		if !p.element.satisfied(ctx, want, value.Fields(effective)[key]) {
			return false
		}
	}
	return requested.IsKnown()
}

func (p perKey) drifted(ctx context.Context, requested, baseline, remote tftypes.Value) tftypes.Value {
	return editKeys(requested, func(key string, want tftypes.Value) tftypes.Value {
		return p.element.drifted(ctx, want, value.Fields(baseline)[key], value.Fields(remote)[key])
	})
}

func (p perKey) unmet(ctx context.Context, requested, remote tftypes.Value) tftypes.Value {
	return editKeys(requested, func(key string, want tftypes.Value) tftypes.Value {
		return p.element.unmet(ctx, want, value.Fields(remote)[key])
	})
}

// editKeys edits the set entries of a map. One that becomes null is removed.
func editKeys(m tftypes.Value, edit func(key string, v tftypes.Value) tftypes.Value) tftypes.Value {
	if !value.Present(m) {
		return m
	}
	entries := maps.Clone(value.Fields(m))
	for key, v := range value.Fields(m) {
		if v.IsNull() {
			continue
		}
		if entries[key] = edit(key, v); entries[key].IsNull() {
			delete(entries, key)
		}
	}
	return tftypes.NewValue(m.Type(), entries)
}

func (p perKey) toSend(ctx context.Context, prior, planned, effective tftypes.Value) tftypes.Value {
	entries := map[string]tftypes.Value{}
	for key, v := range value.Fields(effective) {
		if owned := !value.Fields(prior)[key].IsNull(); !owned || !planned.IsKnown() {
			entries[key] = v
		}
	}
	for key, want := range value.Fields(planned) {
		if !want.IsNull() {
			entries[key] = p.element.toSend(ctx, tftypes.Value{}, want, value.Fields(effective)[key])
		}
	}
	if len(entries) == 0 && !value.Present(planned) && len(value.Fields(effective)) == 0 {
		return tftypes.Value{}
	}
	// When the user's last key goes, this is {} and not null, which an API may
	// take to mean "leave them as they are".
	return tftypes.NewValue(planned.Type(), entries)
}
