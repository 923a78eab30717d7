//go:build unix

package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/providerkit/providerkit/examples/internal/sandbox"
)

func TestNothingIsLeftAlive(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*apply){
		"after success":            func(a *apply) { a.finish(0) },
		"after a failed dependent": func(a *apply) { a.finish(1) },
		"after Ctrl-C":             func(a *apply) { a.signal(syscall.SIGINT); a.wait(1) },
		"after SIGTERM":            func(a *apply) { a.signal(syscall.SIGTERM); a.wait(1) },
	} {
		t.Run(name+" in the API", func(t *testing.T) {
			m := newModule(t)
			run := m.hold(`ephemeral "renewal_api_token" "ci" {
  count      = 3
  ttl        = "1h"
  token_file = "token-${count.index}"
}`, "ephemeral.renewal_api_token.ci[0].token")
			expectCount(t, "live tokens during the run", m.tokens.Live(), 3)
			end(run)
			expectCount(t, "live tokens", m.tokens.Live(), 0)
			expectGone(t, m.path("token-2"))
		})
		t.Run(name+" in Vault", func(t *testing.T) {
			m := newModule(t)
			client := m.useVault()
			run := m.hold(`ephemeral "renewal_vault_token" "ci" { ttl = "1h" }`, "ephemeral.renewal_vault_token.ci.token")
			during := aliveInVault(t, client, run.handed[0])
			end(run)
			if after := aliveInVault(t, client, run.handed[0]); !during || after {
				t.Errorf("alive during the run: %t, and after it: %t", during, after)
			}
		})
	}
}

func TestNothingIsLeftAliveWhenTheCLIDies(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		ttl string
		end func(*apply)
	}{
		"of SIGHUP":                     {"1h", func(a *apply) { a.signal(syscall.SIGHUP) }},
		"of SIGKILL":                    {"1h", func(a *apply) { must(a.t, a.cmd.Process.Kill()) }},
		"of SIGKILL, between rotations": {"1s", func(a *apply) { must(a.t, a.cmd.Process.Kill()) }},
	} {
		t.Run(name, func(t *testing.T) {
			m := newModule(t)
			run := m.hold(`ephemeral "renewal_api_token" "ci" {
  ttl        = "`+c.ttl+`"
  token_file = "token"
}
ephemeral "renewal_api_token" "long" { ttl = "1h" }`, "ephemeral.renewal_api_token.ci.token", "ephemeral.renewal_api_token.long.token")
			c.end(run)
			eventually(t, "the tokens are revoked", func() bool { return m.tokens.Live() == 0 })
			expectGone(t, m.path("token"))
			must(t, os.Remove(m.path("handed"))) // This ends the consumer, which is an orphan too.
		})
	}
}

func TestRunUnderNohupGoesOnAfterSIGHUP(t *testing.T) {
	m := newModule(t)
	m.launcher = []string{"nohup"}
	run := m.hold(`ephemeral "renewal_api_token" "ci" { ttl = "1h" }`, "ephemeral.renewal_api_token.ci.token")
	run.signal(syscall.SIGHUP)
	time.Sleep(time.Second)
	expectCount(t, "live tokens during the run", m.tokens.Live(), 1)
	expectQuiet(t, run.finish(0))
}

func TestFailedPostconditionLeavesNothingAlive(t *testing.T) {
	m := newModule(t)
	m.Config(`ephemeral "renewal_api_token" "ci" {
  ttl = "1h"
  lifecycle {
    postcondition {
      condition     = self.ttl == "2h"
      error_message = "Too short for us."
    }
  }
}`).Fails("Too short for us.", "plan")
	expectCount(t, "issued", len(m.tokens.Issued()), 1)
	expectCount(t, "live tokens", m.tokens.Live(), 0)
}

func TestRevokeFalseLeavesTheTokenButNotTheFile(t *testing.T) {
	m := newModule(t)
	run := m.hold(`ephemeral "renewal_api_token" "ci" {
  ttl        = "1h"
  revoke     = false
  token_file = "token"
}`, "ephemeral.renewal_api_token.ci.token")
	run.finish(1)
	expectCount(t, "live tokens, the plan's included", m.tokens.Live(), 2)
	expectGone(t, m.path("token"))
}

func TestFileOfSomeoneElseIsRefusedAndTheTokenRevoked(t *testing.T) {
	m := newModule(t)
	must(t, m.Write("token", "mine"))
	out := m.Config(`ephemeral "renewal_api_token" "ci" {
  ttl        = "1h"
  token_file = "token"
}`).ApplyFails("Unable to Write Token File")
	expectOutput(t, out, "It has not been touched")
	if content, _ := os.ReadFile(m.path("token")); string(content) != "mine" {
		t.Error("the file was changed")
	}
	expectCount(t, "issued", len(m.tokens.Issued()), 1)
	expectCount(t, "live tokens", m.tokens.Live(), 0)
}

func TestFailedRevocationIsAWarning(t *testing.T) {
	m := newModule(t)
	m.tokens.Fail(sandbox.RevokeToken, http.StatusBadGateway)
	out := m.Config(`ephemeral "renewal_api_token" "ci" { ttl = "1h" }`).Succeeds("plan")
	expectOutput(t, out, "Warning: Credential Not Revoked", "502 Bad Gateway")
}

func TestHungServerDoesNotCrashTheCLI(t *testing.T) {
	m := newModule(t)
	var hanging atomic.Bool
	hung := make(chan struct{}, 100)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if hanging.Load() {
			hung <- struct{}{}
			<-t.Context().Done()
		}
		m.api.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	m.provider("endpoint = %q", front.URL)

	run := m.hold(`ephemeral "renewal_api_token" "ci" {
  ttl    = "20s"
  rotate = true
}`, "ephemeral.renewal_api_token.ci.token")
	hanging.Store(true)
	<-hung
	expectOutput(t, run.finish(0), "Apply complete!")
}
