package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/lifecycle"
)

var errUnknownSettings = lifecycle.ErrUnknownSettings

// clients has one for each server. A configuration may use only one of the two,
// so a missing setting is an error when a resource needs it, and not before.
type clients struct {
	api   *client
	vault *userpass
}

type writeonlyProvider struct{}

func newProvider() provider.Provider { return writeonlyProvider{} }

func (writeonlyProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "writeonly"
}

func (writeonlyProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{Attributes: map[string]schema.Attribute{
		"endpoint":      schema.StringAttribute{Optional: true, Description: "The URL of the API that keeps bundles."},
		"vault_address": schema.StringAttribute{Optional: true, Description: "The URL of Vault. Defaults to VAULT_ADDR."},
		"vault_token":   schema.StringAttribute{Optional: true, Sensitive: true, Description: "A Vault token. Defaults to VAULT_TOKEN."},
	}}
}

func (writeonlyProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var settings struct {
		Endpoint     types.String `tfsdk:"endpoint"`
		VaultAddress types.String `tfsdk:"vault_address"`
		VaultToken   types.String `tfsdk:"vault_token"`
	}
	resp.Diagnostics.Append(req.Config.Get(ctx, &settings)...)
	resp.ResourceData = clients{
		api:   newClient(settings.Endpoint),
		vault: newUserpass(settings.VaultAddress, settings.VaultToken),
	}
}

// Resources wraps the resources, which is what makes the rules in their schemas work.
func (writeonlyProvider) Resources(context.Context) []func() resource.Resource {
	return providerkit.Wrap(newBundleResource, vaultUsers.New)
}

func (writeonlyProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
