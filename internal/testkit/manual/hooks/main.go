// Command hooks is the provider of docs/tutorial.md. As it stands it has the faults
// that the tutorial starts from. The build tag "cured" puts cured.go in place of faulty.go.
package main

import (
	"context"
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

func main() {
	opts := providerserver.ServeOpts{Address: "example.com/providerkit/hooks"}
	if err := providerserver.Serve(context.Background(), newProvider, opts); err != nil {
		log.Fatal(err)
	}
}

type hooksProvider struct{}

func newProvider() provider.Provider { return &hooksProvider{} }

func (*hooksProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "hooks"
}

func (*hooksProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (*hooksProvider) Configure(_ context.Context, _ provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	folder, err := os.OpenRoot(os.Getenv("HOOKS_DIR"))
	if err != nil {
		resp.Diagnostics.AddError("Cannot Open HOOKS_DIR", "Set HOOKS_DIR to an empty folder, in which the webhooks are kept: "+err.Error())
		return
	}
	resp.ResourceData = &client{folder}
}

func (*hooksProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (r *webhookResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.client, _ = req.ProviderData.(*client) // nil until the provider is configured
}
