package lifecycle_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/lifecycle"
	"github.com/providerkit/providerkit/planmodifiers"
)

// A deep model has a nested object with a Computed value, a block, and two secrets.
type (
	deep struct {
		Name     types.String `tfsdk:"name"`
		Spec     *deepSpec    `tfsdk:"spec"`
		Notes    []deepNote   `tfsdk:"notes"`
		Force    types.Bool   `tfsdk:"force"`
		Password types.String `tfsdk:"password"`
		Token    types.String `tfsdk:"token"`
	}
	deepSpec struct {
		Size int64   `tfsdk:"size"`
		Etag *string `tfsdk:"etag"`
	}
	deepNote struct {
		Text string `tfsdk:"text"`
	}
)

func declareDeep(masks *[]string) *lifecycle.Resource[*api, deep, *thing] {
	full := declare(usual)
	body := func(m deep) thing {
		t := thing{Name: m.Name.ValueString(), Size: m.Spec.Size, Password: m.Password.ValueString()}
		for _, note := range m.Notes {
			t.Note = &note.Text
		}
		return t
	}
	preserve := []planmodifier.String{planmodifiers.PreserveSecret()}
	return &lifecycle.Resource[*api, deep, *thing]{
		Name: "thing", IDs: full.IDs, Machine: full.Machine, Version: full.Version,
		Schema: func(ctx context.Context) schema.Schema {
			flat := thingSchema(ctx).Attributes
			return schema.Schema{
				Attributes: map[string]schema.Attribute{
					"name": flat["name"], "force": flat["force"],
					"spec":     schema.SingleNestedAttribute{Required: true, Attributes: map[string]schema.Attribute{"size": flat["size"], "etag": flat["etag"]}},
					"password": schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: preserve},
					"token":    schema.StringAttribute{Computed: true, Sensitive: true, PlanModifiers: preserve},
				},
				Blocks: map[string]schema.Block{"notes": schema.ListNestedBlock{NestedObject: schema.NestedBlockObject{
					Attributes: map[string]schema.Attribute{"text": schema.StringAttribute{Required: true}},
				}}},
			}
		},
		Create: func(ctx context.Context, a *api, c lifecycle.Change[deep]) (*thing, error) {
			return a.write(ctx, http.MethodPost, "/things", c.Key, body(c.Want))
		},
		Update: func(ctx context.Context, a *api, c lifecycle.Change[deep]) (*thing, error) {
			a.locked(func() {
				*masks = append(*masks, fmt.Sprint(c.Changed.Mask(), c.Has("spec", "size"), c.Want.Spec.Etag != nil))
			})
			t := body(c.Want)
			return a.write(ctx, http.MethodPatch, "/things/"+t.Name, c.Key, map[string]any{"Size": t.Size, "Note": t.Note})
		},
		Get: func(ctx context.Context, a *api, m deep) (*thing, error) {
			return full.Get(ctx, a, model{Name: m.Name})
		},
		Delete: func(ctx context.Context, a *api, m deep) error { return full.Delete(ctx, a, model{Name: m.Name}) },
		Store: func(_ context.Context, t *thing, m *deep) diag.Diagnostics {
			m.Spec, m.Notes = &deepSpec{t.Size, &t.Etag}, []deepNote{}
			if t.Note != nil {
				m.Notes = append(m.Notes, deepNote{*t.Note})
			}
			if m.Password, m.Token = types.StringValue("****"), types.StringValue("****"); t.Token != "" {
				m.Token = types.StringValue(t.Token)
			}
			return nil
		},
	}
}

func TestNestedValuesAndMaskedSecrets(t *testing.T) {
	var masks []string
	b := startWith(t, usual, declareDeep(&masks))
	const rest = `; password = "heron-4471"; notes { text = "n" }`
	b.with("a: spec = { size = 1 }" + rest).Apply()
	b.plant("PATCH a", fault{fails: "the disk is full"})
	b.with("a: spec = { size = 2 }" + rest).ApplyFails("the disk is full")
	b.Apply("-refresh-only")
	omits(t, b.Apply(), "Overridden")
	b.with("a: spec = { size = 2 }; force = true" + rest).Apply()
	b.locked(func() { equal(t, "updates", fmt.Sprint(masks), "[[spec.size] true true [spec.size] true true]") })
	equal(t, "state", b.stored("a", "password", "token", "spec"), "heron-4471 token-of-a map[etag:"+b.named("a")[0].Etag+" size:2]")

	if err := b.Write("data.tf", `
		data "kit_thing" "a" { name = "a" }
		output "found" { value = "${data.kit_thing.a.spec.size} ${data.kit_thing.a.notes[0].text}" }`); err != nil {
		t.Fatal(err)
	}
	says(t, b.Apply(), `found = "2 n"`, "0 changed")
	omits(t, string(b.Read("terraform.tfstate")), "****")
}

func TestASecretThatAnImportLacksReplacesNothing(t *testing.T) {
	r := declareDeep(nil)
	r.Update, r.Immutable = nil, true
	b := startWith(t, usual, r)
	b.edit("a", func(*entry) {})
	b.with(`a: spec = { size = 1 }; password = "heron-4471"`).Succeeds("import", "kit_thing.a", "a")
	b.plans(map[string]string{"a": "update"})
	says(t, b.Converges(clitest.PlanFile), "Secret Was Not Sent")
	equal(t, "writes", b.wrote("a"), "")
	b.with(`a: spec = { size = 1 }; password = "plover-9032"`)
	b.plans(map[string]string{"a": "delete create"})
}
