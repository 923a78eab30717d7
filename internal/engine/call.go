package engine

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/providerkit/providerkit/internal/record"
)

// A call is the engine's work on one request.
type call struct {
	ctx    context.Context
	engine *Engine
	diags  *diag.Diagnostics

	config, prior, plan tftypes.Value
	value               tftypes.Value // the one being edited
	indexes             map[indexed]map[string]element

	record  record.Record
	damaged bool // the stored record could not be read
	dirty   bool // the record differs from the stored one

	borrowed map[string]bool // the addresses that the author's code asked about

	planning bool // the value being edited is the plan
	updating bool // the plan changes the resource
	wary     bool // a rule may want an update when the core plans again
	wishes   []wish
	replace  path.Paths
}

// A wish is a rule's request for an update.
type wish struct {
	slot   Slot
	remedy string
}

// private is the framework's private state, whose type cannot be named.
type private interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

func (e *Engine) begin(ctx context.Context, state tfsdk.State, diags *diag.Diagnostics) *call {
	if served, ok := state.Schema.(schema.Schema); ok {
		e.learn(served)
	}
	return &call{ctx: ctx, engine: e, diags: diags, prior: state.Raw, indexes: map[indexed]map[string]element{}}
}

func (c *call) hasRules() bool { return len(c.engine.root.ruled) > 0 }

// each runs one method of every rule, and reports whether any value was set.
func (c *call) each(method func(Rule, Slot)) bool {
	return c.walk(true, func(s Slot) {
		if s.rule != nil {
			defer s.survive()
			method(s.rule, s)
		}
	})
}

// survive turns a panic in a function that the author gave to a rule into an
// error: a crash during apply would lose the object. The panic's value may hold
// a secret, so only the stack is logged.
func (s Slot) survive() {
	if recover() != nil {
		tflog.Error(s.Context(), "A rule's function panicked", map[string]any{"attribute": s.String(), "stack": string(debug.Stack())})
		s.Mistake(fmt.Sprintf("A function given to the rule on %s panicked. TF_LOG=ERROR shows where.", s))
	}
}

// load reads the private record, and reports whether the call may go on.
func (c *call) load(from private) bool {
	data, diags := from.GetKey(c.ctx, record.Key)
	c.diags.Append(diags...)
	var err error
	switch c.record, err = record.Decode(data); {
	case errors.Is(err, record.ErrNewer):
		c.diags.AddError("Private State Is Too New",
			"A newer version of the provider wrote this resource's private state, and this version would lose part of it. "+
				"Upgrade the provider, or remove the resource from state and import it again.")
	case err != nil:
		c.damaged = true
		c.diags.AddWarning("Private State Is Damaged", fmt.Sprintf(
			"The provider cannot read what it recorded about this resource: %s. It will not replace the resource because of that. "+
				"The next update sends any write-only values again and writes a new record.", err))
	}
	return !c.diags.HasError()
}

func (c *call) setEntry(address string, e record.Entry) {
	c.dirty = true
	switch {
	case e == record.Entry{}:
		delete(c.record.Entries, address)
	case c.record.Entries == nil:
		c.record.Entries = map[string]record.Entry{address: e}
	default:
		c.record.Entries[address] = e
	}
}

// dropIntents forgets what an earlier plan meant to do. The core stores a
// plan's private state even when the Update fails.
func (c *call) dropIntents() {
	for address, e := range c.record.Entries {
		if e.Intent != "" {
			e.Intent = ""
			c.setEntry(address, e)
		}
	}
}

// dropOrphans forgets the entries of elements and rules that are gone.
func (c *call) dropOrphans() {
	if len(c.record.Entries) == 0 {
		return
	}
	live := map[string]bool{}
	c.walk(false, func(s Slot) {
		if s.owner != nil {
			live[s.address(false)] = true
		}
	})
	for address := range c.record.Entries {
		if !live[address] {
			c.setEntry(address, record.Entry{})
		}
	}
}

func (c *call) save(to private) {
	// Only the framework can make private state, so a unit test's response has none.
	if !c.dirty || reflect.ValueOf(to).IsNil() {
		return
	}
	data, err := c.record.Encode()
	if err != nil {
		c.diags.AddError("Private State Is Too Large", fmt.Sprintf(
			"The provider cannot record this resource's secrets: %s. Spread them over several resources.", err))
		return
	}
	c.diags.Append(to.SetKey(c.ctx, record.Key, data)...)
}
