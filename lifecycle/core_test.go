package lifecycle_test

import (
	"context"
	"maps"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// A core drives one thing through the protocol as a CLI would, but in this process, where
// a fake clock can run it. It knows only flat schemas, and the real CLIs remain the judges.
type core struct {
	t      testing.TB
	server tfprotov6.ProviderServer
	schema *tfprotov6.Schema
	of     tftypes.Object
	empty  *tfprotov6.DynamicValue // the provider's configuration

	instance
	said []string // the diagnostics so far
}

type instance struct {
	state    tftypes.Value
	private  []byte
	identity *tfprotov6.ResourceIdentityData
	tainted  bool
}

const thingType = "kit_thing"

func newCore(t testing.TB, k kit) *core {
	c := &core{t: t, server: k.server()}
	schemas, _ := c.server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if !c.heard(schemas.Diagnostics) {
		t.Fatal(c.said)
	}
	c.schema = schemas.ResourceSchemas[thingType]
	c.of = c.schema.ValueType().(tftypes.Object)
	c.state = tftypes.NewValue(c.of, nil)
	c.empty = c.wire(tftypes.NewValue(schemas.Provider.ValueType(), map[string]tftypes.Value{"endpoint": tftypes.NewValue(tftypes.String, nil)}))
	c.configure()
	return c
}

// configure begins a run, with a new client.
func (c *core) configure() {
	resp, _ := c.server.ConfigureProvider(c.t.Context(), &tfprotov6.ConfigureProviderRequest{Config: c.empty})
	c.heard(resp.Diagnostics)
}

func (c *core) heard(diags []*tfprotov6.Diagnostic) (ok bool) {
	ok = true
	for _, d := range diags {
		c.said = append(c.said, d.Summary+": "+d.Detail)
		ok = ok && d.Severity != tfprotov6.DiagnosticSeverityError
	}
	return ok
}

// told returns the diagnostics since it was last called.
func (c *core) told() string {
	defer func() { c.said = nil }()
	return strings.Join(c.said, "\n")
}

func (c *core) wire(v tftypes.Value) *tfprotov6.DynamicValue {
	wire, err := tfprotov6.NewDynamicValue(v.Type(), v)
	if err != nil {
		c.t.Fatal(err)
	}
	return &wire
}

func (c *core) unwire(wire *tfprotov6.DynamicValue) tftypes.Value {
	if wire == nil {
		return tftypes.NewValue(c.of, nil)
	}
	v, err := wire.Unmarshal(c.of)
	if err != nil {
		c.t.Fatal(err)
	}
	return v
}

// config returns a configuration with these arguments, or none for nil.
func (c *core) config(arguments map[string]any) tftypes.Value {
	if arguments == nil {
		return tftypes.NewValue(c.of, nil)
	}
	fields := map[string]tftypes.Value{}
	for name, t := range c.of.AttributeTypes {
		fields[name] = tftypes.NewValue(t, arguments[name])
	}
	return tftypes.NewValue(c.of, fields)
}

func (c *core) text(attribute string) string {
	text, _ := value.String(value.Field(c.state, attribute))
	return text
}

func (c *core) refresh(ctx context.Context) bool {
	if c.state.IsNull() {
		return true
	}
	resp, _ := c.server.ReadResource(ctx, &tfprotov6.ReadResourceRequest{TypeName: thingType, CurrentState: c.wire(c.state), Private: c.private, CurrentIdentity: c.identity})
	if !c.heard(resp.Diagnostics) {
		return false
	}
	if c.state, c.private, c.identity = c.unwire(resp.NewState), resp.Private, resp.NewIdentity; c.state.IsNull() {
		c.instance = instance{state: c.state}
	}
	return true
}

func (c *core) importID(ctx context.Context, id string) bool {
	resp, _ := c.server.ImportResourceState(ctx, &tfprotov6.ImportResourceStateRequest{TypeName: thingType, ID: id})
	if !c.heard(resp.Diagnostics) {
		return false
	}
	imported := resp.ImportedResources[0]
	c.instance = instance{state: c.unwire(imported.State), private: imported.Private, identity: imported.Identity}
	return c.refresh(ctx)
}

func (c *core) plan(ctx context.Context, config tftypes.Value) (*tfprotov6.PlanResourceChangeResponse, bool) {
	proposed := config
	if !config.IsNull() {
		fields := maps.Clone(value.Fields(config))
		for _, a := range c.schema.Block.Attributes {
			if a.Computed && fields[a.Name].IsNull() && !c.state.IsNull() {
				fields[a.Name] = value.Field(c.state, a.Name)
			}
		}
		proposed = tftypes.NewValue(c.of, fields)
	}
	resp, _ := c.server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{
		TypeName: thingType, Config: c.wire(config), PriorState: c.wire(c.state), ProposedNewState: c.wire(proposed),
		PriorPrivate: c.private, PriorIdentity: c.identity,
	})
	return resp, c.heard(resp.Diagnostics)
}

// idle reports whether a plan would be empty.
func (c *core) idle(ctx context.Context, config tftypes.Value) bool {
	c.configure()
	if !c.refresh(ctx) {
		return false
	}
	plan, ok := c.plan(ctx, config)
	return ok && !c.tainted && value.Equal(c.unwire(plan.PlannedState), c.state)
}

// apply is a whole run: a refresh, a plan, and whatever that holds.
func (c *core) apply(ctx context.Context, config tftypes.Value) bool {
	c.configure()
	return c.refresh(ctx) && c.change(ctx, config)
}

func (c *core) change(ctx context.Context, config tftypes.Value) bool {
	plan, ok := c.plan(ctx, config)
	switch {
	case !ok:
		return false
	case !c.state.IsNull() && !config.IsNull() && (c.tainted || len(plan.RequiresReplace) > 0):
		return c.change(ctx, c.config(nil)) && c.change(ctx, config)
	case value.Equal(c.unwire(plan.PlannedState), c.state):
		return true
	}
	resp, _ := c.server.ApplyResourceChange(ctx, &tfprotov6.ApplyResourceChangeRequest{
		TypeName: thingType, Config: c.wire(config), PriorState: c.wire(c.state), PlannedState: plan.PlannedState,
		PlannedPrivate: plan.PlannedPrivate, PlannedIdentity: plan.PlannedIdentity,
	})
	ok, state := c.heard(resp.Diagnostics), c.unwire(resp.NewState)
	for name, planned := range value.Fields(c.unwire(plan.PlannedState)) {
		if got := value.Field(state, name); !got.IsFullyKnown() || ok && planned.IsFullyKnown() && !value.Equal(planned, got) {
			c.t.Errorf("an inconsistent result: %s was planned as %s, and is %s", name, planned, got)
		}
	}
	c.instance = instance{state, resp.Private, resp.NewIdentity, !state.IsNull() && (c.tainted || !ok && c.state.IsNull())}
	if state.IsNull() {
		c.instance = instance{state: state}
	}
	return ok
}
