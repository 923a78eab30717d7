package engine

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// This file has what package lifecycle needs in order to write a resource's methods.

// Hooks are embedded in a resource. Methods could not do their work, since the author's would hide them.
type Hooks struct {
	plan    PlanFunc // It runs after the resource's ModifyPlan.
	revises bool     // Update reads the object and calls [Revised], so the engine need not read it first.
}

// A PlanFunc is a ModifyPlan that is given the resource's rules.
type PlanFunc = func(context.Context, *Compiled, resource.ModifyPlanRequest, *resource.ModifyPlanResponse)

// NewHooks returns hooks with these fields.
func NewHooks(plan PlanFunc, revises bool) Hooks { return Hooks{plan, revises} }

func (h Hooks) engineHooks() Hooks { return h }

func hooksOf(r resource.Resource) (none Hooks) {
	if outer, ok := r.(interface{ Inner() resource.Resource }); ok {
		r = outer.Inner()
	}
	if h, ok := r.(interface{ engineHooks() Hooks }); ok {
		return h.engineHooks()
	}
	return none
}

// planning returns the resource's ModifyPlan followed by its hook, and whether it has either.
func (c *Compiled) planning(r resource.Resource) (resource.ResourceWithModifyPlan, bool) {
	own, has := r.(resource.ResourceWithModifyPlan)
	if hook := hooksOf(r).plan; hook != nil {
		return hooked{r, own, hook, c}, true
	}
	return own, has
}

type hooked struct {
	resource.Resource
	own   resource.ResourceWithModifyPlan // may be nil
	hook  PlanFunc
	rules *Compiled
}

func (h hooked) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if h.own != nil {
		h.own.ModifyPlan(ctx, req, resp)
	}
	if !resp.Diagnostics.HasError() {
		h.hook(ctx, h.rules, req, resp)
	}
}

// CompiledIn returns the rules of the Create, Read or Update that ctx belongs to, or nil.
func CompiledIn(ctx context.Context) (compiled *Compiled) {
	accessIn(ctx).use(func(c *call) bool {
		compiled = c.Compiled
		return true
	})
	return compiled
}

// Preview returns the state that the Read of ctx would leave if it stored answer. It
// records nothing.
func Preview(ctx context.Context, answer tftypes.Value) tftypes.Value {
	accessIn(ctx).use(func(c *call) bool {
		if c.reading && c.hasWork() {
			answer = c.scratch().refresh(answer)
		}
		return true
	})
	return answer
}

// PlannedChanges is [Changes] while the update is being planned. It passes over unknown
// values, and its word on write-only ones means nothing.
func (c *Compiled) PlannedChanges(ctx context.Context, req resource.ModifyPlanRequest, plan tftypes.Value) (paths path.Paths) {
	planning := c.begin(ctx, req.State.Raw, new(diag.Diagnostics))
	planning.config, planning.plan = req.Config.Raw, plan
	planning.request = modifierRequest{req.Config, req.Plan, req.State, req.Private}
	planning.load(req.Private)
	planning.tree = c.Plan(ctx, planning.config, planning.prior, plan)
	planning.survive(func() { paths = planning.changes() })
	return paths
}

// Unsent reports whether the API is never sent the attribute.
func (c *Compiled) Unsent(a *attribute) bool { return c.unsent[a] }

// Claimed reports whether a rule may write the attribute, or anything in it.
func (c *Compiled) Claimed(a *attribute) bool {
	return c.claims[a] != nil || a.Holds(func(inner *attribute) bool { return c.claims[inner] != nil })
}

// Imported reports whether ctx is that of the Read which completes an import.
func Imported(ctx context.Context) bool {
	return accessIn(ctx).use(func(c *call) bool { return c.record.Imported })
}
