package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/providerkit/providerkit/examples/internal/sandbox"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

const (
	connectorAddress = "secrets_connector.test"
	connectorID      = "connector-1" // the first that a sandbox gives out
)

func (f fixture) connector(name string, arguments ...string) string {
	return fmt.Sprintf(`
		provider "secrets" { endpoint = %q }
		resource "secrets_connector" "test" {
			name = %q
			%s
		}`, f.URL, name, strings.Join(arguments, "\n"))
}

// users configures each user with the password "pw-" and their name.
func users(names ...string) string {
	return fmt.Sprintf(`users = [for name in split(",", %q) : { name = name, password = "pw-${name}" }]`, strings.Join(names, ","))
}

// sent returns a check of the writes since the last one. Each is given as the
// secrets in it, in the order api_key, bootstrap_creds, users.
func (f fixture) sent(want ...string) func() {
	return func() {
		f.t.Helper()
		var got []string
		for _, c := range f.Connectors.Sent() {
			var secrets []string
			if c.APIKey != nil {
				secrets = append(secrets, *c.APIKey)
			}
			if c.BootstrapCreds != nil {
				secrets = append(secrets, c.BootstrapCreds["root"])
			}
			for _, u := range c.Users {
				if u.Password != nil {
					secrets = append(secrets, u.Name+":"+*u.Password)
				}
			}
			got = append(got, strings.Join(secrets, " "))
		}
		if !slices.Equal(got, want) {
			f.t.Errorf("the server was sent %q, want %q", got, want)
		}
	}
}

func TestMaskedBlankAndOmittedAnswersPlanNothing(t *testing.T) {
	f := start(t)
	config := f.connector("a", `api_key = "key-1"`, `bootstrap_creds = { root = "boot-1", unset = null }`, users("web"))
	steps := []resource.TestStep{{Config: config, PostApplyFunc: f.sent("key-1 boot-1 web:pw-web")}}
	for _, how := range []sandbox.Concealment{sandbox.Blanked, sandbox.Omitted} {
		steps = append(steps, resource.TestStep{PreConfig: func() { f.Connectors.Conceal(how) }, Config: config, PlanOnly: true})
	}
	f.run(steps...)
}

func TestKeyIsSentOnlyWhenItIsRotated(t *testing.T) {
	f := start(t)
	f.run(
		resource.TestStep{Config: f.connector("a", `api_key = "key-1"`), PostApplyFunc: f.sent("key-1")},
		resource.TestStep{Config: f.connector("a", `api_key = "key-2"`), PostApplyFunc: f.sent("key-2")},
		resource.TestStep{Config: f.connector("renamed", `api_key = "key-2"`), PostApplyFunc: f.sent("")},
		// Unsetting it leaves the server's alone.
		resource.TestStep{Config: f.connector("renamed"), PostApplyFunc: f.sent("")},
	)
}

// This one needs -replace, which terraform-plugin-testing cannot pass.
func TestBootstrapCredsAreSentOnlyAtCreation(t *testing.T) {
	f := start(t)
	w := clitest.Serve(t, "secrets", f.rec)
	configure := func(name, cred string) *clitest.Workspace {
		return w.Config("%s", f.connector(name, fmt.Sprintf("bootstrap_creds = { root = %q }", cred)))
	}
	configure("a", "boot-1").Apply()
	configure("a", "boot-2").NoChanges()
	configure("renamed", "boot-2").Converges()
	f.sent("boot-1", "")()

	w.Converges("-replace=" + connectorAddress)
	configure("renamed", "boot-3").Succeeds("taint", connectorAddress)
	w.Converges()
	f.sent("boot-2", "boot-3")()
}

func TestNoUserGetsAnothersPassword(t *testing.T) {
	f := start(t)
	f.run(resource.TestStep{
		// The sandbox answers in alphabetical order.
		Config:        f.connector("a", users("web", "cron", "etl")),
		PostApplyFunc: f.sent("web:pw-web cron:pw-cron etl:pw-etl"),
	}, resource.TestStep{
		Config:        f.connector("a", users("etl", "api", "cron")),
		PostApplyFunc: f.sent("etl:pw-etl api:pw-api cron:pw-cron"),
	}, resource.TestStep{
		PreConfig: func() {
			f.Connectors.Edit(connectorID, func(c *sandbox.Connector) {
				c.Users = []sandbox.ConnectorUser{{Name: "stranger"}, {Name: "cron"}, {Name: "api"}}
			})
		},
		RefreshState:       true,
		ExpectNonEmptyPlan: true,
		Check: resource.ComposeTestCheckFunc(
			resource.TestCheckResourceAttr(connectorAddress, "users.0.name", "api"),
			resource.TestCheckResourceAttr(connectorAddress, "users.0.password", "pw-api"),
			resource.TestCheckResourceAttr(connectorAddress, "users.1.password", "pw-cron"),
			resource.TestCheckResourceAttr(connectorAddress, "users.2.name", "stranger"),
			resource.TestCheckNoResourceAttr(connectorAddress, "users.2.password"),
		),
	}, resource.TestStep{
		Config:        f.connector("a", `users = []`),
		PostApplyFunc: f.sent(""),
	})
}

func TestFailedRotationIsSentAgainAndNeverPrinted(t *testing.T) {
	f := start(t)
	const rejected = `"quince" <harbour> 4417` // The sandbox's error repeats it, escaped.
	original, rotated := f.connector("a", `api_key = "key-1"`), f.connector("a", fmt.Sprintf("api_key = %q", rejected))
	fails := func(config string, fault sandbox.Fault) resource.TestStep {
		return resource.TestStep{
			PreConfig:   func() { f.Connectors.FailNextWrite(fault) },
			Config:      config,
			ExpectError: regexp.MustCompile(`"api_key":"\(redacted\)"`),
		}
	}
	f.run(
		resource.TestStep{Config: original},
		fails(rotated, sandbox.Refused),
		fails(rotated, sandbox.FailedButTaken),
		// The server has the new key now, so going back is a rotation too.
		resource.TestStep{Config: original, PostApplyFunc: f.sent("key-1", rejected, rejected, "key-1")},
	)
	f.rec.ExpectNotPrinted(t, rejected)
}

func TestImportAdoptsInPlace(t *testing.T) {
	f := start(t)
	f.Connectors.Edit(connectorID, func(c *sandbox.Connector) { c.Name, c.Users = "a", []sandbox.ConnectorUser{{Name: "web"}} })
	f.run(resource.TestStep{
		Config:           f.connector("a", `users = [{ name = "web" }]`) + importBlock(connectorAddress, connectorID),
		ConfigPlanChecks: plans(connectorAddress, plancheck.ResourceActionNoop),
	}, resource.TestStep{
		Config:           f.connector("a", `api_key = "key-1"`, `bootstrap_creds = { root = "boot-1" }`, users("web")),
		ConfigPlanChecks: plans(connectorAddress, plancheck.ResourceActionUpdate),
		PostApplyFunc:    f.sent("key-1 web:pw-web"),
	})
}
