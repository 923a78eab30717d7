package providerkit

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/mistake"
)

// CheckProvider returns every mistake in how a provider uses rules, or nil. It needs
// no CLI and no API:
//
//	func TestRules(t *testing.T) {
//		if err := providerkit.CheckProvider(t.Context(), New()); err != nil {
//			t.Fatal(err)
//		}
//	}
//
// It finds each mistake that would stop the provider from loading, and also:
//
//   - a rule in a resource that is not wrapped, or whose list resource is not;
//   - a wrapper of your own that hides ModifyPlan from [Wrap].
//
// To find the second, it calls your wrapper's ModifyPlan once, unconfigured, with a
// plan whose attributes are all null. If that fails or panics, nothing is reported.
func CheckProvider(ctx context.Context, p provider.Provider) error {
	if p == nil {
		return errors.New("providerkit.CheckProvider was given a nil provider")
	}
	var metadata provider.MetadataResponse
	p.Metadata(ctx, provider.MetadataRequest{}, &metadata)

	var problems []error
	hasRules := map[string]bool{}
	for i, factory := range p.Resources(ctx) {
		var r resource.Resource
		if factory != nil {
			r = factory()
		}
		if r == nil {
			problems = append(problems, fmt.Errorf("factory number %d of the provider is nil or returns nil: make it return a resource", i+1))
			continue
		}
		name, found := typeName(ctx, r, metadata.TypeName), new(probe)
		served, broken := load(found.in(ctx), r)
		problems = append(problems, broken...)
		for _, misuse := range found.misuses(ctx, r, served) {
			problems = append(problems, inResource(name, misuse))
		}
		hasRules[name] = engine.HasRules(served)
	}

	if lister, ok := p.(provider.ProviderWithListResources); ok {
		for _, factory := range lister.ListResources(ctx) {
			if name, bypasses := unwrappedList(ctx, factory, metadata.TypeName); bypasses && hasRules[name] {
				problems = append(problems, inResource(name, errors.New(
					"the list resource bypasses the rules, so a query may show a mask as a secret: return its factory through providerkit.WrapList")))
			}
		}
	}
	return errors.Join(problems...)
}

// load gets a resource's schema as the framework does.
func load(ctx context.Context, r resource.Resource) (_ schema.Schema, problems []error) {
	var resp resource.SchemaResponse
	r.Schema(ctx, resource.SchemaRequest{}, &resp)
	if !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(resp.Schema.ValidateImplementation(ctx)...)
	}
	for _, d := range resp.Diagnostics.Errors() {
		problems = append(problems, errors.New(mistake.Text(d)))
	}
	return resp.Schema, problems
}

// inResource words a problem as the loading of a schema does.
func inResource(name string, problem error) error {
	return errors.New(mistake.Text(mistake.New("In the resource %s, %s.", name, problem)))
}

// A probe travels in the context, to find our wrappers inside the provider's own.
type probe struct {
	wrapper         *wrapper // the one that served the schema
	planned, listed bool     // ModifyPlan reached it; a listWrapper served the schema.
}

type probeKey struct{}

func (p *probe) in(ctx context.Context) context.Context { return context.WithValue(ctx, probeKey{}, p) }

func probeIn(ctx context.Context) *probe {
	p, _ := ctx.Value(probeKey{}).(*probe)
	return p
}

func (p *probe) reached(w wrapper) {
	if p != nil {
		p.wrapper = &w
	}
}

func (p *probe) misuses(ctx context.Context, r resource.Resource, served schema.Schema) []error {
	problems := engine.Unwrapped(served)
	if p.wrapper == nil {
		return problems
	}
	if engine.HasRules(served) && p.hidesPlan(ctx, r, served) {
		problems = append(problems, errors.New("the schema "+engine.HiddenPlan))
	}
	return problems
}

func (p *probe) hidesPlan(ctx context.Context, r resource.Resource, served schema.Schema) (hides bool) {
	outer, ok := r.(resource.ResourceWithModifyPlan)
	if !ok {
		return true
	}
	t, _ := served.Type().TerraformType(ctx).(tftypes.Object)
	nulls := map[string]tftypes.Value{}
	for name, attribute := range t.AttributeTypes {
		nulls[name] = tftypes.NewValue(attribute, nil)
	}
	req := resource.ModifyPlanRequest{
		Config: tfsdk.Config{Schema: served, Raw: tftypes.NewValue(t, nulls)},
		Plan:   tfsdk.Plan{Schema: served, Raw: tftypes.NewValue(t, nulls)},
		State:  tfsdk.State{Schema: served, Raw: tftypes.NewValue(t, nil)},
	}
	resp := resource.ModifyPlanResponse{Plan: req.Plan}
	defer func() { _ = recover() }() // The wrapper may need a client, which proves nothing.
	outer.ModifyPlan(p.in(ctx), req, &resp)
	return !p.planned && !resp.Diagnostics.HasError()
}

func unwrappedList(ctx context.Context, factory func() list.ListResource, providerName string) (name string, unwrapped bool) {
	if factory == nil || factory() == nil {
		return "", false
	}
	r, found := factory(), new(probe)
	r.ListResourceConfigSchema(found.in(ctx), list.ListResourceSchemaRequest{}, &list.ListResourceSchemaResponse{})
	return typeName(ctx, r, providerName), !found.listed
}
