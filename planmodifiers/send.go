package planmodifiers

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/providerkit/providerkit/internal/engine"
)

// PlanToSend returns the plan from which Update should build its API request.
// It is req.Plan, with any edits that you have made to that, except that
//
//   - a request that its effective value satisfies by a [SatisfiedBy] option is
//     that value, so that a disk which has grown is not asked to shrink;
//   - a request with [ReplaceOnChange] is its effective value, since the API
//     cannot change it in place, and so is one that [ServerOwnsWhile] hands over;
//   - a [PerKey] or [PerElement] request also holds what the server added;
//   - [CreateOnly] values are null, unless their element is new;
//   - unchanged [OmitUnchanged] secrets are null.
//
// A model read from it may be saved as state: the rules put the planned values
// back. Create sends req.Plan as it is. For a PATCH request, ask [Changed] what to
// send: a comparison with req.State would take those nulls for removals.
//
// Pass the context that Update was given, or one made from it. With any other the
// result is still right, but the update ends with an error that names the mistake.
func PlanToSend(ctx context.Context, req resource.UpdateRequest) tfsdk.Plan {
	req.Plan.Raw = engine.ToSend(ctx, req)
	return req.Plan
}

// Changes are the paths of the attributes that an update has to send.
type Changes []path.Path

// Changed returns what an Update has to tell the server, for a PATCH request or an
// update mask. Take the values from [PlanToSend]: a null one is to be cleared. The
// result may be empty, and many APIs take an empty mask to mean every field.
//
// The paths go into single nested attributes and blocks. A list, set or map is one
// value, which has changed if anything in it has, and so is an object that is an
// [EffectiveOf] request or is preserved as a whole. These are not changes:
//
//   - an edit that an equivalence such as [KeepEmpty], or a custom type, calls the same;
//   - a value that the provider chooses, such as an etag or a write-only version;
//   - a request that the server already satisfies, or owns;
//   - a [CreateOnly] value, and a preserved one that was only removed from the
//     configuration.
//
// An unchanged request is not sent. If someone moves its value between the plan and the
// apply, the answer therefore looks like an override, which warns and plans nothing more.
// With [DependsOn] on the twin, the next plan corrects it instead.
//
// A write-only value that is due, and a generated secret that is to be rotated,
// are changes. The function also works in a resource that is not wrapped.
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
