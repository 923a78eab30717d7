package rule

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/equivalence"
	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// An Input is all that a step may know. Its own Values are the subject's.
type Input struct {
	Values
	Siblings Snapshot
	Entry    record.Entry
	Origin   Origin
	// Shown is nil unless the rule has asked. After [Outcome.Doubt], it is what Read stores in the
	// subject when state lacks it. After [Outcome.Follows], it is that attribute's current value.
	Shown *tftypes.Value

	Updating  bool      // In Widen: the plan changes the resource.
	Pinned    bool      // In a plan: to follow the provider's defaults would replace the resource.
	Asked     bool      // The author's Create or Update called writeonly.Get for the subject.
	Marked    bool      // The author's code called writeonly.MarkChanged for it.
	SentAll   bool      // The author's Update is known to have sent what had not changed, too.
	Inherited []byte    // What private state has under [Rule.Inherits].
	Now       time.Time // When the request began.
	Provider  any       // What the provider's Configure gave to resources; nil before that.
}

// A Snapshot has the attributes around a subject, as they were when the stage began.
type Snapshot interface {
	// Of returns the values of an attribute in the subject's own object or one
	// around it, or in a single nested object inside those.
	Of(*schematree.Attribute) Values
	// Address names such an attribute to the user, as in users["alice"].password.
	Address(*schematree.Attribute) string
	// Replaces reports whether the author's plan modifiers, on the subject or around
	// it, ask for a replacement when the subject goes from one value to another.
	Replaces(from, to tftypes.Value) bool
}

// Values are those of one occurrence of an attribute. One that the request lacks is null.
type Values struct {
	*schematree.Attribute
	Relation *equivalence.Relation

	Config, Prior, Plan tftypes.Value
	// Answer is what the author's Create, Read or Update stored.
	Answer tftypes.Value

	Added      bool // The prior state lacks the object that has the attribute.
	Shifted    bool // It is in a list element whose index changed.
	Positional bool // It is in a list element that is known only by its index.
}

// Address names the subject to the user.
func (in Input) Address() string { return in.Siblings.Address(in.Attribute) }

// Volatile reports whether the provider chooses the value: it is Computed, not
// configured, and has no Default.
func (v Values) Volatile() bool { return v.ProviderChooses() && v.Config.IsNull() }

// CanKeepPrior reports whether the core accepts the prior value in the plan, in
// place of the configured one or a Default. It needs both to be set, and compares
// lists by index.
func (v Values) CanKeepPrior() bool {
	if v.Config.IsNull() {
		return v.Computed && !v.Prior.IsNull()
	}
	return !v.Prior.IsNull() && !v.Shifted
}

// Edited reports whether the plan has a value that means something else than the prior one.
func (v Values) Edited(ctx context.Context) bool {
	return !v.Relation.Interchangeable(ctx, v.Prior, v.Plan)
}

// A Difference says whether a value has changed from prior to planned.
type Difference func(prior, planned tftypes.Value) bool

// Changed reports whether anything referred to is unknown in the plan, or differs
// from its prior value.
func (in Input) Changed(ctx context.Context, references []schematree.Reference) bool {
	return in.anyChange(ctx, references, false)
}

// ChangedFromAValue is [Input.Changed], but passes over what had no prior value.
func (in Input) ChangedFromAValue(ctx context.Context, references []schematree.Reference) bool {
	return in.anyChange(ctx, references, true)
}

func (in Input) anyChange(ctx context.Context, references []schematree.Reference, skipNull bool) bool {
	return slices.ContainsFunc(references, func(r schematree.Reference) bool {
		start := in.Siblings.Of(r.Start)
		if start.Relation.Declared() {
			// Whatever an equivalence calls the same is then spelled the same.
			start.Plan = start.Relation.KeepUnedited(ctx, start.Prior, start.Plan)
		}
		return DifferAt(start.Prior, start.Plan, r.Steps, func(prior, planned tftypes.Value) bool {
			return !value.Equal(prior, planned) && (!skipNull || !prior.IsNull())
		})
	})
}

// DifferAt reports whether two values differ in any part that the steps lead to.
func DifferAt(prior, planned tftypes.Value, steps path.ExpressionSteps, differ Difference) bool {
	if len(steps) == 0 || !planned.IsKnown() {
		return differ(prior, planned)
	}
	below := func(prior, planned tftypes.Value) bool { return DifferAt(prior, planned, steps[1:], differ) }
	switch step := steps[0].(type) {
	case path.ExpressionStepAttributeNameExact:
		return below(value.Field(prior, string(step)), value.Field(planned, string(step)))
	case path.ExpressionStepElementKeyStringExact:
		return below(value.Field(prior, string(step)), value.Field(planned, string(step)))
	case path.ExpressionStepElementKeyIntExact:
		return below(value.Element(prior, int(step)), value.Element(planned, int(step)))
	}
	if prior.IsNull() || planned.IsNull() {
		return differ(prior, planned)
	}
	return !value.Alike(prior, planned, func(_ value.Step, prior, planned tftypes.Value) bool { return !below(prior, planned) })
}
