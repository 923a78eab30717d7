package engine

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/value"
)

// Read runs the author's Read, then the rules on the state that it left.
func (t *Type) Read(ctx context.Context, r resource.Resource, req resource.ReadRequest, resp *resource.ReadResponse) {
	c := t.compiled(ctx, r, req.State.Schema).begin(ctx, req.State.Raw, &resp.Diagnostics)
	c.reading = true
	if c.refused(func() { c.load(req.Private) }) {
		return
	}
	c.dropIntents()
	ctx, a := c.open(ctx)
	r.Read(ctx, req, resp)
	a.close()
	defer c.scrub(c.prior, resp.State.Raw)
	if !c.hasWork() || !value.Present(resp.State.Raw) || c.diags.HasError() {
		return
	}
	resp.State.Raw = c.refresh(resp.State.Raw)
	if c.record.Imported {
		c.record.Imported, c.dirty = false, true
	}
	c.save(resp.Private)
}

// refresh takes an answer through the stages of a read.
func (c *call) refresh(answer tftypes.Value) tftypes.Value {
	c.tree = c.Answer(c.ctx, tftypes.Value{}, c.prior, tftypes.Value{}, answer)
	c.through(
		func() { c.restoreOmitted(false) },
		c.restoreOrder,
		c.keepEquivalent,
		func() { c.run(refreshed) },
		func() { c.run(stored) },
		func() { c.readdress(true) },
	)
	return c.tree.Value()
}

// Listed returns a function that makes of a list resource's object what import
// would. It takes the rules from the served schema, or else has only those given.
func Listed(ctx context.Context, served any, everywhere []rule.Declaration) func(tftypes.Value, *diag.Diagnostics) tftypes.Value {
	var compiled *Compiled
	if t := typeOf(served); t != nil {
		compiled = t.loaded
	} else {
		s, _ := served.(schema.Schema)
		compiled, _, _ = Compile(ctx, s, everywhere)
	}
	return func(answer tftypes.Value, diags *diag.Diagnostics) tftypes.Value {
		if !value.Present(answer) {
			return answer
		}
		blank := value.EditParts(answer, func(value.Step, tftypes.Value) tftypes.Value { return tftypes.Value{} })
		c := compiled.begin(ctx, blank, diags)
		c.reading, c.record.Imported = true, true
		c.scrub(answer)
		return c.withoutWriteOnly(c.refresh(answer))
	}
}
