package engine

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/providerkit/providerkit/internal/value"
)

// This file is about what rules take from the provider's own settings.

// spareFromDefaults runs stages, and runs them again with the object pinned if a default of the
// provider's has led to a replacement. Only a plan shows what the author's ModifyPlan replaces for.
func (p *planner) spareFromDefaults(stages ...func()) func() {
	return func() {
		start, undo := p.tree.Value(), p.checkpoint()
		if p.through(stages...); p.forDefault == nil {
			return
		}
		// If a pinned object is replaced all the same, the default was not the reason.
		for _, pinned := range []bool{true, false} {
			if p.diags.HasError() || !p.replacing() {
				return
			}
			undo()
			p.dropIntents()
			p.edit(start)
			p.pinned, p.wanted, p.forDefault = pinned, nil, nil
			p.through(stages...)
		}
	}
}

// replacing reports whether the plan so far needs a new object. The core passes over an attribute that looks
// unchanged, as a map with new defaults under it does, but the API could no more update that than any other.
func (p *planner) replacing() bool {
	plan := p.tree.Value()
	return slices.ContainsFunc(slices.Concat(p.replace, p.resp.RequiresReplace), func(at path.Path) bool {
		for _, step := range at.Steps() {
			name, _ := step.(path.PathStepAttributeName)
			return slices.Contains(p.forDefault, string(name)) || !value.Equal(value.Field(p.prior, string(name)), value.Field(plan, string(name)))
		}
		return true
	})
}

// offer edits a Create's plan to be what is sent.
func (c *call) offer(req *resource.CreateRequest) {
	if slices.ContainsFunc(c.Bindings, func(b *Binding) bool { return b.Offer != nil }) {
		c.tree = c.Plan(c.ctx, c.config, c.prior, c.plan)
		c.run(offer)
		req.Plan.Raw = c.tree.Value()
	}
}
