package planmodifiers

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// A Rule goes into the PlanModifiers of an attribute of any type: it is a
// planmodifier.String, a planmodifier.Map, and so on for all twelve.
type Rule = engine.Modifier

type attribute = schematree.Attribute

func notWriteOnly(a *attribute) error {
	if a.WriteOnly {
		return fmt.Errorf("cannot keep %s, which is write-only and so never in state: use the writeonly package", a.Name)
	}
	return nil
}

// copyable checks a value that the user writes and a rule copies as a whole.
func copyable(a *attribute) error {
	if a.Configurable() && !a.WriteOnly && a.Holds(func(c *attribute) bool { return c.WriteOnly || c.ProviderChooses() }) {
		return fmt.Errorf("cannot keep %s as a whole, because it holds Computed or write-only attributes: put rules on the attributes inside it", a.Name)
	}
	return notWriteOnly(a)
}

// fixedness says which changes the API cannot make in place, by ReplaceOnChange or by
// the author's plan modifiers.
type fixedness struct{ replace schematree.Replacing }

func (f fixedness) neverReplaces() bool  { return f.replace == schematree.Never }
func (f fixedness) alwaysReplaces() bool { return f.replace == schematree.Always }

// fixed reports whether it takes a new object to go from one value to the other.
func (f fixedness) fixed(in rule.Input, from, to tftypes.Value) bool {
	return f.alwaysReplaces() || !f.neverReplaces() && in.Siblings.Replaces(from, to)
}

// replaces reports whether an attribute that is fixed has a change that counts.
func replaces(ctx context.Context, in rule.Input) bool {
	return !in.Origin.New() && !in.Plan.IsNull() && !firstValue(in) && in.Edited(ctx)
}

// firstValue reports whether the object may have a value that state never held.
func firstValue(in rule.Input) bool { return in.Prior.IsNull() && in.Origin.Adopted() }

// rememberFound keeps an element that Read has found, or that a failed Update may
// have made, from counting as one that was created without the value.
func rememberFound(out *rule.Outcome, in rule.Input) {
	if in.Origin != rule.Found && in.Origin != rule.NewElement {
		return
	}
	entry := in.Entry
	if out.Entry != nil {
		entry = *out.Entry
	}
	entry.Found = true
	out.Record(entry)
}

// propose plans that a value stays as it is, if it exists yet.
func propose(out *rule.Outcome, v rule.Values) {
	if v.Added {
		out.SetUnknown(v.Attribute)
	} else {
		out.Set(v.Attribute, v.Prior)
	}
}

// proposeIfVolatile is the Propose step of a rule that keeps its subject.
func proposeIfVolatile(_ context.Context, in rule.Input) (out rule.Outcome) {
	if in.Volatile() {
		propose(&out, in.Values)
	}
	return out
}

// widen takes back what propose planned. A value that the author's ModifyPlan
// has worked out since then stands.
func widen(out *rule.Outcome, v rule.Values) {
	if value.Equal(v.Plan, v.Prior) {
		out.SetUnknown(v.Attribute)
	}
}

const movedDuringUpdate = "Value Changed During Update"

// keepPlanned stores the value that was planned, if one was. The core allows no
// other, and the next Read brings the server's.
func keepPlanned(ctx context.Context, out *rule.Outcome, v rule.Values, around rule.Snapshot) {
	if !v.Plan.IsFullyKnown() {
		return
	}
	if !v.Relation.Same(ctx, v.Plan, v.Answer) {
		out.Warn(v.Attribute, movedDuringUpdate,
			"The server changed %s, although nothing that it is known to depend on changed. "+
				"State has the planned value for now; run a plan again to see the new one.", around.Address(v.Attribute))
	}
	out.Set(v.Attribute, v.Plan)
}
