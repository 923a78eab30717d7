package engine

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// ModifyPlan runs the rules around the author's ModifyPlan, if author is not nil.
//
// The framework has already marked Computed values unknown if, and only if, the
// configuration differs from state. A rule that takes away the only diff, or
// makes the only one, has to redo that, or the user sees a phantom update, or an
// etag that was planned to stay and then changes.
func (e *Engine) ModifyPlan(ctx context.Context, author resource.ResourceWithModifyPlan, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	c := e.begin(ctx, req.State, &resp.Diagnostics)
	if !c.hasRules() || req.Plan.Raw.IsNull() {
		if author != nil {
			author.ModifyPlan(ctx, req, resp)
		}
		return
	}
	c.planning, c.config, c.value = true, req.Config.Raw, req.Plan.Raw

	if !c.prior.IsNull() {
		if !c.load(req.Private) {
			return
		}
		c.dropIntents()
		if c.each(Rule.Suppress) && c.idle(c.value) {
			c.value = c.prior
			c.rerunModifiers(req)
		}
		c.each(Rule.Decide)
	}
	decided, asked := c.value, resp.RequiresReplace

	propose := func(asUpdate bool) {
		c.value = decided
		if asUpdate && c.idle(c.value) {
			c.markUnknown()
			c.rerunModifiers(req)
		}
		c.each(Rule.Propose)
		if author != nil && !resp.Diagnostics.HasError() {
			req.Plan.Raw = c.value
			resp.Plan, resp.RequiresReplace = req.Plan, asked
			author.ModifyPlan(ctx, req, resp)
			c.value = resp.Plan.Raw
		}
		c.updating = asUpdate || !value.Equal(c.value, c.prior)
	}
	propose(len(c.wishes) > 0)
	if c.updating && c.wary && len(c.wishes) == 0 && c.idle(decided) {
		// The author's code made the only diff. If a rule wants the update too when
		// the core plans again, the values that it makes unknown must be so already.
		propose(true)
	}
	if resp.Diagnostics.HasError() {
		return
	}

	for more := true; more; { // One unknown value may be the input of another.
		more = c.each(Rule.Widen)
	}
	if len(c.wishes) > 0 && len(c.replace) == 0 && value.Equal(c.value, c.prior) {
		for _, w := range c.wishes {
			w.slot.Warn("Change Cannot Be Planned", fmt.Sprintf(
				"%s needs to be sent, but no attribute can show that in a plan, so it waits for the resource's next update. %s", w.slot.Address(), w.remedy))
		}
	}
	resp.Plan.Raw = c.value
	resp.RequiresReplace.Append(c.replace...)
	c.save(resp.Private)
}

// idle reports whether a plan differs from state only in volatile values.
func (c *call) idle(plan tftypes.Value) bool {
	trial := *c
	trial.value = plan
	trial.walk(false, func(s Slot) {
		switch {
		case s.Volatile() && !s.wasConfigured():
			s.Set(s.Prior)
		case s.nesting == inSet && s.keys == nil && s.Config.IsFullyKnown() && mayBecome(s.Value, s.Prior):
			s.Set(s.Prior)
		}
	})
	return value.Equal(trial.value, c.prior)
}

// wasConfigured reports whether the prior value of a nested attribute holds
// something that only a user can set. The core then takes its absence from the
// configuration as a change, even though the attribute is Computed.
func (s Slot) wasConfigured() bool {
	if !s.Optional || s.nesting == flat {
		return false
	}
	for _, e := range s.split(s.Prior) {
		for _, child := range s.children {
			inner := Slot{Attribute: child, Prior: field(e.value, child.Name)}
			if !child.Computed && !inner.Prior.IsNull() || inner.wasConfigured() {
				return true
			}
		}
	}
	return false
}

// mayBecome reports whether planned equals prior wherever it is known.
func mayBecome(planned, prior tftypes.Value) bool {
	if !value.Present(planned) || !value.Present(prior) {
		return !planned.IsKnown() || value.Equal(planned, prior)
	}
	return value.Alike(planned, prior, func(_ value.Step, a, b tftypes.Value) bool { return mayBecome(a, b) })
}

// markUnknown does what the framework does once it sees a diff.
func (c *call) markUnknown() {
	c.walk(false, func(s Slot) {
		if s.Volatile() && !s.unmatched() {
			s.SetUnknown()
		}
	})
}

// unmatched reports whether the slot is in a set without a key, where neither
// the engine nor the framework can find an element's configuration.
func (s Slot) unmatched() bool {
	for o := s.object; o.parent != nil; o = o.parent {
		if o.key == "" {
			return true
		}
	}
	return false
}
