package providertest_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	fwresource "github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/providertest"
)

// newProvider returns a provider whose one resource warns, and logs its password,
// when it is updated.
func newProvider() provider.Provider {
	return fake.Provider{Managed: []func() fwresource.Resource{fake.Resource{
		Type:       "user",
		Attributes: map[string]schema.Attribute{"password": schema.StringAttribute{Optional: true, Sensitive: true}},
		OnUpdate: func(ctx context.Context, req fwresource.UpdateRequest, resp *fwresource.UpdateResponse) {
			var old string
			resp.Diagnostics.Append(req.State.GetAttribute(ctx, path.Root("password"), &old)...)
			tflog.Debug(ctx, "replacing a password", map[string]any{"old": old})
			resp.Diagnostics.AddWarning("Sessions Ended", "The user must log in again.")
			resp.State.Raw = req.Plan.Raw
		},
	}.New}}
}

func TestRecorderInATestCase(t *testing.T) {
	t.Parallel()
	clitest.Require(t)
	rec := providertest.NewRecorder(providerserver.NewProtocol6(newProvider())())
	resource.UnitTest(t, resource.TestCase{
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){"kit": rec.Factory},
		Steps: []resource.TestStep{{
			Config:        `resource "kit_user" "a" { password = "first-Xq81vLm2" }`,
			PostApplyFunc: func() { rec.ExpectNoWarning(t) },
		}, {
			PreConfig:     rec.BeginStep,
			Config:        `resource "kit_user" "a" { password = "second-Jw47pRt9" }`,
			PostApplyFunc: func() { rec.ExpectWarning(t, "Sessions Ended") },
		}, {
			PreConfig:     rec.BeginStep,
			Config:        `resource "kit_user" "a" { password = "second-Jw47pRt9" }`,
			PostApplyFunc: func() { rec.ExpectNoWarning(t) },
		}},
	})
	rec.ExpectNotPrinted(t, "second-Jw47pRt9")

	if failureOf(rec.ExpectNotPrinted, "first-Xq81vLm2") == "" {
		t.Error("the logged password was missed")
	}
}

func TestRecorderOfAProtocol5Provider(t *testing.T) {
	t.Parallel()
	clitest.Require(t)
	server, err := tf5to6server.UpgradeServer(t.Context(), providerserver.NewProtocol5(newProvider()))
	if err != nil {
		t.Fatal(err)
	}
	rec := providertest.NewRecorder(server)

	resource.UnitTest(t, resource.TestCase{
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){"kit": rec.Factory},
		Steps: []resource.TestStep{
			{Config: `resource "kit_user" "a" { password = "first-Xq81vLm2" }`},
			{Config: `resource "kit_user" "a" { password = "second-Jw47pRt9" }`},
		},
	})
	rec.ExpectWarning(t, "Sessions Ended")
	if failureOf(rec.ExpectNotPrinted, "first-Xq81vLm2") == "" {
		t.Error("the logged password was missed")
	}
}

// printer stands in for a test's *testing.T, and prints its failures.
type printer struct{ testing.TB }

func (printer) Helper() {}

func (printer) Errorf(format string, args ...any) { fmt.Printf(format+"\n", args...) }

// A protocol 5 provider is served over protocol 6 for its tests, and goes in
// ProtoV6ProviderFactories. For one written with SDKv2, upgrade its GRPCProvider.
func ExampleNewRecorder_protocol5() {
	ctx := context.Background()
	server, err := tf5to6server.UpgradeServer(ctx, providerserver.NewProtocol5(newProvider()))
	if err != nil {
		fmt.Println(err)
		return
	}
	rec := providertest.NewRecorder(server)

	metadata, err := rec.GetMetadata(ctx, &tfprotov6.GetMetadataRequest{})
	fmt.Println(metadata.Resources, err)
	// Output: [{kit_user}] <nil>
}

// changePassword makes the call that a CLI would, to update a kit_user.
func changePassword(server tfprotov6.ProviderServer, from, to string) {
	user := func(password string) *tfprotov6.DynamicValue {
		return &tfprotov6.DynamicValue{JSON: fmt.Appendf(nil, `{"password": %q}`, password)}
	}
	_, err := server.ApplyResourceChange(context.Background(), &tfprotov6.ApplyResourceChangeRequest{
		TypeName: "kit_user", PriorState: user(from), Config: user(to), PlannedState: user(to),
	})
	if err != nil {
		fmt.Println(err)
	}
}

func ExampleRecorder_ExpectNoLeak() {
	t := printer{}
	rec := providertest.NewRecorder(providerserver.NewProtocol6(newProvider())())
	changePassword(rec, "first-Xq81vLm2", "second-Jw47pRt9")

	rec.ExpectNoLeak(t, "first-Xq81vLm2")
	rec.ExpectNoLeak(t, "second-Jw47pRt9")
	// Output:
	// the secret leaked:
	//   in the provider's log, from ApplyResourceChange of kit_user: its value
	// the secret leaked:
	//   in the state, from ApplyResourceChange of kit_user, attribute "password": its value
}

func ExampleRecorder_ExpectNoWarning() {
	t := printer{}
	rec := providertest.NewRecorder(providerserver.NewProtocol6(newProvider())())
	changePassword(rec, "first-Xq81vLm2", "second-Jw47pRt9")

	rec.ExpectNoWarning(t, "Deprecated")
	rec.ExpectNoWarning(t)
	// Output:
	// unexpected warning in this step:
	//   ApplyResourceChange of kit_user: Sessions Ended: The user must log in again.
}
