package engine

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// idle reports whether a planned object differs from state only in values that the provider has
// chosen. That is the framework's exact test for a diff, where [call.changed] goes by meaning.
func (c *call) idle(o *align.Object) bool {
	return !o.Added() && o.Present() && !slices.ContainsFunc(o.Of.Children, func(a *attribute) bool { return !c.unchanged(o.Place(a)) })
}

func (c *call) unchanged(p align.Place) bool {
	switch {
	case p.Volatile() && !wasConfigured(p.Attribute, p.Prior), value.Equal(p.Prior, p.Value):
		return true
	case p.Config.IsNull() && p.HasDefault() && value.Equal(p.Prior, p.Default(c.ctx)):
		return true // Only a plan modifier can have moved it.
	case p.Nesting == schematree.Flat, !value.Present(p.Prior), !value.Present(p.Value):
		return false
	case p.Nesting == schematree.Set && c.Relations[p.Attribute].Keys == nil:
		return p.Config.IsFullyKnown() && mayBecome(p.Value, p.Prior)
	}
	objects := p.Objects()
	return len(objects) == len(objectsIn(p.Attribute, p.Prior)) &&
		!slices.ContainsFunc(objects, func(o *align.Object) bool { return o.Shifted || !o.StaysNull() && !c.idle(o) })
}

// objectsIn returns the objects in a value of a nested attribute.
func objectsIn(a *attribute, v tftypes.Value) (objects []tftypes.Value) {
	switch {
	case !value.Present(v):
		return nil
	case a.Nesting == schematree.Single:
		return []tftypes.Value{v}
	}
	for _, entry := range value.Fields(v) {
		objects = append(objects, entry)
	}
	return append(objects, value.Elements(v)...)
}

// wasConfigured reports whether the prior value of a nested attribute holds
// something that only a user can set. The core then takes its absence from the
// configuration as a change, even though the attribute is Computed.
func wasConfigured(a *attribute, prior tftypes.Value) bool {
	return a.Optional && a.Nesting != schematree.Flat && slices.ContainsFunc(objectsIn(a, prior), func(object tftypes.Value) bool {
		return slices.ContainsFunc(a.Children, func(child *attribute) bool {
			inner := value.Field(object, child.Name)
			return !child.Computed && !inner.IsNull() || wasConfigured(child, inner)
		})
	})
}

// mayBecome reports whether planned equals prior wherever it is known.
func mayBecome(planned, prior tftypes.Value) bool {
	if !value.Present(planned) || !value.Present(prior) {
		return !planned.IsKnown() || value.Equal(planned, prior)
	}
	return value.Alike(planned, prior, func(_ value.Step, a, b tftypes.Value) bool { return mayBecome(a, b) })
}

// markUnknown does what the framework does once it sees a diff. It leaves the values that have been planned to change.
func (p *planner) markUnknown() {
	var marked []align.Place
	p.tree.Walk(func(place align.Place) bool {
		if place.Volatile() && !place.In.Unmatched && value.Equal(place.Prior, place.Value) {
			place.Set(value.Unknown())
			marked = append(marked, place)
		}
		return true
	})
	p.request.Plan.Raw = p.tree.Value()
	for _, place := range marked {
		p.renew(place)
	}
	p.tree.Settle()
}
