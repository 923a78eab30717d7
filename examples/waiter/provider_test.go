package main

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/providerkit/providerkit/examples/internal/sandbox"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

// This is the test to start from in a provider of your own.
func TestContainerLifecycle(t *testing.T) {
	clitest.Require(t)
	t.Parallel()
	server := sandbox.Start()
	defer server.Close()

	step := func(state, status string) resource.TestStep {
		return resource.TestStep{
			Config: fmt.Sprintf(`
				provider "waiter" { host = %q }
				resource "waiter_container" "web" {
				  name    = "web"
				  image   = "busybox"
				  command = ["sleep", "3600"]
				  state   = %q
				}`, server.URL, state),
			ConfigStateChecks: []statecheck.StateCheck{
				statecheck.ExpectKnownValue("waiter_container.web", tfjsonpath.New("status"), knownvalue.StringExact(status)),
			},
		}
	}
	resource.UnitTest(t, resource.TestCase{
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
			"waiter": providerserver.NewProtocol6WithError(newProvider()),
		},
		Steps: []resource.TestStep{
			step("paused", "paused"),
			step("stopped", "exited"),
			{ResourceName: "waiter_container.web", ImportState: true, ImportStateVerify: true},
		},
	})
}

func TestMistakesInAConfigurationAreExplained(t *testing.T) {
	b := onImitation(t)
	out := b.with(
		b.block("a", job, state("restarting")),
		b.block("b", job, state("Paused")),
		b.block("c", job, state("exited"), `restart = "always"`),
		b.block("d", job, state("removed"), `restart = "always"`),
		b.block("e", job, `restart = "on-failure:-1"`),
		b.block("f", `["echo", null]`),
		"resource \"waiter_container\" \"g\" {\n  name = \"g\"\n  image = \"busybox\"\n}",
	).Fails("Invalid Attribute Value", "validate")
	wantOutput(t, out,
		`"restarting" is a passing status, which the object goes through by itself. Did you mean "running"?`, `Did you mean "paused"?`,
		`cannot reach state = "exited"`, `cannot reach state = "removed"`, `must be "no", "always" or "on-failure:N"`, "Null List Value",
		"must have two characters or more")
}

func TestTheValidatorAcceptsTheNamesThatTheEngineKeeps(t *testing.T) {
	onBothEngines(t, func(t *testing.T, b *bench) {
		for name, want := range map[string]string{
			"a": "refused", "7": "refused", "_a": "refused", "-a": "refused", "a b": "refused", "a/b": "refused", "aé": "refused", "ab\n": "refused", "/a": "refused",
			"ab": "kept", "7.": "kept", "A_b-c.d": "kept", strings.Repeat("x", 300): "kept",
			"/cd": "changed", // This one would not match the plan.
		} {
			got := "refused"
			id, err := b.engine.create(t.Context(), client.ContainerCreateOptions{Name: name, Config: &container.Config{Image: "busybox"}})
			if err == nil {
				c, err := b.engine.inspector(id)(t.Context())
				b.must(errors.Join(err, b.engine.forceRemove(t.Context(), id)))
				got = map[bool]string{true: "kept", false: "changed"}[nameValue(c).ValueString() == name]
			}
			wantEqual(t, "the engine, of "+name, got, want)
			wantEqual(t, "the validator, of "+name, validName.MatchString(name), want == "kept")
		}
	})
}

func TestAMissingImageOrATakenNameIsAnError(t *testing.T) {
	b := onImitation(t)
	b.createByHand("taken", restartPolicy("no"))
	out := b.with(b.block("taken", job), `resource "waiter_container" "x" { image = "absent" }`).ApplyFails("No such image: absent")
	wantOutput(t, out, "is already in use")
	wantEqual(t, "the holder of the name", b.status("taken"), "created")
}

// It is not parallel, since the provider reads this process's environment.
func TestHost(t *testing.T) {
	server := sandbox.Start()
	defer server.Close()
	b := newBench(t, "tcp://"+server.Listener.Addr().String())
	host := func(value string) { b.must(b.Write("settings.tf", "provider \"waiter\" {\n  host = "+value+"\n}\n")) }
	x := b.block("x", job, state("stopped"))
	t.Setenv("DOCKER_CERT_PATH", "")
	t.Setenv("DOCKER_API_VERSION", "")

	t.Setenv("DOCKER_HOST", "")
	host("null")
	b.with(x).Fails("Missing Docker Host", "plan")
	host(`"nonsense"`)
	b.Fails("Invalid Docker Host", "plan")

	t.Setenv("DOCKER_HOST", b.host)
	host("null")
	b.Apply()

	// While the host is unknown, DOCKER_HOST must not stand in for it.
	b.before(func(verb, _ string) int {
		t.Errorf("the provider asked for %s", verb)
		return 0
	})
	host("terraform_data.host.output")
	b.with(x, fmt.Sprintf(`resource "terraform_data" "host" { input = %q }`, b.host))
	wantOutput(t, b.Succeeds("plan"), "Container Not Refreshed", "1 to add, 0 to change")
	b.before(nil)
}
