// Command tutorial is the provider that docs/tutorial.md builds. The build tag "draft" puts
// the page's first version of webhook.go in place of the finished one.
package main

import (
	"context"
	"log"
	"os"
	"path/filepath"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

func main() {
	newProvider := func() provider.Provider { return hooksProvider{} }
	if err := providerserver.Serve(context.Background(), newProvider, providerserver.ServeOpts{Address: "example.com/providerkit/hooks"}); err != nil {
		log.Fatal(err)
	}
}

type hooksProvider struct{}

func (hooksProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "hooks"
}

func (hooksProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (hooksProvider) Configure(_ context.Context, _ provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	resp.ResourceData = &client{folder: filepath.Join(os.TempDir(), "hooks")}
}

func (hooksProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{webhooks.New}
}

func (hooksProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
