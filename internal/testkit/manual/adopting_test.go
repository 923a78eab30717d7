package manual_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/provider"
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
	step := func(p provider.Provider, checks ...plancheck.PlanCheck) resource.TestStep {
		return resource.TestStep{
			Config:                   `resource "kit_agent" "a" { token_wo = "3f9d0c2a7b5e41c8" }`,
			ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){"kit": providerserver.NewProtocol6WithError(p)},
			ConfigPlanChecks:         resource.ConfigPlanChecks{PreApply: checks},
		}
	}
	resource.UnitTest(t, resource.TestCase{Steps: []resource.TestStep{step(releasedProvider()), step(newProvider(), plancheck.ExpectEmptyPlan())}})
}
