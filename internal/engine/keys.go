package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/equivalence"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// ValidateConfig refuses a keyed list or set in which an element has no key of its own.
func (t *Type) ValidateConfig(ctx context.Context, r resource.Resource, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	defer t.scrubbed(ctx, r, req.Config.Schema, &resp.Diagnostics, req.Config.Raw)
	if t.load(ctx, r); t.loaded == nil && len(t.Everywhere) == 0 {
		return
	}
	c := t.compiled(ctx, r, req.Config.Schema).begin(ctx, tftypes.Value{}, &resp.Diagnostics)
	c.tree = c.Answer(ctx, tftypes.Value{}, tftypes.Value{}, tftypes.Value{}, req.Config.Raw)
	c.survive(c.refuseKeyClashes)
	c.survive(func() {
		c.eachIdentified(func(p align.Place, relation *equivalence.Relation) {
			if relation.Keys == nil {
				return
			}
			elements := value.Elements(p.Value)
			if key := relation.Clash(ctx, relation.Index(elements)); key != "" {
				c.diags.AddAttributeError(p.Path(), "Duplicate Element Key", clash(p, relation, key)+" That is how the provider tells them apart: change or remove one.")
			}
			if slices.ContainsFunc(elements, tftypes.Value.IsNull) {
				c.diags.AddAttributeError(p.Path(), "Null Element", p.Address()+" has a null element, which has no key to tell it by: remove it.")
			}
		})
	})
}

// eachIdentified visits the lists and sets with KeyedBy or ByPosition.
func (c *call) eachIdentified(visit func(align.Place, *equivalence.Relation)) {
	if !c.keyed[c.Root] {
		return
	}
	c.tree.Walk(func(p align.Place) bool {
		if !c.keyed[p.Attribute] {
			return false
		}
		if relation := c.Relations[p.Attribute]; identified(relation) {
			visit(p, relation)
		}
		return slices.ContainsFunc(p.Children, func(a *attribute) bool { return c.keyed[a] })
	})
}

func clash(p align.Place, relation *equivalence.Relation, key string) string {
	if p.Sensitive {
		key = "sensitive value"
	}
	return fmt.Sprintf("Several elements of %s have the same %s (%s).", p.Address(), strings.Join(relation.Keys, " and "), key)
}

// restoreOrder puts the elements of each keyed list back in the user's order, with
// any that the user does not have at the end. It also keeps the user's choice
// between no list and an empty one.
func (c *call) restoreOrder() {
	c.eachIdentified(func(p align.Place, relation *equivalence.Relation) {
		if p.In.Unmatched || relation.Unanswered() {
			return
		}
		planned := !c.reading && p.Plan.IsKnown()
		model := p.Prior
		if planned {
			model = p.Plan
		}
		mine, theirs := value.Elements(model), value.Elements(p.Value)
		if len(mine)+len(theirs) == 0 && !p.Computed && !p.Block {
			p.Set(model)
		}
		if relation.Keys == nil || len(theirs) == 0 {
			return
		}

		answer := relation.Index(theirs)
		if answer.Shared != "" {
			// An error here would also block the apply or destroy that mends it.
			c.diags.AddAttributeWarning(p.Path(), "Duplicate Element Key",
				"The API's answer is ambiguous. "+clash(p, relation, answer.Shared)+" They are treated as new elements.")
		}
		partners := relation.Pair(c.ctx, relation.Index(mine), answer)
		users, servers := sortOut(theirs, partners)
		switch {
		case planned && len(servers) > 0 && len(users) == len(mine):
			c.leaveOut(p, len(servers))
			if len(users) == 0 {
				p.Set(model)
				return
			}
			p.Set(value.Rebuild(p.Value, users))
		case p.Nesting == schematree.List:
			p.Set(value.Rebuild(p.Value, append(users, servers...)))
		}
	})
}

// sortOut returns the elements that the user has, in the user's order, and the rest.
func sortOut(elements []tftypes.Value, partners []int) (users, servers []tftypes.Value) {
	for _, j := range partners {
		if j != value.Unpaired {
			users = append(users, elements[j])
		}
	}
	for j, i := range value.Invert(partners, len(elements)) {
		if i == value.Unpaired {
			servers = append(servers, elements[j])
		}
	}
	return users, servers
}

// leaveOut explains why an apply does not store elements that were not planned.
// The core would call the result inconsistent, and taint a new object.
func (c *call) leaveOut(p align.Place, count int) {
	c.diags.AddAttributeWarning(p.Path(), "Server Added Elements", fmt.Sprintf(
		"The server has %d more elements in %s than the configuration does, and the next plan will propose to remove them. "+
			"If the server always adds them, list them in the configuration, or ask the provider's developers "+
			"to give the attribute an effective twin with planmodifiers.PerElement.", count, p.Address()))
}

// mendDefaults puts back the configured values that a Default has overwritten
// inside a keyed set. The framework looks an element's configuration up by the
// whole element, fails once that holds a Computed value such as a twin, and takes
// everything in it to be unset.
func (p *planner) mendDefaults() {
	p.tree.Walk(func(place align.Place) bool {
		if place.Nesting != schematree.Flat || place.In.Unmatched || !inSet(place.Attribute) {
			return true
		}
		switch {
		case place.HasDefault() && !place.Config.IsNull():
			place.Set(place.Config)
		case place.Volatile() && place.Value.IsKnown() && !place.Added && p.Relations[place.Element()].ComputedKeys():
			// Elements whose keys were overwritten alike may have changed places.
			place.Set(place.Prior)
		}
		return true
	})
}

func inSet(a *attribute) bool {
	return a.Parent != nil && (a.Parent.Nesting == schematree.Set || inSet(a.Parent))
}
