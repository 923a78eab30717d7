//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/providerkit/providerkit/internal/check/report"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/faulty"
)

// example is the file of a resource's example, as tfplugindocs lays it out.
func example(resourceType string) string {
	return "examples/resources/" + resourceType + "/resource.tf"
}

func repository(t *testing.T, files map[string]string) *bench {
	files["examples/provider/provider.tf"] = strings.Replace(preamble, `variable "unique" {}`, `resource "faulty_wide12" "sample" { name = "never made" }`, 1)
	return newBench(t, files)
}

func headings(findings []report.Finding) (all []string) {
	for _, f := range findings {
		all = append(all, f.Resource+" "+f.String())
	}
	return all
}

func TestWholeProvider(t *testing.T) {
	t.Parallel()
	b := repository(t, map[string]string{
		example("faulty_patient"): `
resource "faulty_patient" "parent" { name = "parent" }
resource "faulty_patient" "example" { name = "${faulty_patient.parent.name}-child" }`,
		"examples/resources/faulty_patient/import-by-string-id.tf": "import {}",
		example("faulty_picky"):    `resource "faulty_picky" "example" {`,
		example("faulty_sound"):    `resource "faulty_sound" "example" { name = "ignored" }`,
		example("faulty_two_step"): "locals {\n  tokens = { dev = \"hunter2\" } # or hunter2\n}\nresource \"faulty_two_step\" \"example\" { name = \"example\" }",
	})
	junit, tests := filepath.Join(t.TempDir(), "report.xml"), t.TempDir()
	o := b.check("-junit-xml", junit, "-ignore", "faulty_sound", "-write-tests", tests)
	o.expect(t, findings, "orphan")
	expectList(t, "findings", headings(o.Findings), "faulty_two_step orphan")
	expectText(t, o.stderr, "[4/4] faulty_two_step: Probing")
	lines := strings.Split(o.Text(), "\n")
	for i, want := range []string{"faulty_patient: no findings", "faulty_picky: not checked: resource.tf:1: Unclosed", "faulty_two_step: 1 finding", "No module: faulty_ailing, faulty_broken"} {
		expectText(t, lines[i], want)
	}
	written, err := os.ReadFile(junit)
	must(t, err)
	expectText(t, string(written), `<testsuite name="faulty_picky" tests="1" failures="0" errors="1"`, `<testcase classname="faulty_two_step" name="orphan">`)
	written, err = os.ReadFile(filepath.Join(tests, "faulty_two_step_findings_test.go"))
	if err != nil || strings.Contains(string(written), "hunter2") {
		t.Errorf("%v, or the module's text is in the test:\n%s", err, written)
	}
	if clitest.Long() {
		writtenTestsFail(t, tests, 1, "Create saved no state")
	}
}

func TestUpgrade(t *testing.T) {
	clitest.RequireLong(t)
	t.Parallel()
	block := func(name, arguments string) string {
		return fmt.Sprintf("resource \"faulty_changed\" %q {\nname = \"example\"\n%s\n}\n", name, arguments)
	}
	b := repository(t, map[string]string{
		example("faulty_changed"):   block("a", `same = "a"`) + block("b", `image = "long"`) + block("c", `owner = "me"`),
		example("faulty_defaulted"): `resource "faulty_defaulted" "example" { name = "example" }`,
	})
	old := filepath.Join(t.TempDir(), "old")
	must(t, os.WriteFile(old, fmt.Appendf(nil, "#!/bin/sh\n%s=1 exec %q\n", faulty.OldRelease, b.provider), 0o700))
	o := b.check("-from", old, "-copies", "30")
	expectList(t, "findings", headings(o.Findings), "faulty_changed upgrade legacy", "faulty_changed upgrade image", "faulty_changed upgrade owner",
		"faulty_defaulted upgrade class", "faulty_defaulted upgrade url", "faulty_retired upgrade")
	expectText(t, o.Text(), `class = "basic" -> "pro"`, `url = "http://old" -> "https://new"`, "string length must be at most 3", "The new release applied step 2")
	if o.code != findings || o.Error != "" {
		t.Errorf("exit %d: %s", o.code, o.Error)
	}
}

// The module's provider is a link into the user's plugin cache, as init leaves it.
func TestPluginCacheIsLeftAlone(t *testing.T) {
	t.Parallel()
	b, cache := simple(t, "faulty_patient"), t.TempDir()
	below := filepath.Join(faulty.Source, "1.0.0", runtime.GOOS+"_"+runtime.GOARCH)
	cached, installed := filepath.Join(cache, below, "terraform-provider-faulty_v1.0.0"), filepath.Join(b.dir, ".terraform/providers", below)
	script := fmt.Appendf(nil, "#!/bin/sh\nexec %q\n", b.provider)
	must(t, errors.Join(os.MkdirAll(filepath.Dir(cached), 0o700), os.WriteFile(cached, script, 0o700), os.MkdirAll(filepath.Dir(installed), 0o700), os.Symlink(filepath.Dir(cached), installed)))
	command(t, append(b.env, "TF_PLUGIN_CACHE_DIR="+cache), "", "-dry-run", "-api", b.url, b.dir).expect(t, clean)
	if after, err := os.ReadFile(cached); err != nil || !bytes.Equal(after, script) {
		t.Errorf("the cached provider is lost: %v", err)
	}
}

func TestUsersOverrideOfASecondProviderStays(t *testing.T) {
	t.Parallel()
	b := newBench(t, map[string]string{"main.tf": preamble + subject("faulty_patient") + `
provider "second" { endpoint = var.api }
resource "faulty_small" "parent" {
  provider = second
  name     = "parent"
}`})
	dir := t.TempDir()
	config := fmt.Appendf(nil, "provider_installation {\n # dev_overrides { \"a/b\" = \"c\" }\n dev_overrides {\n \"hashicorp/second\" = %q\n }\n}\n", dir)
	must(t, errors.Join(os.Symlink(b.provider, filepath.Join(dir, "terraform-provider-second")), os.WriteFile(filepath.Join(dir, "cli.tfrc"), config, 0o600)))
	command(t, append(b.env, "TF_CLI_CONFIG_FILE="+filepath.Join(dir, "cli.tfrc")), "", b.args("-dry-run")...).expect(t, clean)
}
