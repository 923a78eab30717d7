package engine

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/providerkit/providerkit/internal/value"
)

// Create runs the author's Create, then the rules on the state that it left.
func (e *Engine) Create(ctx context.Context, author resource.Resource, req resource.CreateRequest, resp *resource.CreateResponse) {
	c := e.begin(ctx, tfsdk.State{Schema: req.Plan.Schema}, &resp.Diagnostics)
	c.config, c.plan = req.Config.Raw, req.Plan.Raw
	if c.hasRules() {
		c.record.Created, c.dirty = true, true
	}
	author.Create(ctx, req, resp)
	c.finish(&resp.State, resp.Private)
}

// Update runs the author's Update, then the rules on the state that it left.
func (e *Engine) Update(ctx context.Context, author resource.Resource, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	c := e.begin(ctx, req.State, &resp.Diagnostics)
	c.config, c.plan = req.Config.Raw, req.Plan.Raw
	if c.hasRules() {
		if !c.load(req.Private) {
			return
		}
		c.value, c.dirty = c.plan, c.damaged
		ctx = c.lend(ctx)
	}
	author.Update(ctx, req, resp)
	c.finish(&resp.State, resp.Private)
}

func (c *call) finish(state *tfsdk.State, to private) {
	c.scrub()
	if c.value = state.Raw; !value.Present(c.value) {
		return
	}
	if c.diags.HasError() {
		c.failAdditions()
		c.each(Rule.Failed)
	} else {
		c.restoreOrder()
		c.each(Rule.Applied)
		c.dropOrphans()
	}
	c.dropIntents()
	c.save(to)
	c.clean()
	state.Raw = c.value
}

// failAdditions lets rules record their doubts about the objects that the plan
// adds. Those are seldom in the state of a failed Update, but the server may have them.
func (c *call) failAdditions() {
	stored := c.value
	c.value = c.plan
	c.each(func(r Rule, s Slot) {
		if s.Added() && !s.Creating() {
			r.Failed(s)
		}
	})
	c.value = stored
}

// clean makes a state fit to store. The framework removes write-only values
// only if all goes well, so an error would put them in OpenTofu's state file and
// make Terraform lose the object. Unknown values would add a "provider bug" error.
func (c *call) clean() {
	failed := c.diags.HasError()
	c.walk(false, func(s Slot) {
		switch {
		case s.WriteOnly:
			s.SetNull()
		case !failed, s.nesting != flat && s.Value.IsKnown() && !hasUnknownElement(s), s.Value.IsFullyKnown():
		case s.object.guessed:
			s.SetNull()
		default:
			s.Set(s.Prior)
		}
	})
}

func hasUnknownElement(s Slot) bool {
	return slices.ContainsFunc(s.split(s.Value), func(e element) bool { return !e.value.IsKnown() })
}

// Read runs the author's Read, then the rules on the state that it left.
func (e *Engine) Read(ctx context.Context, author resource.Resource, req resource.ReadRequest, resp *resource.ReadResponse) {
	c := e.begin(ctx, req.State, &resp.Diagnostics)
	if !c.hasRules() {
		author.Read(ctx, req, resp)
		return
	}
	if !c.load(req.Private) {
		return
	}
	c.dropIntents()
	c.value = c.prior
	author.Read(c.lend(ctx), req, resp)
	c.scrub()
	if c.value = resp.State.Raw; !value.Present(c.value) || c.diags.HasError() {
		return
	}
	c.restoreOrder()
	c.each(Rule.Refreshed)
	c.dropOrphans()
	c.save(resp.Private)
	resp.State.Raw = c.value
}
