package engine

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/value"
)

// A planner is a call of ModifyPlan.
type planner struct {
	*call
	inner resource.Resource
	req   resource.ModifyPlanRequest
	resp  *resource.ModifyPlanResponse

	outerEdits map[string]tftypes.Value // volatile values that an outer wrapper has planned, by address
	wanted     []result                 // the rules that ask for an update
	forDefault []string                 // the attributes that are to follow a default of the provider's
	replace    path.Paths
}

// ModifyPlan runs the rules around the author's ModifyPlan, if there is one.
//
// The framework has already marked Computed values unknown if, and only if, the
// configuration differs from state. A rule that takes away the only diff, or
// makes the only one, has to redo that, or the user sees a phantom update, or an
// etag that was planned to stay and then changes.
func (t *Type) ModifyPlan(ctx context.Context, r resource.Resource, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	p := &planner{call: t.compiled(ctx, r, req.Plan.Schema).begin(ctx, req.State.Raw, &resp.Diagnostics), inner: r, req: req, resp: resp}
	if p.hasRules && !t.planned.Swap(true) {
		t.serving(req.Plan.Schema).planned.Store(true)
	}
	p.config, p.request = req.Config.Raw, modifierRequest{req.Config, req.Plan, req.State, req.Private}
	defer func() { p.scrub(p.config, p.prior, req.Plan.Raw, resp.Plan.Raw) }()

	if !p.hasWork() || req.Plan.Raw.IsNull() {
		if author, ok := p.planning(r); ok {
			author.ModifyPlan(ctx, req, resp)
		}
		return
	}
	p.through(
		p.start,
		p.suppress,
		p.spareFromDefaults(p.decide, p.propose, p.replaceAsAsked),
		p.checkSize,
		p.finish,
	)
}

func (p *planner) start() {
	p.load(p.req.Private)
	p.dropIntents()
	// An outer wrapper that plans first leaves its edits in the response.
	planned := p.resp.Plan.Raw
	if !value.Present(planned) {
		planned = p.req.Plan.Raw
	}
	p.edit(planned)
	p.findOuterEdits()
}

func (p *planner) edit(plan tftypes.Value) { p.tree = p.Plan(p.ctx, p.config, p.prior, plan) }

// suppress takes out of the plan what is no change to the server.
func (p *planner) suppress() {
	if p.prior.IsNull() {
		return
	}
	// The core and the framework both lose track of a set's elements over their Computed
	// values, and then see a diff where there is none.
	phantom := p.computedInSets && !value.Equal(p.prior, p.tree.Value())
	if p.computedInSets {
		p.mendDefaults()
	}
	hidden := p.hideEquivalentEdits()
	_, suppressed := p.judge(suppress)
	if (phantom || hidden || suppressed) && p.idle(p.tree) {
		p.edit(p.prior)
		p.rerunModifiers()
	}
}

func (p *planner) decide() {
	if p.prior.IsNull() {
		return
	}
	results, _ := p.judge(decide)
	p.noteReplacements(results)
	for _, r := range results {
		if r.ForDefault {
			p.forDefault = append(p.forDefault, r.Subject.Name)
		}
		if r.Update {
			p.wanted = append(p.wanted, r)
		}
	}
	// A secret that was not compared would look as if it had to be sent.
	if p.ctx.Err() != nil {
		p.diags.AddError("Plan Cancelled", fmt.Sprintf("The plan was stopped before it was complete: %s.", context.Cause(p.ctx)))
	}
}

func (p *planner) finish() {
	plan := p.tree.Value()
	if len(p.replace) == 0 && len(p.wanted) > 0 && value.Equal(plan, p.prior) {
		for _, r := range p.wanted {
			place := r.object.Place(r.Subject)
			p.diags.AddAttributeWarning(place.Path(), "Change Cannot Be Planned", fmt.Sprintf(
				"%s needs to be sent, but no attribute can show that in a plan, so it waits for the resource's next update. %s", place.Address(), r.Remedy))
		}
	}
	p.resp.Plan.Raw = plan
	p.resp.RequiresReplace.Append(p.replace...)
	p.save(p.resp.Private)
}

func (p *planner) noteReplacements(results []result) {
	for _, r := range results {
		for _, a := range r.Replace {
			p.replaceFor(r.object.Place(a))
		}
	}
}

func (p *planner) replaceFor(place align.Place) {
	p.replace.Append(place.Path())
	if place.In.Shifted {
		// The core ignores a path whose value is unchanged at the same index.
		outermost := place.Attribute
		for outermost.Parent.Parent != nil {
			outermost = outermost.Parent
		}
		p.replace.Append(path.Root(outermost.Name))
	}
}
