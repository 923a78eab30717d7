package main

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	vault "github.com/hashicorp/vault/api"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

const userAddress = "writeonly_vault_user.test"

// A vaultFixture adds a real Vault, and a name that no other test uses there.
type vaultFixture struct {
	fixture
	root *vault.Client
	name string
}

func startVault(t *testing.T) vaultFixture {
	address, token := clitest.Vault(t)
	f := vaultFixture{start(t), newUserpass(types.StringValue(address), types.StringValue(token)).client, "Test-" + rand.Text()}
	err := f.root.Sys().EnableAuthWithOptions("userpass", &vault.EnableAuthOptions{Type: "userpass"})
	if err != nil && !strings.Contains(err.Error(), "already in use") {
		t.Fatal(err)
	}
	return f
}

func (f vaultFixture) user(password string, arguments ...string) string {
	return fmt.Sprintf(`
		provider "writeonly" {
			vault_address = %q
			vault_token   = %q
		}
		resource "writeonly_vault_user" "test" {
			name        = %q
			password_wo = %q
			%s
		}`, f.root.Address(), f.root.Token(), f.name, password, strings.Join(arguments, "\n"))
}

// console changes the user outside Terraform.
func (f vaultFixture) console(fields map[string]any) {
	if _, err := f.root.Logical().Write("auth/userpass/users/"+f.name, fields); err != nil {
		f.t.Fatal(err)
	}
}

// logsIn returns a check that, of all the tests' secrets, only this one logs
// in, and that it gets these policies. Vault locks a user out after five
// failures in a row, which is more than two checks can make.
func (f vaultFixture) logsIn(password string, policies ...string) func() {
	return func() {
		f.t.Helper()
		for _, tried := range []string{first, second, third} {
			login, err := f.root.Logical().Write("auth/userpass/login/"+f.name, map[string]any{"password": tried})
			switch {
			case (err == nil) != (tried == password):
				f.t.Errorf("the password should be %q, but logging in with %q gave the error %v", password, tried, err)
			case err == nil && !slices.Equal(login.Auth.Policies, append([]string{"default"}, policies...)):
				f.t.Errorf("the user has the policies %q, want default and %q", login.Auth.Policies, policies)
			}
		}
	}
}

func TestUserLogsInWithExactlyTheConfiguredPassword(t *testing.T) {
	f := startVault(t)
	f.run(resource.TestStep{
		Config:        f.user(first, `policies = ["Readers"]`),
		PostApplyFunc: f.logsIn(first, "readers"),
	}, resource.TestStep{
		Config:        f.user(second, `policies = []`),
		PostApplyFunc: f.logsIn(second),
	}, resource.TestStep{
		// An unrelated update does not send the password, or it would undo this.
		PreConfig:     func() { f.console(map[string]any{"password": third}) },
		Config:        f.user(second, `policies = ["writers"]`),
		PostApplyFunc: f.logsIn(third, "writers"),
	}, resource.TestStep{
		Config:        f.user(first, `password_wo_version = 1`),
		PostApplyFunc: f.logsIn(first),
	}, resource.TestStep{
		PreConfig:     func() { f.console(map[string]any{"token_policies": "strangers"}) },
		Config:        f.user(second, `password_wo_version = 1`),
		PostApplyFunc: f.logsIn(first),
	}, resource.TestStep{
		Config:        f.user(second, `password_wo_version = 2`),
		PostApplyFunc: f.logsIn(second),
	})
	f.logsIn("none, for the user is destroyed")()
}

func TestImportedUserIsNotReplacedOverItsSpelling(t *testing.T) {
	f := startVault(t)
	f.console(map[string]any{"password": first, "policies": "readers"})
	f.run(resource.TestStep{
		Config:           f.user(second, `policies = ["Readers"]`) + importBlock(userAddress, strings.ToLower(f.name)),
		ConfigPlanChecks: updatesInPlace(userAddress),
		PostApplyFunc:    f.logsIn(second, "readers"),
	})
}

func TestOverlongPasswordIsRefusedWithoutItsLength(t *testing.T) {
	f := start(t)
	f.run(resource.TestStep{
		Config: fmt.Sprintf(`
			resource "writeonly_vault_user" "test" {
				name        = "app"
				password_wo = %q
			}`, strings.Repeat(second, 5)),
		ExpectError: regexp.MustCompile(`between\s+1\s+and\s+72`),
	})
	f.rec.ExpectNotPrinted(t, "got: 95")
}
