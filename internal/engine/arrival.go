package engine

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/record"
)

// This file is about objects that arrive by another way than Create.

// ImportState runs the author's ImportState, and marks the object as imported. A
// missing record cannot stand for that, since an upgrade or a crash also leaves none.
func (t *Type) ImportState(ctx context.Context, r resource.ResourceWithImportState, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	r.ImportState(ctx, req, resp)
	c := t.compiled(ctx, r, resp.State.Schema).begin(ctx, tftypes.Value{}, &resp.Diagnostics)
	c.scrub(resp.State.Raw)
	c.record.Imported, c.dirty = true, c.hasRules && !resp.Diagnostics.HasError()
	c.save(resp.Private)
}

// MoveState returns the author's movers, each followed by [call.carryOver].
func (t *Type) MoveState(ctx context.Context, r resource.ResourceWithMoveState) []resource.StateMover {
	movers := slices.Clone(r.MoveState(ctx))
	for i := range movers {
		move, source := movers[i].StateMover, movers[i].SourceSchema
		movers[i].StateMover = func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
			move(ctx, req, resp)
			c := t.compiled(ctx, r, resp.TargetState.Schema).begin(ctx, resp.TargetState.Raw, &resp.Diagnostics)
			c.scrubStored(req.SourceRawState, source)
			c.scrub(c.prior)
			if c.hasRules && !c.prior.IsNull() && !resp.Diagnostics.HasError() && !direct(resp.TargetPrivate) {
				c.carryOver(req.SourcePrivate, resp.TargetPrivate)
			}
		}
	}
	return movers
}

// carryOver copies the record to the target of a move, whose private state the
// framework starts empty.
func (c *call) carryOver(from, to private) {
	c.load(from)
	if c.diags.HasError() {
		return
	}
	for key, data := range c.inherited {
		if kept, _ := to.GetKey(c.ctx, key); kept == nil {
			c.diags.Append(to.SetKey(c.ctx, key, data)...)
		}
	}
	// The two types may name their attributes differently, so what holds for the
	// whole object is dropped: a missing entry now proves nothing.
	c.record, c.dirty = record.Record{Moved: true, Entries: c.record.Entries}, true
	c.save(to)
}
