package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// This file is about the author's plan modifiers beside a rule. The framework runs them
// before the rules, on values that are not final, and in a list by position. So where that
// would mislead them, their verdict is set aside (spare.go), and they are asked again here.

// bindModifiers notes where that is so, and returns an error where no answer would be right.
func (c *Compiled) bindModifiers(ctx context.Context, a *attribute) error {
	holdsRule := a.Holds(c.ruled)
	if holdsRule && slices.ContainsFunc(a.ElementModifiers(ctx), schematree.Stock.Replaces) {
		return fmt.Errorf("the NestedObject of %s has RequiresReplace, which would destroy an imported object because of the rules inside it: "+
			"move it to the PlanModifiers of %[1]s, or of the attributes inside", a)
	}
	if !a.HasModifiers() {
		return nil
	}
	stock, owner := a.StockModifiers(ctx), c.owner(a)
	if owner == nil && slices.Contains(stock, schematree.UseStateForUnknown) && c.inKeyed(a) {
		c.keptByKey[a] = true
	}
	switch {
	case slices.ContainsFunc(c.claims[a], func(claim claim) bool { return claim.Replaces }):
		c.askedAgain[a] = a.Replacing(ctx) != schematree.Never
	case owner != nil && !a.Configurable() && slices.Contains(stock, schematree.RequiresReplace):
		return fmt.Errorf("RequiresReplace on %s would replace the object in any update, since %s leaves the value unknown at times: "+
			"move it to the attributes that a user sets", a, owner)
	case holdsRule || c.ruled(a) && a.Configurable():
		c.askedAgain[a] = slices.ContainsFunc(stock, schematree.Stock.Replaces)
	}
	if !c.askedAgain[a] {
		delete(c.askedAgain, a)
	}
	return nil
}

// ruled reports whether a rule decides the attribute's value. KeyedBy only keeps a key.
func (c *Compiled) ruled(a *attribute) bool {
	return slices.ContainsFunc(c.claims[a], func(claim claim) bool { return claim.by.on != a.Parent })
}

func (c *Compiled) inKeyed(a *attribute) bool {
	return a.Parent != nil && (c.Relations[a.Parent].Keys != nil || c.inKeyed(a.Parent))
}

// keepByKey gives UseStateForUnknown in a keyed list or set the prior value of the right element.
func (p *planner) keepByKey() {
	if len(p.keptByKey) == 0 || value.Equal(p.tree.Value(), p.prior) {
		return
	}
	p.tree.Walk(func(place align.Place) bool {
		if p.keptByKey[place.Attribute] && place.Volatile() && (!place.In.Unmatched || place.Added && p.Relations[place.Element()].Keys != nil) {
			p.renew(place)
		}
		return p.keyed[place.Attribute] || p.inKeyed(place.Attribute)
	})
}

// replaceAsAsked replaces the object for a real edit of an attribute whose modifiers were set aside.
func (p *planner) replaceAsAsked() {
	if len(p.askedAgain) == 0 || p.prior.IsNull() || !p.updating {
		return
	}
	p.tree.Walk(func(place align.Place) bool {
		if p.askedAgain[place.Attribute] && p.changed(place, p.realEdit) && p.asksToReplace(place, place.Prior, place.Plan) {
			p.replaceFor(place)
		}
		return place.Holds(func(a *attribute) bool { return p.askedAgain[a] })
	})
}

// realEdit is the [verdict] on what a user has changed, apart from what the rules judge themselves.
func (c *call) realEdit(p align.Place) (edited, decided bool) {
	for _, claim := range c.claims[p.Attribute] {
		firstValue := claim.Unanswered && p.Prior.IsNull() && !c.record.Created
		if claim.Replaces || firstValue || claim.Kind == rule.Overrule && p.Config.IsNull() {
			return false, true
		}
	}
	switch {
	case p.WriteOnly:
		return false, true
	case p.Volatile():
		return wasConfigured(p.Attribute, p.Prior), true
	case !p.Config.IsKnown(), !p.Holds(c.ruled) && !p.Config.IsFullyKnown():
		return true, true
	}
	return true, p.Nesting == schematree.Single && p.Prior.IsNull() && !p.Config.IsNull() && c.record.Created && !c.Relations[p.Attribute].Empty
}

// Replaces implements [rule.Snapshot].
func (s *site) Replaces(from, to tftypes.Value) bool {
	c := s.call
	if c.prior.IsNull() || c.reading {
		return false
	}
	for a := s.Subject; a.Parent != nil; a = a.Parent {
		place := s.object.Place(a)
		if a != s.Subject {
			from, to = place.Prior, place.Plan
		}
		if c.askedAgain[a] && c.asksToReplace(place, from, to) {
			return true
		}
	}
	return false
}

// asksToReplace runs the author's modifiers for their verdict alone. The framework has shown their diagnostics.
func (c *call) asksToReplace(place align.Place, from, to tftypes.Value) bool {
	place.Prior, place.Value = from, to
	for _, modifier := range place.Modifiers.Seq2() {
		if c.modify(modifier, place).replace {
			return true
		}
	}
	return false
}
