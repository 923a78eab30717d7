package engine

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"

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
		mended := c.mendDefaults()
		if (c.each(Rule.Suppress) || mended) && c.idle(c.value) {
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
