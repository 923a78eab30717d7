package manual_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

func TestRules(t *testing.T) {
	if err := providerkit.CheckProvider(t.Context(), newProvider()); err != nil {
		t.Fatal(err)
	}
}

func TestUpgradeOfAnAgent(t *testing.T) {
	t.Parallel()
	clitest.Require(t, cli.WriteOnly)
	testUpgrade(t, resource.TestStep{
		Config: `resource "kit_agent" "a" { token_wo = "3f9d0c2a7b5e41c8" }`,
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
			"kit": providerserver.NewProtocol6WithError(releasedProvider()),
		},
	})
}

// testUpgrade applies a step with a released provider, and then plans it with this one.
func testUpgrade(t *testing.T, released resource.TestStep) {
	resource.UnitTest(t, resource.TestCase{Steps: []resource.TestStep{released, {
		Config: released.Config,
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
			"kit": providerserver.NewProtocol6WithError(newProvider()),
		},
		ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{plancheck.ExpectEmptyPlan()}},
	}}})
}
