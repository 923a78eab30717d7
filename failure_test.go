package providerkit_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/providertest"
)

func TestFailedApplyWithoutRulesStoresNoWriteOnlyValue(t *testing.T) {
	const secret = "careless-91b7e4"
	careless := fake.Resource{
		Attributes: attributes{"name": schema.StringAttribute{Optional: true}, "secret": schema.StringAttribute{Optional: true, WriteOnly: true}},
		OnCreate: func(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
			resp.State.Raw = req.Config.Raw
			resp.Diagnostics.AddError("Write Failed", cloudtest.Outage)
		},
	}
	t.Parallel()
	recorder := providertest.NewRecorder(fake.Server(wrap(careless.New)))
	w := clitest.Serve(t, fake.Name, recorder, cli.WriteOnly)
	w.Config(`resource "kit_thing" "x" { secret = %q }`, secret).ApplyFails(cloudtest.Outage)
	recorder.ExpectNoLeak(t, secret)
	if w.State()[cloudtest.Address].Status != "tainted" {
		t.Error("the object was lost")
	}
}

func TestFailedApplyWithoutRulesStoresNoUnknown(t *testing.T) {
	r := (&cloudtest.Cloud{
		Attributes: attributes{"items": schema.ListNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: attributes{
			"name": schema.StringAttribute{Required: true}, "token": schema.StringAttribute{Computed: true},
		}}}},
		Write: func(stored, _, _ cloudtest.Object) {
			for _, item := range cloudtest.Objects(stored["items"]) {
				item["token"] = fmt.Sprint("of-", item["name"])
			}
		},
	}).Start(t)
	r.Set(`items = [{ name = "a" }, { name = "b" }]`).Apply()
	r.Fail(cloudtest.BeforeWrite | cloudtest.SavedPlan)
	if out := r.Set(`items = [{ name = "b" }]`).ApplyFails(cloudtest.Outage); strings.Count(out, "Error:") != 1 {
		t.Errorf("a second error blames the provider:\n%s", out)
	}
	// Without a key, the prior value at the same index would be another element's.
	r.Has(cloudtest.Object{"etag": "etag-1", "items": []any{cloudtest.Object{"name": "b", "token": nil}}})
}

func TestSecretThatAnAPIQuotesIsScrubbed(t *testing.T) {
	const secret = `q"uo<ted &4c1d9e`
	body, _ := json.Marshal(secret)
	talkative := fake.Resource{
		Attributes: attributes{"key": schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{planmodifiers.PreserveSecret()}}},
		OnCreate: func(_ context.Context, _ resource.CreateRequest, resp *resource.CreateResponse) {
			resp.Diagnostics.AddWarning("Weak Key", secret)
			resp.Diagnostics.AddAttributeError(path.Root("key"), "Refused", fmt.Sprintf("cannot store %q in %s or %q at ?key=%s", secret, body, body, url.QueryEscape(secret)))
		},
	}
	t.Parallel()
	recorder := providertest.NewRecorder(fake.Server(wrap(talkative.New)))
	w := clitest.Serve(t, fake.Name, recorder)
	w.Config(`resource "kit_thing" "x" { key = %q }`, secret).ApplyFails(`cannot store "(redacted)" in "(redacted)" or "\"(redacted)\"" at ?key=(redacted)`)
	recorder.ExpectWarning(t, "Weak Key", "(redacted)")
	recorder.ExpectNotPrinted(t, "4c1d9e")
}

func TestSecretIsScrubbedInEveryMethodAndForm(t *testing.T) {
	const fromFile, generated = "file token/7c41e9", "made-b58d20"
	quote := func(diags *diag.Diagnostics, method string) {
		diags.AddWarning(method, fmt.Sprintf("%s at /keys/%s, and %s", fromFile, url.PathEscape(fromFile), generated))
	}
	talkative := fake.Resource{
		Attributes: attributes{"key": text("OS", planmodifiers.PreserveSecret()), "token": text("CS", planmodifiers.PreserveSecret())},
		OnCreate: func(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
			resp.State.Raw = req.Plan.Raw
			resp.State.SetAttribute(ctx, path.Root("token"), generated)
			quote(&resp.Diagnostics, "In Create")
		},
		OnRead: func(_ context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
			quote(&resp.Diagnostics, "In Read")
		},
		OnDelete: func(_ context.Context, _ resource.DeleteRequest, resp *resource.DeleteResponse) {
			quote(&resp.Diagnostics, "In Delete")
		},
	}
	t.Parallel()
	recorder := providertest.NewRecorder(fake.Server(wrap(talkative.New)))
	w := clitest.Serve(t, fake.Name, recorder)
	w.Config(`resource "kit_thing" "x" { key = %q }`, fromFile+"\n").Apply()
	w.Apply("-destroy")
	for _, method := range []string{"In Create", "In Read", "In Delete"} {
		recorder.ExpectWarning(t, method, "(redacted) at /keys/(redacted), and (redacted)")
	}
}
