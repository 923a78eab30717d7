package planmodifiers

import (
	"context"
	"fmt"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// A Rule goes into the PlanModifiers of an attribute of any type: it is a
// planmodifier.String, a planmodifier.Map, and so on for all twelve.
type Rule = engine.Modifier

type attribute = schematree.Attribute

// The advice of providerkit.CheckProvider on stock modifiers beside a rule.
const (
	replacesImported = "it would destroy an imported object, whose state lacks the value, so use the rule's ReplaceOnChange option instead"
	replacesAlways   = "it sees the value as unknown in every update, so remove it, or use RequiresReplaceIfConfigured"
	plansItself      = "the rule plans this value itself, so remove it"
)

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

// replaces reports whether an attribute with ReplaceOnChange has a change that counts.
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

// keepPlanned stores the value that was planned, if one was. The core allows no
// other, and the next Read brings the server's.
func keepPlanned(ctx context.Context, out *rule.Outcome, v rule.Values, around rule.Snapshot) {
	if !v.Plan.IsFullyKnown() {
		return
	}
	if !v.Relation.Same(ctx, v.Plan, v.Answer) {
		out.Warn(v.Attribute, "Value Changed During Update",
			"The server changed %s, although nothing that it is known to depend on changed. "+
				"State has the planned value for now; run a plan again to see the new one.", around.Address(v.Attribute))
	}
	out.Set(v.Attribute, v.Plan)
}
