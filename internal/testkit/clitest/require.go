// Package clitest drives providers under a real CLI, one command at a time.
//
// It reaches what terraform-plugin-testing does not: saved plans, -replace,
// the CLI's output, the state file, signals, and a provider's main function.
package clitest

import (
	"errors"
	"os"
	"sync"
	"testing"

	"github.com/providerkit/providerkit/internal/testkit/cli"
)

// find also points terraform-plugin-testing at the CLI, once for the process.
var find = sync.OnceValues(func() (cli.CLI, error) {
	c, err := cli.Find()
	if err != nil {
		return c, err
	}
	err = errors.Join(
		os.Setenv("TF_ACC_TERRAFORM_PATH", c.Path),
		os.Setenv("TF_CLI_CONFIG_FILE", os.DevNull),
		os.Setenv("CHECKPOINT_DISABLE", "1"),
	)
	if c.OpenTofu {
		err = errors.Join(err,
			os.Setenv("TF_ACC_PROVIDER_HOST", "registry.opentofu.org"),
			os.Setenv("TF_ACC_PROVIDER_NAMESPACE", "hashicorp"),
		)
	}
	return c, err
})

// Require returns the CLI under test, and skips the test if it is too old for
// one of the features, or with -short. Call it before terraform-plugin-testing.
func Require(t testing.TB, features ...cli.Feature) cli.CLI {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out the tests that run a CLI")
	}
	c, err := find()
	if err != nil {
		missing(t, err.Error())
	}
	for _, f := range features {
		if !c.Supports(f) {
			t.Skipf("%s has no %s", c, f.Name)
		}
	}
	return c
}

// Long reports whether the slowest tests were asked for, as `make checks` does.
func Long() bool { return os.Getenv("PROVIDERKIT_TEST_LONG") != "" }

// RequireLong skips one of the slowest tests, unless those were asked for.
func RequireLong(t testing.TB) {
	t.Helper()
	if !Long() {
		t.Skip("this test is long: set PROVIDERKIT_TEST_LONG=1, as `scripts/with-vault make checks` does")
	}
}

// Vault returns the address and root token of the Vault that
// scripts/with-vault started.
func Vault(t testing.TB) (address, token string) {
	t.Helper()
	return server(t, "PROVIDERKIT_TEST_VAULT_ADDR", "with-vault"), server(t, "PROVIDERKIT_TEST_VAULT_TOKEN", "with-vault")
}

// Docker returns the host of the engine that scripts/with-docker started.
func Docker(t testing.TB) string {
	t.Helper()
	return server(t, "PROVIDERKIT_TEST_DOCKER_HOST", "with-docker")
}

func server(t testing.TB, variable, script string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		missing(t, "this test needs a server: run `scripts/"+script+" make test`")
	}
	return value
}

// missing skips the test, except in CI, where nothing may be missing.
func missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}
