package providertest_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/providerkit/providerkit/providertest"
)

// The recorder catches a provider that logs its token. In a test, the CLI makes
// the calls and t is the test's own.
func ExampleRecorder() {
	t := printer{}
	rec := providertest.NewRecorder(providerserver.NewProtocol6(carelessProvider{})())

	config := &tfprotov6.DynamicValue{JSON: []byte(`{"token": "tok-Xq81vLm2"}`)}
	if _, err := rec.ConfigureProvider(context.Background(), &tfprotov6.ConfigureProviderRequest{Config: config}); err != nil {
		log.Fatal(err)
	}

	rec.ExpectWarning(t, "Token Expires Soon")
	rec.ExpectNoLeak(t, "tok-Xq81vLm2")
	// Output:
	// the secret leaked:
	//   in the provider's log, from ConfigureProvider: its value, in hex
}

// printer stands in for a *testing.T, and prints its failures.
type printer struct{ testing.TB }

func (printer) Helper() {}

func (printer) Errorf(format string, args ...any) { fmt.Printf(format+"\n", args...) }

type carelessProvider struct{}

func (carelessProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var token string
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("token"), &token)...)
	tflog.Debug(ctx, "Logging in", map[string]any{"request": fmt.Sprintf("%x", token)})
	resp.Diagnostics.AddWarning("Token Expires Soon", "Make a new one this week.")
}

func (carelessProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "cloud"
}

func (carelessProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{"token": schema.StringAttribute{Required: true, Sensitive: true}}
}

func (carelessProvider) Resources(context.Context) []func() resource.Resource { return nil }

func (carelessProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
