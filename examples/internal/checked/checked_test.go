package checked

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	vault "github.com/hashicorp/vault/api"

	"github.com/providerkit/providerkit/examples/internal/sandbox"
	"github.com/providerkit/providerkit/internal/check"
	"github.com/providerkit/providerkit/internal/check/report"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

var from = flag.String("from", "", "also check the upgrade from the examples in this `checkout` of an earlier release")

// Each folder in testdata is a module for the resource of that name. Its file
// "accepted" lists the findings that docs/providercheck.md states as limits.
func TestExamplesHaveNoFindingButTheirLimits(t *testing.T) {
	clitest.RequireLong(t)
	modules, err := filepath.Glob("testdata/*")
	if err != nil || len(modules) == 0 {
		t.Fatalf("no modules: %v", err)
	}
	for _, dir := range modules {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			c := checkOf(t, dir)
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Minute)
			defer cancel()
			r := c.Run(ctx)
			t.Log(r.Summary())
			for _, f := range r.Findings {
				t.Error(f.Text())
			}
			if r.Trouble() != "" || len(r.Reached) == 0 {
				t.Errorf("the check did not get through: %s", r.Trouble())
			}
			if len(r.Unfound(c.Accept)) > 0 {
				t.Errorf("a limit is no longer found: %q", r.Notes)
			}
		})
	}
}

func checkOf(t *testing.T, dir string) check.Check {
	name, _, _ := strings.Cut(filepath.Base(dir), "_")
	var needs []cli.Feature
	if slices.Contains([]string{"writeonly", "renewal"}, name) {
		needs = append(needs, cli.WriteOnly)
	}
	home := t.TempDir()
	c := check.Check{
		Dirs:     []string{dir},
		Sandbox:  true,
		Env:      append([]string{"TF_ACC_TERRAFORM_PATH=" + clitest.Require(t, needs...).Path, "TF_CLI_CONFIG_FILE=" + os.DevNull, "HOME=" + home}, clitest.Cheap...),
		Binaries: []string{filepath.Join(home, "terraform-provider-"+name)},
		Steps:    3,
		Seed:     1,
	}
	if err := cli.Build(home, name, "../../"+name); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(*from, "examples", name)); *from != "" && err == nil {
		c.From = filepath.Join(home, "old")
		if out, err := exec.Command("go", "-C", filepath.Join(*from, "examples"), "build", "-o", c.From, "./"+name).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	listed, _ := os.ReadFile(filepath.Join(dir, "accepted")) // most have none
	var err error
	if c.Accept, err = report.ParseAccepted(string(listed)); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(dir, "vault") {
		address, token := clitest.Vault(t)
		enableUserpass(t, address, token)
		c.API, c.Env = address, append(c.Env, "VAULT_TOKEN="+token)
		return c
	}
	server := sandbox.Start()
	t.Cleanup(server.Close)
	c.API = server.URL
	return c
}

func enableUserpass(t *testing.T, address, token string) {
	client, err := vault.NewClient(&vault.Config{Address: address})
	if err != nil {
		t.Fatal(err)
	}
	client.SetToken(token)
	err = client.Sys().EnableAuthWithOptions("userpass", &vault.EnableAuthOptions{Type: "userpass"})
	if err != nil && !strings.Contains(err.Error(), "already in use") {
		t.Fatal(err)
	}
}
