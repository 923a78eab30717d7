package engine

import (
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/value"
)

// This file is about the few cases in which the engine calls the author's Read of its own accord.

// judge is [call.run] for a stage in which a rule may doubt a prior value: a release without
// the rule may have stored the API's mask there. The author's Read settles that, if it is given
// the state without the value. A plan asks only when the answer matters, so it also works with -refresh=false.
func (p *planner) judge(st stage) (results []result, edited bool) {
	results = p.collect(p.tree, st)
	doubted := map[string]bool{}
	for _, r := range results {
		if address, ok := r.object.Place(r.Subject).Stored(); ok && r.Doubt {
			doubted[address] = true
		}
	}
	if len(doubted) > 0 {
		p.probe(doubted)
	}
	for i, r := range results {
		if r.Doubt && !p.diags.HasError() {
			results[i].Outcome = r.try(st.step(&r.Rule), r.input())
		}
	}
	return results, p.commit(results)
}

// probe finds what the API shows at each address.
func (p *planner) probe(doubted map[string]bool) {
	var none tftypes.Value
	without := eachAt(p.call, doubted, p.prior, func(_ string, place align.Place) { place.Set(none) })

	imported := resource.ReadRequest{State: p.req.State, Identity: p.req.Identity, Private: blank(p.req.Private), ProviderMeta: p.req.ProviderMeta}
	imported.State.Raw = without
	first, _ := p.read(p.inner, imported)
	if first.IsNull() {
		// A Read that works only with the value has signed in with it, so that is no mask.
		whole := imported
		whole.State, whole.Private = p.req.State, p.req.Private
		if _, diags := p.read(p.inner, whole); diags.HasError() {
			p.diags.Append(diags.Errors()...)
			return
		}
	}
	second, _ := p.read(p.inner, imported)

	answers := map[string]*tftypes.Value{}
	for _, answer := range []tftypes.Value{first, second} {
		eachAt(p.call, doubted, answer, func(address string, place align.Place) {
			if earlier := answers[address]; earlier != nil && !value.Equal(*earlier, place.Value) {
				place.Value = place.Prior // The API seals it anew each time, so state may have any of its answers.
			}
			answers[address] = &place.Value
		})
	}
	for address := range doubted {
		if answers[address] == nil {
			answers[address] = &none
		}
	}
	p.shown = union(p.shown, answers)
}

// eachAt visits the places in a state that have one of the addresses, and returns the state with the visitor's edits.
func eachAt[V any](c *call, addresses map[string]V, state tftypes.Value, visit func(string, align.Place)) tftypes.Value {
	tree := c.Answer(c.ctx, tftypes.Value{}, c.prior, tftypes.Value{}, state)
	tree.Walk(func(place align.Place) bool {
		address, _ := place.Stored()
		_, wanted := addresses[address]
		if wanted {
			visit(address, place)
		}
		return !wanted
	})
	return tree.Value()
}

// read returns the state that the author's Read leaves, or null if it fails. Nothing else of it is kept.
func (c *call) read(r resource.Resource, req resource.ReadRequest) (answer tftypes.Value, diags diag.Diagnostics) {
	resp := resource.ReadResponse{State: req.State, Private: blank(req.Private)}
	if req.Identity != nil {
		identity := *req.Identity
		resp.Identity = &identity
	}
	reading := c.begin(c.ctx, req.State.Raw, &resp.Diagnostics)
	reading.reading, reading.record = true, c.record
	ctx, a := reading.open(c.ctx)
	reading.survive(func() { r.Read(ctx, req, &resp) })
	if a.close(); resp.Diagnostics.HasError() {
		return answer, resp.Diagnostics
	}
	return resp.State.Raw, nil
}

// blank returns empty private state, as after an import.
func blank[P private](like P) P {
	empty, _ := reflect.TypeAssert[P](reflect.New(reflect.TypeOf(like).Elem()))
	return empty
}
