package providerkit_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/planmodifiers"
)

// team has no rule in its schema. It leaves out the other methods of a real resource.
type team struct{ resource.Resource }

type teamModel struct {
	Description types.String `tfsdk:"description"`
}

func newTeam() resource.Resource { return team{} }

func (team) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_team"
}

func (team) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{"description": schema.StringAttribute{Optional: true}}
}

// Read stores the API's answer, which is "" for a team with no description.
func (team) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("description"), "")...)
}

func ExampleEverywhere() {
	// This is what the provider's Resources method returns.
	resources := providerkit.Everywhere(planmodifiers.KeepEmpty()).Wrap(newTeam)

	// The rest does what the framework does to refresh a team whose description is unset.
	ctx, wrapped := context.Background(), resources[0]()
	var described resource.SchemaResponse
	wrapped.Schema(ctx, resource.SchemaRequest{}, &described)
	resp := resource.ReadResponse{State: tfsdk.State{Schema: described.Schema}}
	resp.Diagnostics.Append(resp.State.Set(ctx, teamModel{})...)
	wrapped.Read(ctx, resource.ReadRequest{State: resp.State}, &resp)

	var m teamModel
	resp.Diagnostics.Append(resp.State.Get(ctx, &m)...)
	fmt.Println(m.Description, resp.Diagnostics)
	// Output:
	// <null> []
}
