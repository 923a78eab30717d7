package providerkit

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// A location has the attributes that say where an object is, and that its state lacks. An
// earlier release may have kept its project only in id, or always have used the provider's.
type location map[string]tftypes.Value

// locate finds the parts of the id that state lacks, in id or else among the provider's defaults.
// With fixed, it also finds any other default that could not have changed. It reports whether all are known.
func (w wrapper) locate(ctx context.Context, state tfsdk.State, fixed bool) (found location, known bool) {
	scheme := w.shared.scheme
	if !value.Present(state.Raw) {
		return nil, true
	}
	if scheme != nil {
		found = scheme.Recover(ctx, state.Raw)
	}
	held, known := value.Fields(state.Raw), true
	for _, a := range w.shared.Tree(ctx, w.inner, state.Schema).Root.Children {
		if len(a.Declared) == 0 || !held[a.Name].IsNull() || !found[a.Name].IsNull() {
			continue
		}
		// A plan reports the author's mistake in a default.
		v, declared, _ := rule.ProviderDefault(ctx, a, w.providerData())
		isPart := declared && scheme != nil && slices.Contains(scheme.Parts(), a.Name)
		switch {
		case v.IsNull(), !isPart && (!fixed || a.Replacing(ctx) == schematree.Never):
		case !v.IsFullyKnown():
			known = false
		case found == nil:
			found = location{a.Name: v}
		default:
			found[a.Name] = v
		}
	}
	return found, known
}

// into returns the object with the location in it, wherever it has nothing.
func (l location) into(object tftypes.Value) tftypes.Value {
	if len(l) == 0 {
		return object
	}
	return value.EditParts(object, func(at value.Step, has tftypes.Value) tftypes.Value {
		if has.IsNull() {
			return l[at.Name]
		}
		return has
	})
}

// outOf takes the location out of an Update's result again, wherever the plan had nothing.
// The core allows no other result, and the next Read stores it.
func (l location) outOf(object, plan tftypes.Value) tftypes.Value {
	if len(l) == 0 {
		return object
	}
	return value.EditParts(object, func(at value.Step, has tftypes.Value) tftypes.Value {
		if _, added := l[at.Name]; added && value.Field(plan, at.Name).IsNull() {
			return tftypes.Value{}
		}
		return has
	})
}
