package engine

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// A verdict settles whether a place has changed, where a comparison of its values would not.
type verdict func(align.Place) (changed, decided bool)

// changed is the one answer to whether a planned value means a change. Changed, the state that
// Update is given and the modifiers that replace an object all go by it.
func (c *call) changed(p align.Place, said verdict) bool {
	if changed, decided := said(p); decided {
		return changed
	}
	relation := c.Relations[p.Attribute]
	switch {
	case !p.Holds(c.special), p.Nesting == schematree.Set && relation.Keys == nil:
		return !relation.Unedited(c.ctx, p.Prior, p.Plan)
	case p.Prior.IsNull() && p.Nesting == schematree.Single && c.onlyForRules(p):
		return holdsChange(p, said)
	case !value.Present(p.Prior), !value.Present(p.Plan):
		// To KeepEmpty, a new object that holds only a write-only value is like none.
		return !relation.Unedited(c.ctx, p.Prior, p.Plan) || holdsChange(p, said)
	}
	objects := p.Objects()
	return len(objects) != len(objectsIn(p.Attribute, p.Prior)) || slices.ContainsFunc(objects, func(o *align.Object) bool {
		if !o.Present() || o.Added() {
			return !o.StaysNull()
		}
		return o.Shifted && !relation.AnyOrder || slices.ContainsFunc(p.Children, func(a *attribute) bool { return c.changed(o.Place(a), said) })
	})
}

// special reports whether a verdict may have something to say of the attribute.
func (c *Compiled) special(a *attribute) bool { return c.claims[a] != nil || c.unsent[a] }

// onlyForRules reports whether an object that state lacks is in the plan only for values that
// rules judge. After an import the server may well have it.
func (c *call) onlyForRules(p align.Place) bool {
	if p.Config.IsNull() {
		return !p.Computed
	}
	return p.Config.IsFullyKnown() && holdsAnything(p.Attribute, p.Config) && !c.visible(p.Attribute, p.Config) && !c.showsDefault(p.Attribute, p.Plan)
}

// showsDefault reports whether a planned value has a Default that the API would show. No rule judges that.
func (c *call) showsDefault(a *attribute, planned tftypes.Value) bool {
	if a.HasDefault() {
		return c.visible(a, planned)
	}
	return a.Nesting != schematree.Flat && slices.ContainsFunc(objectsIn(a, planned), func(object tftypes.Value) bool {
		return slices.ContainsFunc(a.Children, func(child *attribute) bool { return c.showsDefault(child, value.Field(object, child.Name)) })
	})
}

// holdsChange reports whether the verdict is that anything inside the place has changed.
func holdsChange(p align.Place, said verdict) bool {
	return p.Nesting != schematree.Flat && slices.ContainsFunc(p.Objects(), func(o *align.Object) bool {
		return slices.ContainsFunc(p.Children, func(a *attribute) bool {
			changed, decided := said(o.Place(a))
			return changed && decided || holdsChange(o.Place(a), said)
		})
	})
}

// toTell returns the verdict on what the server has to be told, from the results of the Send stage.
func (c *call) toTell(results []result) verdict {
	due := map[spot]bool{}
	for _, r := range results {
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
	return func(p align.Place) (changed, decided bool) {
		if changed, decided = due[spotOf(p)]; decided {
			return changed, true
		}
		owner := c.owner(p.Attribute)
		return false, owner != nil && owner.Send != nil || p.WriteOnly || c.unsent[p.Attribute]
	}
}

// changes goes into single nested objects, as an update mask does, and takes any
// other value as a whole.
func (c *call) changes() (paths path.Paths) {
	said := c.toTell(c.collect(c.tree, send))
	c.tree.Walk(func(p align.Place) bool {
		if p.Nesting == schematree.Single && !c.special(p.Attribute) && value.Present(p.Prior) && value.Present(p.Plan) {
			return true
		}
		if c.changed(p, said) {
			paths = append(paths, p.ExactPath())
		}
		return false
	})
	return paths
}
