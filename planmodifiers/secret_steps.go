package planmodifiers

import (
	"context"

	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// preserved is the rule of PreserveSecret and Preserve.
type preserved struct {
	options
	triggers []schematree.Reference
	hidden   flag // Its attribute may be nil.
	matches  test // may be nil
}

// due reports whether a generated secret is to be made anew.
func (p *preserved) due(ctx context.Context, in rule.Input) bool {
	switch {
	case !in.Volatile():
		return false
	case in.Added || in.Entry.Status != "":
		return true
	case firstValue(in):
		return in.ChangedFromAValue(ctx, p.triggers)
	}
	return in.Changed(ctx, p.triggers)
}

func (p *preserved) decide(ctx context.Context, in rule.Input) (out rule.Outcome) {
	if in.Volatile() {
		out.Update = in.Entry.Status != ""
		return out
	}
	if p.neverReplaces() || in.Origin.New() || in.Plan.IsNull() || !p.fixed(in, in.Prior, in.Plan) {
		return out
	}
	edited, whole := in.Edited(ctx), true
	switch {
	case !edited || !mayBeAnswer(in) || p.hidden.attribute != nil && !p.hidden.before(ctx, in):
	case p.onlyMasked:
		in.Prior, whole = withoutMasks(in.Prior, p.masked)
	case in.Shown == nil:
		return rule.Outcome{Doubt: true}
	default:
		in.Prior, whole = withoutAnswers(in.Prior, *in.Shown)
	}
	if in.Entry.Gaps || !whole {
		// State lacks some masked entries, so their first values are no change.
		in.Plan = onlyKnownTo(in.Prior, in.Plan)
	}
	switch {
	case replaces(ctx, in) || in.Entry.Status == record.Drifted:
		out.Replace = []*attribute{in.Attribute}
		warnIfBlind(&out, in)
	case edited:
		summary := "Value Adopted Unchecked"
		if in.Sensitive {
			summary = "Secret Adopted Unchecked"
		}
		out.Warn(in.Attribute, summary,
			"%s cannot be read from the API or changed in place, so the configured value is taken to be the one that the object has. "+
				"If it is not, apply with -replace.", in.Address())
	}
	return out
}

func (p *preserved) widen(ctx context.Context, in rule.Input) (out rule.Outcome) {
	if !in.Updating || !p.due(ctx, in) {
		return out
	}
	out.SetUnknown(in.Attribute)
	if !in.Origin.New() && p.fixed(in, in.Prior, value.Unknown()) {
		out.Replace = []*attribute{in.Attribute}
	}
	return out
}

func (p *preserved) send(ctx context.Context, in rule.Input) (out rule.Outcome) {
	edited := in.Edited(ctx)
	if p.omitUnchanged && !edited {
		out.SetNull(in.Attribute)
	}
	switch {
	case in.Volatile():
		out.Update = !in.Plan.IsKnown() && p.due(ctx, in)
	case in.Plan.IsNull():
		// Only a value that the API shows can be seen to be cleared.
		out.Update = edited && !in.Relation.Unanswered()
	default:
		out.Update = edited && !p.fixed(in, in.Prior, in.Plan)
	}
	return out
}

func (p *preserved) applied(ctx context.Context, in rule.Input) (out rule.Outcome) {
	switch {
	case in.Plan.IsKnown():
		out.Set(in.Attribute, in.Plan)
	case !p.due(ctx, in):
		// It is unknown only because an attribute around it is.
		out.Set(in.Attribute, in.Prior)
	}
	if !in.Plan.IsNull() {
		out.Record(record.Entry{Applied: !p.neverReplaces() && holdsConfigured(in)})
	}
	return out
}

func (p *preserved) failed(ctx context.Context, in rule.Input) (out rule.Outcome) {
	rotating := !in.Plan.IsKnown() && p.due(ctx, in)
	switch {
	case rotating && value.Present(in.Answer) && !value.Equal(in.Answer, in.Prior):
		out.Record(record.Entry{})
	case rotating:
		out.Set(in.Attribute, in.Prior)
		out.Record(record.Entry{Status: record.InDoubt})
	case in.Origin == rule.NewResource:
		out.Set(in.Attribute, in.Plan)
	case value.Present(in.Plan) && in.Edited(ctx):
		out.SetNull(in.Attribute) // Nobody knows which of the two the server has.
	default:
		out.Set(in.Attribute, in.Prior)
	}
	if !p.neverReplaces() {
		rememberFound(&out, in)
	}
	return out
}

func (p *preserved) refreshed(ctx context.Context, in rule.Input) (out rule.Outcome) {
	switch {
	case p.hidden.attribute != nil && !p.hidden.now(ctx, in):
	case p.matches != nil && !p.matches(ctx, in):
		out.SetNull(in.Attribute)
		out.Record(record.Entry{Status: record.Drifted})
	case p.onlyMasked:
		kept, whole := unmask(in.Prior, in.Answer, p.masked)
		out.Set(in.Attribute, kept)
		if entry := in.Entry; !p.neverReplaces() {
			entry.Gaps = !whole
			out.Record(entry)
		}
	default:
		out.Set(in.Attribute, in.Prior)
	}
	if !p.neverReplaces() || in.Computed {
		rememberFound(&out, in)
	}
	return out
}
