package engine

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// ToSend returns an Update's plan as the rules want it sent.
func ToSend(ctx context.Context, req resource.UpdateRequest) tftypes.Value {
	toSend := req.Plan.Raw
	sending(ctx, req, "PlanToSend", func(c *call) {
		c.run(send)
		toSend = c.tree.Value()
	})
	return toSend
}

// Changes returns the paths at which an Update has something to tell the server.
func Changes(ctx context.Context, req resource.UpdateRequest) (paths path.Paths) {
	find := func(c *call) { paths = c.changes() }
	if !sending(ctx, req, "Changed", find) {
		// A resource that is not wrapped still has its custom types.
		s, _ := req.Plan.Schema.(schema.Schema)
		compiled, _, _ := Compile(ctx, s, nil)
		c := compiled.begin(ctx, req.State.Raw, new(diag.Diagnostics))
		c.tree = c.Plan(ctx, req.Config.Raw, c.prior, req.Plan.Raw)
		find(c)
	}
	return paths
}

// sending calls f with a copy of the Update's call, whose tree has the plan in req.
// It reports whether there is such a call.
func sending(ctx context.Context, req resource.UpdateRequest, function string, f func(*call)) bool {
	a, foreign := accessIn(ctx), false
	// With another context the rules would not run, and a secret would be sent again.
	if t := typeOf(req.Plan.Schema); t != nil {
		if own, ok := t.updates.Load(req.Private); ok && own != a {
			a, foreign = own.(*access), true
		}
	}
	return a.use(func(c *call) bool {
		if c.reading || c.prior.IsNull() {
			return false
		}
		if foreign {
			a.late.Append(mistake.New("planmodifiers.%s was given a context that does not come from the one that Update got: pass that, or one made from it.", function))
		}
		copied := *c
		copied.diags, copied.tree = &a.late, c.Plan(c.ctx, c.config, c.prior, req.Plan.Raw)
		copied.survive(func() { f(&copied) })
		return true
	})
}

// changes goes into single nested objects, as an update mask does, and takes any
// other value as a whole.
func (c *call) changes() (paths path.Paths) {
	due := map[spot]bool{}
	for _, r := range c.collect(c.tree, send) {
		if r.Update {
			due[spotOf(r.object.Place(r.Subject))] = true
		}
		for _, w := range r.Writes {
			// What a rule withholds from the server is no change to it.
			if r.claimed(w.To).Kind == rule.Overrule {
				due[spotOf(r.object.Place(w.To))] = false
			}
		}
	}
	c.tree.Walk(func(p align.Place) bool {
		if p.Nesting == schematree.Single && c.claims[p.Attribute] == nil && !c.unsent[p.Attribute] && !p.Volatile() && value.Present(p.Prior) && value.Present(p.Plan) {
			return true
		}
		if c.changed(p, due) {
			paths = append(paths, p.ExactPath())
		}
		return false
	})
	return paths
}

func (c *call) changed(p align.Place, due map[spot]bool) bool {
	if said, ok := due[spotOf(p)]; ok {
		return said
	}
	relation := c.Relations[p.Attribute]
	switch owner := c.owner(p.Attribute); {
	case owner != nil && owner.Send != nil, p.WriteOnly, c.unsent[p.Attribute]:
		return false
	case !p.Holds(func(a *attribute) bool { return c.claims[a] != nil || c.unsent[a] }), p.Nesting == schematree.Set && relation.Keys == nil:
		return !relation.Unedited(c.ctx, p.Prior, p.Plan)
	case !value.Present(p.Prior), !value.Present(p.Plan):
		// To KeepEmpty, a new object that holds only a write-only value is like none.
		return !relation.Unedited(c.ctx, p.Prior, p.Plan) || holdsDue(p, due)
	}
	objects := p.Objects()
	return len(objects) != len(objectsIn(p.Attribute, p.Prior)) || slices.ContainsFunc(objects, func(o *align.Object) bool {
		if !o.Present() || o.Added() {
			return !o.StaysNull()
		}
		return o.Shifted && !relation.AnyOrder || slices.ContainsFunc(p.Children, func(a *attribute) bool { return c.changed(o.Place(a), due) })
	})
}

// holdsDue reports whether a rule wants anything inside the place sent.
func holdsDue(p align.Place, due map[spot]bool) bool {
	return p.Nesting != schematree.Flat && slices.ContainsFunc(p.Objects(), func(o *align.Object) bool {
		return slices.ContainsFunc(p.Children, func(a *attribute) bool { return due[spotOf(o.Place(a))] || holdsDue(o.Place(a), due) })
	})
}
