package planmodifiers

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/equivalence"
	"github.com/providerkit/providerkit/internal/value"
)

// A pair makes the decisions about a request and its effective value.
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
	// has reports whether sending that would leave the server with what it has.
	has(ctx context.Context, toSend, effective tftypes.Value) bool
	// swallows reports whether that edit asks for less, and the effective value
	// satisfies it all the same.
	swallows(ctx context.Context, prior, planned, effective tftypes.Value) bool
	// ignored reports whether the server was sent such an edit, and kept what it had.
	ignored(ctx context.Context, prior, planned, baseline, remote tftypes.Value) bool
}

// whole is a pair that treats the value as one.
type whole struct {
	request, twin *equivalence.Relation
	widened       predicate
	sendEdits     bool
	// byPart finds drift part by part, for a request with parts that the user does not
	// own. Taking the server's whole value would turn a move in those into a diff.
	byPart bool
}

// element returns the pair of one element of a collection.
func (w whole) element() whole {
	w.request, w.twin = w.request.Part(value.Step{}), w.twin.Part(value.Step{})
	return w
}

func (w whole) same(ctx context.Context, users, answer tftypes.Value) bool {
	return w.request.Same(ctx, users, answer) || w.twin.Same(ctx, users, answer)
}

// allows reports whether the author's predicate accepts the effective value.
func (w whole) allows(ctx context.Context, requested, effective tftypes.Value) bool {
	return w.widened.holds != nil && !requested.IsNull() && !effective.IsNull() &&
		requested.IsFullyKnown() && effective.IsFullyKnown() && w.widened.holds(ctx, requested, effective)
}

func (w whole) satisfied(ctx context.Context, requested, effective tftypes.Value) bool {
	return requested.IsNull() || w.request.Covers(ctx, requested, effective) || w.twin.Covers(ctx, requested, effective) ||
		w.allows(ctx, requested, effective)
}

func (w whole) drifted(ctx context.Context, requested, baseline, remote tftypes.Value) tftypes.Value {
	if w.same(ctx, baseline, remote) || w.satisfied(ctx, requested, remote) {
		return requested
	}
	if !w.byPart || !w.lineUp(requested, baseline) || !w.lineUp(requested, remote) {
		return w.unmet(ctx, requested, remote)
	}
	return value.EditParts(requested, func(at value.Step, part tftypes.Value) tftypes.Value {
		inner := whole{request: w.request.Part(at), twin: w.twin.Part(at), byPart: true}
		return inner.drifted(ctx, part, value.Part(baseline, at), value.Part(remote, at))
	})
}

// lineUp reports whether two values have parts, and the same ones in the same places.
func (w whole) lineUp(a, b tftypes.Value) bool {
	if len(value.Fields(a))+len(value.Elements(a)) == 0 || !value.Present(b) || value.IsSet(a) || w.request.AnyOrder || w.request.Keys != nil {
		return false
	}
	return value.Alike(a, b, func(value.Step, tftypes.Value, tftypes.Value) bool { return true })
}

func (w whole) unmet(ctx context.Context, requested, remote tftypes.Value) tftypes.Value {
	switch {
	case w.satisfied(ctx, requested, remote):
		return requested
	case w.request.Restores():
		return w.request.KeepPrior(ctx, requested, remote)
	}
	return remote
}

func (w whole) toSend(ctx context.Context, prior, planned, effective tftypes.Value) tftypes.Value {
	if w.allows(ctx, planned, effective) && (!w.sendEdits || w.request.Unedited(ctx, prior, planned) || w.request.Covers(ctx, planned, prior)) {
		return effective
	}
	return planned
}

func (w whole) has(ctx context.Context, toSend, effective tftypes.Value) bool {
	return w.same(ctx, toSend, effective)
}

func (w whole) swallows(ctx context.Context, prior, planned, effective tftypes.Value) bool {
	// An edit that asks for more is one whose value would do for the old request.
	return !w.widened.vague && !prior.IsNull() && w.allows(ctx, planned, effective) &&
		!w.same(ctx, planned, effective) && !w.satisfied(ctx, prior, planned)
}

func (w whole) ignored(ctx context.Context, prior, planned, baseline, remote tftypes.Value) bool {
	return w.sendEdits && w.swallows(ctx, prior, planned, remote) && w.same(ctx, baseline, remote)
}

// withEdits returns the effective value, with the user's value for whatever was edited.
func withEdits(ctx context.Context, r *equivalence.Relation, prior, planned, effective tftypes.Value) tftypes.Value {
	_, isObject := planned.Type().(tftypes.Object)
	switch {
	case r.Interchangeable(ctx, prior, planned):
		return effective
	case !isObject || prior.IsNull() || planned.IsNull() || effective.IsNull():
		return planned
	}
	return value.EditParts(planned, func(at value.Step, part tftypes.Value) tftypes.Value {
		return withEdits(ctx, r.Part(at), value.Part(prior, at), part, value.Part(effective, at))
	})
}
