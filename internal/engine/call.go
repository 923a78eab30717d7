package engine

import (
	"context"
	"maps"
	"runtime/debug"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/internal/record"
)

// A call is the engine's work on one request.
type call struct {
	*Compiled
	ctx   context.Context
	diags *diag.Diagnostics
	now   time.Time

	provider any // what the provider's Configure gave to resources

	config, prior, plan tftypes.Value
	tree                *align.Object // has the value being edited
	reading             bool          // The request is Read, which has no configuration and no plan.
	updating            bool          // The plan changes the resource.
	pinned              bool          // [rule.Input.Pinned]

	record    record.Record
	damaged   bool              // The stored record could not be read.
	dirty     bool              // The record differs from the stored one.
	inherited map[string][]byte // the author's own keys that rules take over

	request modifierRequest           // in a plan and an Update
	shown   map[string]*tftypes.Value // [rule.Input.Shown], by address

	followed map[string]string // the address of each [rule.Outcome.Follows], and of its rule's subject

	handed, beside        tftypes.Value // the plan and the state that Update is given
	tookPlan, tookChanges bool          // The author's Update has called PlanToSend, or Changed.

	asked  map[string]bool // the paths given to writeonly.Get
	marked map[string]bool // the addresses given to writeonly.MarkChanged
}

func (c *Compiled) begin(ctx context.Context, prior tftypes.Value, diags *diag.Diagnostics) *call {
	return &call{Compiled: c, ctx: ctx, prior: prior, diags: diags, now: time.Now(), provider: ctx.Value(providerKey{})}
}

// scratch returns a copy on which stages can run without recording or reporting anything.
func (c *call) scratch() *call {
	copied := *c
	copied.diags, copied.record.Entries = new(diag.Diagnostics), maps.Clone(c.record.Entries)
	return &copied
}

type providerKey struct{}

// WithProviderData returns a context in which rules are given data as [rule.Input.Provider].
func WithProviderData(ctx context.Context, data any) context.Context {
	return context.WithValue(ctx, providerKey{}, data)
}

// hasWork reports whether anything was declared, in the schema or for the provider.
func (c *Compiled) hasWork() bool { return c.hasRules || c.Relations[c.Root].Declared() }

// through runs stages in order, and stops after one that adds an error.
func (c *call) through(stages ...func()) {
	for _, stage := range stages {
		if c.diags.HasError() {
			return
		}
		c.survive(stage)
	}
}

// survive turns a panic in an author's comparison into an error, since a crash
// during apply would lose the object.
func (c *call) survive(stage func()) {
	defer func() {
		if recover() != nil {
			c.logPanic("")
			c.diags.Append(mistake.New("A function given to a rule, or a custom type's semantic equality, panicked. TF_LOG=ERROR shows where."))
		}
	}()
	stage()
}

// logPanic leaves out the panic's value, which may hold a secret.
func (c *call) logPanic(attribute string) {
	tflog.Error(c.ctx, "A rule's function panicked", map[string]any{"attribute": attribute, "stack": string(debug.Stack())})
}
