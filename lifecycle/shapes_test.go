package lifecycle_test

import (
	"context"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/lifecycle"
	"github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/statemachine"
	"github.com/providerkit/providerkit/writeonly"
)

// These tests take the other kinds of API, and of resource, through a real CLI.

func immutable(r *things) { r.Update, r.Immutable = nil, true }

func TestAnAPIWithNoUpdate(t *testing.T) {
	clitest.Require(t)
	t.Parallel()
	r, c := declare(usual), newCloud(t, usual)
	immutable(r)
	k := kit{cloud: c, resources: providerkit.Everywhere(planmodifiers.KeepEmpty()).Wrap(r.New)}
	b := bench{c, clitest.Serve(t, "kit", k.server()), t}
	b.with(each("sized noted blank forced late", "size = 1")...).Apply()
	b.wrote("forced")
	if err := b.Write("late.tf", `resource "terraform_data" "late" { input = 5 }`); err != nil {
		t.Fatal(err)
	}
	b.with("sized: size = 2", `noted: size = 1; note = "n"`, `blank: size = 1; note = ""`, "forced: size = 1; force = true", "late: size = terraform_data.late.output")
	const replace = "delete create"
	b.plans(map[string]string{"sized": replace, "noted": replace, "late": replace, "blank": "update", "forced": "update"})
	b.Converges(clitest.PlanFile)
	equal(t, "the replacement's size", b.named("late")[0].Size, 5)
	equal(t, "writes for force", b.wrote("forced"), "")
}

func TestAnAPIThatAnswersWithAnOperation(t *testing.T) {
	b := start(t, habits{operations: true, serverIDs: true})
	b.plant("POST fails", fault{fails: "no capacity"})
	b.plant("POST slow", fault{stuck: true})
	b.with(append(each("works fails", "size = 1"), `slow: size = 1; timeouts = { create = "2s" }`)...).ApplyFails("Reason: no capacity")
	for name, status := range map[string]string{"works": "", "fails": "tainted ", "slow": "tainted "} {
		equal(t, name, b.stored(name, "id", "name", "size"), status+b.named(name)[0].ID+" "+name+" 1")
	}

	// The object shows the new size, and no sign that the operation failed.
	b.plant("PATCH works", fault{fails: "the resize was cut short"})
	b.with("works: size = 2").ApplyFails("the resize was cut short")
	equal(t, "objects", len(b.all()), 1)
	b.wrote("works")
	says(t, b.Converges(), "The next apply sends size again.", "0 added, 1 changed, 0 destroyed")
	equal(t, "the second update", b.wrote("works"), `PATCH {"Size":2}`)
}

func TestACreateOfSeveralRequests(t *testing.T) {
	b := start(t, habits{statuses: true, serverIDs: true, twoStep: true})
	b.plant("PATCH limited", fault{code: http.StatusTooManyRequests})
	b.plant("PATCH early", fault{code: http.StatusNotFound})
	b.plant("PATCH refused", fault{code: http.StatusBadRequest})
	b.with(each("limited early refused", `size = 1; note = "n"`)...).ApplyFails("400 Bad Request")
	for name, status := range map[string]string{"limited": "", "early": "", "refused": "tainted "} {
		equal(t, name+" creates", strings.Count(b.asked(name), "POST"), 1)
		equal(t, name, b.stored(name, "token", "status"), status+"token-of-"+b.named(name)[0].ID+" ready")
	}
	b.Plan()
	equal(t, "a refused write, for which no read waits", b.asked("refused"), "GET")
	says(t, b.Converges(), "1 added, 0 changed, 1 destroyed")
	for _, thing := range b.all() {
		equal(t, thing.Name+" has its note", thing.Note != nil, true)
	}
}

// handmade has Base's methods but for one, which says so and then calls the API itself.
type (
	handmade struct{ *lifecycle.Base[*api] }
	creating struct{ handmade }
	reading  struct{ handmade }
	updating struct{ handmade }
	deleting struct{ handmade }
	planning struct{ handmade }
)

func (h handmade) send(ctx context.Context, diags *diag.Diagnostics, method, route string, in, out any) {
	a, _ := h.Client()
	diags.AddWarning("By Hand: "+method, "")
	diags.Append(statemachine.Diagnostic("a thing", a.do(ctx, method, route, "", in, out)))
}

func (h creating) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m model
	req.Plan.Get(ctx, &m)
	h.send(ctx, &resp.Diagnostics, http.MethodPost, "/things", thing{Name: m.Name.ValueString(), Size: m.Size.ValueInt64()}, nil)
	m.Status, m.Etag, m.Token = types.StringNull(), types.StringNull(), types.StringNull()
	resp.State.Set(ctx, m)
}

func (h reading) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	var got thing
	h.send(ctx, &resp.Diagnostics, http.MethodGet, "/things/a", nil, &got)
	resp.State.SetAttribute(ctx, path.Root("size"), got.Size)
}

func (h updating) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var size int64
	req.Plan.GetAttribute(ctx, path.Root("size"), &size)
	h.send(ctx, &resp.Diagnostics, http.MethodPatch, "/things/a", map[string]any{"Size": size}, nil)
	resp.State.SetAttribute(ctx, path.Root("size"), size)
}

func (h deleting) Delete(ctx context.Context, _ resource.DeleteRequest, resp *resource.DeleteResponse) {
	h.send(ctx, &resp.Diagnostics, http.MethodDelete, "/things/a", nil, nil)
}

func (planning) ModifyPlan(_ context.Context, _ resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	resp.Diagnostics.AddWarning("By Hand: PLAN", "")
}

func TestAnyMethodCanBeWrittenByHand(t *testing.T) {
	for method, extend := range map[string]func(handmade) resource.Resource{
		"POST":   func(h handmade) resource.Resource { return creating{h} },
		"GET":    func(h handmade) resource.Resource { return reading{h} },
		"PATCH":  func(h handmade) resource.Resource { return updating{h} },
		"DELETE": func(h handmade) resource.Resource { return deleting{h} },
		"PLAN":   func(h handmade) resource.Resource { return planning{h} },
	} {
		t.Run(method, func(t *testing.T) {
			b := start(t, habits{}, func(r *things) {
				r.Extend = func(base *lifecycle.Base[*api]) resource.Resource { return extend(handmade{base}) }
				switch method {
				case "POST":
					r.Create = nil
				case "PATCH":
					r.Update = nil
				case "PLAN": // The package's own part in the plan must survive the author's.
					immutable(r)
				}
			})
			out := b.with("a: size = 1").Apply() + b.with("a: size = 2").Apply()
			equal(t, "state", b.stored("a", "id", "size"), "a 2")
			equal(t, "the server's size", b.named("a")[0].Size, 2)
			out += b.with().Apply()
			equal(t, "objects", len(b.all()), 0)
			says(t, out, "By Hand: "+method)
			equal(t, "other methods by hand", strings.Count(out, "By Hand"), strings.Count(out, "By Hand: "+method))
		})
	}
}

func TestADataSourceComesFromTheSameGet(t *testing.T) {
	b := start(t, usual, lagOf(time.Hour))
	b.edit("old", func(e *entry) { e.Size = 7 })
	b.plant("GET new", fault{}, fault{stale: true}) // The data source's first read misses it.
	out := b.Config(`
		resource "kit_thing" "new" {
			name = "new"
			size = 2
		}
		data "kit_thing" "new" { name = kit_thing.new.id }
		data "kit_thing" "old" { name = "old" }
		output "found" { value = join(" ", [for d in [data.kit_thing.new, data.kit_thing.old] : "${d.id}:${d.size}:${d.status}"]) }
		output "attributes" { value = nonsensitive(sensitive(join(" ", keys(data.kit_thing.old)))) }`).Apply()
	says(t, out, `found = "new:2:ready old:7:ready"`, `attributes = "etag id name note size status token"`)

	out = b.Config(`
		data "kit_thing" "missing" { name = "missing" }
		data "kit_thing" "blank" { name = "" }`).Fails(`For thing "missing": not found.`, "plan")
	says(t, out, "name is empty")
	omits(t, out, "Run a plan", "created again")
	equal(t, "reads of the missing one", b.asked("missing"), "GET")
}

// A terse model has no Computed attribute that could show an update.
type terse struct {
	Name types.String `tfsdk:"name"`
	Size types.Int64  `tfsdk:"size"`
}

func TestAFailedUpdateIsSentAgainWithNoComputedAttribute(t *testing.T) {
	full := declare(usual)
	widen := func(m terse) model { return model{Name: m.Name, Size: m.Size} }
	narrow := func(do func(context.Context, *api, change) (*thing, error)) func(context.Context, *api, lifecycle.Change[terse]) (*thing, error) {
		return func(ctx context.Context, a *api, c lifecycle.Change[terse]) (*thing, error) {
			return do(ctx, a, change{Want: widen(c.Want), Changed: c.Changed, Key: c.Key})
		}
	}
	b := startWith(t, usual, &lifecycle.Resource[*api, terse, *thing]{
		Name: "thing", IDs: full.IDs, Machine: full.Machine, Version: full.Version, Create: narrow(full.Create), Update: narrow(full.Update),
		Schema: func(ctx context.Context) schema.Schema {
			s := thingSchema(ctx)
			maps.DeleteFunc(s.Attributes, func(name string, _ schema.Attribute) bool { return name != "name" && name != "size" })
			return s
		},
		Get: func(ctx context.Context, a *api, m terse) (*thing, error) { return full.Get(ctx, a, widen(m)) },
		Store: func(_ context.Context, t *thing, m *terse) diag.Diagnostics {
			m.Size = types.Int64Value(t.Size)
			return nil
		},
	})
	b.with("a: size = 1").Apply()
	b.plant("PATCH a", fault{fails: "the disk is full"})
	b.with("a: size = 2").ApplyFails("the disk is full")
	b.wrote("a")
	b.Converges()
	equal(t, "the second update", b.wrote("a"), `PATCH {"Size":2}`)
	b.with().Apply()
	equal(t, "objects that no Delete removed", len(b.all()), 1)
}

type guarded struct {
	model
	Password types.String `tfsdk:"password_wo"`
	Version  types.Int64  `tfsdk:"password_version"`
}

func TestAWriteOnlyValueIsInWantWhenItIsDue(t *testing.T) {
	full := declare(habits{})
	send := func(method string, route func(guarded) string) func(context.Context, *api, lifecycle.Change[guarded]) (*thing, error) {
		return func(ctx context.Context, a *api, c lifecycle.Change[guarded]) (*thing, error) {
			m := c.Want
			return a.write(ctx, method, route(m), "", map[string]any{"Name": m.Name.ValueString(), "Size": m.Size.ValueInt64(), "Password": m.Password.ValueStringPointer()})
		}
	}
	b := startWith(t, habits{}, &lifecycle.Resource[*api, guarded, *thing]{
		Name: "thing", IDs: full.IDs,
		Schema: func(ctx context.Context) schema.Schema {
			s := thingSchema(ctx)
			s.Attributes["password_version"] = schema.Int64Attribute{Optional: true, Computed: true}
			s.Attributes["password_wo"] = schema.StringAttribute{Optional: true, WriteOnly: true, Sensitive: true,
				PlanModifiers: []planmodifier.String{writeonly.TrackChanges("password_version")}}
			return s
		},
		Create: send(http.MethodPost, func(guarded) string { return "/things" }),
		Update: send(http.MethodPatch, func(m guarded) string { return "/things/" + m.Name.ValueString() }),
		Get:    func(ctx context.Context, a *api, m guarded) (*thing, error) { return full.Get(ctx, a, m.model) },
		Store:  func(ctx context.Context, t *thing, m *guarded) diag.Diagnostics { return full.Store(ctx, t, &m.model) },
	}, cli.WriteOnly)
	for _, step := range [][2]string{
		{`size = 1; password_wo = "heron-4471"`, `POST {"Name":"a","Password":"heron-4471","Size":1}`},
		{`size = 2; password_wo = "heron-4471"`, `PATCH {"Name":"a","Password":null,"Size":2}`},
		{`size = 2; password_wo = "plover-9032"`, `PATCH {"Name":"a","Password":"plover-9032","Size":2}`},
	} {
		omits(t, b.with("a: "+step[0]).Apply(), "Warning")
		equal(t, step[0], b.wrote("a"), step[1])
		omits(t, string(b.Read("terraform.tfstate")), "heron", "plover")
	}
	b.NoChanges()
}

func TestAQueryFindsWhatListDoes(t *testing.T) {
	r := declare(usual)
	r.List = listThings
	b := startWith(t, usual, r, cli.Query)
	b.edit("first", func(e *entry) { e.Size = 7 })
	b.edit("leaving", func(e *entry) { e.Status = "deleting" })
	if err := b.Write("all.tfquery.hcl", "list \"kit_thing\" \"all\" {\n provider = kit\n include_resource = true\n}"); err != nil {
		t.Fatal(err)
	}
	out := b.Config(`provider "kit" {}`).Succeeds("query", "-generate-config-out=found.tf")
	says(t, out, "name=first")
	omits(t, out, "leaving")
	says(t, b.Converges(), "1 imported, 0 added, 0 changed")
}
