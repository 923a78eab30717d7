package main

import (
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

func TestRules(t *testing.T) {
	if err := providerkit.CheckProvider(t.Context(), hooksProvider{}); err != nil {
		t.Fatal(err)
	}
}

var (
	// A block follows the line that names its file, if it has one.
	block   = regexp.MustCompile("(?ms)(?:`([\\w./]+)`:\n\n)?^```(\\w+)\n(.*?)^```$")
	row     = regexp.MustCompile("(?m)^\\| `([a-z -]+)` \\|.*\\| `([\\w.]+)` \\|$")
	heading = regexp.MustCompile(`(?m)^[a-z-]+ ?\S*\n\n  Step 1:`)
)

// The page is followed to the letter, in a folder outside the checkout.
func TestTutorialGoesFromItsFindingsToNone(t *testing.T) {
	clitest.RequireLong(t)
	page, home := read(t, "../../docs/tutorial.md"), t.TempDir()
	checkout, err := filepath.Abs("../..")
	must(t, err)
	must(t, os.Symlink(checkout, filepath.Join(home, "providerkit")))
	env := append(os.Environ(), "TF_ACC_TERRAFORM_PATH="+clitest.Require(t).Path, "TMPDIR="+home)

	dir, reports := home, []string{}
	for _, b := range block.FindAllStringSubmatch(page, -1) {
		switch file, language, text := filepath.Join(dir, b[1]), b[2], b[3]; language {
		case "sh":
			var progress strings.Builder
			cmd := exec.CommandContext(t.Context(), "sh", "-ec", text)
			cmd.Dir, cmd.Env, cmd.Stderr = dir, env, &progress
			out, err := cmd.Output()
			if reports = append(reports, string(out)); err != nil && cmd.ProcessState.ExitCode() != 2 {
				t.Fatalf("%s%v\n%s%s", text, err, &progress, out)
			}
			dir = filepath.Join(home, "terraform-provider-hooks")
		case "diff":
			must(t, os.WriteFile(file, []byte(strings.Replace(read(t, file), side(text, "-"), side(text, "+"), 1)), 0o600))
		case "text":
			if last := reports[len(reports)-1]; !strings.HasPrefix(last, strings.TrimSpace(text)+",") {
				t.Errorf("the report does not begin with %q:\n%s", text, last)
			}
		default:
			must(t, os.WriteFile(file, []byte(text), 0o600))
		}
	}

	first, rows := reports[len(reports)-2], row.FindAllStringSubmatch(page, -1)
	missing := slices.ContainsFunc(rows, func(r []string) bool { return !strings.Contains(first, r[1]+"\n") || !strings.Contains(first, r[2]) })
	if missing || len(heading.FindAllString(first, -1)) != len(rows) {
		t.Errorf("the page's table does not have these findings:\n%s", first)
	}
	if made, err := format.Source([]byte(read(t, filepath.Join(dir, "webhook.go")))); err != nil || !strings.HasSuffix(read(t, "webhook.go"), string(made)) {
		t.Errorf("the page does not end with webhook.go: %v", err)
	}
	if left, err := os.ReadDir(filepath.Join(home, "hooks")); err != nil || len(left) > 0 {
		t.Errorf("%d webhooks are left: %v", len(left), err)
	}
}

// side returns the lines of a diff that have the sign, without it.
func side(diff, sign string) (text string) {
	for line := range strings.Lines(diff) {
		if rest, ok := strings.CutPrefix(line, sign); ok {
			text += rest
		}
	}
	return text
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	must(t, err)
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
