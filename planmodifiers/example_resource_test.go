package planmodifiers_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/planmodifiers"
)

// cacheResource leaves out the Create, Update and Delete of a real resource.
type cacheResource struct {
	resource.Resource
	tierOnServer string // stands in for the API
}

type cacheModel struct {
	Password      string `tfsdk:"password"`
	Tier          string `tfsdk:"tier"`
	EffectiveTier string `tfsdk:"effective_tier"`
}

func (*cacheResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_cache"
}

func (*cacheResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"password": schema.StringAttribute{Required: true, Sensitive: true, PlanModifiers: []planmodifier.String{
			planmodifiers.PreserveSecret(),
		}},
		"tier": schema.StringAttribute{Required: true},
		"effective_tier": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
			planmodifiers.EffectiveOf("tier"),
		}},
	}
}

// Read stores what the API answered, mask and all.
func (r *cacheResource) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	resp.Diagnostics.Append(resp.State.Set(ctx, cacheModel{Password: "****", EffectiveTier: r.tierOnServer})...)
}

// The user asked for the low tier, and at apply the server chose high. That plans
// nothing, but a later change on the server does. The mask never reaches state.
func Example() {
	ctx, cache := context.Background(), &cacheResource{}
	wrapped := providerkit.Wrap(func() resource.Resource { return cache })[0]()

	// The rest does what the framework does to refresh a resource.
	var described resource.SchemaResponse
	wrapped.Schema(ctx, resource.SchemaRequest{}, &described)
	for _, cache.tierOnServer = range []string{"high", "medium"} {
		m := cacheModel{Password: "s3cret", Tier: "low", EffectiveTier: "high"}
		resp := resource.ReadResponse{State: tfsdk.State{Schema: described.Schema}}
		resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
		wrapped.Read(ctx, resource.ReadRequest{State: resp.State}, &resp)
		if resp.Diagnostics.Append(resp.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
			fmt.Println(resp.Diagnostics)
		}
		fmt.Printf("the server has %s: %+v\n", cache.tierOnServer, m)
	}
	// Output:
	// the server has high: {Password:s3cret Tier:low EffectiveTier:high}
	// the server has medium: {Password:s3cret Tier:medium EffectiveTier:medium}
}
