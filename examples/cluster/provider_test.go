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
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){"cluster": f.rec.Factory},
		Steps:                    steps,
		CheckDestroy: func(*terraform.State) error {
			if n := f.Clusters.Len(); n > 0 {
				return fmt.Errorf("%d clusters are left", n)
			}
			return nil
		},
	})
}

func TestMainTF(t *testing.T) {
	f := start(t)
	config, err := os.ReadFile("main.tf")
	if err != nil {
		t.Fatal(err)
	}
	w := clitest.Serve(t, "cluster", f.rec)
	if err := w.Write("providers.tf", string(config)); err != nil {
		t.Fatal(err)
	}
	w.Env = append(w.Env, "TF_VAR_endpoint="+f.URL)
	if out := w.Converges(); !clitest.Contains(out, `"disk_iops" = 2500 "disk_size_gb" = 50 "instance_size" = "M30" "node_count" = 3`) {
		t.Errorf("the output lacks the server's choices:\n%s", out)
	}
}
