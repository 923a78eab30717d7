//go:build unix

package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

func TestMainTF(t *testing.T) {
	m := newModule(t, cli.WriteOnly)
	config, err := os.ReadFile("main.tf")
	must(t, err)
	must(t, os.Remove(m.path("providers.tf")))
	must(t, os.Remove(m.path("settings.tf")))
	m.Env = append(m.Env, "TF_VAR_endpoint="+m.api.URL)

	expectQuiet(t, m.Config("%s", config).Converges())
	m.Succeeds("destroy", "-auto-approve")
	expectCount(t, "jobs", m.tokens.Jobs(), 2)
	expectCount(t, "live tokens", m.tokens.Live(), 0)
}

func TestTokenFileIsValidAtEveryRead(t *testing.T) {
	m := newModule(t)
	run := m.hold(`ephemeral "renewal_api_token" "ci" {
  ttl        = "6s"
  token_file = "token"
}`, "ephemeral.renewal_api_token.ci.token")

	seen := map[string]bool{}
	for end := time.Now().Add(19 * time.Second); time.Now().Before(end); time.Sleep(2 * time.Millisecond) {
		token := string(m.Read("token"))
		if seen[token] = true; !m.tokens.Accepts(token) {
			t.Fatalf("the file's token number %d is not valid", len(seen))
		}
	}
	info, err := os.Stat(m.path("token"))
	must(t, err)
	if len(seen) < 4 || info.Mode() != 0o600 {
		t.Errorf("the file held %d tokens, and has mode %s", len(seen), info.Mode())
	}
	expectQuiet(t, run.finish(0))
	expectGone(t, m.path("token"))
	expectCount(t, "live tokens", m.tokens.Live(), 0)
}

func TestExpiryWarningReachesTheUser(t *testing.T) {
	m := newModule(t)
	m.tokens.Limit(2 * time.Second)
	run := m.hold(`ephemeral "renewal_api_token" "ci" { ttl = "1h" }`, "ephemeral.renewal_api_token.ci.token")
	time.Sleep(2 * time.Second)
	expectOutput(t, run.finish(0), "Warning: Credential Expired", "The credential of ephemeral.renewal_api_token, opened at 20",
		"It lasts 2s and cannot be renewed", "depends_on", "second block", "longer TTL", "ephemeral.renewal_api_token.NAME.expires_at")
}

func TestNearExpiryWarningReachesTheUser(t *testing.T) {
	m := newModule(t)
	run := m.hold(`ephemeral "renewal_api_token" "ci" { ttl = "25s" }`, "ephemeral.renewal_api_token.ci.expires_at")
	expiresAt, err := time.Parse(time.RFC3339, run.handed[0])
	must(t, err)
	// expires_at is rounded down, by less than a second.
	time.Sleep(time.Until(expiresAt.Add(-4 * time.Second)))
	expectOutput(t, run.finish(0), "Warning: Credential Nearly Expired", "before it would have expired at "+run.handed[0])
}

func TestMinimumLifetimeWarnsEvenInAFailedRun(t *testing.T) {
	m := newModule(t)
	m.tokens.Limit(10 * time.Minute)
	run := m.hold(`ephemeral "renewal_api_token" "ci" {
  ttl          = "1h"
  min_lifetime = "30m"
}`, "ephemeral.renewal_api_token.ci.token")
	expectOutput(t, run.finish(1), "Warning: Credential Lifetime Too Short", "minimum lifetime of 30m. It lasts 10m", `min_lifetime = "30m"`)
}

const slowStep = `
resource "terraform_data" "slow" {
  provisioner "local-exec" { command = "sleep 7" }
}
`

func TestSecondBlockWithDependsOnOpensLate(t *testing.T) {
	m := newModule(t)
	run := m.hold(slowStep+`
ephemeral "renewal_api_token" "early" { ttl = "4s" }
ephemeral "renewal_api_token" "late" {
  ttl        = "4s"
  depends_on = [terraform_data.slow]
}`, "ephemeral.renewal_api_token.early.token", "ephemeral.renewal_api_token.late.token")
	if early, late := m.tokens.Accepts(run.handed[0]), m.tokens.Accepts(run.handed[1]); early || !late {
		t.Errorf("when the consumer starts, the early token is valid: %t, and the late one: %t", early, late)
	}
	run.finish(0)
}

func TestPreconditionStopsAConsumer(t *testing.T) {
	m := newModule(t)
	m.Config("%s", slowStep+`
ephemeral "renewal_api_token" "ci" { ttl = "1s" }
resource "terraform_data" "consumer" {
  depends_on = [terraform_data.slow]
  lifecycle {
    precondition {
      condition     = timecmp(timestamp(), ephemeral.renewal_api_token.ci.expires_at) < 0
      error_message = "The token is too old."
    }
  }
}`).ApplyFails("The token is too old.")
	if state := m.State(); len(state) != 1 || state["terraform_data.slow"].Attributes == nil {
		t.Errorf("only the slow step should have run: %v", state)
	}
}

func TestJobExplainsOnlyA401OfAnExpiredToken(t *testing.T) {
	m := newModule(t, cli.WriteOnly)
	m.Env = append(m.Env, "TF_LOG=trace", "TF_LOG_PATH="+m.path("trace.log"))
	out := m.Config(`
ephemeral "renewal_api_token" "ci" { ttl = "1s" }
resource "renewal_job" "late" {
  token_wo = ephemeral.renewal_api_token.ci.token
  delay    = "2s"
}
resource "renewal_job" "wrong" { token_wo = "not-a-token" }`).ApplyFails("401 Unauthorized: invalid token The credential of ephemeral.renewal_api_token")
	expectCount(t, "401s", strings.Count(out, "401 Unauthorized"), 2)
	expectCount(t, "explanations", strings.Count(out, "add depends_on"), 1)

	log := string(m.Read("trace.log"))
	if !strings.Contains(log, "Acquired a credential") {
		t.Error("the provider's log was not captured")
	}
	for _, token := range m.tokens.Issued() {
		if strings.Contains(out+log+string(m.Read("terraform.tfstate")), token) {
			t.Error("a token is in the output, the log or the state")
		}
	}
}

func TestJobCanFollowARotatedToken(t *testing.T) {
	m := newModule(t, cli.WriteOnly)
	m.Config(`
ephemeral "renewal_api_token" "ci" {
  ttl    = "6s"
  rotate = true
}
resource "renewal_job" "each" {
  count            = 2
  token_wo         = ephemeral.renewal_api_token.ci.token
  delay            = "8s"
  use_latest_token = count.index == 1
}`).ApplyFails("A newer token has been issued")
	if state := m.State(); len(state) != 1 || state["renewal_job.each[1]"].Attributes["id"] != "job-1" {
		t.Errorf("only the job that follows should have run: %v", state)
	}
	expectCount(t, "live tokens", m.tokens.Live(), 0)
}

func TestSettingsThatAreUnknownAtPlanReachNoServer(t *testing.T) {
	m := newModule(t)
	address, token := clitest.Vault(t)
	decoy := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("%s went to the server in the environment", r.URL)
	}))
	t.Cleanup(decoy.Close)
	m.Env = append(m.Env, "VAULT_ADDR="+decoy.URL, "VAULT_AGENT_ADDR="+decoy.URL, "VAULT_TOKEN="+token)
	m.provider("endpoint = terraform_data.servers.output.api\nvault_address = terraform_data.servers.output.vault")
	m.Config(`
resource "terraform_data" "servers" { input = { api = %q, vault = %q } }
ephemeral "renewal_api_token" "ci" { ttl = "1h" }
ephemeral "renewal_vault_token" "ci" { ttl = "1h" }
resource "terraform_data" "consumer" {
  provisioner "local-exec" {
    command     = "test -n \"$API\" && test -n \"$VAULT\""
    environment = { API = ephemeral.renewal_api_token.ci.token, VAULT = ephemeral.renewal_vault_token.ci.token }
  }
  lifecycle {
    precondition {
      condition     = timecmp(timestamp(), ephemeral.renewal_api_token.ci.expires_at) < 0
      error_message = "The token is too old."
    }
  }
}`, m.api.URL, address)

	expectOutput(t, m.Succeeds("plan", "-out=plan"), "Warning: Token Not Issued Yet")
	expectCount(t, "tokens issued by the plan", len(m.tokens.Issued()), 0)
	expectQuiet(t, m.Apply("plan"))
	expectCount(t, "tokens issued by the apply", len(m.tokens.Issued()), 1)
}

func TestBadInputIsExplained(t *testing.T) {
	m := newModule(t)
	out := m.Config(`
ephemeral "renewal_api_token" "a" { ttl = "15 minutes" }
ephemeral "renewal_vault_token" "b" {
  max_ttl      = "1d"
  min_lifetime = "-5m"
}`).Fails(`Attribute ttl must be a duration of at least 1s`, "validate")
	expectOutput(t, out, `did you mean "15m"?`, `did you mean "24h"?`, `did you mean "5m"?`)

	m.provider("")
	m.Config(`ephemeral "renewal_api_token" "a" { ttl = "15m" }`).Fails("set endpoint in the provider block", "plan")
}
