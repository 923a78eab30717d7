package providertest_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/providerkit/providerkit/providertest"
)

// A session that is ended only in Close outlives a run that fails. In a test, t is the test's own.
func ExampleSimulate() {
	t, open := standIn{}, 0
	server := providerserver.NewProtocol6(sessionProvider{&open})()

	providertest.Simulate(t, providertest.Terraform, server, "").Open("cloud_session", "").Close()
	fmt.Println("open after a run that worked:", open)

	run := providertest.Simulate(t, providertest.Terraform, server, "")
	run.Open("cloud_session", "")
	run.Fail()
	fmt.Println("open after a run that failed:", open)
	// Output:
	// open after a run that worked: 0
	// open after a run that failed: 1
}

// standIn stands in for a *testing.T.
type standIn struct{ testing.TB }

func (standIn) Helper() {}

func (standIn) Cleanup(func()) {}

type session struct{ open *int }

func (s session) Open(context.Context, ephemeral.OpenRequest, *ephemeral.OpenResponse) { *s.open++ }

func (s session) Close(context.Context, ephemeral.CloseRequest, *ephemeral.CloseResponse) { *s.open-- }

func (session) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = "cloud_session"
}

func (session) Schema(context.Context, ephemeral.SchemaRequest, *ephemeral.SchemaResponse) {}

type sessionProvider struct{ open *int }

func (p sessionProvider) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{func() ephemeral.EphemeralResource { return session(p) }}
}

func (sessionProvider) Metadata(context.Context, provider.MetadataRequest, *provider.MetadataResponse) {
}

func (sessionProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (sessionProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (sessionProvider) Resources(context.Context) []func() resource.Resource { return nil }

func (sessionProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
