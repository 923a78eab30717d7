package providerkit_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/providertest"
)

// gossip is a resource without rules that says the same in each of its methods.
type gossip struct {
	fake.Resource
	resource.ConfigValidator
	says string
}

func (g gossip) say(diags *diag.Diagnostics, method string) { diags.AddWarning("In "+method, g.says) }

func (gossip) Description(context.Context) string { return "" }

func (g gossip) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	g.Resource.Create(ctx, req, resp)
	g.say(&resp.Diagnostics, "Create")
}

func (g gossip) Read(_ context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	g.say(&resp.Diagnostics, "Read")
}

func (g gossip) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	g.Resource.Update(ctx, req, resp)
	g.say(&resp.Diagnostics, "Update")
}

func (g gossip) Delete(_ context.Context, _ resource.DeleteRequest, resp *resource.DeleteResponse) {
	g.say(&resp.Diagnostics, "Delete")
}

func (g gossip) ModifyPlan(_ context.Context, _ resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	g.say(&resp.Diagnostics, "ModifyPlan")
}

func (g gossip) ValidateConfig(_ context.Context, _ resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	g.say(&resp.Diagnostics, "ValidateConfig")
}

func (g gossip) ConfigValidators(context.Context) []resource.ConfigValidator {
	return []resource.ConfigValidator{g}
}

func (g gossip) ValidateResource(_ context.Context, _ resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	g.say(&resp.Diagnostics, "ConfigValidators")
}

func (g gossip) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("key"), req, resp)
	g.say(&resp.Diagnostics, "ImportState")
}

func (g gossip) Schema(ctx context.Context, req resource.SchemaRequest, resp *resource.SchemaResponse) {
	g.Resource.Schema(ctx, req, resp)
	resp.Schema.Version = 2
}

var formerSchema = &schema.Schema{Attributes: attributes{"old_key": schema.StringAttribute{Optional: true, Sensitive: true}}}

func (g gossip) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	upgrade := func(_ context.Context, _ resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
		resp.Diagnostics.AddError("In UpgradeState", g.says)
	}
	return map[int64]resource.StateUpgrader{0: {StateUpgrader: upgrade}, 1: {StateUpgrader: upgrade, PriorSchema: formerSchema}}
}

func (g gossip) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{SourceSchema: formerSchema, StateMover: func(_ context.Context, _ resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		resp.Diagnostics.AddError("In MoveState", g.says)
	}}}
}

func (g gossip) New() resource.Resource { return g }

var gossipAttributes = attributes{
	"name": schema.StringAttribute{Optional: true},
	"key":  schema.StringAttribute{Optional: true, Sensitive: true},
	"users": schema.MapNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: attributes{
		"role": schema.StringAttribute{Optional: true},
		"pin":  schema.Int64Attribute{Optional: true, Sensitive: true},
	}}},
}

func TestSensitiveValuesAreScrubbedWithoutRules(t *testing.T) {
	t.Parallel()
	g := gossip{Resource: fake.Resource{Attributes: gossipAttributes}, says: "first has key-4c1d9e, and alice the admin has 839201"}
	recorder := providertest.NewRecorder(fake.Server(wrap(g.New)))
	w := clitest.Serve(t, fake.Name, recorder)
	const config = `resource "kit_thing" "x" {
		name  = %q
		key   = "key-4c1d9e"
		users = { alice = { role = "admin", pin = 839201 } }
	}`
	w.Config(config, "first").Apply()
	w.Config(config, "second").Apply()
	w.Apply("-destroy")
	for _, method := range []string{"ValidateConfig", "ConfigValidators", "ModifyPlan", "Create", "Read", "Update", "Delete"} {
		recorder.ExpectWarning(t, "In "+method, "first has (redacted), and alice the admin has (redacted)")
	}
	recorder.ExpectNotPrinted(t, "839201")
	w.Succeeds("import", "kit_thing.x", "key-4c1d9e")
	recorder.ExpectWarning(t, "In ImportState", "first has (redacted),")
	recorder.ExpectNotPrinted(t, "4c1d9e")
}

type failures struct {
	testing.TB
	text string
}

func (f *failures) Errorf(format string, args ...any) { f.text += fmt.Sprintf(format, args...) }

func TestWriteOnlyValueIsScrubbedWithoutRules(t *testing.T) {
	t.Parallel()
	const password = "SECRETit's"
	database := fake.Resource{
		Attributes: attributes{"password_wo": schema.StringAttribute{Optional: true, WriteOnly: true}},
		OnCreate: func(_ context.Context, _ resource.CreateRequest, resp *resource.CreateResponse) {
			resp.Diagnostics.AddError("Refused", fmt.Sprintf("sent %s in CREATE ROLE app PASSWORD '%s'", password, strings.ReplaceAll(password, "'", "''")))
		},
	}
	recorder := providertest.NewRecorder(fake.Server(wrap(database.New)))
	w := clitest.Serve(t, fake.Name, recorder, cli.WriteOnly)
	w.Config(`resource "kit_thing" "x" { password_wo = %q }`, password).ApplyFails("sent (redacted) in CREATE ROLE app PASSWORD '(redacted)'")
	recorder.ExpectNoLeak(t, password)

	// Without Wrap, the recorder finds the one form that is left.
	database.OnCreate = func(_ context.Context, _ resource.CreateRequest, resp *resource.CreateResponse) {
		resp.Diagnostics.AddError("Refused", "CREATE ROLE app PASSWORD 'SECRETit''s'")
	}
	recorder = providertest.NewRecorder(fake.Server(database.New))
	clitest.Serve(t, fake.Name, recorder).Config(`resource "kit_thing" "x" { password_wo = %q }`, password).ApplyFails("Refused")
	failures := &failures{TB: t}
	if recorder.ExpectNoLeak(failures, password); !strings.Contains(failures.text, "its value, escaped") {
		t.Errorf("the recorder said %q", failures.text)
	}
}

func TestValidatorsAndPlanModifiersAreScrubbed(t *testing.T) {
	t.Parallel()
	prefixed := []validator.String{stringvalidator.RegexMatches(regexp.MustCompile("^sk-"), "must start with sk-")}
	tells := stringplanmodifier.RequiresReplaceIf(func(_ context.Context, req planmodifier.StringRequest, resp *stringplanmodifier.RequiresReplaceIfFuncResponse) {
		resp.Diagnostics.AddError("Cannot Change", fmt.Sprintf("from %s to %s", req.StateValue, req.PlanValue))
	}, "", "")
	r := fake.Resource{
		Attributes: attributes{
			"name": schema.StringAttribute{Optional: true, Validators: prefixed},
			"key":  schema.StringAttribute{Optional: true, Sensitive: true, Validators: prefixed, PlanModifiers: []planmodifier.String{tells}},
			"auth": schema.SingleNestedAttribute{Optional: true, Sensitive: true, Attributes: attributes{"token": schema.StringAttribute{Optional: true, Validators: prefixed}}},
		},
		Blocks: map[string]schema.Block{"user": schema.ListNestedBlock{
			Validators:   []validator.List{listvalidator.UniqueValues()},
			NestedObject: schema.NestedBlockObject{Attributes: attributes{"password": schema.StringAttribute{Optional: true, Sensitive: true}}},
		}},
	}
	recorder := providertest.NewRecorder(fake.Server(wrap(r.New)))
	w := clitest.Serve(t, fake.Name, recorder)
	out := w.Config(`resource "kit_thing" "x" {
		name = "public"
		key  = "one-4c1d9e"
		auth = { token = "two-4c1d9e" }
		user { password = "three-4c1d9e" }
		user { password = "three-4c1d9e" }
	}`).Fails("key must start with sk-, got: (redacted)", "validate")
	for _, want := range []string{"got: public", "token must start with sk-, got: (redacted)", `{"password":"(redacted)"}`} {
		if !clitest.Contains(out, want) {
			t.Errorf("want %q in:\n%s", want, out)
		}
	}
	w.Config(`resource "kit_thing" "x" { key = "sk-old-4c1d9e" }`).Apply()
	w.Config(`resource "kit_thing" "x" { key = "sk-new-4c1d9e" }`).Fails(`from "(redacted)" to "(redacted)"`, "plan")
	recorder.ExpectNotPrinted(t, "4c1d9e")
}

func TestCallWithNoDiagnosticCostsTheSameWithSecrets(t *testing.T) {
	allocations := func(sensitive bool) float64 {
		r := wrap(fake.Resource{Attributes: attributes{"key": schema.StringAttribute{Optional: true, Sensitive: sensitive}}}.New)()
		var served resource.SchemaResponse
		r.Schema(t.Context(), resource.SchemaRequest{}, &served)
		state := tfsdk.State{Schema: served.Schema}
		if diags := state.Set(t.Context(), struct {
			Key string `tfsdk:"key"`
		}{"key-4c1d9e"}); diags.HasError() {
			t.Fatal(diags)
		}
		return testing.AllocsPerRun(100, func() {
			r.Read(t.Context(), resource.ReadRequest{State: state}, &resource.ReadResponse{State: state})
			r.Delete(t.Context(), resource.DeleteRequest{State: state}, &resource.DeleteResponse{State: state})
			r.(resource.ResourceWithValidateConfig).ValidateConfig(t.Context(), resource.ValidateConfigRequest{Config: tfsdk.Config(state)}, new(resource.ValidateConfigResponse))
		})
	}
	if with, without := allocations(true), allocations(false); with != without {
		t.Errorf("%v allocations with a secret, and %v without", with, without)
	}
}

func TestStateOfAnotherSchemaIsScrubbed(t *testing.T) {
	t.Parallel()
	g := gossip{Resource: fake.Resource{Attributes: gossipAttributes}, says: "first, key-4c1d9e, 839201, former-77ab"}
	server := fake.Server(wrap(g.New))
	// Users were a list then.
	stored := &tfprotov6.RawState{JSON: []byte(`{"name": "first", "key": "key-4c1d9e", "users": [{"pin": 839201}], "old_key": "former-77ab"}`)}
	expect := func(diags []*tfprotov6.Diagnostic, err error, want string) {
		t.Helper()
		if err != nil || len(diags) != 1 || diags[0].Detail != want {
			t.Errorf("got %+v and %v, want %q", diags, err, want)
		}
	}
	for version, want := range []string{"first, (redacted), (redacted), former-77ab", "first, (redacted), (redacted), (redacted)"} {
		resp, err := server.UpgradeResourceState(t.Context(), &tfprotov6.UpgradeResourceStateRequest{TypeName: "kit_thing", Version: int64(version), RawState: stored})
		expect(resp.Diagnostics, err, want)
	}
	resp, err := server.MoveResourceState(t.Context(), &tfprotov6.MoveResourceStateRequest{TargetTypeName: "kit_thing", SourceTypeName: "kit_former", SourceState: stored})
	expect(resp.Diagnostics, err, "first, (redacted), (redacted), (redacted)")
}
