package main

import (
	"context"
	"fmt"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/moby/moby/client"
)

type waiterProvider struct{}

func newProvider() provider.Provider { return waiterProvider{} }

func (waiterProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "waiter"
}

func (waiterProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{Attributes: map[string]schema.Attribute{
		"host": schema.StringAttribute{
			Optional:    true,
			Description: "The Docker engine, such as unix:///var/run/docker.sock. Defaults to DOCKER_HOST, with Docker's TLS variables.",
		},
	}}
}

func (waiterProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var host types.String
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("host"), &host)...)
	if resp.Diagnostics.HasError() || host.IsUnknown() {
		return // Another engine would say that every container is gone.
	}

	option := client.WithHost(host.ValueString())
	if host.IsNull() {
		if os.Getenv(client.EnvOverrideHost) == "" {
			resp.Diagnostics.AddAttributeError(path.Root("host"), "Missing Docker Host",
				"Set host or DOCKER_HOST to the address of an engine, such as unix:///var/run/docker.sock.")
			return
		}
		option = client.FromEnv
	}
	docker, err := client.New(option)
	if err != nil {
		resp.Diagnostics.AddAttributeError(path.Root("host"), "Invalid Docker Host",
			fmt.Sprintf("Set host or DOCKER_HOST to an address such as tcp://127.0.0.1:2375: %s.", err))
		return
	}
	resp.ResourceData = &engine{docker}
}

func (waiterProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{containerType.New}
}

func (waiterProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
