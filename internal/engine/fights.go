package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
)

// Fights returns the places where a stock plan modifier works against a rule. They
// do not stop a provider from loading, since it may have been released with them.
func (t *Type) Fights(ctx context.Context, r resource.Resource) (fights []error) {
	if t.load(ctx, r); t.loaded == nil {
		return nil
	}
	c := t.loaded
	c.Root.Each(func(a *attribute) {
		for _, stock := range a.StockModifiers(ctx) {
			if why := c.fight(a, stock); why != "" {
				fights = append(fights, fmt.Errorf("%s on %s %s", stock, a, why))
			}
		}
	})
	return fights
}

func (c *Compiled) fight(a *attribute, stock schematree.Stock) string {
	if stock == schematree.UseStateForUnknown {
		for _, claim := range c.claims[a] {
			if claim.ForUseState != "" {
				return fmt.Sprintf("fights %s: %s", claim.by, claim.ForUseState)
			}
		}
		if list := a.Element(); c.Relations[list].Keys != nil {
			return fmt.Sprintf("takes the prior value at the same position in %s, which may be that of another element: "+
				"use planmodifiers.UseStateUnlessChanged(), which goes by the key", list)
		}
		return ""
	}

	if stock == "" || stock == schematree.RequiresReplaceIfConfigured && !a.Configurable() {
		return ""
	}
	for _, claim := range c.claims[a] {
		// Where the trouble is with a value that the user has left out, the "if configured" form is the cure.
		leftOut := a.Computed && !claim.Unanswered || claim.Kind == rule.Overrule
		if claim.ForReplace != "" && (stock != schematree.RequiresReplaceIfConfigured || !leftOut) {
			return fmt.Sprintf("fights %s: %s", claim.by, claim.ForReplace)
		}
	}
	for _, b := range c.Bindings {
		if slices.ContainsFunc(b.Claims, func(inner rule.Claim) bool { return inner.ForReplace != "" && !inner.WriteOnly && inner.Within(a) }) {
			return fmt.Sprintf("fights %s, which is inside it, and so replaces the object after import or in any update: "+
				"put it on each attribute inside that a user sets and that has no rule", b)
		}
	}
	return ""
}

// Unwrapped returns the rules in a served schema that have no effect, since no Wrap took them out.
func Unwrapped(served schema.Schema) (problems []error) {
	root, _, _ := schematree.Compile(served)
	root.Each(func(a *attribute) {
		for _, d := range rule.On(a) {
			if d.KeepsPrior == nil || inSequence(a) {
				problems = append(problems, fmt.Errorf("%s on %s has no effect, because the resource is not wrapped: "+
					"return its factory through providerkit.Wrap from the provider's Resources method", d.Name, a))
			}
		}
	})
	return problems
}

func inSequence(a *attribute) bool {
	return a.Parent != nil && (a.Parent.Nesting == schematree.List || a.Parent.Nesting == schematree.Set || inSequence(a.Parent))
}
