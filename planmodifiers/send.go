package planmodifiers

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/providerkit/providerkit/internal/engine"
)

// PlanToSend returns req.Plan, which in a wrapped Update is what to send. Calling it, and not
// [Changed], tells the rules that Update sends all of the plan. If the server then moves a request
// that the user did not edit, that is an override, and the next plan does not ask for it again.
func PlanToSend(ctx context.Context, req resource.UpdateRequest) tfsdk.Plan {
	engine.TookPlan(ctx, req)
	return req.Plan
}

// Changes are the paths of the attributes that an update has to send.
type Changes []path.Path

// Changed returns what an Update has to tell the server, for a PATCH request or an
// update mask. Take the values from req.Plan: a null one is to be cleared. The
// result may be empty, and many APIs take an empty mask to mean every field.
//
// A known planned value that differs from state is a change, whether the user or
// your ModifyPlan planned it. So are a write-only value that is due, and a generated
// secret that is to be rotated. These are not:
//
//   - an edit that an equivalence such as [KeepEmpty], or a custom type, calls the same;
//   - a value that is unknown, such as an etag, or that a rule plans, such as a twin;
//   - a [ProviderOnly] attribute, and HashiCorp's timeouts;
//   - a request that the server already satisfies, or owns;
//   - a [CreateOnly] value, and a preserved one that was only removed from the
//     configuration.
//
// The paths go into single nested attributes and blocks. A list, set or map is one
// value, which has changed if anything in it has, and so is an object that is an
// [EffectiveOf] request or is preserved as a whole. The function also works in a
// resource that is not wrapped.
func Changed(ctx context.Context, req resource.UpdateRequest) Changes {
	return Changes(engine.Changes(ctx, req))
}

// Has reports whether the attribute at p has changed: itself, anything inside it,
// or as part of a value around it.
func (c Changes) Has(p path.Path) bool {
	return slices.ContainsFunc(c, func(changed path.Path) bool {
		a, b := changed.Steps(), p.Steps()
		shorter := min(len(a), len(b))
		return a[:shorter].Equal(b[:shorter])
	})
}

// Mask returns the paths as dotted names in alphabetical order, such as
// ["labels", "spec.size"], which is the form of a field mask.
func (c Changes) Mask() []string {
	names := make([]string, len(c))
	for i, p := range c {
		names[i] = p.String()
	}
	return names
}
