package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/examples/internal/released"
	"github.com/providerkit/providerkit/examples/internal/sandbox"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/providertest"
)

// The tests' secrets. The quotes and brackets come back escaped in the sandbox's errors.
const (
	first  = `"quince" <harbour> 4417`
	second = "lantern-osprey-9052"
	third  = "meridian-fennel-6381"
)

func TestRules(t *testing.T) {
	if err := providerkit.CheckProvider(t.Context(), newProvider()); err != nil {
		t.Fatal(err)
	}
}

// A fixture is the provider behind a recorder, and a sandbox of its own. When
// the test ends, no secret may be in anything that the provider gave out.
type fixture struct {
	*sandbox.Server
	t   *testing.T
	rec *providertest.Recorder
}

func start(t *testing.T) fixture {
	clitest.Require(t, cli.WriteOnly)
	t.Parallel()
	f := fixture{sandbox.Start(), t, providertest.NewRecorder(providerserver.NewProtocol6(newProvider())())}
	t.Cleanup(func() {
		f.Close()
		for _, secret := range []string{first, second, third} {
			f.rec.ExpectNoLeak(t, secret)
		}
	})
	return f
}

// run applies the steps. The harness fails each one whose next plan is not empty.
func (f fixture) run(steps ...resource.TestStep) {
	f.t.Helper()
	resource.UnitTest(f.t, resource.TestCase{
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){"writeonly": f.rec.Factory},
		Steps:                    steps,
		CheckDestroy: func(*terraform.State) error {
			if n := f.Bundles.Len(); n > 0 {
				return fmt.Errorf("%d bundles are left", n)
			}
			return nil
		},
	})
}

func updatesInPlace(address string, more ...plancheck.PlanCheck) resource.ConfigPlanChecks {
	return resource.ConfigPlanChecks{PreApply: append(more, plancheck.ExpectResourceAction(address, plancheck.ResourceActionUpdate))}
}

func importBlock(address, id string) string {
	return fmt.Sprintf("\nimport {\n to = %s\n id = %q\n}", address, id)
}

func TestReleasedStatePlansNothing(t *testing.T) {
	f := startVault(t)
	provider := fmt.Sprintf("provider \"writeonly\" {\n endpoint = %q \n vault_address = %q \n vault_token = %q \n}", f.URL, f.root.Address(), f.root.Token())
	released.PlansNothing(t, clitest.Serve(t, "writeonly", f.rec), provider)
}

func TestMainTF(t *testing.T) {
	f := start(t)
	config, err := os.ReadFile("main.tf")
	if err != nil {
		t.Fatal(err)
	}
	w := clitest.Serve(t, "writeonly", f.rec)
	if err := w.Write("providers.tf", string(config)); err != nil {
		t.Fatal(err)
	}
	w.Env = append(w.Env, "TF_VAR_endpoint="+f.URL, "TF_VAR_password="+first)
	w.Converges()
	f.sent(values{"database": first})()
}

func TestMissingAndUnknownSettingsReachNoServer(t *testing.T) {
	null, unknown, set := types.StringNull(), types.StringUnknown(), types.StringValue("https://vault.invalid")
	t.Setenv("VAULT_ADDR", "")
	t.Setenv("VAULT_TOKEN", "")
	for setting, err := range map[string]error{
		"endpoint":      newClient(null).unusable,
		"vault_address": newUserpass(null, set).unusable,
		"vault_token":   newUserpass(set, null).unusable,
	} {
		if err == nil || !strings.Contains(err.Error(), "needs "+setting) {
			t.Errorf("without %s, got the error %v", setting, err)
		}
	}

	t.Setenv("VAULT_ADDR", "https://default.invalid")
	t.Setenv("VAULT_AGENT_ADDR", "https://agent.invalid")
	t.Setenv("VAULT_TOKEN", "default")
	for _, err := range []error{newClient(unknown).unusable, newUserpass(unknown, null).unusable, newUserpass(null, unknown).unusable} {
		if !errors.Is(err, errUnknownSettings) {
			t.Errorf("with an unknown setting, got the error %v", err)
		}
	}
	for want, address := range map[string]types.String{"https://default.invalid": null, "https://vault.invalid": set} {
		if got := newUserpass(address, null).client.Address(); got != want {
			t.Errorf("the client has the address %s, want %s", got, want)
		}
	}
}
