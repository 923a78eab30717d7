package clitest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/providerkit/providerkit/internal/testkit/cli"
)

// PlanFile is where [Workspace.Plan] saves its plan.
const PlanFile = "saved.tfplan"

// Cheap has the settings with which a CLI and its providers start soonest. That is where most of the tests' time goes.
var Cheap = []string{"GOGC=800", "GOMAXPROCS=1", "TF_DISABLE_PLUGIN_TLS=1"}

// A Workspace is a root module with local state. Its methods fail the test when
// a command does not end as they say.
type Workspace struct {
	cli.Folder
	t testing.TB
}

func newWorkspace(t testing.TB, features []cli.Feature, providers ...string) *Workspace {
	t.Helper()
	w := &Workspace{Folder: cli.Folder{CLI: Require(t, features...), Dir: t.TempDir(), Env: slices.Clone(Cheap)}, t: t}
	w.must(w.Require(providers...))
	return w
}

// Config replaces main.tf.
func (w *Workspace) Config(format string, args ...any) *Workspace {
	w.t.Helper()
	w.must(w.Write("main.tf", fmt.Sprintf(format, args...)))
	return w
}

// Run is [cli.Folder.Run]. The race detector cannot see that the CLI orders what the test did before it and what a provider
// in this process does next. It does order a write to any file before later reads, and so before the provider's requests.
func (w *Workspace) Run(args ...string) (string, int, error) {
	w.must(os.WriteFile(os.DevNull, []byte{0}, 0))
	return w.Folder.Run(args...)
}

// Succeeds runs a command that must exit with 0, and returns its output.
func (w *Workspace) Succeeds(args ...string) string {
	w.t.Helper()
	out, code, err := w.Run(args...)
	w.must(err)
	if code != 0 {
		w.t.Fatalf("%s exited with %d:\n%s", strings.Join(args, " "), code, out)
	}
	return out
}

// Fails runs a command that must fail and print want, and returns its output.
func (w *Workspace) Fails(want string, args ...string) string {
	w.t.Helper()
	out, code, err := w.Run(args...)
	w.must(err)
	if code != 1 || !Contains(out, want) {
		w.t.Fatalf("%s exited with %d; want 1 and %q in:\n%s", strings.Join(args, " "), code, want, out)
	}
	return out
}

// Apply runs an apply that must succeed, and returns its output.
func (w *Workspace) Apply(args ...string) string {
	w.t.Helper()
	return w.Succeeds(append([]string{"apply", "-auto-approve"}, args...)...)
}

// ApplyFails runs an apply that must fail and print want.
func (w *Workspace) ApplyFails(want string, args ...string) string {
	w.t.Helper()
	return w.Fails(want, append([]string{"apply", "-auto-approve"}, args...)...)
}

// NoChanges runs a plan that must be empty, and returns its output.
func (w *Workspace) NoChanges(args ...string) string {
	w.t.Helper()
	return w.Succeeds(append([]string{"plan", "-detailed-exitcode"}, args...)...)
}

// Converges runs an apply and then a plan that must be empty. It returns the
// output of the apply.
func (w *Workspace) Converges(args ...string) string {
	w.t.Helper()
	out := w.Apply(args...)
	w.NoChanges()
	return out
}

// Plan saves a plan as [PlanFile] and returns its changes by resource address.
func (w *Workspace) Plan(args ...string) map[string]*tfjson.Change {
	w.t.Helper()
	w.Succeeds(append([]string{"plan", "-out=" + PlanFile}, args...)...)
	out, err := w.Command("show", "-json", PlanFile).Output()
	w.must(err)
	var plan tfjson.Plan
	w.must(json.Unmarshal(out, &plan))
	changes := map[string]*tfjson.Change{}
	for _, c := range plan.ResourceChanges {
		changes[c.Address] = c.Change
	}
	return changes
}

// Read returns a file of the workspace, such as terraform.tfstate.
func (w *Workspace) Read(name string) []byte {
	w.t.Helper()
	content, err := os.ReadFile(filepath.Join(w.Dir, name))
	w.must(err)
	return content
}

// An Instance is a resource instance as the state file holds it.
type Instance struct {
	Status     string         `json:"status"` // "tainted" or empty
	Attributes map[string]any `json:"attributes"`
	Identity   map[string]any `json:"identity"`
	Private    []byte         `json:"private"`
	Deposed    string         `json:"deposed"`
	Key        any            `json:"index_key"`
}

// State returns the current instances of managed resources by address.
func (w *Workspace) State() map[string]Instance {
	w.t.Helper()
	var file struct {
		Resources []struct {
			Mode, Type, Name string
			Instances        []Instance
		}
	}
	w.must(json.Unmarshal(w.Read("terraform.tfstate"), &file))
	instances := map[string]Instance{}
	for _, r := range file.Resources {
		for _, i := range r.Instances {
			address := r.Type + "." + r.Name
			if i.Key != nil {
				address += fmt.Sprintf("[%#v]", i.Key)
			}
			if r.Mode == "managed" && i.Deposed == "" {
				instances[address] = i
			}
		}
	}
	return instances
}

// Contains reports whether the CLI's output holds want, however it wrapped lines.
func Contains(out, want string) bool {
	flat := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	return strings.Contains(flat(out), flat(want))
}

func (w *Workspace) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}
