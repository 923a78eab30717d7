package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/examples/internal/released"
	"github.com/providerkit/providerkit/examples/internal/sandbox"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

func TestRules(t *testing.T) {
	if err := providerkit.CheckProvider(t.Context(), newProvider()); err != nil {
		t.Fatal(err)
	}
}

// This is the test to start from in a provider of your own.
func TestCache(t *testing.T) {
	clitest.Require(t)
	t.Parallel()
	server := sandbox.Start()
	defer server.Close()

	config := func(size int) string {
		return fmt.Sprintf(`
			provider "lifecycle" {
			  endpoint = %q
			  project  = "shop"
			}
			resource "lifecycle_cache" "test" {
			  name    = "carts"
			  size_gb = %d
			}`, server.URL, size)
	}
	resource.UnitTest(t, resource.TestCase{
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
			"lifecycle": providerserver.NewProtocol6WithError(newProvider()),
		},
		Steps: []resource.TestStep{
			{Config: config(1), Check: resource.TestCheckResourceAttr("lifecycle_cache.test", "id", "shop/carts")},
			{Config: config(2), Check: resource.TestCheckResourceAttr("lifecycle_cache.test", "status", "ready")},
			{ResourceName: "lifecycle_cache.test", ImportState: true, ImportStateVerify: true, ImportStateId: "carts"},
		},
		CheckDestroy: func(*terraform.State) error {
			if n := server.Caches.Len(); n > 0 {
				return fmt.Errorf("%d caches are left", n)
			}
			return nil
		},
	})
}

// A fixture is a workspace, and a sandbox of its own.
type fixture struct {
	*clitest.Workspace
	*sandbox.Caches
	t   *testing.T
	url string
}

func start(t *testing.T, features ...cli.Feature) fixture {
	clitest.Require(t, features...)
	t.Parallel()
	server := sandbox.Start()
	t.Cleanup(server.Close)
	f := fixture{clitest.Serve(t, "lifecycle", providerserver.NewProtocol6(newProvider())()), server.Caches, t, server.URL}
	f.provider(`project = "shop"`)
	return f
}

func (f fixture) write(name, content string) {
	if err := f.Write(name, content); err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) provider(settings ...string) {
	f.write("settings.tf", fmt.Sprintf("provider \"lifecycle\" {\n endpoint = %q\n %s\n}", f.url, strings.Join(settings, "\n")))
}

func (f fixture) cache(arguments ...string) *clitest.Workspace {
	return f.Config("resource \"lifecycle_cache\" \"test\" {\n name = \"carts\"\n %s\n}", strings.Join(arguments, "\n"))
}

// has checks the size, the labels and the status that the server has.
func (f fixture) has(want string) {
	f.t.Helper()
	c := f.Get("shop/carts")
	if got := fmt.Sprint(c.SizeGB, " ", c.Labels, " ", c.Status); got != want {
		f.t.Errorf("the server has %s, want %s", got, want)
	}
}

func (f fixture) says(out, want string) {
	f.t.Helper()
	if !clitest.Contains(out, want) {
		f.t.Errorf("the output lacks %q:\n%s", want, out)
	}
}

func TestMainTF(t *testing.T) {
	f := start(t)
	config, err := os.ReadFile("main.tf")
	if err != nil {
		t.Fatal(err)
	}
	f.write("settings.tf", "")
	f.write("providers.tf", string(config))
	f.Env = append(f.Env, "TF_VAR_endpoint="+f.url)
	f.says(f.Converges(), `"host" = "sessions.shop.cache.example.com" "id" = "shop/sessions" "labels" = tomap({ "engine" = "memcached" "team" = "web" "tier" = "gold"`)
}

func TestReleasedStateOpens(t *testing.T) {
	f := start(t)
	f.provider(`project = "shop"`, `default_labels = { team = "web" }`)
	released.PlansNothing(t, f.Workspace, "")
	// Only the record tells a default from one of the server's own labels.
	f.provider(`project = "shop"`)
	f.Converges()
	f.has("2 map[engine:memcached tier:gold] ready")
}

func TestLabelsOutliveAFailedUpdate(t *testing.T) {
	f := start(t)
	f.provider(`project = "shop"`, `default_labels = { team = "web" }`)
	f.FailNextWrite(sandbox.FailedButTaken)
	f.Lag(1)
	f.cache("size_gb = 1", `labels = { tier = "gold", unset = null }`).Converges()
	f.has("1 map[engine:memcached team:web tier:gold] ready")

	f.provider(`project = "shop"`, `default_labels = { owner = "ops" }`)
	f.EndNextWriteFailed("no room for labels")
	f.cache("size_gb = 1").ApplyFails("no room for labels")
	f.Lag(1)
	f.says(f.Converges(), "0 added, 1 changed, 0 destroyed")
	f.has("1 map[engine:memcached owner:ops] ready")
}

func TestForceDestroyIsNeverSent(t *testing.T) {
	f := start(t)
	f.cache("size_gb = 1").Apply()
	f.Fill("shop/carts")
	f.Fails("the cache holds data", "destroy", "-auto-approve")
	f.Calls()
	f.cache("size_gb = 1", "force_destroy = true").Apply()
	if calls := f.Calls(); calls.Writes > 0 {
		t.Errorf("setting force_destroy made these calls: %+v", calls)
	}
	f.says(f.Succeeds("destroy", "-auto-approve"), "1 destroyed")
}

func TestAnUnknownEndpointCallsNothing(t *testing.T) {
	f := start(t)
	settings := func(version int) {
		f.write("settings.tf", fmt.Sprintf(`
			resource "terraform_data" "server" { input = [%q, %d] }
			provider "lifecycle" {
			  endpoint       = terraform_data.server.output[0]
			  project        = "shop"
			  default_labels = { team = "web" }
			}`, f.url, version))
	}
	settings(1)
	f.cache("size_gb = 1").Apply()
	settings(2)
	f.Calls()
	out := f.Succeeds("plan")
	f.says(out, "Cache Not Refreshed")
	f.says(out, "0 to add, 1 to change, 0 to destroy") // That is terraform_data.
	if calls := f.Calls(); calls != (sandbox.CacheCalls{}) {
		t.Errorf("the plan made these calls: %+v", calls)
	}
}

func TestABigWorkspaceSharesItsCalls(t *testing.T) {
	f := start(t)
	f.Config(`
		resource "lifecycle_cache" "many" {
		  count   = 30
		  name    = "cache-${count.index}"
		  size_gb = 1
		}`).Apply()
	f.Edit("shop/cache-7", func(c *sandbox.Cache) { c.SizeGB = 9 })
	f.Calls()
	f.says(f.Succeeds("plan"), "size_gb = 9 -> 1")
	// The first Read may be the only one, and so does not list. The list only confirms.
	if calls := f.Calls(); calls.Lists != 1 || calls.Gets > 2 {
		t.Errorf("a plan of 30 caches made these calls: %+v", calls)
	}
}

func TestAQueryFindsTheCachesOfAProject(t *testing.T) {
	f := start(t, cli.Query, cli.Identity)
	for _, id := range []string{"shop/carts", "blog/pages", "other/hidden"} {
		f.Edit(id, func(*sandbox.Cache) {})
	}
	f.write("find.tfquery.hcl", `
		list "lifecycle_cache" "here" { provider = lifecycle }
		list "lifecycle_cache" "there" {
		  provider = lifecycle
		  config { project = "blog" }
		}`)
	f.Succeeds("query", "-generate-config-out=found.tf")
	f.says(f.Converges(), "2 imported, 0 added, 0 changed")
}
