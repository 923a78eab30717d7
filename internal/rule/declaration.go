package rule

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/providerkit/providerkit/internal/equivalence"
	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/internal/schematree"
)

// A Carrier is a [Declaration], or an author's own type in which one is embedded.
type Carrier interface{ declaration() Declaration }

// A Declaration is a rule as an author writes it: a plan modifier for every type.
//
// Its functions check that it suits the attribute that it is on. Their errors
// complete the sentence "EffectiveOf on performance ...", and name the fix.
type Declaration struct {
	Name string // as the author wrote it, such as "EffectiveOf"
	Doc  string
	// Invalid is a mistake in its arguments, whatever attribute it is on.
	Invalid error

	// Terms, if set, says which values or elements of the attribute are the same.
	Terms func(context.Context, *schematree.Attribute) (equivalence.Terms, error)
	// Equivalence says that it has only terms about values, and so may go everywhere.
	Equivalence bool
	// Bind, if set, returns its behaviour.
	Bind func(context.Context, *schematree.Attribute) ([]Rule, error)
	// Unsent says that the API is never sent the attribute, so it is never a change.
	Unsent bool
	// Default, if set, gives the value that the attribute takes from the provider when it is unset.
	Default Setting
	// Reveals names a sibling of whose value this attribute shows a part, for that
	// one's rule to find.
	Reveals string

	// KeepsPrior, if set, lets the rule work in a resource that is not wrapped. It
	// says whether an unknown planned value is to become the prior one.
	KeepsPrior func(context.Context, Unwrapped) (bool, diag.Diagnostics)
}

// Unwrapped is what the framework's twelve plan modifier requests have in common.
type Unwrapped struct {
	Path                   path.Path
	Plan                   tfsdk.Plan
	State                  tfsdk.State
	Config, Prior, Planned attr.Value
}

// ProviderkitRule implements [schematree.Declaration].
func (d Declaration) ProviderkitRule() string { return d.Name }

// Description implements [planmodifier.Describer].
func (d Declaration) Description(context.Context) string { return d.Doc }

// MarkdownDescription implements [planmodifier.Describer].
func (d Declaration) MarkdownDescription(context.Context) string { return d.Doc }

// On returns the declarations on an attribute.
func On(a *schematree.Attribute) (declarations []Declaration) {
	for _, d := range a.Declared {
		if d, ok := d.(Carrier); ok {
			declarations = append(declarations, d.declaration())
		}
	}
	return declarations
}

func (d Declaration) declaration() Declaration { return d }

// unwrapped is the whole of a rule that the framework calls. Wrap takes rules
// out of the schema, so this happens only where the author left Wrap out.
func unwrapped[V attr.Value](ctx context.Context, d Declaration, p path.Path, plan tfsdk.Plan, state tfsdk.State, config, prior V, planned *V, diags *diag.Diagnostics) {
	if d.KeepsPrior == nil || slices.ContainsFunc(p.Steps(), byPosition) {
		root, _ := p.Steps()[0].(path.PathStepAttributeName)
		diags.Append(mistake.At(path.Root(string(root)), "%s in %s has no effect, because the resource is not wrapped: "+
			"return its factory through providerkit.Wrap from the provider's Resources method.", d.Name, root))
		return
	}
	keep, more := d.KeepsPrior(ctx, Unwrapped{Path: p, Plan: plan, State: state, Config: config, Prior: prior, Planned: *planned})
	diags.Append(more...)
	if keep {
		*planned = prior
	}
}

// byPosition reports whether a step leads into a list or set, where the framework
// may hand a modifier the prior value of another element.
func byPosition(step path.PathStep) bool {
	switch step.(type) {
	case path.PathStepElementKeyInt, path.PathStepElementKeyValue:
		return true
	}
	return false
}
