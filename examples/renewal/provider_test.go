package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	expiry "github.com/providerkit/providerkit/ephemeral"
	"github.com/providerkit/providerkit/examples/internal/sandbox"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/providertest"
)

func TestJobRunsOnceAndNoTokenLeaks(t *testing.T) {
	t.Parallel()
	c := clitest.Require(t, cli.WriteOnly)
	api, keeper := sandbox.Start(), new(expiry.Keeper)
	defer api.Close()
	rec := providertest.NewRecorder(providerserver.NewProtocol6(&renewalProvider{keeper: keeper})())

	step := func(delay string) resource.TestStep {
		return resource.TestStep{
			Config: fmt.Sprintf(`
provider "renewal" { endpoint = %q }
ephemeral "renewal_api_token" "ci" { ttl = "1h" }
resource "renewal_job" "deploy" {
  token_wo = ephemeral.renewal_api_token.ci.token
  delay    = %q
}`, api.URL, delay),
			Check: resource.TestCheckResourceAttr("renewal_job.deploy", "id", "job-1"),
			// OpenTofu lists the opening of an ephemeral resource among a plan's changes.
			ExpectNonEmptyPlan: c.OpenTofu,
			ConfigPlanChecks: resource.ConfigPlanChecks{PostApplyPostRefresh: []plancheck.PlanCheck{
				plancheck.ExpectResourceAction("renewal_job.deploy", plancheck.ResourceActionNoop),
			}},
		}
	}
	resource.UnitTest(t, resource.TestCase{
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){"renewal": rec.Factory},
		Steps:                    []resource.TestStep{step("0s"), step("1h")},
	})

	// terraform-plugin-testing never runs main, so the test does main's last step.
	if err := keeper.Shutdown(); err != nil || api.Tokens.Live() != 0 {
		t.Errorf("%d tokens are alive: %v", api.Tokens.Live(), err)
	}
	if calls := rec.EphemeralCalls(t, "renewal_api_token"); calls.Open != len(api.Tokens.Issued()) || calls.Close == 0 || calls.Renew != 0 {
		t.Errorf("%+v for %d tokens", calls, len(api.Tokens.Issued()))
	}
	rec.ExpectNoWarning(t)
	for _, token := range api.Tokens.Issued() {
		rec.ExpectNoLeak(t, token)
	}
}

// inMemory serves requests with no socket, which would stop virtual time.
type inMemory struct{ http.Handler }

func (h inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w.Result(), nil
}

func TestEightHoursWithAnOutageInVirtualTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, keeper := sandbox.New(), new(expiry.Keeper)
		server := providerserver.NewProtocol6(&renewalProvider{keeper: keeper, transport: inMemory{api}})()
		run := providertest.Simulate(t, providertest.Terraform, server, `{"endpoint": "http://api.test"}`)
		token := run.Open("renewal_api_token", `{"ttl": "1h", "rotate": true}`).Text("token")

		api.Tokens.Fail(sandbox.IssueToken, http.StatusServiceUnavailable)
		time.Sleep(45 * time.Minute)
		api.Tokens.Fail(sandbox.IssueToken, 0)
		time.Sleep(8 * time.Hour)
		if !api.Tokens.Accepts(keeper.Current(token)) {
			t.Error("the latest token is not valid")
		}

		run.Fail() // A consumer fails, so Close is skipped.
		if err := keeper.Shutdown(); err != nil || api.Tokens.Live() != 0 {
			t.Errorf("%d tokens are alive: %v", api.Tokens.Live(), err)
		}
	})
}
