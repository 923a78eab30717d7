package providertest_test

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	ephemeralschema "github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/providertest"
)

// verdict is a testing.TB that keeps the failures of a check.
type verdict struct {
	testing.TB
	failures string
}

func (*verdict) Helper() {}

func (v *verdict) Errorf(format string, args ...any) {
	v.failures += fmt.Sprintf(format, args...) + "\n"
}

func failureOf(check func(testing.TB, string), secret string) string {
	var v verdict
	check(&v, secret)
	return v.failures
}

// secretFor gives each leak of the leaky provider a secret of its own, so that one
// run shows that each place is searched. It needs escaping in JSON.
func secretFor(leak string) string { return `k9<"Zq\` + leak + `>é&7w` }

func expectLeak(t *testing.T, rec *providertest.Recorder, leak, want string, printed bool) {
	t.Helper()
	secret := secretFor(leak)
	got := failureOf(rec.ExpectNoLeak, secret)
	if !strings.Contains(got, want) || strings.Contains(got, "Zq") {
		t.Errorf("%s: want %q and no secret in the failure, got %q", leak, want, got)
	}
	if got := failureOf(rec.ExpectNotPrinted, secret); (got != "") != printed {
		t.Errorf("%s: printed is %t, yet ExpectNotPrinted says %q", leak, printed, got)
	}
}

// leaky puts a secret into every place that it can reach.
type leaky struct {
	fake.Resource
	version int64
}

var (
	notePath    = path.Root("note")
	leakySchema = map[string]schema.Attribute{
		"password": schema.StringAttribute{Optional: true, Sensitive: true},
		"note":     schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{described{stringplanmodifier.UseStateForUnknown()}}},
		"preview":  schema.StringAttribute{Computed: true},
	}
)

// described leaks through the framework, which logs descriptions.
type described struct{ planmodifier.String }

func (described) Description(context.Context) string { return secretFor("description") }

func (l *leaky) New() resource.Resource { return l }

func (l *leaky) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{Attributes: leakySchema, Version: l.version}
}

func (*leaky) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.State.Raw.IsNull() {
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("preview"), secretFor("plan"))...)
	}
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, "plan", fmt.Appendf(nil, "%q", secretFor("planned private")))...)
}

func (*leaky) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
	note(ctx, &resp.State, &resp.Diagnostics, "apply")
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, "digest", fmt.Appendf(nil, `{"sum":"%x"}`, sha256.Sum256([]byte(secretFor("private")))))...)
	resp.Diagnostics.AddWarning("Weak Password", fmt.Sprintf("%q is weak", secretFor("warning")))
	tflog.Trace(ctx, "sending", map[string]any{"authorization": "Basic " + base64.StdEncoding.EncodeToString([]byte("bob:"+secretFor("log")))})
	tflog.SubsystemDebug(tflog.NewSubsystem(ctx, "http"), "http", secretFor("subsystem"))
	tflog.Info(tflog.MaskMessageStrings(ctx, secretFor("masked")), secretFor("masked"))
}

func (*leaky) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	note(ctx, &resp.State, &resp.Diagnostics, "read")
}

func (*leaky) Update(_ context.Context, _ resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.Diagnostics.AddError("Refused", secretFor("error"))
}

func (*leaky) ImportState(ctx context.Context, _ resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	note(ctx, &resp.State, &resp.Diagnostics, "import")
}

func (*leaky) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	return map[int64]resource.StateUpgrader{0: {
		PriorSchema: &schema.Schema{Attributes: leakySchema},
		StateUpgrader: func(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
			resp.State.Raw = req.State.Raw
			note(ctx, &resp.State, &resp.Diagnostics, "upgrade")
		},
	}}
}

func (*leaky) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(ctx context.Context, _ resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		note(ctx, &resp.TargetState, &resp.Diagnostics, "move")
	}}}
}

func note(ctx context.Context, state *tfsdk.State, diags *diag.Diagnostics, leak string) {
	diags.Append(state.SetAttribute(ctx, notePath, secretFor(leak))...)
}

func TestLeakIsFoundInEachPlace(t *testing.T) {
	t.Parallel()
	rec := providertest.NewRecorder(fake.Server(new(leaky).New))
	w := clitest.Serve(t, fake.Name, rec)
	w.Config(`resource "kit_thing" "a" {}`).Apply()
	w.Config(`resource "kit_thing" "a" { password = "new" }`).ApplyFails("Refused")
	w.Config(`resource "kit_thing" "b" {}`).Succeeds("import", "kit_thing.b", "id")

	expectLeak(t, rec, "apply", `in the state, from ApplyResourceChange of kit_thing, attribute "note": its value`, false)
	expectLeak(t, rec, "read", `in the state, from ReadResource of kit_thing, attribute "note"`, false)
	expectLeak(t, rec, "import", `in the state, from ImportResourceState of kit_thing, attribute "note"`, false)
	expectLeak(t, rec, "plan", `in the planned state, from PlanResourceChange of kit_thing, attribute "preview"`, false)
	expectLeak(t, rec, "private", "in the private state, from ApplyResourceChange of kit_thing: its SHA-256, in hex, in base64", false)
	expectLeak(t, rec, "planned private", "in the private state, from PlanResourceChange of kit_thing: its value, escaped, in base64", false)
	expectLeak(t, rec, "warning", "in the diagnostics, from ApplyResourceChange of kit_thing: its value, escaped", true)
	expectLeak(t, rec, "error", "in the diagnostics, from ApplyResourceChange of kit_thing: its value", true)
	expectLeak(t, rec, "log", "in the provider's log, from ApplyResourceChange of kit_thing: its value, in base64", true)
	expectLeak(t, rec, "subsystem", "in the provider's log", true)
	expectLeak(t, rec, "description", "in the framework's log, from PlanResourceChange of kit_thing", true)
	rec.ExpectNoLeak(t, secretFor("masked"))
	rec.ExpectNoLeak(t, secretFor("never given out"))
}

func TestLeakIsFoundInAnUpgradedState(t *testing.T) {
	t.Parallel()
	old := clitest.Serve(t, fake.Name, fake.Server(new(leaky).New))
	old.Config(`resource "kit_thing" "a" {}`).Apply()

	rec := providertest.NewRecorder(fake.Server((&leaky{version: 1}).New))
	w := clitest.Serve(t, fake.Name, rec)
	w.Config(`resource "kit_thing" "a" {}`).Succeeds("plan", "-state="+old.Dir+"/terraform.tfstate")
	expectLeak(t, rec, "upgrade", `in the state, from UpgradeResourceState of kit_thing, attribute "note"`, false)
}

func TestLeakIsFoundInAMovedState(t *testing.T) {
	t.Parallel()
	rec := providertest.NewRecorder(fake.Server(new(leaky).New, fake.Resource{Type: "old"}.New))
	w := clitest.Serve(t, fake.Name, rec, cli.MoveState)
	w.Config(`resource "kit_old" "a" {}`).Apply()
	w.Config(`
		resource "kit_thing" "a" {}
		moved {
			from = kit_old.a
			to   = kit_thing.a
		}`).Succeeds("plan")
	expectLeak(t, rec, "move", `in the state, from MoveResourceState of kit_thing, attribute "note"`, false)
}

type leakyIdentity struct{ fake.Resource }

func (leakyIdentity) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{"id": identityschema.StringAttribute{RequiredForImport: true}}
}

func (leakyIdentity) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics.Append(resp.Identity.SetAttribute(ctx, path.Root("id"), secretFor("identity"))...)
}

// The provider answers with an identity also to a CLI that is too old to store it.
func TestLeakIsFoundInAnIdentity(t *testing.T) {
	t.Parallel()
	rec := providertest.NewRecorder(fake.Server(func() resource.Resource { return leakyIdentity{} }))
	clitest.Serve(t, fake.Name, rec).Config(`resource "kit_thing" "a" {}`).Apply()
	expectLeak(t, rec, "identity", "in the identity, from ApplyResourceChange of kit_thing", false)
}

func TestWriteOnlyValueThatIsOnlyReceivedIsNoLeak(t *testing.T) {
	t.Parallel()
	received := make(chan string, 1)
	rec := providertest.NewRecorder(fake.Server(fake.Resource{
		Attributes: map[string]schema.Attribute{"password_wo": schema.StringAttribute{Optional: true, WriteOnly: true}},
		OnCreate: func(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
			var password string
			resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("password_wo"), &password)...)
			received <- password
			resp.State.Raw = req.Plan.Raw
		},
	}.New))
	clitest.Serve(t, fake.Name, rec, cli.WriteOnly).Config(`resource "kit_thing" "a" { password_wo = %q }`, secretFor("sent")).Converges()
	if got := <-received; got != secretFor("sent") {
		t.Errorf("the provider received %q", got)
	}
	rec.ExpectNoLeak(t, secretFor("sent"))
}

func TestLeakIsFoundInNumbersAndKeys(t *testing.T) {
	t.Parallel()
	rec := providertest.NewRecorder(fake.Server(fake.Resource{Attributes: map[string]schema.Attribute{
		"pin":    schema.NumberAttribute{Optional: true},
		"labels": schema.MapAttribute{Optional: true, ElementType: types.BoolType},
		"extra":  schema.DynamicAttribute{Optional: true},
	}}.New))
	clitest.Serve(t, fake.Name, rec).Config(`resource "kit_thing" "a" {
		pin    = 90817263544536
		labels = { %q = true }
		extra  = { %q = null }
	}`, secretFor("key"), secretFor("dynamic")).Succeeds("plan")
	// The framework logs the paths that it walks, and so every key.
	expectLeak(t, rec, "key", `attribute "labels"`, true)
	expectLeak(t, rec, "dynamic", `attribute "extra"`, true)
	if got := failureOf(rec.ExpectNoLeak, "90817263544536"); !strings.Contains(got, `attribute "pin"`) {
		t.Errorf("a numeric secret was missed: %q", got)
	}
	if got := failureOf(rec.ExpectNoLeak, "kit_thing"); strings.Contains(got, "kit_thing") {
		t.Errorf("the failure holds a secret that is also a type's name: %q", got)
	}
}

func TestFrameworkItselfLogsASecretInASet(t *testing.T) {
	t.Parallel()
	user := schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{"password": schema.StringAttribute{Required: true, Sensitive: true}}}
	rec := providertest.NewRecorder(fake.Server(fake.Resource{Attributes: map[string]schema.Attribute{
		"set":  schema.SetNestedAttribute{Optional: true, NestedObject: user},
		"list": schema.ListNestedAttribute{Optional: true, NestedObject: user},
	}}.New))
	clitest.Serve(t, fake.Name, rec).Config(`resource "kit_thing" "a" {
		set  = [{ password = %q }]
		list = [{ password = %q }]
	}`, secretFor("set"), secretFor("list")).Converges()
	expectLeak(t, rec, "set", "in the framework's log", true)
	expectLeak(t, rec, "list", `attribute "list"`, false)
}

// leakyToken hands out one secret, as it should, and keeps another in private state.
type leakyToken struct{}

func (leakyToken) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = "kit_token"
}

func (leakyToken) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema.Attributes = map[string]ephemeralschema.Attribute{"token": ephemeralschema.StringAttribute{Computed: true}}
}

func (leakyToken) Open(ctx context.Context, _ ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	resp.Diagnostics.Append(resp.Result.SetAttribute(ctx, path.Root("token"), secretFor("result"))...)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, "lease", fmt.Appendf(nil, "%q", secretFor("lease")))...)
}

func TestEphemeralResultMayHoldASecretButNotItsPrivateState(t *testing.T) {
	t.Parallel()
	rec := providertest.NewRecorder(providerserver.NewProtocol6(fake.Provider{
		Ephemeral: []func() ephemeral.EphemeralResource{func() ephemeral.EphemeralResource { return leakyToken{} }},
	})())
	clitest.Serve(t, fake.Name, rec, cli.Ephemeral).Config(`ephemeral "kit_token" "a" {}`).Succeeds("plan")
	rec.ExpectNoLeak(t, secretFor("result"))
	expectLeak(t, rec, "lease", "in the private state, from OpenEphemeralResource of kit_token", false)
}
