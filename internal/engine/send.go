package engine

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// handOver edits an Update's request so that both plain ways to write one are right. Its plan
// is what to send, and its state differs from that only where the server has to be told.
func (c *call) handOver(req *resource.UpdateRequest) {
	if c.handed = c.plan; !c.hasWork() {
		return
	}
	c.tree = c.Plan(c.ctx, c.config, c.prior, c.plan)
	closeUnused := c.openUnwritten()
	results, _ := c.run(send)
	closeUnused()
	c.handed = c.tree.Value()
	c.beside = c.stateBeside(results)
	req.Plan.Raw, req.State.Raw = c.handed, c.beside
}

// stateBeside returns the state to compare with the plan that is sent, which is in the tree.
func (c *call) stateBeside(results []result) tftypes.Value {
	said, unedited, withheld := c.toTell(results), map[spot]*tftypes.Value{}, map[spot]bool{}
	for _, r := range results {
		unedited[spotOf(r.object.Place(r.Subject))] = r.Unedited
		for _, w := range r.Writes {
			withheld[spotOf(r.object.Place(w.To))] = r.claimed(w.To).Kind == rule.Overrule
		}
	}

	edits := map[string]tftypes.Value{}
	c.tree.Walk(func(p align.Place) bool {
		address, ok := p.Stored()
		owner, bothThere := c.owner(p.Attribute), value.Present(p.Prior) && value.Present(p.Value)
		subject := owner != nil && owner.Send != nil && owner.Subject == p.Attribute
		switch _, decided := said(p); {
		case !ok || p.In.New:
		case decided && !subject && !withheld[spotOf(p)]: // No request has it, and Update may need the prior one.
		case !decided && bothThere && p.Nesting != schematree.Flat && (p.Holds(c.special) || !p.Value.IsFullyKnown()):
			return true
		case c.changed(p, said):
			if was := unedited[spotOf(p)]; was != nil {
				edits[address] = *was
			}
			return !decided && bothThere
		case p.Value.IsKnown() && !value.Identical(p.Prior, p.Value):
			edits[address] = value.WithoutUnknowns(p.Value)
		}
		return false
	})
	if len(edits) == 0 {
		return c.prior
	}

	return eachAt(c, edits, c.prior, func(address string, p align.Place) { p.Set(edits[address]) })
}

// TookPlan notes that an Update has asked for the whole plan to send.
func TookPlan(ctx context.Context, req resource.UpdateRequest) {
	updateOf(ctx, req, func(c *call) { c.tookPlan = true })
}

// Changes returns the paths at which an Update has something to tell the server.
func Changes(ctx context.Context, req resource.UpdateRequest) (paths path.Paths) {
	wrapped := updateOf(ctx, req, func(c *call) {
		c.tookChanges = true
		// What the rules have withheld from the plan must not look removed. The author's own edits count.
		copied, plan := *c, c.plan
		if !value.Shared(req.Plan.Raw, c.handed) {
			plan = value.Rebase(c.plan, c.handed, req.Plan.Raw)
		}
		copied.diags = new(diag.Diagnostics) // The same steps have run already, for the plan that Update was given.
		copied.tree = c.Plan(c.ctx, c.config, c.prior, plan)
		copied.survive(func() { paths = copied.changes() })
	})
	if wrapped {
		return paths
	}
	// A resource that is not wrapped still has its custom types.
	s, _ := req.Plan.Schema.(schema.Schema)
	compiled, _, _ := Compile(ctx, s, nil)
	c := compiled.begin(ctx, req.State.Raw, new(diag.Diagnostics))
	c.request = modifierRequest{req.Config, req.Plan, req.State, req.Private}
	c.tree = c.Plan(ctx, req.Config.Raw, c.prior, req.Plan.Raw)
	return c.changes()
}

// updateOf calls f with the Update that a request belongs to, and reports whether there is one.
// The request's private state finds it even if the context is another.
func updateOf(ctx context.Context, req resource.UpdateRequest, f func(*call)) bool {
	a := accessIn(ctx)
	if t := typeOf(req.Plan.Schema); t != nil {
		if own, ok := t.updates.Load(req.Private); ok {
			a = own.(*access)
		}
	}
	return a.use(func(c *call) bool {
		if c.reading || c.prior.IsNull() {
			return false
		}
		f(c)
		return true
	})
}
