package engine

import (
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// hideEquivalentEdits plans the prior value where the configured one means the same,
// and reports whether there was any such.
func (p *planner) hideEquivalentEdits() bool {
	return p.Relations[p.Root].Declared() && p.tree.Walk(func(place align.Place) bool {
		relation := p.Relations[place.Attribute]
		if !relation.Declared() || place.WriteOnly || place.In.Unmatched || value.Equal(place.Prior, place.Value) {
			return false
		}
		// What the provider plans inside it must stay lined up with the configuration.
		if place.Holds(func(a *attribute) bool { return a.ProviderChooses() || a.WriteOnly || p.claims[a] != nil }) {
			return true
		}
		allowed := rule.Values{Attribute: place.Attribute, Config: place.Config, Prior: place.Prior, Shifted: place.In.Shifted}.CanKeepPrior()
		if allowed && relation.Hides(p.ctx, place.Prior, place.Value) && blockAllows(place.Attribute, place.Config, place.Prior) {
			place.Set(place.Prior)
			return false
		}
		// If the rest is unknown and proves the same, the plan made during apply hides all of it.
		return true
	})
}

// blockAllows reports whether the core accepts a block's prior value in a plan. It
// checks a block attribute by attribute, where it takes an attribute as a whole.
func blockAllows(a *attribute, config, prior tftypes.Value) bool {
	if !a.Block {
		return config.IsNull() == prior.IsNull() || config.IsNull() && a.Computed
	}
	configured, stored := objectsIn(a, config), objectsIn(a, prior)
	if len(configured) != len(stored) || a.Nesting == schematree.Set {
		return len(configured) == len(stored)
	}
	for i := range configured {
		if slices.ContainsFunc(a.Children, func(c *attribute) bool {
			return !blockAllows(c, value.Field(configured[i], c.Name), value.Field(stored[i], c.Name))
		}) {
			return false
		}
	}
	return true
}

// keepEquivalent puts the user's values back where the answer means the same.
func (c *call) keepEquivalent() {
	c.tree.Walk(func(p align.Place) bool {
		switch relation := c.Relations[p.Attribute]; {
		case !relation.Restores() || relation.Unanswered():
		case c.reading:
			p.Set(relation.KeepPrior(c.ctx, p.Prior, p.Value))
		default:
			p.Set(relation.KeepPlanned(c.ctx, p.Plan, p.Value))
		}
		return false
	})
}

// refuseKeyClashes reports each map with two keys that the server takes for one. It
// would keep only one of the values.
func (c *call) refuseKeyClashes() {
	c.tree.Walk(func(p align.Place) bool {
		relation := c.Relations[p.Attribute]
		if keys := relation.KeyClash(p.Value); keys != nil {
			which := fmt.Sprintf("the keys %q and %q", keys[0], keys[1])
			if p.Sensitive {
				which = "two keys"
			}
			c.diags.AddAttributeError(p.Path(), "Duplicate Map Key", fmt.Sprintf("%s has %s, which are the same to the server: remove one.", p.Address(), which))
		}
		return relation.Declared()
	})
}
