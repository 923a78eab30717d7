package engine

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// Create runs the author's Create, then the rules on the state that it left.
func (t *Type) Create(ctx context.Context, r resource.Resource, req resource.CreateRequest, resp *resource.CreateResponse) {
	c := t.compiled(ctx, r, req.Plan.Schema).begin(ctx, tftypes.Value{}, &resp.Diagnostics)
	c.config, c.plan = req.Config.Raw, req.Plan.Raw
	c.noteCreated()
	if c.refused(func() { t.checkPlanned(c, req.Plan.Schema, resp.Private) }) || c.refused(func() { c.survive(func() { c.offer(&req) }) }) {
		return
	}
	ctx, a := c.open(ctx)
	r.Create(ctx, req, resp)
	a.close()
	c.store(&resp.State, resp.Private)
}

// Update runs the author's Update, then the rules on the state that it left.
func (t *Type) Update(ctx context.Context, r resource.Resource, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	c := t.compiled(ctx, r, req.Plan.Schema).begin(ctx, req.State.Raw, &resp.Diagnostics)
	c.config, c.plan = req.Config.Raw, req.Plan.Raw
	c.request = modifierRequest{req.Config, req.Plan, req.State, req.Private}
	if c.refused(func() { t.checkPlanned(c, req.Plan.Schema, resp.Private); c.load(req.Private) }) ||
		c.refused(func() { c.survive(func() { c.catchUp(r, req); c.handOver(&req) }) }) {
		c.scrub(c.config, c.prior, c.plan)
		return
	}
	ctx, a := c.open(ctx)
	if c.hasRules && !direct(req.Private) {
		updates := &t.serving(req.Plan.Schema).updates
		updates.Store(req.Private, a)
		defer updates.Delete(req.Private)
	}
	r.Update(ctx, req, resp)
	late := a.close()
	c.store(&resp.State, resp.Private)
	// These come last, so that an update that worked is stored as one.
	resp.Diagnostics.Append(late...)
}

// Delete runs the author's Delete, whose errors may quote a secret like any others.
func (t *Type) Delete(ctx context.Context, r resource.Resource, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	r.Delete(ctx, req, resp)
	t.scrubbed(ctx, r, req.State.Schema, &resp.Diagnostics, req.State.Raw, resp.State.Raw)
}

// refused reports whether the checks add an error of their own.
func (c *call) refused(checks func()) bool {
	before := c.diags.ErrorsCount()
	checks()
	return c.diags.ErrorsCount() > before
}

// store takes the state that Create or Update left through the stages of an apply.
// Each runs whatever the last did, since the state must be fit to store in the end.
func (c *call) store(state *tfsdk.State, to private) {
	defer c.scrub(c.config, c.prior, c.plan, state.Raw) // The last may have a secret that the server has just made.
	if !value.Present(state.Raw) {
		return
	}
	c.tree = c.Answer(c.ctx, c.config, c.prior, c.plan, state.Raw)
	succeeded := !c.diags.HasError()
	stages := []func(){c.doubtAdditions, func() { c.run(failed) }}
	if succeeded {
		stages = []func(){c.restoreOrder, c.keepEquivalent, func() { c.run(applied) }}
	}
	c.survive(func() { c.restoreOmitted(succeeded) })
	for _, stage := range append(stages, c.dropUnknowns, func() { c.run(stored) }, func() { c.readdress(succeeded) }) {
		c.survive(stage)
	}
	c.dropIntents()
	c.record.Imported = false
	c.save(to)
	c.dropInherited(to)
	state.Raw = c.withoutWriteOnly(c.tree.Value())
}

// doubtAdditions lets rules record their doubts about the objects that the plan
// adds. Those are seldom in the state of a failed Update, but the server may have them.
func (c *call) doubtAdditions() {
	if c.prior.IsNull() {
		return
	}
	for _, r := range c.collect(c.Answer(c.ctx, c.config, c.prior, c.plan, c.plan), failed) {
		if r.object.Added() {
			c.note(r)
		}
	}
}

// dropUnknowns gives each unknown value in a failed apply's state its prior value.
// Left there, it would add an error that blames the provider.
func (c *call) dropUnknowns() {
	if !c.diags.HasError() {
		return
	}
	c.tree.Walk(func(p align.Place) bool {
		switch {
		case p.Value.IsFullyKnown():
			return false
		case p.Nesting != schematree.Flat && p.Value.IsKnown() && !slices.ContainsFunc(objectsIn(p.Attribute, p.Value), isUnknown):
			return true
		case p.In.Guessed: // The prior value at this index may be another element's.
			p.Set(tftypes.Value{})
		default:
			p.Set(p.Prior)
		}
		return false
	})
}

func isUnknown(v tftypes.Value) bool { return !v.IsKnown() }

// withoutWriteOnly does what the framework does only if all goes well. After an
// error, OpenTofu would store the values, and Terraform would lose the object.
func (c *call) withoutWriteOnly(state tftypes.Value) tftypes.Value {
	isWriteOnly := func(a *attribute) bool { return a.WriteOnly }
	// With nothing to line it up with, no function of the author's can get in the way.
	tree := c.Answer(c.ctx, tftypes.Value{}, tftypes.Value{}, tftypes.Value{}, state)
	tree.Walk(func(p align.Place) bool {
		if p.WriteOnly {
			p.Set(tftypes.Value{})
		}
		return p.Holds(isWriteOnly)
	})
	return tree.Value()
}
