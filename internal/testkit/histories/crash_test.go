package histories

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
)

const providerBinary = "terraform-provider-" + fake.Name

// TestMain turns the test binary into a provider when a CLI starts it under that name.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != providerBinary {
		debug.SetGCPercent(400) // The heap is small, and the framework makes much garbage.
		m.Run()
		return
	}
	dies := fake.Resource{
		Attributes: map[string]schema.Attribute{"size": schema.Int64Attribute{Required: true}},
		OnCreate: func(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
			resp.State.Raw = req.Plan.Raw
			resp.Diagnostics.Append(resp.Private.SetKey(ctx, "record", json.RawMessage(`"kept"`))...)
		},
		OnUpdate: func(context.Context, resource.UpdateRequest, *resource.UpdateResponse) { os.Exit(2) },
	}
	serve := func() provider.Provider { return fake.Provider{Managed: []func() resource.Resource{dies.New}} }
	check(providerserver.Serve(context.Background(), serve, providerserver.ServeOpts{Address: cli.Source(fake.Name)}))
}

// A real crash would take a whole batch with it, so the histories only withhold
// one answer from the core. This shows that a real one leaves what the model says.
func TestCrashInUpdateKeepsOldValuesAndDropsPrivateState(t *testing.T) {
	dir := t.TempDir()
	w := clitest.Binary(t, dir, []string{fake.Name})
	t.Parallel()
	check(os.Symlink(must(os.Executable()), filepath.Join(dir, providerBinary)))

	w.Config(`resource "kit_thing" "it" { size = 1 }`).Apply()
	if got := plainPrivate(w.State()["kit_thing.it"].Private); got != `"kept"` {
		t.Fatalf("before the crash, private state is %q", got)
	}
	// The core words its error in one of two ways, and both name the call.
	w.Config(`resource "kit_thing" "it" { size = 2 }`).ApplyFails("ApplyResourceChange")
	if got := w.State()["kit_thing.it"]; got.Attributes["size"] != 1.0 || got.Private != nil || got.Status != "" {
		t.Errorf("after the crash, the state has %+v", got)
	}
}
