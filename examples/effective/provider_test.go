package main

import (
	"fmt"
	"os"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/examples/internal/released"
	"github.com/providerkit/providerkit/examples/internal/sandbox"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/providertest"
)

func TestRules(t *testing.T) {
	if err := providerkit.CheckProvider(t.Context(), newProvider()); err != nil {
		t.Fatal(err)
	}
}

// A fixture is the provider behind a recorder, and a sandbox of its own.
type fixture struct {
	*sandbox.Server
	t   *testing.T
	rec *providertest.Recorder
}

func start(t *testing.T) fixture {
	clitest.Require(t)
	t.Parallel()
	f := fixture{sandbox.Start(), t, providertest.NewRecorder(providerserver.NewProtocol6(newProvider())())}
	t.Cleanup(f.Close)
	return f
}

// run applies the steps. The harness fails each one whose next plan is not empty.
func (f fixture) run(steps ...resource.TestStep) {
	f.t.Helper()
	resource.UnitTest(f.t, resource.TestCase{
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){"effective": f.rec.Factory},
		Steps:                    steps,
		CheckDestroy: func(*terraform.State) error {
			if n := f.Databases.Len(); n > 0 {
				return fmt.Errorf("%d databases are left", n)
			}
			return nil
		},
	})
}

func TestReleasedStatePlansNothing(t *testing.T) {
	f := start(t)
	released.PlansNothing(t, clitest.Serve(t, "effective", f.rec), fmt.Sprintf(`provider "effective" { endpoint = %q }`, f.URL))
}

func TestMainTF(t *testing.T) {
	f := start(t)
	config, err := os.ReadFile("main.tf")
	if err != nil {
		t.Fatal(err)
	}
	w := clitest.Serve(t, "effective", f.rec)
	if err := w.Write("providers.tf", string(config)); err != nil {
		t.Fatal(err)
	}
	w.Env = append(w.Env, "TF_VAR_endpoint="+f.URL)
	if out := w.Converges(); !clitest.Contains(out, `"performance" = "high" "size_gb" = 504 "version" = "8.0.35"`) {
		t.Errorf("the output lacks the server's choices:\n%s", out)
	}
}

func TestUnknownEndpointSkipsTheRefresh(t *testing.T) {
	f := start(t)
	const config = `
		resource "terraform_data" "server" { input = [%q, %d] }
		provider "effective" { endpoint = terraform_data.server.output[0] }
		resource "effective_database" "test" { category = "web" }`
	w := clitest.Serve(t, "effective", f.rec)
	w.Config(config, f.URL, 1).Converges()
	w.Config(config, f.URL, 2).Converges()
	f.rec.ExpectWarning(t, "Database Not Refreshed")
}
