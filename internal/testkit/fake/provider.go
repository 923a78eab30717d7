// Package fake builds small providers for the library's tests.
package fake

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// Name is the type name of every [Provider].
const Name = "kit"

// Provider serves the given resources and has no settings.
type Provider struct {
	Managed   []func() resource.Resource
	Ephemeral []func() ephemeral.EphemeralResource
}

// Server returns a protocol 6 server for a provider of these resources.
func Server(managed ...func() resource.Resource) tfprotov6.ProviderServer {
	return providerserver.NewProtocol6(Provider{Managed: managed})()
}

// Metadata implements [provider.Provider].
func (Provider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = Name
}

// Schema implements [provider.Provider].
func (Provider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

// Configure hands [Name] to each resource as its provider data.
func (Provider) Configure(_ context.Context, _ provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	resp.ResourceData = Name
}

// DataSources implements [provider.Provider].
func (Provider) DataSources(context.Context) []func() datasource.DataSource { return nil }

// Resources implements [provider.Provider].
func (p Provider) Resources(context.Context) []func() resource.Resource { return p.Managed }

// EphemeralResources implements [provider.ProviderWithEphemeralResources].
func (p Provider) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return p.Ephemeral
}
