//go:build unix

package main

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"
	vault "github.com/hashicorp/vault/api"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

// useVault points the module at the test Vault too, and returns a client of it.
func (m *module) useVault() *vault.Client {
	m.t.Helper()
	address, token := clitest.Vault(m.t)
	m.provider("endpoint = %q\nvault_address = %q\nvault_token = %q", m.api.URL, address, token)
	client, err := newVaultClient(settings{VaultAddress: types.StringValue(address), VaultToken: types.StringValue(token)})
	must(m.t, err)
	return client
}

func aliveInVault(t *testing.T, client *vault.Client, token string) bool {
	t.Helper()
	_, err := client.Auth().Token().LookupWithContext(t.Context(), token)
	if refusal := new(vault.ResponseError); errors.As(err, &refusal) && refusal.StatusCode == http.StatusForbidden {
		return false
	}
	must(t, err)
	return true
}

func expectAbout(t *testing.T, timestamp string, from, to time.Time) {
	t.Helper()
	if at, err := time.Parse(time.RFC3339, timestamp); err != nil || at.Before(from.Truncate(time.Second)) || at.After(to) {
		t.Errorf("expires_at is %s, want it from %s to %s", timestamp, from, to)
	}
}

func TestVaultTokenOutlivesThreeTTLsAndIsThenRevoked(t *testing.T) {
	m := newModule(t)
	client, start := m.useVault(), time.Now()
	run := m.hold(`ephemeral "renewal_vault_token" "ci" {
  ttl          = "7s"
  max_ttl      = "1h"
  min_lifetime = "1h"
}`, "ephemeral.renewal_vault_token.ci.token", "ephemeral.renewal_vault_token.ci.expires_at")
	expectAbout(t, run.handed[1], start.Add(time.Hour), time.Now().Add(time.Hour))

	time.Sleep(22 * time.Second)
	if !aliveInVault(t, client, run.handed[0]) {
		t.Error("the token did not outlive three TTLs")
	}
	expectQuiet(t, run.finish(0))
	if aliveInVault(t, client, run.handed[0]) {
		t.Error("the token was not revoked")
	}
}

func TestVaultTokenThatReachesItsMaximumIsExplained(t *testing.T) {
	m := newModule(t)
	client := m.useVault()
	run := m.hold(`ephemeral "renewal_vault_token" "ci" {
  ttl          = "7s"
  max_ttl      = "12s"
  min_lifetime = "1m"
}`, "ephemeral.renewal_vault_token.ci.token")
	time.Sleep(14 * time.Second)
	if aliveInVault(t, client, run.handed[0]) {
		t.Error("the token outlived max_ttl")
	}
	out := run.finish(0)
	expectOutput(t, out, "Warning: Credential Lifetime Too Short", "Warning: Credential Expired", "ephemeral.renewal_vault_token",
		"before its last consumer finished. It cannot be renewed beyond its maximum lifetime of 12s.")
	if strings.Contains(out, "Not Revoked") || strings.Contains(out, run.handed[0]) {
		t.Errorf("the output holds the token, or a needless warning:\n%s", out)
	}
}

func TestVaultsOwnLimitsShowInExpiresAt(t *testing.T) {
	const vaultsMaximum = 768 * time.Hour
	m := newModule(t)
	client, start := m.useVault(), time.Now()
	config, expressions := "", []string{}
	for i, arguments := range []string{`ttl = "1h"`, "ttl = \"1h\"\nmax_ttl = \"9999h\"", "", "ttl = \"1m\"\nrevoke = false"} {
		config += fmt.Sprintf("ephemeral \"renewal_vault_token\" \"t%d\" {\n%s\n}\n", i, arguments)
		expressions = append(expressions, fmt.Sprintf("ephemeral.renewal_vault_token.t%[1]d.token, ephemeral.renewal_vault_token.t%[1]d.expires_at", i))
	}
	run := m.hold(config, expressions...)
	expectAbout(t, run.handed[1], start.Add(vaultsMaximum), time.Now().Add(vaultsMaximum))
	expectAbout(t, run.handed[3], start.Add(vaultsMaximum), time.Now().Add(vaultsMaximum))
	expectAbout(t, run.handed[5], start.Add(vaultsMaximum), time.Now().Add(vaultsMaximum))
	child, err := client.Auth().Token().LookupWithContext(t.Context(), run.handed[4])
	must(t, err)
	if ttl, err := child.TokenTTL(); err != nil || ttl <= 0 || ttl > time.Hour {
		t.Errorf("with no ttl, the child of a root token has %s left, want an hour at most: %v", ttl, err)
	}
	expectQuiet(t, run.finish(0))
	for i, want := range []bool{false, false, false, true} {
		if got := aliveInVault(t, client, run.handed[2*i]); got != want {
			t.Errorf("token %d: alive is %t, want %t", i, got, want)
		}
	}
}

func TestVaultTokenEndsWithItsParent(t *testing.T) {
	const parentTTL = 20 * time.Second
	m := newModule(t)
	root, start := m.useVault(), time.Now()
	parent, err := root.Auth().Token().CreateWithContext(t.Context(), &vault.TokenCreateRequest{TTL: parentTTL.String()})
	must(t, err)
	end := time.Now().Add(parentTTL + time.Second) // Vault rounds to seconds.
	m.provider("vault_address = %q\nvault_token = %q", root.Address(), parent.Auth.ClientToken)

	run := m.hold(`ephemeral "renewal_vault_token" "ci" {
  for_each     = toset(["7s", "1h"])
  ttl          = each.key
  min_lifetime = "10m"
}`, `ephemeral.renewal_vault_token.ci["7s"].expires_at`, `ephemeral.renewal_vault_token.ci["1h"].expires_at`, `ephemeral.renewal_vault_token.ci["7s"].token`)
	for _, expiresAt := range run.handed[:2] {
		expectAbout(t, expiresAt, start.Add(parentTTL-2*time.Second), end)
	}
	time.Sleep(time.Until(end.Add(time.Second)))
	if aliveInVault(t, root, run.handed[2]) {
		t.Error("the token outlived its parent")
	}
	out := run.finish(0)
	expectOutput(t, out, "Warning: Credential Lifetime Too Short", "Warning: Credential Expired")
	if strings.Contains(out, "Not Revoked") {
		t.Errorf("a dead token was said to be alive:\n%s", out)
	}
}

func TestVaultTokenNeedsOnlyThePolicyInTheREADME(t *testing.T) {
	m := newModule(t)
	root := m.useVault()
	var policy strings.Builder
	for _, route := range []string{"create", "renew-accessor", "revoke-accessor"} {
		fmt.Fprintf(&policy, "path \"auth/token/%s\" { capabilities = [\"update\"] }\n", route)
	}
	must(t, root.Sys().PutPolicyWithContext(t.Context(), "renewal-example", policy.String()))
	parent, err := root.Auth().Token().CreateWithContext(t.Context(), &vault.TokenCreateRequest{Policies: []string{"renewal-example"}, TTL: "1h"})
	must(t, err)
	m.provider("")
	m.Env = append(m.Env, "VAULT_ADDR="+root.Address(), "VAULT_TOKEN="+parent.Auth.ClientToken)

	run := m.hold(`ephemeral "renewal_vault_token" "ci" { ttl = "7s" }`, "ephemeral.renewal_vault_token.ci.token")
	time.Sleep(8 * time.Second)
	during := aliveInVault(t, root, run.handed[0])
	expectQuiet(t, run.finish(0))
	if after := aliveInVault(t, root, run.handed[0]); !during || after {
		t.Errorf("alive after its first TTL: %t, and after the run: %t", during, after)
	}
}

func TestVaultClientHasNoDefaultServer(t *testing.T) {
	if _, err := newVaultClient(settings{VaultToken: types.StringValue("token")}); err == nil || !strings.Contains(err.Error(), "set vault_address") {
		t.Errorf("got %v", err)
	}
}
