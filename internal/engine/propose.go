package engine

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// propose plans the values that the provider chooses. If an idle plan proves to be an
// update, whoever made it one, it is planned again as the framework plans any other.
func (p *planner) propose() {
	if p.prior.IsNull() || !p.idle(p.tree) {
		p.complete()
		return
	}
	if len(p.wanted) == 0 {
		decided, undo := p.tree.Value(), p.checkpoint()
		if p.complete(); !p.updating || p.diags.HasError() {
			return
		}
		undo()
		p.edit(decided)
	}
	p.markUnknown()
	p.complete()
}

// checkpoint returns a function that takes back the warnings and replacements added since.
func (p *planner) checkpoint() (undo func()) {
	diags, asked, replace := slices.Clip(*p.diags), slices.Clip(p.resp.RequiresReplace), slices.Clip(p.replace)
	return func() { *p.diags, p.resp.RequiresReplace, p.replace = diags, asked, replace }
}

// maxRounds bounds the calls of a ModifyPlan whose answer depends on what it is shown.
const maxRounds = 4

// complete runs Propose, the author's ModifyPlan and Widen. ModifyPlan is shown as unknown
// what is going to be. Its own edits may change which values those are, and then it runs again.
func (p *planner) complete() {
	p.keepByKey()
	p.run(propose)
	p.restoreOuterEdits()
	author, ok := p.planning(p.inner)
	if !ok {
		p.widen()
		return
	}

	proposed, undo := p.tree.Value(), p.checkpoint()
	p.widen()
	widened := p.replace
	for round, shown := 1, p.tree.Value(); !p.diags.HasError(); round++ {
		undo()
		planned := p.show(author, shown)
		if round == 1 && value.Shared(planned, shown) {
			p.replace = widened
			return
		}
		p.edit(value.Rebase(proposed, shown, planned))
		p.widen()
		next := value.Rebase(shown, planned, p.tree.Value())
		if round == maxRounds || value.Identical(next, shown) {
			return
		}
		shown = next
	}
}

// show returns what the author's ModifyPlan makes of a plan.
func (p *planner) show(author resource.ResourceWithModifyPlan, plan tftypes.Value) tftypes.Value {
	req := p.req
	req.Plan.Raw = plan
	p.resp.Plan = req.Plan
	author.ModifyPlan(p.ctx, req, p.resp)
	return p.resp.Plan.Raw
}

func (p *planner) widen() {
	p.updating = len(p.wanted) > 0 || !value.Equal(p.tree.Value(), p.prior)
	for more := true; more && !p.diags.HasError(); { // One unknown value may be the input of another.
		var results []result
		results, more = p.run(widen)
		p.noteReplacements(results)
	}
}
