package main

import (
	"context"
	"net/http"
	"os"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit"
	expiry "github.com/providerkit/providerkit/ephemeral"
)

type renewalProvider struct {
	keeper    *expiry.Keeper
	transport http.RoundTripper // of the API client; nil for the default
}

// settings is the provider's configuration. Any of it may be unknown at plan, and
// then no request is made: there is no default server.
type settings struct {
	Endpoint     types.String `tfsdk:"endpoint"`
	VaultAddress types.String `tfsdk:"vault_address"`
	VaultToken   types.String `tfsdk:"vault_token"`
}

// providerData is what the provider's resources get from Configure.
type providerData struct {
	settings
	api *apiClient
}

func (*renewalProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "renewal"
}

func (*renewalProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{Attributes: map[string]schema.Attribute{
		"endpoint":      schema.StringAttribute{Optional: true, Description: "The API's URL, for all but renewal_vault_token."},
		"vault_address": schema.StringAttribute{Optional: true, Description: "Vault's URL. Defaults to VAULT_ADDR."},
		"vault_token":   schema.StringAttribute{Optional: true, Sensitive: true, Description: "A Vault token that may create others. Defaults to VAULT_TOKEN."},
	}}
}

func (p *renewalProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var s settings
	resp.Diagnostics.Append(req.Config.Get(ctx, &s)...)
	if s.VaultAddress.IsNull() {
		s.VaultAddress = types.StringValue(os.Getenv("VAULT_ADDR"))
	}
	if s.VaultToken.IsNull() {
		s.VaultToken = types.StringValue(os.Getenv("VAULT_TOKEN"))
	}
	data := &providerData{s, &apiClient{s.Endpoint.ValueString(), http.Client{Transport: p.transport, Timeout: time.Minute}}}
	resp.ResourceData, resp.EphemeralResourceData = data, data
}

func (p *renewalProvider) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{
		func() ephemeral.EphemeralResource { return &vaultToken{tokenResource{Keeper: p.keeper}} },
		func() ephemeral.EphemeralResource { return &apiToken{tokenResource{Keeper: p.keeper}} },
	}
}

func (p *renewalProvider) Resources(context.Context) []func() resource.Resource {
	return providerkit.Wrap(
		func() resource.Resource { return &job{keeper: p.keeper} },
		func() resource.Resource { return new(accountToken) },
	)
}

func (*renewalProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
