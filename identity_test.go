package providerkit_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/internal/value"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

type want = map[string]string

// inProject has a name that can change in place.
func inProject() attributes {
	project := text("OC", stringplanmodifier.RequiresReplace())
	project.Default = stringdefault.StaticString("a")
	return attributes{"id": text("C"), "project": project, "name": text("R", pm.KeepSpelling(strings.EqualFold)), "note": text("O"), "etag": text("C")}
}

func numbered() attributes {
	return attributes{"id": text("C"), "name": text("R"), "number": schema.Int64Attribute{Computed: true}, "note": text("O")}
}

func TestTemplatesGiveIDIdentityAndImport(t *testing.T) {
	t.Parallel()
	d := new(depot)
	w := serve(t, nil, d.box("box", inProject(), "{project}/{name}", "{name}"), d.box("numbered", numbered(), "{name}-{number}"))
	config := func(note, name, project, more string) {
		w.Config(`
resource "kit_box" "edited" {
  name = "Foo"
  note = %[1]q
}
resource "kit_numbered" "edited" {
  name = "my-db"
  note = %[1]q
}
resource "kit_box" "renamed" { name = %q }
resource "kit_box" "replaced" {
  name    = "r"
  project = %q
}
%s`, note, name, project, more)
	}
	config("one", "old", "a", "")
	w.Converges()
	holds(t, w, "id", want{"kit_box.edited": "a/Foo", "kit_numbered.edited": "my-db-7"})
	holds(t, w, "identity", want{"kit_box.edited": "map[name:Foo project:a]", "kit_numbered.edited": "map[name:my-db number:7]"})

	config("two", "new", "b", "")
	for address, change := range w.Plan() {
		if kept := change.After.(map[string]any)["id"] != nil; kept != strings.HasSuffix(address, ".edited") {
			t.Errorf("the plan of %s keeps its id: %t", address, kept)
		}
	}
	w.Converges()
	holds(t, w, "id", want{"kit_box.edited": "a/Foo", "kit_box.renamed": "a/new", "kit_box.replaced": "b/r"})
	holds(t, w, "identity", want{"kit_box.renamed": "map[name:new project:a]", "kit_box.replaced": "map[name:r project:b]"})

	imports, count := "", 0
	adopt := func(typ, project, name, how string) {
		d.put(project+"/"+name, fields{"name": str(name)})
		if count++; project != "a" {
			name += fmt.Sprintf("\"\n project = \"%s", project)
		}
		imports += fmt.Sprintf("resource %q \"i%d\" {\n name = \"%s\"\n}\nimport {\n to = %[1]s.i%[2]d\n %[4]s\n}\n", typ, count, name, how)
	}
	adopt("kit_box", "b", "long", `id = "b/long"`)
	adopt("kit_box", "a", "short", `id = " short\r\n"`)
	adopt("kit_numbered", "a", "x-y", `id = "x-y-12"`)
	if w.CLI.Supports(cli.Identity) {
		adopt("kit_box", "b", "x/y", `identity = { project = "b", name = "x/y" }`)
		adopt("kit_box", "a", "part", `identity = { name = "part" }`)
		adopt("kit_numbered", "a", "n", `identity = { name = "n", number = 3 }`)
	}
	config("two", "new", "b", imports)
	says(t, w.Converges(), fmt.Sprint(count, " imported, 0 added, 0 changed, 0 destroyed"))
	holds(t, w, "id", want{"kit_box.i1": "b/long", "kit_box.i2": "a/short", "kit_numbered.i3": "x-y-12"})
	holds(t, w, "identity", want{"kit_box.i2": "map[name:short project:a]", "kit_numbered.i3": "map[name:x-y number:12]"})

	config("two", "new", "b", imports+`resource "kit_box" "bad" { name = "bad" }`)
	w.Fails("The accepted forms are: {project}/{name} {name}", "import", "kit_box.bad", "a/")
	w.Fails(`could mean project "b/x" and name "y", or project "b" and name "x/y"`, "import", "kit_box.bad", "b/x/y")
	w.Fails("non-existent", "import", "kit_box.bad", "a/bad")
}

// handWritten has an identity of its own, which it spells as the server does in Read, and as the
// user does in Create. Its Update sets none.
type handWritten struct {
	box
	joined bool // The identity has one attribute for both project and name.
}

func (handWritten) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{"key": identityschema.StringAttribute{RequiredForImport: true}}
}

func (h handWritten) identify(ctx context.Context, id *tfsdk.ResourceIdentity, object tftypes.Value) {
	key, _ := value.String(value.Field(object, "name"))
	if h.joined {
		key = "a/" + key
	}
	id.SetAttribute(ctx, path.Root("key"), key)
}

func (h handWritten) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	h.box.Create(ctx, req, resp)
	if h.identify(ctx, resp.Identity, req.Plan.Raw); resp.Diagnostics.HasError() {
		resp.Identity.SetAttribute(ctx, path.Root("key"), types.StringValue(""))
	}
}

func (h handWritten) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	if h.box.Read(ctx, req, resp); !resp.State.Raw.IsNull() {
		h.identify(ctx, resp.Identity, resp.State.Raw)
	}
}

func spelled() attributes {
	return attributes{"name": text("R", pm.KeepSpelling(strings.EqualFold)), "note": text("O")}
}

func TestHandWrittenIdentityKeepsItsSpelling(t *testing.T) {
	t.Parallel()
	d := new(depot)
	w := serve(t, nil, handWritten{d.box("plain", spelled()), false}, handWritten{d.box("joined", spelled()), true})
	w.Config(`resource "kit_plain" "x" { name = "Foo" }` + "\n" + `resource "kit_joined" "x" { name = "Bar" }`).Converges()
	holds(t, w, "identity", want{"kit_plain.x": "map[key:Foo]", "kit_joined.x": "map[key:a/Bar]"})

	if w.CLI.Supports(cli.Identity) {
		d.put("a/foo", fields{"name": str("other")})
		w.Fails("Unexpected Identity Change", "plan")
	}
}

func TestObjectFromBeforeIdentityGainsOne(t *testing.T) {
	t.Parallel()
	d := new(depot)
	config := func(note string) (text string) {
		for _, typ := range []string{"box", "own"} {
			for name, note := range (want{"idle": "one", "deleted": "one", "updated": note}) {
				text += fmt.Sprintf("resource \"kit_%s\" %q {\n name = \"%[1]s-%[2]s\"\n note = %[3]q\n}\n", typ, name, note)
			}
		}
		return text
	}
	old := serve(t, nil, d.box("box", inProject()), d.box("own", spelled())).Config("%s", config("one"))
	old.Apply()

	w := serve(t, old, d.box("box", inProject(), "{project}/{name}"), handWritten{d.box("own", spelled()), true})
	w.Config("%s", config("one")).NoChanges()
	w.Config("%s", config("two")).Apply("-refresh=false")
	holds(t, w, "id", want{"kit_box.updated": "a/box-updated"})
	holds(t, w, "identity", want{"kit_box.updated": "map[name:box-updated project:a]", "kit_own.updated": "map[key:a/own-updated]"})

	d.remove("a/box-deleted")
	d.remove("a/own-deleted")
	says(t, w.Converges(), "2 added, 0 changed, 0 destroyed")
	holds(t, w, "id", want{"kit_box.idle": "a/box-idle"})
	holds(t, w, "identity", want{"kit_box.idle": "map[name:box-idle project:a]", "kit_own.idle": "map[key:a/own-idle]"})
}

func TestFailedCreateStoresAWholeIdentityOrNone(t *testing.T) {
	t.Parallel()
	d := &depot{fails: true}
	w := serve(t, nil, d.box("box", inProject(), "{project}/{name}"), d.box("numbered", numbered(), "{name}-{number}"), handWritten{d.box("own", spelled()), false})
	w.Config(`
resource "kit_box" "x" { name = "x" }
resource "kit_numbered" "x" { name = "y" }
resource "kit_own" "x" { name = "z" }`)
	if out := w.ApplyFails("Write Failed"); strings.Count(out, "Error:") != 3 {
		t.Errorf("want only the API's errors:\n%s", out)
	}
	holds(t, w, "id", want{"kit_box.x": "a/x", "kit_numbered.x": "<nil>"})
	holds(t, w, "identity", want{"kit_box.x": "map[name:x project:a]", "kit_numbered.x": "map[]", "kit_own.x": "map[]"})

	d.fail(false)
	says(t, w.Converges(), "3 added, 0 changed, 3 destroyed")
	holds(t, w, "identity", want{"kit_numbered.x": "map[name:y number:7]", "kit_own.x": "map[key:z]"})
}

// ownWays keeps an id of its own, parses ids itself, and takes over objects of another type.
type ownWays struct{ box }

func (o ownWays) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	o.box.Create(ctx, req, resp)
	resp.State.SetAttribute(ctx, path.Root("id"), "uuid")
}

func (ownWays) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	project, name, _ := strings.Cut(strings.TrimPrefix(req.ID, "legacy:"), "/")
	resp.State.SetAttribute(ctx, path.Root("project"), project)
	resp.State.SetAttribute(ctx, path.Root("name"), name)
}

func (ownWays) MoveState(ctx context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(_ context.Context, _ resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		resp.TargetState.SetAttribute(ctx, path.Root("project"), "a")
		resp.TargetState.SetAttribute(ctx, path.Root("name"), "moved")
	}}}
}

func TestTemplatesLeaveTheAuthorsOwnWays(t *testing.T) {
	t.Parallel()
	d := new(depot)
	w := serve(t, nil, ownWays{d.box("box", inProject(), "{project}/{name}")}, d.box("old", spelled()))
	w.Config(`resource "kit_box" "x" { name = "x" }` + "\n" + `resource "kit_old" "m" { name = "moved" }`).Apply()

	d.put("a/i", nil)
	d.put("a/j", nil)
	config := "resource \"kit_box\" \"x\" { name = \"renamed\" }\nresource \"kit_box\" \"i\" { name = \"i\" }\nimport {\n to = kit_box.i\n id = \" legacy:a/i \"\n}\n"
	ids, identities := want{"kit_box.x": "uuid", "kit_box.i": "a/i"}, want{"kit_box.x": "map[name:renamed project:a]"}
	if w.CLI.Supports(cli.MoveState) {
		config += "resource \"kit_box\" \"m\" { name = \"moved\" }\nmoved {\n from = kit_old.m\n to = kit_box.m\n}\n"
		ids["kit_box.m"], identities["kit_box.m"] = "a/moved", "map[name:moved project:a]"
	}
	if w.CLI.Supports(cli.Identity) {
		config += "resource \"kit_box\" \"j\" { name = \"j\" }\nimport {\n to = kit_box.j\n identity = { name = \"j\" }\n}\n"
		ids["kit_box.j"] = "a/j"
	}
	says(t, w.Config("%s", config).Converges(), "0 added, 1 changed")
	holds(t, w, "id", ids)
	holds(t, w, "identity", identities)
}

func TestMistakesInTemplatesFailTheLoad(t *testing.T) {
	a := inProject()
	a["token"], a["on"], a["ratio"] = text("RS"), schema.BoolAttribute{Required: true}, schema.Float64Attribute{Required: true}
	check := func(r resource.Resource, want string) {
		t.Helper()
		p := fake.Provider{Managed: providerkit.Wrap(func() resource.Resource { return r })}
		if err := providerkit.CheckProvider(t.Context(), p); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "kit_box") {
			t.Errorf("got %v; want %s", err, want)
		}
	}
	for templates, want := range (want{
		"{nam}":                      `the id template "{nam}" has {nam}, but there is no such attribute`,
		"{}":                         "no such attribute",
		"name":                       "has no part",
		"":                           "has no part",
		"{name":                      "brace without its partner",
		"name}":                      "brace without its partner",
		"{a{name}":                   "brace without its partner",
		"{name}\n":                   "has spaces around it",
		"{name}/{name}":              "has {name} twice",
		"{project}{name}":            "has nothing before {name}",
		"{on}":                       "neither a string nor a whole number",
		"{ratio}":                    "neither a string nor a whole number",
		"{token}":                    "is a secret",
		"{note}":                     "may be null",
		"{project}/{name},{project}": "leaves out {name}, which has no default",
		"{id},{name}":                `matches the same ids as "{id}"`,
	}) {
		check(new(depot).box("box", a, strings.Split(templates, ",")...), want)
	}
	check(handWritten{box: new(depot).box("box", a, "{name}")}, "IdentitySchema does not have just the parts")
}
