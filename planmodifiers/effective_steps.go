package planmodifiers

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/value"
)

// The subject of these steps is the request. The baseline is the twin's prior value,
// and the remote value is what the author's code has just stored in the twin.

const noEffect = "Requested Value Has No Effect"

// look returns the pair's decisions, and the twin's values in the request's type.
func (e *effective) look(in rule.Input) (p pair, baseline, remote tftypes.Value) {
	twin := in.Siblings.Of(e.twin)
	w := whole{request: in.Relation, twin: twin.Relation, widened: e.widened, sendEdits: e.sendEdits, byPart: e.mixed || e.narrower != nil}
	baseline, remote = e.asRequest(in, twin.Prior), e.asRequest(in, twin.Answer)
	switch {
	case e.perKey:
		return perKey{w.element()}, baseline, remote
	case e.perElement:
		return perElement{w.element(), in.Relation}, baseline, remote
	}
	return w, baseline, remote
}

// asRequest gives a value of the twin's the request's type, and the user's spelling of keys.
func (e *effective) asRequest(in rule.Input, v tftypes.Value) tftypes.Value {
	if e.narrower != nil {
		v = value.Project(v, e.narrower)
	}
	if e.perKey {
		v = in.Relation.Respell(in.Plan, in.Relation.Respell(in.Prior, v))
	}
	return v
}

// edit returns the request before and after the user's edit, if there was one.
func (e *effective) edit(ctx context.Context, in rule.Input) (prior, planned tftypes.Value) {
	planned = e.withChosen(ctx, in, in.Prior, func(c choice) tftypes.Value { return c.other })
	if firstValue(in) {
		return planned, planned
	}
	return in.Prior, planned
}

// asked returns the request without what the provider chooses inside it.
func (e *effective) asked(ctx context.Context, in rule.Input) tftypes.Value {
	return e.withChosen(ctx, in, in.Prior, func(choice) tftypes.Value { return tftypes.Value{} })
}

func (e *effective) decide(ctx context.Context, in rule.Input) (out rule.Outcome) {
	prior, planned := e.edit(ctx, in)
	if in.Volatile() || in.Origin.New() || firstValue(in) || planned.IsNull() || in.Relation.Interchangeable(ctx, prior, planned) {
		return out
	}
	p, baseline, _ := e.look(in)
	fixed := e.fixed(in, in.Prior, in.Plan)
	if fixed && baseline.IsNull() && !in.Entry.NullAnswer {
		baseline = in.Prior // The twin is new, and a plan with -refresh=false has nothing better.
	}
	asked := e.asked(ctx, in)
	met, swallowed := p.satisfied(ctx, asked, baseline), p.swallows(ctx, prior, asked, baseline)
	// An update that spares the object sends the effective value, so a member that leaves stays.
	swallowed = swallowed || fixed && met && p.ignored(ctx, prior, asked, baseline, baseline)
	switch {
	case fixed && !in.Entry.Imported && (!met || swallowed && e.sendEdits):
		out.Replace = []*attribute{e.request}
	case e.sendEdits && !fixed:
	case e.held(ctx, in, baseline) && !met && asked.IsFullyKnown() && in.Siblings.Of(e.owns.attribute).Config.IsFullyKnown():
		out.Warn(e.request, noEffect, "The server chooses %s while %s says so, so this edit is not sent. It takes effect when that is turned off.",
			in.Address(), in.Siblings.Address(e.owns.attribute))
	case swallowed:
		out.Warn(e.request, noEffect, "%s That satisfies the new request, so nothing is sent, and the server keeps what it has. "+
			"To have less, change the object outside Terraform, or apply with -replace.", e.describe(in, asked, baseline, "the server has"))
	}
	return out
}

// held reports whether the server owns the request before the update and after it.
func (e *effective) held(ctx context.Context, in rule.Input, baseline tftypes.Value) bool {
	return !baseline.IsNull() && e.owns.before(ctx, in) && e.owns.planned(ctx, in)
}

func (e *effective) propose(ctx context.Context, in rule.Input) (out rule.Outcome) {
	propose(&out, in.Siblings.Of(e.twin))
	switch {
	case in.Volatile():
		propose(&out, in.Values)
	case e.mixed:
		out.Set(e.request, e.withChosen(ctx, in, in.Prior, func(c choice) tftypes.Value {
			if !c.existed {
				return value.Unknown()
			}
			return c.other
		}))
	}
	return out
}

func (e *effective) widen(ctx context.Context, in rule.Input) (out rule.Outcome) {
	twin := in.Siblings.Of(e.twin)
	stale := in.Updating && (!e.hasInputs || twin.Prior.IsNull() || !value.Equal(in.Prior, in.Plan) ||
		in.Changed(ctx, e.inputs) || e.owns.before(ctx, in) || e.owns.planned(ctx, in))
	if !stale {
		return out
	}
	widen(&out, twin)
	switch {
	case in.Volatile():
		widen(&out, in.Values)
	case e.mixed:
		out.Set(e.request, e.withChosen(ctx, in, in.Prior, func(c choice) tftypes.Value {
			if value.Equal(c.planned, c.other) {
				return value.Unknown()
			}
			return c.planned
		}))
	}
	return out
}

func (e *effective) applied(ctx context.Context, in rule.Input) (out rule.Outcome) {
	twin := in.Siblings.Of(e.twin)
	p, baseline, remote := e.look(in)
	if !twin.Answer.IsFullyKnown() {
		out.Mistake(e.twin, "The resource left %s unknown: store the API's answer in it.", e.twin)
		remote = baseline
	}
	keepPlanned(ctx, &out, twin, in.Siblings)

	stored := e.withChosen(ctx, in, remote, func(c choice) tftypes.Value {
		if c.planned.IsFullyKnown() {
			return c.planned
		}
		return mirror(c.attribute, c.other)
	})
	prior, planned := e.edit(ctx, in)
	entry := record.Entry{Found: in.Entry.Found}
	asked := e.asked(ctx, in)
	moved := (!baseline.IsNull() || in.Entry.NullAnswer) && !value.Equal(p.drifted(ctx, asked, baseline, remote), asked)
	switch {
	case !in.Plan.IsKnown():
		stored = e.mirror(remote)
	case in.Volatile() || e.owns.planned(ctx, in):
	case p.satisfied(ctx, asked, remote):
	case (in.Entry.Status == record.Drifted || moved) && !e.provoked(ctx, in):
		entry.Status = record.Drifted
		if !twin.Plan.IsFullyKnown() {
			out.Warn(e.request, movedDuringUpdate, "%s This update did not change it, so the next plan will ask for it again.", e.describe(in, asked, remote, "the server now has"))
		}
	default:
		outcome := "This plans no further change."
		if e.reaction == Fail {
			stored, outcome = p.unmet(ctx, stored, remote), "The object is kept in state, and the next apply will ask again."
		}
		e.reaction.report(&out, e.request, "Requested Value Overridden", fmt.Sprintf("%s The value in effect is in %s. %s To accept the server's choice, configure that value.",
			e.describe(in, asked, remote, "the server chose"), in.Siblings.Address(e.twin), outcome))
	}
	if p.ignored(ctx, defaulted{e}.withoutFallbacks(ctx, in, prior), planned, baseline, remote) && !e.spared(in, baseline) && !e.owns.planned(ctx, in) {
		out.Warn(e.request, noEffect, "%s It was asked to give up the rest, and did not. The value in effect is in %s.",
			e.describe(in, planned, remote, "the server kept"), in.Siblings.Address(e.twin))
	}
	out.Set(e.request, stored)
	entry.NullAnswer = needsBaseline(stored, remote)
	out.Record(entry)
	return out
}

// provoked reports whether the apply explains what the server has: it sent the request, changed what
// the server's choice depends on, or foretold that choice. Any other move may be somebody else's.
func (e *effective) provoked(ctx context.Context, in rule.Input) bool {
	twin := in.Siblings.Of(e.twin)
	foretold := twin.Plan.IsFullyKnown() && !value.Equal(twin.Prior, twin.Plan)
	return in.Origin.New() || in.SentAll || foretold || in.Changed(ctx, e.inputs) || e.send(ctx, in).Update
}

// describe sets the request beside the server's value, unless either is secret.
func (e *effective) describe(in rule.Input, requested, effective tftypes.Value, verb string) string {
	if e.request.Secret() || e.twin.Secret() {
		return fmt.Sprintf("%s is set to one value, but %s another.", in.Address(), verb)
	}
	return fmt.Sprintf("%s is set to %s, but %s %s.", in.Address(), value.Show(requested), verb, value.Show(effective))
}

// needsBaseline reports whether the record must tell a twin that the server left
// null from one that was never read.
func needsBaseline(request, remote tftypes.Value) bool { return remote.IsNull() && !request.IsNull() }

// mirror returns the value of a request that the user left to the provider. A
// collection of members stays null, or the user would come to own the server's.
func (e *effective) mirror(remote tftypes.Value) tftypes.Value {
	if e.perKey || e.perElement {
		return tftypes.Value{}
	}
	return mirror(e.request, remote)
}

func (e *effective) failed(ctx context.Context, in rule.Input) (out rule.Outcome) {
	if in.Origin == rule.NewResource {
		out.Set(e.request, in.Plan)
		return out
	}
	out.Set(e.request, in.Prior)
	out.Set(e.twin, in.Siblings.Of(e.twin).Prior)

	// A member that the server took would pass for one of its own, and could never be removed.
	p, baseline, _ := e.look(in)
	if m, ok := p.(members); ok && !e.alwaysReplaces() {
		entry := in.Entry
		entry.Unsure = addMarks(entry.Unsure, m.additions(ctx, in.Plan, baseline))
		out.Record(entry)
	}
	if !e.neverReplaces() {
		rememberFound(&out, in)
	}
	return out
}

func (e *effective) refreshed(ctx context.Context, in rule.Input) (out rule.Outcome) {
	p, baseline, remote := e.look(in)
	entry, stored := in.Entry, in.Prior
	// A null twin that satisfies a request is what the server said, even with no record of that.
	seen := !baseline.IsNull() || entry.NullAnswer || e.neverReplaces() && !stored.IsNull() && p.satisfied(ctx, stored, baseline)
	switch {
	case !seen && stored.IsNull() && e.fillOnImport && in.Origin == rule.Imported:
		stored, entry.Imported = in.Relation.KeepPrior(ctx, stored, remote), !e.neverReplaces()
	case !seen && stored.IsNull() && e.neverReplaces():
		// With ReplaceOnChange it stays null, which is what spares the object.
		stored = in.Relation.KeepPrior(ctx, stored, e.mirror(remote))
	case !seen, e.owns.now(ctx, in):
	case e.owns.before(ctx, in), entry.Status == record.Drifted:
		// It was handed back outside Terraform, or moved during an update, so wherever the server left it is drift.
		stored = p.unmet(ctx, stored, remote)
	default:
		stored = p.drifted(ctx, stored, baseline, remote)
	}
	if m, ok := p.(members); ok && entry.Unsure != "" {
		stored, entry.Unsure = m.claim(stored, remote, entry.Unsure), ""
	}
	entry.Status, entry.NullAnswer = "", needsBaseline(stored, remote)
	out.Set(e.request, stored)
	out.Record(entry)
	if !e.neverReplaces() {
		rememberFound(&out, in)
	}
	return out
}
