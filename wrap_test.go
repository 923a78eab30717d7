package providerkit_test

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
)

type (
	attributes = map[string]schema.Attribute
	factory    = func() resource.Resource
)

// journal notes which of a resource's methods ran.
type journal struct {
	sync.Mutex
	calls map[string]int
}

func (j *journal) note(method string) {
	j.Lock()
	defer j.Unlock()
	j.calls[method]++
}

// complete has no rules, and all nine optional interfaces.
type complete struct {
	*journal
	configured any
}

func (*complete) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "kit_thing"
}

func (*complete) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{Version: 1, Attributes: attributes{
		"id":      schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"name":    schema.StringAttribute{Optional: true},
		"planned": schema.StringAttribute{Computed: true},
	}}
}

func (r *complete) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.note("Configure")
	r.configured = req.ProviderData
}

func (r *complete) store(ctx context.Context, method string, state *tfsdk.State, identity *tfsdk.ResourceIdentity) {
	r.note(fmt.Sprint(method, " as ", r.configured))
	state.SetAttribute(ctx, path.Root("id"), "1")
	identity.SetAttribute(ctx, path.Root("id"), "1")
}

func (r *complete) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
	resp.Private.SetKey(ctx, "own", []byte(`"record"`))
	r.store(ctx, "Create", &resp.State, resp.Identity)
}

func (r *complete) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	r.store(ctx, "Read", &resp.State, resp.Identity)
}

func (r *complete) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.State.Raw = req.Plan.Raw
	r.store(ctx, "Update", &resp.State, resp.Identity)
}

func (r *complete) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {
	r.note("Delete")
}

func (r *complete) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if r.note("ModifyPlan"); !req.Plan.Raw.IsNull() {
		resp.Plan.SetAttribute(ctx, path.Root("planned"), "by ModifyPlan")
	}
}

func (r *complete) ValidateConfig(context.Context, resource.ValidateConfigRequest, *resource.ValidateConfigResponse) {
	r.note("ValidateConfig")
}

func (r *complete) ConfigValidators(context.Context) []resource.ConfigValidator {
	return []resource.ConfigValidator{noteValidator{r.journal}}
}

type noteValidator struct{ *journal }

func (noteValidator) Description(context.Context) string         { return "" }
func (noteValidator) MarkdownDescription(context.Context) string { return "" }
func (v noteValidator) ValidateResource(context.Context, resource.ValidateConfigRequest, *resource.ValidateConfigResponse) {
	v.note("ConfigValidators")
}

func (r *complete) ImportState(ctx context.Context, _ resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	r.store(ctx, "ImportState", &resp.State, resp.Identity)
}

func (r *complete) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(ctx context.Context, _ resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		r.store(ctx, "MoveState", &resp.TargetState, resp.TargetIdentity)
	}}}
}

func (r *complete) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	return map[int64]resource.StateUpgrader{0: {
		PriorSchema: &schema.Schema{Attributes: attributes{"id": schema.StringAttribute{}, "name": schema.StringAttribute{}, "planned": schema.StringAttribute{}}},
		StateUpgrader: func(_ context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
			r.note("UpgradeState")
			resp.State.Raw = req.State.Raw
		},
	}}
}

func (*complete) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = identityschema.Schema{Version: 1, Attributes: map[string]identityschema.Attribute{"id": identityschema.StringAttribute{RequiredForImport: true}}}
}

func (r *complete) UpgradeIdentity(context.Context) map[int64]resource.IdentityUpgrader {
	return map[int64]resource.IdentityUpgrader{0: {
		IdentityUpgrader: func(ctx context.Context, _ resource.UpgradeIdentityRequest, resp *resource.UpgradeIdentityResponse) {
			r.note("UpgradeIdentity")
			resp.Identity.Set(ctx, struct {
				ID string `tfsdk:"id"`
			}{"1"})
		},
	}}
}

// everyInterface is what a provider's own wrapper forwards, here by embedding.
type everyInterface interface {
	resource.ResourceWithConfigure
	resource.ResourceWithConfigValidators
	resource.ResourceWithIdentity
	resource.ResourceWithImportState
	resource.ResourceWithModifyPlan
	resource.ResourceWithMoveState
	resource.ResourceWithUpgradeIdentity
	resource.ResourceWithUpgradeState
	resource.ResourceWithValidateConfig
}

func ownWrapper(inner factory) factory {
	return func() resource.Resource { return struct{ everyInterface }{inner().(everyInterface)} }
}

func wrap(f factory) factory { return providerkit.Wrap(f)[0] }

// life takes a resource through all that a CLI can do to it, and returns what the
// user saw, what was stored, and which methods ran how often.
func life(t *testing.T, protocol int, dress func(factory) factory) (seen []string, calls map[string]int) {
	j := &journal{calls: map[string]int{}}
	provider := fake.Provider{Managed: []factory{
		dress(func() resource.Resource { return &complete{journal: j} }),
		fake.Resource{Type: "old", Attributes: attributes{"name": schema.StringAttribute{Optional: true}}}.New,
	}}
	var w *clitest.Workspace
	if protocol == 5 {
		w = clitest.Serve5(t, fake.Name, providerserver.NewProtocol5(provider)())
	} else {
		w = clitest.Serve(t, fake.Name, providerserver.NewProtocol6(provider)())
	}
	apply := func(args ...string) {
		seen = append(seen, elapsed.ReplaceAllString(w.Apply(args...), ""), fmt.Sprint(w.State()))
	}

	w.Config(`resource "kit_thing" "x" {}`)
	apply()
	older := strings.NewReplacer(`schema_version": 1`, `schema_version": 0`, `schema_version":1`, `schema_version":0`)
	if err := w.Write("terraform.tfstate", older.Replace(string(w.Read("terraform.tfstate")))); err != nil {
		t.Fatal(err)
	}
	w.Config(`resource "kit_thing" "x" { name = "a" }`)
	apply()
	w.Config(`resource "kit_old" "x" {}`).Apply()
	if w.CLI.Supports(cli.MoveState) {
		w.Config("resource \"kit_thing\" \"x\" {}\nmoved {\n from = kit_old.x\n to = kit_thing.x\n}")
		apply()
	}
	w.Config("resource \"kit_thing\" \"y\" {}\nimport {\n id = \"1\"\n to = kit_thing.y\n}")
	apply("-target=kit_thing.y")
	return seen, j.calls
}

var elapsed = regexp.MustCompile(`after \d+s`)

func TestWrappingChangesNothingWithoutRules(t *testing.T) {
	t.Parallel()
	c := clitest.Require(t)
	for protocol, dresses := range map[int]map[string]func(factory) factory{
		5: {"wrapped": wrap},
		6: {
			"wrapped":                 wrap,
			"inside another wrapper":  func(f factory) factory { return ownWrapper(wrap(f)) },
			"outside another wrapper": func(f factory) factory { return wrap(ownWrapper(f)) },
		},
	} {
		t.Run(fmt.Sprint("protocol ", protocol), func(t *testing.T) {
			t.Parallel()
			wantSeen, wantCalls := life(t, protocol, func(f factory) factory { return f })
			for method, due := range map[string]bool{
				"Create as kit": true, "Read as kit": true, "Update as kit": true, "Delete": true, "ImportState as kit": true,
				"ModifyPlan": true, "ValidateConfig": true, "ConfigValidators": true, "UpgradeState": true,
				"MoveState as <nil>": c.Supports(cli.MoveState), "UpgradeIdentity": c.Supports(cli.Identity),
			} {
				if due && wantCalls[method] == 0 {
					t.Errorf("the test never reaches %s, only %v", method, slices.Sorted(maps.Keys(wantCalls)))
				}
			}
			for name, dress := range dresses {
				seen, calls := life(t, protocol, dress)
				if diff := cmp.Diff(wantSeen, seen) + cmp.Diff(wantCalls, calls); diff != "" {
					t.Errorf("%s, the resource behaves differently:\n%s", name, diff)
				}
			}
		})
	}
}

func TestMissingInterfacesAreRefusedAsByTheFramework(t *testing.T) {
	ctx, bare := t.Context(), fake.Resource{Attributes: attributes{"name": schema.StringAttribute{Optional: true}}}.New
	refusals := func(f factory) (summaries []string) {
		server, raw := fake.Server(f), &tfprotov6.RawState{JSON: []byte(`{}`)}
		identities, _ := server.GetResourceIdentitySchemas(ctx, &tfprotov6.GetResourceIdentitySchemasRequest{})
		imported, _ := server.ImportResourceState(ctx, &tfprotov6.ImportResourceStateRequest{TypeName: "kit_thing", ID: "1"})
		upgraded, _ := server.UpgradeResourceState(ctx, &tfprotov6.UpgradeResourceStateRequest{TypeName: "kit_thing", Version: 7, RawState: raw})
		moved, _ := server.MoveResourceState(ctx, &tfprotov6.MoveResourceStateRequest{TargetTypeName: "kit_thing", SourceState: raw})
		for _, d := range slices.Concat(imported.Diagnostics, upgraded.Diagnostics, moved.Diagnostics) {
			summaries = append(summaries, d.Summary)
		}
		return append(summaries, fmt.Sprint(len(identities.IdentitySchemas), " identities"))
	}
	if want, got := refusals(bare), refusals(wrap(bare)); len(want) != 4 || !slices.Equal(got, want) {
		t.Errorf("wrapped: %q\nbare: %q", got, want)
	}
}

func TestUnwrap(t *testing.T) {
	inner := &complete{}
	if providerkit.Unwrap(wrap(func() resource.Resource { return inner })()) != inner || providerkit.Unwrap(inner) != inner {
		t.Error("Unwrap does not give the author's resource")
	}
}
