package planmodifiers

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/value"
)

// Whether a pair has anything to tell the server is decided from the baseline, as the plan was. What
// it sends is made from the latest value, so as not to undo what the server has done since the plan.

func (e *effective) send(ctx context.Context, in rule.Input) (out rule.Outcome) {
	p, baseline, _ := e.look(in)
	toSend, unedited := e.compose(ctx, in, p, baseline)

	// The server may have moved a value that it owned since that was last read.
	handedBack := e.owns.before(ctx, in) && !e.held(ctx, in, baseline) && !in.Plan.IsNull()
	_, planned := e.edit(ctx, in)
	edited := !in.Relation.Interchangeable(ctx, in.Prior, planned) && !p.has(ctx, toSend, baseline)
	out.Update = !in.Volatile() && (handedBack || edited)

	shared := e.perKey || e.perElement || e.widened.holds != nil || e.owns.attribute != nil
	if shared && !in.Origin.New() {
		out.Follows = e.twin
	}
	// A null twin proves nothing if it is newer than the object, and the run has not refreshed.
	out.Doubt = (shared || !e.neverReplaces()) && baseline.IsNull() && !in.Entry.NullAnswer && !in.Origin.New() &&
		(!in.Prior.IsNull() || in.Origin == rule.Unrecorded)

	if in.Shown != nil {
		toSend, unedited = e.compose(ctx, in, p, e.latest(in, baseline))
	}
	out.Set(e.request, toSend)
	if out.Unedited = &unedited; value.Equal(unedited, toSend) {
		unedited = tftypes.Value{} // If it is to be sent all the same, the two must differ.
	}
	return out
}

// latest returns what the server was last seen to have. Only members can all have gone.
func (e *effective) latest(in rule.Input, baseline tftypes.Value) tftypes.Value {
	if in.Shown == nil || !in.Shown.IsFullyKnown() || in.Shown.IsNull() && !e.perKey && !e.perElement {
		return baseline
	}
	return e.asRequest(in, *in.Shown)
}

// compose returns what to send to a server that has the effective value, with the user's edit and without it.
func (e *effective) compose(ctx context.Context, in rule.Input, p pair, effective tftypes.Value) (toSend, unedited tftypes.Value) {
	prior, planned := e.edit(ctx, in)
	unedited = p.toSend(ctx, in.Prior, in.Prior, effective)
	switch held := e.held(ctx, in, effective); {
	case !effective.IsNull() && !in.Plan.IsNull() && e.spared(in, effective):
		return effective, unedited
	case held && value.Present(in.Plan) && e.sendEdits:
		return withEdits(ctx, in.Relation, prior, planned, effective), effective
	case held:
		return effective, unedited
	case in.Plan.IsKnown():
		return p.toSend(ctx, prior, value.WithoutUnknowns(in.Plan), effective), unedited
	}
	return value.WithoutUnknowns(p.toSend(ctx, in.Prior, in.Plan, effective)), unedited
}

// spared reports whether an update has to leave the server's value as it is, since the API cannot change that in place.
func (e *effective) spared(in rule.Input, baseline tftypes.Value) bool {
	return e.alwaysReplaces() || in.Plan.IsFullyKnown() && e.fixed(in, baseline, in.Plan)
}
