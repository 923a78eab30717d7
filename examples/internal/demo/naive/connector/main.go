// Command connector is the provider "naive" of the providercheck story. Its one
// resource stores whatever the API answers. With NAIVE_CURED=true it has two rules.
package main

import (
	"context"
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/fake"
)

func main() {
	c := &connector{}
	if os.Getenv("NAIVE_CURED") == "true" {
		c.rules = cures
	}
	p := naive{fake.Provider{Managed: providerkit.Wrap(func() resource.Resource { return c })}, &c.endpoint}
	if err := providerserver.Serve(context.Background(), func() provider.Provider { return p }, providerserver.ServeOpts{Address: "example.com/providerkit/naive"}); err != nil {
		log.Fatal(err)
	}
}

type naive struct {
	fake.Provider
	endpoint *string
}

func (naive) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{"endpoint": schema.StringAttribute{Required: true}}
}

func (p naive) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	resp.Diagnostics = req.Config.GetAttribute(ctx, path.Root("endpoint"), p.endpoint)
}
