package writeonly_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/hashicorp/terraform-plugin-log/tflogtest"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/writeonly"
)

func createRequest(config object) resource.CreateRequest {
	s := schema.Schema{Attributes: attributes{
		"name":        schema.StringAttribute{Optional: true},
		"password_wo": schema.StringAttribute{Optional: true, WriteOnly: true},
		"values_wo":   schema.MapAttribute{Optional: true, WriteOnly: true, ElementType: types.StringType},
	}}
	return resource.CreateRequest{Config: tfsdk.Config{Schema: s, Raw: cloudtest.FromGo(s.Type().TerraformType(context.Background()), config)}}
}

func TestSecretPrintsAsRedacted(t *testing.T) {
	secret, _ := writeonly.Get[string](t.Context(), createRequest(object{"password_wo": one}), path.Root("password_wo"))
	var out bytes.Buffer
	for _, v := range []any{secret, &secret, []writeonly.Secret[string]{secret}, struct{ hidden writeonly.Secret[string] }{secret}} {
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d"} {
			fmt.Fprintf(&out, verb, v)
		}
		_ = json.NewEncoder(&out).Encode(v)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "v", v)
		tflog.Info(tflogtest.RootLogger(t.Context(), &out), "", map[string]any{"v": v})
	}
	if secret.Reveal() != one || strings.Contains(out.String(), one) || !strings.Contains(out.String(), `"v":"(redacted)"`) {
		t.Errorf("revealed %q, printed:\n%s", secret.Reveal(), &out)
	}
}

func TestUnsetSecretIsNotChanged(t *testing.T) {
	secret, diags := writeonly.Get[string](t.Context(), createRequest(object{}), path.Root("password_wo"))
	if diags != nil || secret.IsSet() || secret.Changed() || secret.Reveal() != "" {
		t.Errorf("set %t, changed %t, %v", secret.IsSet(), secret.Changed(), diags)
	}
}

func TestMisuseIsExplainedWithoutTheSecret(t *testing.T) {
	ctx, req, password := t.Context(), createRequest(object{"password_wo": one, "name": one}), path.Root("password_wo")
	for want, diags := range map[string]diag.Diagnostics{
		"cannot put password_wo":                    second(writeonly.Get[int](ctx, req, password)),
		"no write-only attribute at name":           second(writeonly.Get[string](ctx, req, path.Root("name"))),
		"no write-only attribute at password_wo":    second(writeonly.Get[string](ctx, resource.CreateRequest{}, password)),
		"TrackChanges or CreateOnly at password_wo": second(writeonly.Get[string](ctx, resource.UpdateRequest{}, password)),
		"writeonly.InUse found no attribute":        second(writeonly.InUse(ctx, password)),
		"writeonly.MarkChanged found no attribute":  writeonly.MarkChanged(ctx, password),
	} {
		if got := fmt.Sprint(diags); !diags.HasError() || !strings.Contains(got, want) || strings.Contains(got, one) {
			t.Errorf("want %q, got %s", want, got)
		}
	}
}

func second[T any](_ T, diags diag.Diagnostics) diag.Diagnostics { return diags }

func TestUpdateThatNeverAsksLosesNothing(t *testing.T) {
	t.Parallel()
	forgetful := fake.Resource{Attributes: account().Attributes}
	w := clitest.Serve(t, fake.Name, fake.Server(providerkit.Wrap(forgetful.New)...), cli.WriteOnly)
	w.Config(`resource "kit_thing" "x" { %s }`, setOne).Apply()
	for range 2 {
		w.Config(`resource "kit_thing" "x" { %s }`, setTwo).ApplyFails("secret was due to be sent, but Update did not ask for it")
	}
}

func TestWrappedCreateCanBeCalledDirectly(t *testing.T) {
	r := providerkit.Wrap(account().Resource)[0]()
	var served resource.SchemaResponse
	r.Schema(t.Context(), resource.SchemaRequest{}, &served)
	raw := func(o object) tftypes.Value {
		return cloudtest.FromGo(served.Schema.Type().TerraformType(t.Context()), o)
	}
	resp := resource.CreateResponse{State: tfsdk.State{Schema: served.Schema}}
	r.Create(t.Context(), resource.CreateRequest{
		Config: tfsdk.Config{Schema: served.Schema, Raw: raw(sent(one))},
		Plan:   tfsdk.Plan{Schema: served.Schema, Raw: raw(object{})},
	}, &resp)
	if resp.Diagnostics.HasError() || resp.State.Raw.IsNull() {
		t.Errorf("got %v, %v", resp.State.Raw, resp.Diagnostics)
	}
}
