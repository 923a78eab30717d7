package main

import (
	"context"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/planmodifiers"
)

type clusterProvider struct{}

func newProvider() provider.Provider { return clusterProvider{} }

func (clusterProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "cluster"
}

func (clusterProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{Attributes: map[string]schema.Attribute{
		"endpoint": schema.StringAttribute{
			Description: "The URL of the API.",
			Required:    true,
			Validators: []validator.String{
				stringvalidator.RegexMatches(regexp.MustCompile(`^https?://`), "must start with http:// or https://"),
			},
		},
	}}
}

func (clusterProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var endpoint types.String
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("endpoint"), &endpoint)...)
	resp.ResourceData = &client{endpoint: endpoint.ValueString()}
}

// Resources wraps the resources, which is what makes the rules in their schemas work.
// Nowhere does this API tell an absent value from an empty or a false one.
func (clusterProvider) Resources(context.Context) []func() resource.Resource {
	return providerkit.Everywhere(planmodifiers.KeepEmpty(), planmodifiers.KeepDefault(types.BoolValue(false))).Wrap(newDeploymentResource)
}

func (clusterProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
