package planmodifiers_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/planmodifiers"
)

// Client is what the provider's Configure puts in ResourceData.
type Client struct {
	Project       types.String
	DefaultLabels types.Map
}

// queue leaves out the other methods of a real resource.
type queue struct{ resource.Resource }

func (queue) IDTemplates() []string { return []string{"{project}/{name}", "{name}"} }

func (queue) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":   schema.StringAttribute{Computed: true},
		"name": schema.StringAttribute{Required: true},
		"project": schema.StringAttribute{Optional: true, Computed: true, PlanModifiers: []planmodifier.String{
			planmodifiers.ProviderDefault(func(c *Client) types.String { return c.Project }),
			stringplanmodifier.RequiresReplace(),
		}},
		"labels": schema.MapAttribute{Optional: true, ElementType: types.StringType},
		"effective_labels": schema.MapAttribute{Computed: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{
			planmodifiers.EffectiveOf("labels", planmodifiers.DefaultsFrom(func(c *Client) types.Map { return c.DefaultLabels })),
		}},
	}
}

func (queue) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var labels types.Map
	resp.Diagnostics.Append(req.Plan.GetAttribute(ctx, path.Root("labels"), &labels)...)
	fmt.Println("sent:", labels)
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("effective_labels"), labels)...)
}

// planQueue does what the framework does to plan a queue whose project is unset.
func planQueue(ctx context.Context, labels map[string]string) (resource.Resource, tfsdk.Config, tfsdk.Plan) {
	r := providerkit.Wrap(func() resource.Resource { return queue{} })[0]()
	r.(resource.ResourceWithConfigure).Configure(ctx, resource.ConfigureRequest{ProviderData: &Client{
		Project:       types.StringValue("shop"),
		DefaultLabels: types.MapValueMust(types.StringType, map[string]attr.Value{"env": types.StringValue("prod"), "team": types.StringValue("ops")}),
	}}, &resource.ConfigureResponse{})

	var described resource.SchemaResponse
	r.Schema(ctx, resource.SchemaRequest{}, &described)
	none := tfsdk.State{Schema: described.Schema, Raw: tftypes.NewValue(described.Schema.Type().TerraformType(ctx), nil)}
	written := none
	written.SetAttribute(ctx, path.Root("name"), "orders")
	written.SetAttribute(ctx, path.Root("labels"), labels)
	resp := resource.ModifyPlanResponse{Plan: tfsdk.Plan(written)}
	r.(resource.ResourceWithModifyPlan).ModifyPlan(ctx, resource.ModifyPlanRequest{Config: tfsdk.Config(written), State: none, Plan: resp.Plan}, &resp)
	return r, tfsdk.Config(written), resp.Plan
}

func ExampleProviderDefault() {
	ctx := context.Background()
	_, _, plan := planQueue(ctx, nil)

	var project types.String
	plan.GetAttribute(ctx, path.Root("project"), &project)
	fmt.Println("planned:", project)
	// Output:
	// planned: "shop"
}

func ExampleDefaultsFrom() {
	ctx := context.Background()
	r, config, plan := planQueue(ctx, map[string]string{"team": "sales"})
	resp := resource.CreateResponse{State: tfsdk.State{Schema: plan.Schema}}
	r.Create(ctx, resource.CreateRequest{Config: config, Plan: plan}, &resp)

	var labels types.Map
	resp.State.GetAttribute(ctx, path.Root("labels"), &labels)
	fmt.Println("stored:", labels)
	// Output:
	// sent: {"env":"prod","team":"sales"}
	// stored: {"team":"sales"}
}
