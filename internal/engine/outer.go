package engine

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/internal/value"
)

// This file is about the wrappers that a provider puts round ours.

// findOuterEdits notes the volatile values that an outer wrapper has planned,
// because the stages reset those. They count as the work of the author's ModifyPlan.
func (p *planner) findOuterEdits() {
	note := func(place align.Place) {
		if address, ok := place.Stored(); ok {
			p.outerEdits = union(p.outerEdits, map[string]tftypes.Value{address: place.Value})
		}
	}
	if planned := p.tree.Value(); !value.Shared(planned, p.req.Plan.Raw) {
		p.Answer(p.ctx, p.config, p.prior, p.req.Plan.Raw, planned).Walk(func(place align.Place) bool {
			edited := !value.Identical(place.Plan, place.Value)
			if edited && place.Volatile() {
				note(place)
			}
			return edited
		})
	}
	// The wrapper may have edited the request too. But with no plan modifiers, nothing
	// else can have given a volatile attribute a new value.
	for _, a := range p.Root.Children {
		if !a.ProviderChooses() || a.HasModifiers() || len(a.Children) > 0 {
			continue
		}
		if place := p.tree.Place(a); place.Volatile() && place.Value.IsKnown() && !value.Equal(place.Prior, place.Value) {
			note(place)
		}
	}
}

func (p *planner) restoreOuterEdits() {
	if p.outerEdits == nil {
		return
	}
	p.tree.Walk(func(place align.Place) bool {
		address, _ := place.Stored()
		planned, edited := p.outerEdits[address]
		if edited {
			place.Set(planned)
		}
		return !edited
	})
}

// HiddenPlan completes a sentence that begins with the resource.
const HiddenPlan = "has rules, but a wrapper round providerkit.Wrap does not pass ModifyPlan on to it, so they have no effect on a plan: " +
	"give that wrapper a ModifyPlan method that calls the inner resource's, or put providerkit.Wrap outside it"

// checkPlanned finds an outer wrapper that hides ModifyPlan. The core plans again
// in the process that applies, so by now the method must have been called.
func (t *Type) checkPlanned(c *call, requestSchema any, p private) {
	if !c.hasRules || direct(p) || t.planned.Load() || t.serving(requestSchema).planned.Load() {
		return
	}
	d := mistake.New("This resource %s.", HiddenPlan)
	if len(c.askedAgain) > 0 || slices.ContainsFunc(c.Bindings, func(b *Binding) bool { return b.NeedsPlan }) {
		c.diags.Append(d)
		return
	}
	// The plan was only noisier than it should have been.
	c.diags.Append(diag.NewWarningDiagnostic(d.Summary(), d.Detail()))
}
