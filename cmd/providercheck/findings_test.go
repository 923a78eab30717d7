package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

func TestEachPlantedFaultIsFoundOnce(t *testing.T) {
	t.Parallel()
	b, tests := simple(t, "faulty_broken"), t.TempDir()
	o := b.sandbox("-write-tests", tests)
	o.expect(t, findings, "crash ports", "leak token", "orphan", "inconsistent-result region", "perpetual-diff note",
		"unknown-value size", "gone", "missed-drift tier", "import-gap owner")

	for i, want := range []struct {
		steps int
		text  string
	}{
		{1, "index out of range"}, {1, "tflog.MaskLogStrings"}, {1, "POST /objects/ succeeded and request 2 failed"}, {1, "KeepSpelling(strings.EqualFold)"},
		{2, `note = "Alpha-Two" -> null`}, {1, "size = terraform_data.subject_via.output"}, {1, "RemoveResource"}, {2, "-ignore tier"}, {1, `owner = null -> "Zulu-One"`},
	} {
		if expectText(t, o.Findings[i].Text(), want.text); len(o.Findings[i].Steps) != want.steps {
			t.Errorf("%s has %d steps, want %d", o.Findings[i], len(o.Findings[i].Steps), want.steps)
		}
	}
	writtenTestsFail(t, tests, len(o.Findings), "index out of range", "the secret is in the provider's log", "Create saved no state", "inconsistent result",
		"refresh plan was not empty", "Invalid Size", "no such object", "Expected a non-empty plan", "the plan after the import changes owner")
}

// writtenTestsFail compiles the tests in dir and, in a long run, runs them.
func writtenTestsFail(t *testing.T, dir string, want int, texts ...string) {
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join("../..", name))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	goTool := func(args ...string) (string, error) {
		cmd := exec.Command("go", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "TF_ACC=1")
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	if out, err := goTool("vet", "."); err != nil {
		t.Fatalf("the written tests do not compile: %v\n%s", err, out)
	}
	if !clitest.Long() {
		return
	}
	out, _ := goTool("test", "-v", ".")
	if got := strings.Count(out, "--- FAIL: TestAcc"); got != want {
		t.Errorf("%d tests failed, want %d:\n%s", got, want, out)
	}
	expectText(t, out, texts...)
}

func TestFaultsBelowTheTopAndInCombination(t *testing.T) {
	clitest.RequireLong(t)
	t.Parallel()
	o := simple(t, "faulty_nested", cli.WriteOnly).sandbox("-steps", "2", "-seed", "7")
	o.expect(t, findings, "leak key_wo", "inconsistent-result hops", "inconsistent-result right", "inconsistent-result rule.action")
	// The fault that takes two attributes is cut down to those two.
	expectList(t, "steps", o.Findings[2].Steps, "resource \"faulty_nested\" \"subject\" {\n  left  = true\n  name  = \"n-${var.unique}\"\n  right = true\n}\n")
	expectText(t, o.Findings[1].Cure, "KeyedBy")
}

func TestCorrectResourceHasNoFinding(t *testing.T) {
	t.Parallel()
	o := newBench(t, map[string]string{"main.tf": preamble + subject("faulty_sound") + `
resource "faulty_sound" "subject_renamed" { name = "Other-${var.unique}" }`}).sandbox()
	o.expect(t, clean)
	expectList(t, "reached", o.Reached, "class", "image", "labels", "name", "password", "routes", "routes.target", "routes.target.weight", "rule", "rule.port")
	if len(o.Unreached)+len(o.Unchecked) > 0 || o.Runs > 30 || !strings.Contains(o.stdout, `"findings": []`) {
		t.Errorf("want everything checked in at most 30 runs, and an empty list:\n%s", o.stdout)
	}
}

func TestRefusalsAreCountedAndTeachValues(t *testing.T) {
	clitest.RequireLong(t)
	t.Parallel()
	o := simple(t, "faulty_picky").sandbox()
	o.expect(t, clean)
	expectList(t, "reached", o.Reached, "listeners", "listeners.protocol", "protected", "replicas", "skip_destroy", "zone")
	expectList(t, "unreached", names(o.Unreached), "licence", "name", "serial")
	expectText(t, o.Summary(), "that licence is not on file", "must match regular expression")
	if o.Refused == 0 {
		t.Error("no refusal was counted")
	}
}

func TestNoRemoteObjectIsANote(t *testing.T) {
	t.Parallel()
	o := simple(t, "faulty_local").sandbox()
	o.expect(t, clean)
	expectList(t, "unchecked", names(o.Unchecked), "leak", "orphan", "gone", "missed-drift", "import-gap")
}

func TestProvidersOwnFlagDoesNotDrift(t *testing.T) {
	t.Parallel()
	o := simple(t, "faulty_flagged").sandbox()
	o.expect(t, clean)
	expectList(t, "doubts", keys(o.Doubts), "missed-drift force")
	expectText(t, o.Summary(), "The API's answers do not change with force", "An import lacks the value too")
}

func TestUnsentPasswordAndImportWithoutADefaultAreFindings(t *testing.T) {
	t.Parallel()
	o := newBench(t, map[string]string{"main.tf": preamble + subject("faulty_secretive") + `
resource "faulty_secretive" "subject_password" {
  name        = "n-${var.unique}"
  password_wo = "hunter2"
}`}, cli.WriteOnly).check()
	o.expect(t, findings, "lost-write password_wo", "import-gap cascade")
	if strings.Contains(o.stdout, "hunter2") {
		t.Errorf("the password is printed:\n%s", o.stdout)
	}
}

func TestImportByIdentityIsTried(t *testing.T) {
	t.Parallel()
	o := simple(t, "faulty_identified", cli.Identity).check()
	o.expect(t, findings, "import-gap")
	expectText(t, o.Findings[0].Happened, "one by identity fails")
}

// released installs a release of a provider, and returns its binary.
func released(t *testing.T, name, version string) string {
	binary, err := exec.Command("../../scripts/tool", "terraform-provider-"+name, version).Output()
	must(t, err)
	return strings.TrimSpace(string(binary))
}

// The older release stores an empty map as null, for which the newer replaces the object.
func TestReleasedRandomUpgrade(t *testing.T) {
	clitest.RequireLong(t)
	from, to := released(t, "random", "3.1.0"), released(t, "random", "3.4.1")
	t.Parallel()
	o := command(t, environment(t), "", "-from", from, "-provider", to, "-sandbox", "-ignore", "prefix", "-json", "-auto-approve",
		"testdata/released/random/examples/resources/random_id")
	o.expect(t, findings, "upgrade keepers")
	expectText(t, o.Text(), "keepers = null -> {} # forces replacement")
}

func TestReleasedVaultMount(t *testing.T) {
	clitest.RequireLong(t)
	t.Parallel()
	address, token := clitest.Vault(t)
	o := command(t, append(environment(t), "VAULT_TOKEN="+token), "",
		"-provider", released(t, "vault", "5.9.0"), "-api", address, "-sandbox", "-ignore", "namespace", "-json", "-auto-approve", "testdata/released/vault_mount")
	o.expect(t, findings, "perpetual-diff force_no_cache", "perpetual-diff identity_token_key", "perpetual-diff options")
	if o.Kept != nil || len(o.Strays) > 0 || strings.Contains(o.stdout+o.stderr, token) {
		t.Errorf("an object is left, or the token is printed:\n%s", o.stderr)
	}
}
