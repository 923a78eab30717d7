package story

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
)

// An actor is a story under way.
type actor struct {
	Story
	name, suffix string
	step         Step
	config       string
	configuredIn int // the step that last set the configuration
	update       atomic.Pointer[update]
	refreshed    atomic.Bool
	failed       bool
}

func (a *actor) typeName() string { return fake.Name + "_" + a.suffix }
func (a *actor) address() string  { return a.typeName() + ".x" }

// id is that of the story's object. Replacements leave only one.
func (a *actor) id() string { return strings.Join(a.IDs(), "") }

// Run tells the stories, and marks the test parallel. A story ends at its first
// failure, and the others go on.
func Run(t *testing.T, stories map[string]Story) {
	t.Helper()
	t.Parallel()
	core, state := clitest.Require(t), stateFile{}
	var cast []*actor
	for i, name := range slices.Sorted(maps.Keys(stories)) {
		s := stories[name]
		moves := slices.ContainsFunc(s.Steps, func(s Step) bool { return s.Move })
		if s.Needs.Name != "" && !core.Supports(s.Needs) || moves && !core.Supports(cli.MoveState) {
			t.Logf("%s cannot run %q", core, name)
			continue
		}
		cast = append(cast, &actor{Story: s, name: name, suffix: fmt.Sprint("s", i)})
	}
	for n := 0; ; n++ {
		if cast = slices.DeleteFunc(cast, func(a *actor) bool { return a.failed || n == len(a.Steps) }); len(cast) == 0 {
			return
		}
		state = takeStep(t, cast, n, state)
	}
}

func takeStep(t *testing.T, cast []*actor, n int, before stateFile) (after stateFile) {
	t.Helper()
	var factories []func() resource.Resource
	for _, a := range cast {
		a.begin(n)
		factories = append(factories, a.factories()...)
	}
	w := clitest.Serve(t, fake.Name, fake.Server(factories...))
	for _, a := range cast {
		must(t, w.Write(a.suffix+".tf", a.module()))
	}
	if n > 0 {
		encoded, err := json.Marshal(before.keptFor(cast))
		must(t, err)
		must(t, w.Write("terraform.tfstate", string(encoded)))
	}

	applied := run(t, w, cast, "apply", "-auto-approve")
	if encoded, err := os.ReadFile(filepath.Join(w.Dir, "terraform.tfstate")); err == nil {
		must(t, json.Unmarshal(encoded, &after))
	}
	planned := run(t, w, cast, "plan")
	for _, a := range cast {
		if wrong := a.judge(applied[a], planned[a], after.attributes(a)); wrong != nil {
			a.failed = true
			t.Errorf("%s, step %d:\n%s", a.name, n+1, strings.Join(wrong, "\n"))
		}
	}
	return after
}

// begin does what happens outside Terraform before a step.
func (a *actor) begin(n int) {
	if a.step = a.Steps[n]; a.step.Config != "" {
		a.config, a.configuredIn = a.step.Config, n
	}
	if a.step.Seed != "" {
		a.Seed(Parse(a.step.Seed))
	}
	a.console(a.step.Console)
	a.Fail(a.step.Fault)
	a.update.Store(nil)
	a.refreshed.Store(false)
}

// console changes fields of the object outside Terraform.
func (a *actor) console(fields string) {
	if fields != "" {
		a.Edit(a.id(), func(stored cloudtest.Object) { maps.Copy(innermost(stored), Parse(fields)) })
	}
}

func (a *actor) module() string {
	body := strings.ReplaceAll(lines.Replace(a.config), late, "terraform_data."+a.suffix)
	text := fmt.Sprintf("resource %q \"x\" {\n%s\n}\n", a.typeName(), body)
	if strings.Contains(a.config, late) {
		text += fmt.Sprintf("resource \"terraform_data\" %q { triggers_replace = %d }\n", a.suffix, a.configuredIn)
	}
	if a.step.Seed != "" || a.step.Reimport {
		text += fmt.Sprintf("import {\nto = %s\nid = %q\n}\n", a.address(), a.id())
	}
	if a.step.Move {
		text += fmt.Sprintf("moved {\nfrom = %s_former.x\nto = %s\n}\n", a.typeName(), a.address())
	}
	return text
}

// An outcome is what one command said of one story's resource.
type outcome struct {
	action           string
	warnings, errors []string
}

func run(t *testing.T, w *clitest.Workspace, cast []*actor, args ...string) map[*actor]outcome {
	t.Helper()
	out, _, err := w.Run(append(args, "-json")...)
	must(t, err)
	outcomes, complete := map[*actor]outcome{}, false
	for line := range strings.Lines(out) {
		var event struct {
			Type   string
			Change struct {
				Resource struct{ Addr string }
				Action   string
			}
			Diagnostic struct {
				Severity, Summary, Detail, Address string
				Range                              struct{ Filename string }
			}
		}
		if json.Unmarshal([]byte(line), &event) != nil {
			t.Fatalf("%s printed:\n%s", args[0], out)
		}
		d := event.Diagnostic
		complete = complete || event.Type == "change_summary"
		i := slices.IndexFunc(cast, func(a *actor) bool {
			return event.Change.Resource.Addr == a.address() || d.Range.Filename == a.suffix+".tf" || strings.Contains(d.Address+d.Detail, a.address())
		})
		if i < 0 {
			if d.Severity == "error" {
				t.Fatalf("%s: %s: %s", args[0], d.Summary, d.Detail)
			}
			continue
		}
		o := outcomes[cast[i]]
		switch {
		case event.Type == "planned_change":
			o.action = event.Change.Action
		case d.Severity == "warning":
			o.warnings = append(o.warnings, d.Summary)
		case d.Severity == "error":
			o.errors = append(o.errors, d.Summary+": "+d.Detail)
		}
		outcomes[cast[i]] = o
	}
	if !complete { // An error in one plan stops them all.
		for a, o := range outcomes {
			if o.errors != nil {
				t.Errorf("%s: %s", a.name, o.errors)
			}
		}
		t.Fatalf("%s did not get through its plan", args[0])
	}
	return outcomes
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
