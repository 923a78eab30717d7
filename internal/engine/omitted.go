package engine

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// This file is about objects that are null although a rule has something to keep in them.

// restoreOmitted puts back an object that the API has left out because it had nothing to show
// of it. After an apply that worked, the object is the planned one, and otherwise the prior one.
func (c *call) restoreOmitted(applied bool) {
	if len(c.mayBeOmitted) == 0 {
		return
	}
	c.tree.Walk(func(p align.Place) bool {
		if !c.mayBeOmitted[p.Attribute] || c.owner(p.Attribute) != nil || !p.Value.IsKnown() || p.In.Unmatched {
			return false
		}
		model := p.Prior
		if applied && (p.Plan.IsKnown() || wasConfigured(p.Attribute, p.Prior)) {
			model = p.Plan
		}
		switch {
		case len(objectsIn(p.Attribute, p.Value)) > 0:
			c.checkAnswered(p, applied)
		case len(objectsIn(p.Attribute, model)) == 0:
		case !p.Configurable() && p.Nesting == schematree.Single:
			p.Set(c.onlyHidden(p.Attribute, model)) // No plan could bring a generated secret back.
		case c.visible(p.Attribute, model), c.reading && slices.Contains(c.record.Answered, p.String()):
		default:
			p.Set(value.WithoutUnknowns(model))
			c.noteAnswered(p.Attribute, false)
		}
		return true
	})
}

// checkAnswered is for an object that the author's code has stored.
func (c *call) checkAnswered(p align.Place, applied bool) {
	switch {
	case !c.reading && p.Plan.IsNull() && c.unwritten(p):
		p.Set(tftypes.Value{}) // Update has stored the plan that it was given to send.
	case c.visible(p.Attribute, p.Value):
	case c.reading && !value.Equal(p.Prior, p.Value):
		c.noteAnswered(p.Attribute, true) // A Read that keeps the prior object would prove nothing.
	case !c.reading && !applied && !c.prior.IsNull() && p.Configurable() && len(objectsIn(p.Attribute, p.Prior)) == 0:
		p.Set(p.Prior) // The server may lack what a failed Update has added, and no Read could tell.
	}
}

// noteAnswered records whether the API returns such an object when all in it is hidden.
func (c *call) noteAnswered(a *attribute, returns bool) {
	name := a.String()
	if slices.Contains(c.record.Answered, name) == returns {
		return
	}
	c.record.Answered = slices.DeleteFunc(slices.Clone(c.record.Answered), func(other string) bool { return other == name })
	if c.dirty = true; returns {
		c.record.Answered = append(c.record.Answered, name)
	}
}

// visible reports whether an API that has the value would show any of it.
func (c *call) visible(a *attribute, v tftypes.Value) bool {
	switch relation := c.Relations[a]; {
	case !value.Present(v), relation.Unanswered(), relation.Same(c.ctx, v, tftypes.Value{}):
		return false
	case a.Nesting != schematree.Single && !relation.ByPosition:
		return !a.Block || !value.IsEmptyCollection(v)
	}
	return slices.ContainsFunc(objectsIn(a, v), func(object tftypes.Value) bool {
		return slices.ContainsFunc(a.Children, func(child *attribute) bool { return c.visible(child, value.Field(object, child.Name)) })
	})
}

// onlyHidden returns a single nested object without what is visible in it.
func (c *call) onlyHidden(a *attribute, object tftypes.Value) tftypes.Value {
	return value.EditParts(value.WithoutUnknowns(object), func(at value.Step, part tftypes.Value) tftypes.Value {
		switch child := a.Child(at.Name); {
		case !c.visible(child, part):
			return part
		case c.mayBeOmitted[child] && child.Nesting == schematree.Single:
			return c.onlyHidden(child, part)
		}
		return tftypes.Value{}
	})
}

// unwritten reports whether the place is a single nested object that could hold something to
// send, and that the user has not written. One that they are removing does not count.
func (c *call) unwritten(p align.Place) bool {
	return p.Nesting == schematree.Single && c.mayBeOmitted[p.Attribute] && c.owner(p.Attribute) == nil && !c.prior.IsNull() &&
		p.Config.IsNull() && (p.Prior.IsNull() || p.Volatile() && !wasConfigured(p.Attribute, p.Prior))
}

// openUnwritten gives the plan each such object, so that rules can put into it what the server has
// there. The function that it returns takes out again those in which they have put nothing.
func (c *call) openUnwritten() (closeUnused func()) {
	opened := map[spot]tftypes.Value{}
	c.tree.Walk(func(p align.Place) bool {
		if !value.Present(p.Value) && c.unwritten(p) {
			t, _ := p.Type.TerraformType(c.ctx).(tftypes.Object)
			opened[spotOf(p)] = p.Value
			p.Set(blankObject(p.Attribute, t, !p.Value.IsKnown()))
		}
		return c.mayBeOmitted[p.Attribute]
	})
	return func() {
		c.tree.Walk(func(p align.Place) bool {
			if was, ok := opened[spotOf(p)]; ok && !holdsAnything(p.Attribute, p.Value) {
				p.Set(was)
			}
			return len(opened) > 0 && c.mayBeOmitted[p.Attribute]
		})
	}
}

// blankObject has null attributes, or for an object that is unknown, unknown ones where the provider chooses.
func blankObject(a *attribute, t tftypes.Object, unknown bool) tftypes.Value {
	fields := map[string]tftypes.Value{}
	for name, fieldType := range t.AttributeTypes {
		if fields[name] = tftypes.NewValue(fieldType, nil); unknown && a.Child(name).Computed {
			fields[name] = value.Typed(fieldType, value.Unknown())
		}
	}
	return tftypes.NewValue(t, fields)
}

func holdsAnything(a *attribute, v tftypes.Value) bool {
	if a.Nesting != schematree.Single || !value.Present(v) {
		return value.Present(v)
	}
	return slices.ContainsFunc(a.Children, func(child *attribute) bool { return holdsAnything(child, value.Field(v, child.Name)) })
}
