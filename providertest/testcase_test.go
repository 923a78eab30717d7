package providertest_test

import (
	"context"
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
