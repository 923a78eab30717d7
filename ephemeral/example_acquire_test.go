package ephemeral_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	expiry "github.com/providerkit/providerkit/ephemeral"
	"github.com/providerkit/providerkit/providertest"
)

// The CLI never closes a block whose consumer has failed. The session ends all the same.
func ExampleKeeper_Acquire() {
	keeper := new(expiry.Keeper)
	server := providerserver.NewProtocol6(sessionProvider{keeper})()

	err := keeper.Run(context.Background(), func(context.Context) error {
		// A provider calls providerserver.Serve here. The simulation plays the CLI.
		run := providertest.Simulate(standIn{}, providertest.Terraform, server, "")
		run.Open("cloud_session", "")
		fmt.Println("a consumer fails")
		run.Fail()
		return nil
	})
	fmt.Println("main returns", err)
	// Output:
	// logged in
	// a consumer fails
	// logged out
	// main returns <nil>
}

type sessionResource struct{ *expiry.Keeper }

func (r sessionResource) Open(ctx context.Context, _ ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	r.Acquire(ctx, resp, "cloud_session", func(context.Context) (expiry.Lease, error) {
		fmt.Println("logged in")
		return expiry.Lease{Token: "tok-Xq81vLm2", TTL: time.Hour, Revoke: func(context.Context) error {
			fmt.Println("logged out")
			return nil
		}}, nil
	})
}

func (sessionResource) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = "cloud_session"
}

func (sessionResource) Schema(context.Context, ephemeral.SchemaRequest, *ephemeral.SchemaResponse) {}

type sessionProvider struct{ *expiry.Keeper }

func (p sessionProvider) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{func() ephemeral.EphemeralResource { return sessionResource(p) }}
}

func (sessionProvider) Metadata(context.Context, provider.MetadataRequest, *provider.MetadataResponse) {
}

func (sessionProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (sessionProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (sessionProvider) Resources(context.Context) []func() resource.Resource { return nil }

func (sessionProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

// standIn stands in for a *testing.T.
type standIn struct{ testing.TB }

func (standIn) Helper() {}

func (standIn) Cleanup(func()) {}
