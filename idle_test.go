package providerkit_test

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/planmodifiers"
)

// bootstrapped has a create-only secret, whose edits a rule takes out of the plan.
func bootstrapped(others attributes) *cloudtest.Cloud {
	others["key"] = schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{planmodifiers.CreateOnly(planmodifiers.OnEdit(planmodifiers.Ignore))}}
	return &cloudtest.Cloud{Attributes: others}
}

// renewIfExpired makes a value unknown on purpose.
type renewIfExpired struct{ planmodifier.Describer }

func (renewIfExpired) Description(context.Context) string { return "" }
func (renewIfExpired) PlanModifyString(_ context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	if req.StateValue.ValueString() == "expired" {
		resp.PlanValue, resp.RequiresReplace = types.StringUnknown(), true
	}
}

func TestSuppressedEditKeepsADeliberateUnknown(t *testing.T) {
	r := bootstrapped(attributes{"certificate": &schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{renewIfExpired{}}}}).Start(t)
	r.Set(`key = "1"`).Apply()
	r.Set(`key = "2"`).NoChanges()
	r.Edit("1", func(o cloudtest.Object) { o["certificate"] = "expired" })
	r.Plans("delete create")
}

func TestSuppressedEditBesideCollectionsWithoutKeys(t *testing.T) {
	element := schema.NestedAttributeObject{Attributes: attributes{"name": schema.StringAttribute{Required: true}, "note": schema.StringAttribute{Computed: true}}}
	r := bootstrapped(attributes{
		"set":    schema.SetNestedAttribute{Optional: true, NestedObject: element},
		"list":   schema.ListNestedAttribute{Optional: true, NestedObject: element},
		"backup": schema.SingleNestedAttribute{Optional: true, Computed: true, Attributes: element.Attributes},
	}).Start(t)
	const collections = "set = [{ name = \"a\" }, { name = \"b\" }]\nlist = [{ name = \"a\" }]"
	r.Set(`key = "1"`, collections, `backup = { name = "daily" }`).Apply()
	r.Set(`key = "2"`, collections, `backup = { name = "daily" }`).NoChanges()
	if r.CLI.Version >= "1.10" { // Older cores keep a Computed object that leaves the configuration.
		r.Set(`key = "2"`, collections).Plans("update")
	}
}

// withRevision adds a Computed attribute from outside Wrap, as large providers' wrappers do.
type withRevision struct {
	resource.ResourceWithModifyPlan
}

func (w withRevision) Schema(ctx context.Context, req resource.SchemaRequest, resp *resource.SchemaResponse) {
	w.ResourceWithModifyPlan.Schema(ctx, req, resp)
	resp.Schema.Attributes["revision"] = schema.StringAttribute{Computed: true}
}

func TestRulesSeeAnAttributeThatAnOuterWrapperAdds(t *testing.T) {
	t.Parallel()
	wrapped := wrap(bootstrapped(attributes{}).Resource)
	w := clitest.Serve(t, fake.Name, fake.Server(func() resource.Resource { return withRevision{wrapped().(resource.ResourceWithModifyPlan)} }))
	w.Config(`resource "kit_thing" "x" { key = "1" }`).Apply()
	w.Config(`resource "kit_thing" "x" { key = "2" }`).NoChanges()
}
