package lifecycle

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/value"
)

// plan runs after the author's ModifyPlan, if there is one.
func (r *Resource[C, M, T]) plan(ctx context.Context, rules *engine.Compiled, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.State.Raw.IsNull() || resp.Plan.Raw.IsNull() {
		return
	}
	if r.Immutable {
		if !value.Equal(resp.Plan.Raw, req.State.Raw) {
			resp.RequiresReplace.Append(replacing(ctx, rules, req, resp.Plan.Raw)...)
		}
		return
	}
	mem, _ := recall(ctx, req.Private, &resp.Diagnostics)
	if len(mem.unfinished(rules.Root)) == 0 {
		return
	}
	// Private state alone plans nothing, so the values that an update may change show it.
	tree := rules.Plan(ctx, req.Config.Raw, req.State.Raw, resp.Plan.Raw)
	tree.Walk(func(p align.Place) bool {
		if p.Volatile() && !p.In.Unmatched && unplanned(rules, p.Attribute) && value.Equal(p.Value, p.Prior) {
			p.Set(value.Unknown())
		}
		return true
	})
	resp.Plan.Raw = tree.Value()
}

// unplanned reports whether the framework leaves an attribute unknown in every update.
func unplanned(rules *engine.Compiled, a *attribute) bool {
	return a.ProviderChooses() && !a.HasModifiers() && !rules.Claimed(a) && !rules.Unsent(a)
}

// showsUpdate reports whether an attribute can be made unknown, whatever is configured.
func showsUpdate(rules *engine.Compiled, a *attribute) bool {
	return !a.Configurable() && unplanned(rules, a)
}

// replacing returns the changes that an API with no update can make only by a replacement.
func replacing(ctx context.Context, rules *engine.Compiled, req resource.ModifyPlanRequest, plan tftypes.Value) path.Paths {
	paths := rules.PlannedChanges(ctx, req, plan)
	for _, a := range rules.Root.Children {
		// It may turn out to differ, and by then the plan cannot become a replacement.
		if !value.Field(req.Config.Raw, a.Name).IsFullyKnown() && !rules.Unsent(a) && !a.Declares("CreateOnly") {
			paths.Append(path.Root(a.Name))
		}
	}
	return slices.DeleteFunc(paths, func(p path.Path) bool {
		a := find(rules.Root, p)
		return a == nil || a.WriteOnly || neverSeen(rules, a, req.State.Raw)
	})
}

// neverSeen reports whether state lacks a secret that the object may well have, as after
// an import. That is no reason to destroy it.
func neverSeen(rules *engine.Compiled, a *attribute, prior tftypes.Value) bool {
	return a.Sensitive && !a.WriteOnly && rules.Claimed(a) && valueOf(a, prior).IsNull()
}
