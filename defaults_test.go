package providerkit_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/internal/value"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

const elsewhere = "Object Differs From Provider Default"

func projectOf(s *settings) types.String { return s.Project }

func defaulting(modifiers ...planmodifier.String) attributes {
	return attributes{
		"id": text("C"), "name": text("R"), "note": text("O"), "etag": text("C"),
		"project": text("OC", append(modifiers, pm.ProviderDefault(projectOf))...),
	}
}

// immutable is a box whose ModifyPlan replaces it for any change but one of its note.
type immutable struct{ box }

func (immutable) ModifyPlan(_ context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	for _, name := range []string{"project", "effective_labels"} {
		if !req.State.Raw.IsNull() && !value.Equal(value.Field(req.State.Raw, name), value.Field(req.Plan.Raw, name)) {
			resp.RequiresReplace.Append(path.Root(name))
		}
	}
}

// later is an expression whose value is unknown in the plan, if it is not what it was in the last.
func later(expression string) (declaration, reference string) {
	return fmt.Sprintf("resource \"terraform_data\" \"later\" { input = %s }\n", expression), "terraform_data.later.output"
}

// warnings applies, and returns the addresses that got a warning with the summary.
func warnings(w *clitest.Workspace, summary string, args ...string) (addresses []string) {
	for line := range strings.Lines(w.Apply(append(args, "-json")...)) {
		if _, rest, _ := strings.Cut(line, `"address":"`); strings.Contains(line, `"summary":"`+summary+`"`) {
			address, _, _ := strings.Cut(rest, `"`)
			addresses = append(addresses, address)
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

func TestProviderDefault(t *testing.T) {
	t.Parallel()
	d, templates := new(depot), []string{"{project}/{name}", "{name}"}
	w := serve(t, nil,
		d.box("fixed", defaulting(stringplanmodifier.RequiresReplace()), templates...),
		d.box("configured", defaulting(stringplanmodifier.RequiresReplaceIfConfigured(), stringplanmodifier.UseStateForUnknown())),
		immutable{d.box("immutable", defaulting())},
		d.box("movable", defaulting()))
	var more string
	config := func(project, own, note string) {
		declaration, reference := later(project)
		var boxes strings.Builder
		for _, typ := range []string{"fixed", "configured", "immutable", "movable"} {
			fmt.Fprintf(&boxes, "resource \"kit_%s\" \"x\" {\n name = %[1]q\n project = %s\n note = %q\n}\n", typ, own, note)
		}
		w.Config("%sprovider \"kit\" { project = %s }\n%s%s", declaration, reference, more, boxes.String())
	}

	config(`"a"`, "null", "")
	if planned := w.Plan()["kit_fixed.x"]; planned.AfterUnknown.(map[string]any)["project"] != true {
		t.Errorf("with an unknown default, the plan is %v", planned.After)
	}
	w.Converges()
	d.wrote(t, "create a/configured", "create a/fixed", "create a/immutable", "create a/movable")
	more = `resource "kit_fixed" "new" { name = "new" }` + "\n"
	config(`"a"`, "null", "")
	if planned := w.Plan()["kit_fixed.new"].After.(map[string]any); planned["project"] != "a" {
		t.Errorf("with a known default, the plan is %v", planned)
	}

	more = ""
	config(`"a"`, `"a"`, "")
	w.NoChanges()
	config(`"a"`, "null", "edited")
	w.Apply()
	d.wrote(t, "update a/configured [note]", "update a/fixed [note]", "update a/immutable [note]", "update a/movable [note]")

	// The new default is unknown in the plan, and known in the apply.
	config(`"b"`, "null", "again")
	w.Apply()
	d.wrote(t, "update a/configured [note]", "update a/fixed [note]", "update a/immutable [note]", "update a/movable [note project]")
	says(t, w.NoChanges(), `project is "a", but the provider's default is "b"`, "any replacement", "-replace", "set project in the resource")
	if got := fmt.Sprint(warnings(w, elsewhere, "-replace=kit_fixed.x")); got != "[kit_configured.x kit_fixed.x kit_immutable.x]" {
		t.Errorf("the warnings are about %s", got)
	}
	d.wrote(t, "create b/fixed", "delete a/fixed")

	config(`"b"`, `"a"`, "again")
	if got := warnings(w, elsewhere); got != nil {
		t.Errorf("pinned objects have warnings: %s", got)
	}
	d.wrote(t, "create a/fixed", "delete b/fixed", "update b/movable [project]")

	d.put("b/near", nil)
	d.put("c/far", nil)
	adopt := func(name, how string) {
		more += fmt.Sprintf("resource \"kit_fixed\" %q { name = %[1]q }\nimport {\n to = kit_fixed.%[1]s\n %s\n}\n", name, how)
	}
	adopt("near", `id = "near"`)
	adopt("far", `id = "c/far"`)
	ids := want{"kit_fixed.near": "b/near", "kit_fixed.far": "c/far"}
	if w.CLI.Supports(cli.Identity) {
		d.put("b/known", nil)
		adopt("known", `identity = { name = "known" }`)
		ids["kit_fixed.known"] = "b/known"
	}
	config(`"b"`, "null", "again")
	if got := fmt.Sprint(warnings(w, elsewhere)); got != "[kit_configured.x kit_fixed.far kit_fixed.x kit_immutable.x]" {
		t.Errorf("the warnings are about %s", got)
	}
	d.wrote(t, "update a/movable [project]")
	holds(t, w, "id", ids)
}

func TestMissingProviderDefault(t *testing.T) {
	t.Parallel()
	d := new(depot)
	w := serve(t, nil, d.box("box", defaulting(stringplanmodifier.RequiresReplace()), "{project}/{name}", "{name}"))
	w.Config(`resource "kit_box" "x" { name = "x" }`).Fails("project is not set, and the provider has no default for it", "plan")
	w.Fails("The id leaves out project, and the provider has no default for it", "import", "kit_box.x", "x")

	declaration, reference := later(`"a"`)
	w.Config("%sprovider \"kit\" { project = %s }\nresource \"kit_box\" \"x\" { name = \"x\" }\nimport {\n to = kit_box.x\n id = \"x\"\n}", declaration, reference)
	w.Fails("the provider's default for it is not known yet", "plan")

	d.put("a/x", nil)
	w.Config(`resource "kit_box" "x" { name = "x" }`).Succeeds("import", "kit_box.x", "a/x")
	if out := w.NoChanges(); strings.Contains(out, "Warning") {
		t.Error(out)
	}
}

func TestObjectFromBeforeTheProviderDefault(t *testing.T) {
	t.Parallel()
	d := new(depot)
	const config = `
provider "kit" { project = "a" }
resource "kit_box" "idle" { name = "idle" }
resource "kit_box" "updated" {
  name = "updated"
  note = %q
}
resource "kit_box" "pinned" {
  name = "pinned"
  %s
}
%s`
	old := serve(t, nil, d.box("box", attributes{"name": text("R"), "note": text("O")}))
	old.Config(config, "", "", `resource "kit_box" "deleted" { name = "deleted" }`).Apply()
	d.wrote(t, "create a/deleted", "create a/idle", "create a/pinned", "create a/updated")

	w := serve(t, old, d.box("box", defaulting(stringplanmodifier.RequiresReplace()), "{project}/{name}"))
	w.Config(config, "", `project = "a"`, `resource "kit_box" "deleted" { name = "deleted" }`).NoChanges()
	w.Config(config, "edited", `project = "a"`, "").Converges("-refresh=false")
	d.wrote(t, "delete a/deleted", "update a/pinned []", "update a/updated [note]")
	w.Apply()
	holds(t, w, "id", want{"kit_box.idle": "a/idle", "kit_box.updated": "a/updated"})
}

// A release with no project attribute kept the project in id, which counts for more than the default.
func TestPartThatOnlyTheIDHas(t *testing.T) {
	t.Parallel()
	d := new(depot)
	const config = "provider \"kit\" { project = \"b\" }\nresource \"kit_box\" \"x\" {\n name = \"x\"\n note = %q\n}"
	old := serve(t, nil, d.box("box", attributes{"id": text("C"), "name": text("R"), "note": text("O")}, "a/{name}"))
	old.Config(config, "").Apply()

	w := serve(t, old, d.box("box", defaulting(stringplanmodifier.RequiresReplace()), "{project}/{name}"))
	says(t, w.Config(config, "").NoChanges(), elsewhere)
	w.Config(config, "edited").Apply("-refresh=false")
	w.Config("provider \"kit\" { project = \"b\" }").Apply("-refresh=false")
	d.wrote(t, "create a/x", "delete a/x", "update a/x [note]")
}

// A provider whose endpoint is unknown gives its resources no data in the plan, and has some by the apply.
func TestDefaultsOfAProviderThatIsNotConfigured(t *testing.T) {
	t.Parallel()
	d, a := new(depot), labelled(defaultLabels, pm.DependsOn())
	a["project"] = text("OC", pm.ProviderDefault(projectOf))
	w := serve(t, nil, d.box("box", a))
	config := func(setting string) *clitest.Workspace {
		declaration, reference := later(fmt.Sprintf("%q", setting))
		return w.Config(`%s
provider "kit" {
  endpoint       = %s
  project        = %[3]q
  default_labels = { env = %[3]q }
}
resource "kit_box" "idle" { name = "idle" }
resource "kit_box" "edited" {
  name = "edited"
  note = %[3]q
}`, declaration, reference, setting)
	}
	config("a").Apply()
	d.wrote(t, "create a/edited", "create a/idle")
	config("b").Apply()
	d.wrote(t, "update a/edited [labels note project]")
	w.Converges()
	d.wrote(t, "update a/idle [labels project]")
}

func TestMistakesWithDefaults(t *testing.T) {
	t.Parallel()
	labelsOf := func(s *settings) types.Map { return s.Labels }
	for want, a := range map[string]attributes{
		"needs an attribute that is Optional and Computed": {"p": text("O", pm.ProviderDefault(projectOf))},
		"was given a nil function":                         {"p": text("OC", pm.ProviderDefault[*settings, types.String](nil))},
		"returns a basetypes.MapValue where":               {"p": text("OC", pm.ProviderDefault(labelsOf))},
		"is at the top level":                              {"o": schema.SingleNestedAttribute{Optional: true, Attributes: attributes{"p": text("OC", pm.ProviderDefault(projectOf))}}},
		"DefaultsFrom with a nil function":                 labelled(pm.DefaultsFrom[*settings](nil)),
		"is not a map":                                     {"p": text("O"), "q": text("C", pm.EffectiveOf("p", pm.DefaultsFrom(labelsOf)))},
	} {
		err := providerkit.CheckProvider(t.Context(), fake.Provider{Managed: providerkit.Wrap(fake.Resource{Attributes: a}.New)})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}

	// What the provider gives its resources is known only once it has been configured.
	d := new(depot)
	w := serve(t, nil,
		d.box("client", attributes{"name": text("R"), "project": text("OC", pm.ProviderDefault(func(*depot) types.String { return types.StringNull() }))}, "{project}/{name}", "{name}"),
		d.box("panics", labelled(pm.DefaultsFrom(func(*settings) types.Map { panic("SECRET") }))),
		d.box("numbers", labelled(pm.DefaultsFrom(func(*settings) types.Map { return types.MapValueMust(types.Int64Type, nil) }))))
	w.Config(`
resource "kit_client" "x" {
  name    = "x"
  project = "a"
}
resource "kit_panics" "x" { name = "y" }
resource "kit_numbers" "x" { name = "z" }`)
	const wrongClient = "takes a *providerkit_test.depot, but the provider's ResourceData is a *providerkit_test.settings"
	says(t, w.Fails(wrongClient, "plan"), "has a function that panicked", "returns a types.MapType[basetypes.Int64Type] where")
	w.Fails(wrongClient, "import", "kit_client.x", "x")
}
