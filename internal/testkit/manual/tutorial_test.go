package manual_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

type finding struct{ Kind, Attribute, Cure string }

func build(t *testing.T, binary string, args ...string) string {
	t.Helper()
	binary = filepath.Join(t.TempDir(), binary)
	if out, err := exec.Command("go", append([]string{"build", "-ldflags=-s -w", "-o", binary}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return binary
}

// check runs the tutorial's command on its provider, built with these tags.
func check(t *testing.T, providercheck, tags string, wantCode int) []finding {
	t.Helper()
	provider, store := build(t, "terraform-provider-hooks", "-tags="+tags, "./hooks"), t.TempDir()
	var progress strings.Builder
	cmd := exec.Command(providercheck, "-auto-approve", "-sandbox", "-json", "-provider", provider, "hooks/check")
	cmd.Env, cmd.Stderr = append(os.Environ(), "HOOKS_DIR="+store), &progress
	out, err := cmd.Output()
	var report struct {
		Findings  []finding
		Reached   []string
		Unreached []json.RawMessage
	}
	if cmd.ProcessState.ExitCode() != wantCode || json.Unmarshal(out, &report) != nil {
		t.Fatalf("want exit code %d, got %v:\n%s\n%s", wantCode, err, &progress, out)
	}
	if len(report.Reached) != 5 || len(report.Unreached) > 0 {
		t.Errorf("not every attribute was probed:\n%s", out)
	}
	if left, err := os.ReadDir(store); err != nil || len(left) > 0 {
		t.Errorf("%d webhooks are left: %v", len(left), err)
	}
	return report.Findings
}

func TestTutorialGoesFromItsFindingsToNone(t *testing.T) {
	t.Parallel()
	clitest.Require(t)
	page, err := os.ReadFile("../../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	// A row of the page's table begins with a finding, and ends with its cure.
	rows := regexp.MustCompile("(?m)^\\| `([a-z -]+)` \\|.*\\| `([\\w.]+)` \\|$").FindAllStringSubmatch(string(page), -1)

	providercheck := build(t, "providercheck", "../../../cmd/providercheck")
	findings := check(t, providercheck, "", 2)
	if len(findings) != len(rows) {
		t.Errorf("the page lists %d findings, but there are %d", len(rows), len(findings))
	}
	for _, f := range findings {
		if !slices.ContainsFunc(rows, func(row []string) bool {
			return row[1] == strings.TrimSpace(f.Kind+" "+f.Attribute) && strings.Contains(f.Cure, row[2])
		}) {
			t.Errorf("the page does not have %+v", f)
		}
	}

	if findings := check(t, providercheck, "cured", 0); len(findings) > 0 {
		t.Errorf("the cured provider has %+v", findings)
	}
}
