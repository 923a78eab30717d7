package engine

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/value"
)

// This file keeps an Update from undoing what the server has done since state was last read.

// catchUp calls the author's Read before Update, if rules need that in order to send the right thing: for a
// twin that they follow, or one that is newer than its object and, under -refresh=false, has never been read.
func (c *call) catchUp(r resource.Resource, req resource.UpdateRequest) {
	unread := map[string]bool{}
	c.followed = map[string]string{}
	for _, result := range c.collect(c.Plan(c.ctx, c.config, c.prior, c.plan), send) {
		for _, claim := range result.Claims {
			address, ok := result.object.Place(claim.Attribute).Stored()
			if ok && result.Doubt && claim.Attribute != result.Subject {
				unread[address] = true
			}
			if ok && claim.Attribute == result.Follows {
				c.followed[address], _ = result.object.Place(result.Subject).Stored()
			}
		}
	}
	if len(unread) == 0 && (len(c.followed) == 0 || hooksOf(r).revises) {
		return
	}
	answer, diags := c.read(r, resource.ReadRequest{State: req.State, Identity: req.Identity, Private: req.Private, ProviderMeta: req.ProviderMeta})
	c.diags.Append(diags.Errors()...)
	found := map[string]tftypes.Value{}
	eachAt(c, unread, answer, func(address string, place align.Place) { found[address] = place.Value })
	c.prior = eachAt(c, found, c.prior, func(address string, place align.Place) { place.Set(found[address]) })
	c.follow(answer)
}

// follow shows the rules the values that they follow, from a state that has just been read.
func (c *call) follow(answer tftypes.Value) {
	c.shown = map[string]*tftypes.Value{}
	eachAt(c, c.followed, answer, func(address string, place align.Place) { c.shown[c.followed[address]] = &place.Value })
}

// Revised returns an Update's plan and state as they are to be if the object now reads as answer does.
func Revised(ctx context.Context, req resource.UpdateRequest, answer tftypes.Value) (plan, state tftypes.Value) {
	plan, state = req.Plan.Raw, req.State.Raw
	updateOf(ctx, req, func(c *call) {
		if len(c.followed) == 0 {
			return
		}
		copied := c.scratch()
		copied.survive(func() { copied.follow(answer); copied.handOver(&req) })
		if !copied.diags.HasError() { // The author's own edits stay.
			plan, state = value.Rebase(plan, c.handed, copied.handed), value.Rebase(state, c.beside, copied.beside)
		}
	})
	return plan, state
}
