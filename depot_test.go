package providerkit_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/internal/value"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

// A depot is an API that keeps boxes by project and name. It outlasts the releases of its provider.
type depot struct {
	sync.Mutex
	boxes   map[string]fields
	serial  int
	writes  []string // such as "update a/x [labels]"
	patches bool     // An update sends only what has changed.
	fails   bool     // A write takes effect, and then fails.
}

type fields = map[string]tftypes.Value

// settings is the provider's configuration, and its data for resources.
type settings struct {
	Endpoint types.String `tfsdk:"endpoint"`
	Project  types.String `tfsdk:"project"`
	Labels   types.Map    `tfsdk:"default_labels"`
}

type depotProvider struct{ fake.Provider }

func (depotProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]providerschema.Attribute{
		"endpoint":       providerschema.StringAttribute{Optional: true},
		"project":        providerschema.StringAttribute{Optional: true},
		"default_labels": providerschema.MapAttribute{Optional: true, ElementType: types.StringType},
	}
}

func (depotProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	s := new(settings)
	resp.Diagnostics.Append(req.Config.Get(ctx, s)...)
	if !s.Endpoint.IsUnknown() {
		resp.ResourceData = s
	}
}

// A box is a resource as a careless author writes it: it sends req.Plan whole, and sets neither
// id nor an identity. One with no project attribute is in the project "a".
type box struct {
	fake.Resource
	*depot
	templates []string
}

func (d *depot) box(typ string, a attributes, templates ...string) box {
	if templates == nil {
		delete(a, "id") // Nothing would fill it in.
	}
	return box{fake.Resource{Type: typ, Attributes: a}, d, templates}
}

func (b box) IDTemplates() []string { return b.templates }

// serve starts a release of the provider, with the state that an earlier one left.
func serve(t *testing.T, earlier *clitest.Workspace, resources ...resource.Resource) *clitest.Workspace {
	t.Helper()
	var factories []factory
	for _, r := range resources {
		factories = append(factories, func() resource.Resource { return r })
	}
	w := clitest.Serve(t, fake.Name, providerserver.NewProtocol6(depotProvider{fake.Provider{Managed: providerkit.Wrap(factories...)}})())
	if earlier != nil {
		if err := w.Write("terraform.tfstate", string(earlier.Read("terraform.tfstate"))); err != nil {
			t.Fatal(err)
		}
	}
	return w
}

func str(s string) tftypes.Value { return tftypes.NewValue(tftypes.String, s) }

func keyOf(object tftypes.Value) string {
	project := `"a"`
	if v, has := value.Fields(object)["project"]; has {
		project = value.Show(v)
	}
	return strings.ToLower(strings.ReplaceAll(project+"/"+value.Show(value.Field(object, "name")), `"`, ""))
}

func (d *depot) put(key string, f fields) {
	d.Lock()
	defer d.Unlock()
	if d.boxes == nil {
		d.boxes = map[string]fields{}
	}
	if d.boxes[key] == nil {
		d.boxes[key] = fields{}
	}
	maps.Copy(d.boxes[key], f)
}

func (d *depot) remove(key string) {
	d.Lock()
	defer d.Unlock()
	delete(d.boxes, key)
}

func (d *depot) fail(on bool) {
	d.Lock()
	defer d.Unlock()
	d.fails = on
}

func (d *depot) patch(on bool) {
	d.Lock()
	defer d.Unlock()
	d.patches = on
}

// wrote checks the writes since it was last called.
func (d *depot) wrote(t *testing.T, want ...string) {
	t.Helper()
	d.Lock()
	defer d.Unlock()
	if slices.Sort(d.writes); !slices.Equal(d.writes, want) {
		t.Errorf("the API got %q; want %q", d.writes, want)
	}
	d.writes = nil
}

// answer stores the API's answer over an object. It has the labels in their twin, and spells names in lower case.
func answer(object tftypes.Value, stored fields) tftypes.Value {
	return value.EditParts(object, func(at value.Step, known tftypes.Value) tftypes.Value {
		v, has := stored[strings.TrimPrefix(at.Name, "effective_")]
		if name, ok := value.String(v); ok && at.Name == "name" {
			return str(strings.ToLower(name))
		} else if !has || at.Name == "labels" {
			return known
		}
		return v
	})
}

func (d *depot) write(note string, stored fields, plan tftypes.Value, state *tfsdk.State, diags *diag.Diagnostics) {
	for name, v := range value.Fields(plan) {
		if v.IsKnown() && !slices.Contains([]string{"id", "timeouts", "effective_labels"}, name) {
			stored[name] = v
		}
	}
	d.serial++
	stored["etag"] = str(fmt.Sprint("v", d.serial))
	d.boxes[keyOf(plan)], d.writes, state.Raw = stored, append(d.writes, note), answer(plan, stored)
	if d.fails {
		diags.AddError("Write Failed", "")
	}
}

func (b box) Create(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	key := keyOf(req.Plan.Raw)
	b.put(key, nil)
	b.Lock()
	defer b.Unlock()
	stored := fields{}
	if !b.fails { // The number comes only once the box is ready.
		stored["number"] = tftypes.NewValue(tftypes.Number, 7)
	}
	b.write("create "+key, stored, req.Plan.Raw, &resp.State, &resp.Diagnostics)
}

func (b box) Read(_ context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	b.Lock()
	defer b.Unlock()
	if stored := b.boxes[keyOf(req.State.Raw)]; stored != nil {
		resp.State.Raw = answer(req.State.Raw, stored)
	} else {
		resp.State.Raw = tftypes.NewValue(req.State.Raw.Type(), nil)
	}
}

func (b box) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	b.Lock()
	defer b.Unlock()
	key := keyOf(req.State.Raw)
	stored := b.boxes[key]
	if delete(b.boxes, key); stored == nil {
		resp.Diagnostics.AddError("No Such Box", key)
		return
	}
	changed, plan := pm.Changed(ctx, req), req.Plan.Raw
	if b.patches && !changed.Has(path.Root("labels")) {
		plan = value.EditParts(plan, func(at value.Step, v tftypes.Value) tftypes.Value {
			if at.Name == "labels" {
				return stored["labels"]
			}
			return v
		})
	}
	b.write(fmt.Sprint("update ", key, " ", changed), stored, plan, &resp.State, &resp.Diagnostics)
}

func (b box) Delete(_ context.Context, req resource.DeleteRequest, _ *resource.DeleteResponse) {
	b.Lock()
	defer b.Unlock()
	delete(b.boxes, keyOf(req.State.Raw))
	b.writes = append(b.writes, "delete "+keyOf(req.State.Raw))
}

// holds checks an attribute of the resources in state, or their "identity" if the CLI stores one.
func holds(t *testing.T, w *clitest.Workspace, attribute string, want map[string]string) {
	t.Helper()
	state := w.State()
	for address, want := range want {
		got := fmt.Sprint(state[address].Attributes[attribute])
		if attribute == "identity" {
			if got = fmt.Sprint(state[address].Identity); !w.CLI.Supports(cli.Identity) {
				want = "map[]"
			}
		}
		if _, exists := state[address]; !exists || got != want {
			t.Errorf("%s has the %s %s (in state: %t); want %s", address, attribute, got, exists, want)
		}
	}
}

func says(t *testing.T, out string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !clitest.Contains(out, want) {
			t.Errorf("want %q in:\n%s", want, out)
		}
	}
}
