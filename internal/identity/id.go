package identity

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// Declare returns the schema with a rule that fills in id, and one that keeps each part
// that the server chooses in plans. It passes over an attribute that the author has
// given a rule of their own for that.
func (s *Scheme) Declare(to schema.Schema) schema.Schema {
	to.Attributes = maps.Clone(to.Attributes)
	declare := func(on *attribute, bind func(*attribute) rule.Rule) {
		if slices.ContainsFunc(rule.On(on), func(d rule.Declaration) bool { return d.Bind != nil }) {
			return
		}
		schematree.Attach(to, &attribute{Children: []*attribute{on}}, rule.Declaration{
			Name: "IDTemplates",
			Bind: func(_ context.Context, a *attribute) ([]rule.Rule, error) { return []rule.Rule{bind(a)}, nil },
		})
	}
	for _, p := range s.first() {
		if p.ProviderChooses() && !p.HasModifiers() {
			declare(p.Attribute, keptPart)
		}
	}
	if s.id != nil {
		declare(s.id, func(a *attribute) rule.Rule {
			return rule.Rule{
				Subject: a, Claims: []rule.Claim{{Attribute: a}},
				Propose: keep, Widen: s.widen, Applied: s.fill, Failed: s.fill, Refreshed: s.fill,
			}
		})
	}
	return to
}

// keptPart stands beside any rule elsewhere that owns the part, such as a twin's.
func keptPart(a *attribute) rule.Rule {
	return rule.Rule{Subject: a, Claims: []rule.Claim{{Attribute: a, Kind: rule.Overrule}}, Propose: keep, Widen: widenIfNull}
}

func keep(_ context.Context, in rule.Input) (out rule.Outcome) {
	if in.Volatile() && !in.Origin.New() && !in.HasModifiers() {
		out.Set(in.Attribute, in.Prior)
	}
	return out
}

func widenIfNull(_ context.Context, in rule.Input) (out rule.Outcome) {
	if in.Volatile() && in.Updating && in.Plan.IsNull() {
		out.SetUnknown(in.Attribute)
	}
	return out
}

// spellFrom spells the id from one kind of the parts' values.
func (s *Scheme) spellFrom(in rule.Input, kind func(rule.Values) tftypes.Value) (string, bool) {
	return s.spell(func(a *attribute) tftypes.Value { return kind(in.Siblings.Of(in.Parent.Child(a.Name))) })
}

// priorID spells the prior parts, and reports whether that is what id held. If not, id
// is the author's or an earlier release's, and is left as it is.
func (s *Scheme) priorID(in rule.Input) (spelled string, ours bool) {
	spelled, complete := s.spellFrom(in, func(v rule.Values) tftypes.Value { return v.Prior })
	held, _ := value.String(in.Prior)
	return spelled, complete && held == spelled
}

func (s *Scheme) widen(ctx context.Context, in rule.Input) (out rule.Outcome) {
	if !in.Volatile() || !in.Updating || in.Prior.IsNull() || !value.Equal(in.Plan, in.Prior) {
		return widenIfNull(ctx, in)
	}
	before, ours := s.priorID(in)
	if after, _ := s.spellFrom(in, func(v rule.Values) tftypes.Value { return v.Plan }); before != "" && after != before && (ours || !in.HasModifiers()) {
		out.SetUnknown(in.Attribute)
	}
	return out
}

func (s *Scheme) fill(_ context.Context, in rule.Input) (out rule.Outcome) {
	_, ours := s.priorID(in)
	id, complete := s.spellFrom(in, func(v rule.Values) tftypes.Value {
		switch {
		case value.Present(v.Answer) || !v.Relation.Unanswered():
			return v.Answer
		case value.Present(v.Plan): // A rule is about to store it.
			return v.Plan
		}
		return v.Prior
	})
	switch answer, _ := value.String(in.Answer); {
	case answer != "" && (!ours || !value.Equal(in.Answer, in.Prior)):
	case value.Present(in.Plan):
		out.Set(in.Attribute, in.Plan)
	case complete && (ours || in.Prior.IsNull()):
		out.Set(in.Attribute, tftypes.NewValue(tftypes.String, id))
	default:
		out.Set(in.Attribute, in.Prior)
	}
	return out
}
