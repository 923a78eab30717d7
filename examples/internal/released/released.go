// Package released checks an example provider against the state that its earlier
// builds wrote.
package released

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

// PlansNothing applies testdata/released.tf with this provider block, so that the
// server has its objects. Then each testdata/*.tfstate takes the place of the state,
// and must give a quiet, empty plan, with and without a refresh.
func PlansNothing(t *testing.T, w *clitest.Workspace, provider string) {
	t.Helper()
	states, _ := filepath.Glob("testdata/*.tfstate")
	if len(states) == 0 {
		t.Fatal("testdata has no state file")
	}
	w.Config("%s\n%s", provider, read(t, "testdata/released.tf")).Apply()
	for _, name := range states {
		state := read(t, name)
		if !w.CLI.Supports(cli.Ephemeral) {
			// A newer CLI wrote the file, and listed the schema's Sensitive attributes. An old one plans to unlist them.
			state = strings.ReplaceAll(state, `"sensitive_attributes"`, `"ignored"`)
		}
		if err := w.Write("terraform.tfstate", state); err != nil {
			t.Fatal(err)
		}
		if out := w.NoChanges("-refresh=false") + w.NoChanges(); clitest.Contains(out, "Warning:") {
			t.Errorf("%s plans with a warning:\n%s", name, out)
		}
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
