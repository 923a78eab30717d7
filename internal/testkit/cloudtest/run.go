package cloudtest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/providertest"
)

// Address is that of the resource which [Run.Set] configures.
const Address = "kit_thing.x"

// A Run is a workspace whose provider serves one wrapped [Cloud].
type Run struct {
	*clitest.Workspace
	*providertest.Recorder
	*Cloud
	t     *testing.T
	lates int
}

// Start serves the cloud's resource, wrapped, and marks the test parallel.
func (c *Cloud) Start(t *testing.T, features ...cli.Feature) *Run {
	t.Helper()
	t.Parallel()
	return c.Serve(t, features...)
}

// Serve is [Cloud.Start] for a test that is parallel already.
func (c *Cloud) Serve(t *testing.T, features ...cli.Feature) *Run {
	t.Helper()
	wrap := c.Wrap
	if wrap == nil {
		wrap = func(f func() resource.Resource) func() resource.Resource { return providerkit.Wrap(f)[0] }
	}
	recorder := providertest.NewRecorder(fake.Server(wrap(c.Resource), wrap(func() resource.Resource { return former{thing{c}} })))
	return &Run{Workspace: clitest.Serve(t, fake.Name, recorder, features...), Recorder: recorder, Cloud: c, t: t}
}

// Then returns a run of another cloud, as a later release of the provider, with
// this one's objects, state and configuration.
func (r *Run) Then(next *Cloud) *Run {
	r.t.Helper()
	next.objects, next.created, next.etags = r.objects, r.created, r.etags
	later := next.Serve(r.t)
	later.Dir = r.Dir
	return later
}

// Set configures the resource with these lines, and begins a step.
func (r *Run) Set(lines ...string) *Run {
	r.t.Helper()
	r.BeginStep()
	r.Config("resource \"kit_thing\" \"x\" {\n%s\n}\n", strings.Join(lines, "\n"))
	return r
}

// Beside puts further blocks in the module.
func (r *Run) Beside(blocks string) *Run {
	r.t.Helper()
	if err := r.Folder.Write("beside.tf", blocks); err != nil {
		r.t.Fatal(err)
	}
	return r
}

// Late returns an expression for the string that is unknown in the next plan,
// and in none after that is applied.
func (r *Run) Late(s string) string {
	r.t.Helper()
	r.lates++
	r.Beside(fmt.Sprintf("resource \"terraform_data\" \"late\" {\n input = %q\n triggers_replace = %d\n lifecycle { create_before_destroy = true }\n}", s, r.lates))
	return "tostring(terraform_data.late.output)"
}

// Import imports a new object, made from the request, as the resource.
func (r *Run) Import(request Object) {
	r.t.Helper()
	r.Succeeds("import", Address, r.Seed(request))
}

// Move makes the object in state one of another type, with a block that moves it back.
func (r *Run) Move() *Run {
	r.t.Helper()
	r.rewriteState(`"type": ?"kit_thing"`, `"type": "kit_former"`)
	if err := r.Folder.Write("moved.tf", "moved {\n from = kit_former.x\n to = kit_thing.x\n}"); err != nil {
		r.t.Fatal(err)
	}
	return r
}

// Crash does to the state what the core does when a provider dies during Update: it
// keeps the values, and drops the private state.
func (r *Run) Crash() *Run {
	r.t.Helper()
	r.rewriteState(`"private": ?"[^"]*"`, `"private": ""`)
	return r
}

// EditRecord rewrites the text of the rules' record in state.
func (r *Run) EditRecord(edit func(string) string) *Run {
	r.t.Helper()
	private := r.Private()
	private[record.Key] = []byte(edit(string(private[record.Key])))
	encoded, _ := json.Marshal(private)
	r.rewriteState(`"private": ?"[^"]*"`, fmt.Sprintf(`"private": %q`, base64.StdEncoding.EncodeToString(encoded)))
	return r
}

// Private returns the resource's private state by key.
func (r *Run) Private() (private map[string][]byte) {
	r.t.Helper()
	if stored := r.State()[Address].Private; len(stored) > 0 {
		if err := json.Unmarshal(stored, &private); err != nil {
			r.t.Fatal(err)
		}
	}
	return private
}

func (r *Run) rewriteState(pattern, replacement string) {
	r.t.Helper()
	state, find := r.Read("terraform.tfstate"), regexp.MustCompile(pattern)
	if !find.Match(state) {
		r.t.Fatalf("the state has no %s", pattern)
	}
	if err := r.Folder.Write("terraform.tfstate", find.ReplaceAllLiteralString(string(state), replacement)); err != nil {
		r.t.Fatal(err)
	}
}

// Plans saves a plan, checks that it takes the action, such as "update" or
// "delete create", and returns which attributes it has as unknown.
func (r *Run) Plans(action string, args ...string) Object {
	r.t.Helper()
	change := r.Plan(args...)[Address]
	if got := strings.Trim(fmt.Sprint(change.Actions), "[]"); got != action {
		r.t.Fatalf("the plan is to %s; want %s", got, action)
	}
	unknown, _ := change.AfterUnknown.(Object)
	return unknown
}

// Has checks attributes of the resource in the state file.
func (r *Run) Has(want Object) {
	r.t.Helper()
	Expect(r.t, "state", r.State()[Address].Attributes, want)
}

// Holds checks fields of the object that the resource is.
func (r *Run) Holds(want Object) {
	r.t.Helper()
	Expect(r.t, "the server", r.Stored(fmt.Sprint(r.State()[Address].Attributes["id"])), want)
}

// Sent checks that the API got one write for each want since the last check,
// with those fields.
func (r *Run) Sent(wants ...Object) {
	r.t.Helper()
	requests := r.Requests()
	if len(requests) != len(wants) {
		r.t.Fatalf("the API got %d writes, want %d: %v", len(requests), len(wants), requests)
	}
	for i, want := range wants {
		Expect(r.t, "the request", requests[i], want)
	}
}

// Expect checks that got has the fields of want. A nil one must be null or absent.
func Expect(t testing.TB, what string, got, want Object) {
	t.Helper()
	for name, field := range clone(want) {
		if diff := cmp.Diff(field, got[name]); diff != "" {
			whole, _ := json.Marshal(got)
			t.Fatalf("%s has the wrong %s (-want +got):\n%s\nin %s", what, name, diff, whole)
		}
	}
}
