package lifecycle_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/lifecycle"
	"github.com/providerkit/providerkit/planmodifiers"
)

// A disk grows by itself, and its Update sends all of it.
type disk struct {
	Name          types.String `tfsdk:"name"`
	Note          *string      `tfsdk:"note"`
	Force         types.Bool   `tfsdk:"force"`
	Size          types.Int64  `tfsdk:"size"`
	EffectiveSize types.Int64  `tfsdk:"effective_size"`
}

func declareDisk() *lifecycle.Resource[*api, disk, *thing] {
	full := declare(usual)
	body := func(m disk) map[string]any {
		return map[string]any{"Name": m.Name.ValueString(), "Size": m.Size.ValueInt64(), "Note": m.Note}
	}
	return &lifecycle.Resource[*api, disk, *thing]{
		Name: "thing", IDs: full.IDs, Machine: full.Machine, Version: full.Version,
		Schema: func(ctx context.Context) schema.Schema {
			flat := thingSchema(ctx).Attributes
			return schema.Schema{Attributes: map[string]schema.Attribute{
				"name": flat["name"], "note": flat["note"], "force": flat["force"], "size": flat["size"],
				"effective_size": schema.Int64Attribute{Computed: true, PlanModifiers: []planmodifier.Int64{
					planmodifiers.EffectiveOf("size", planmodifiers.SatisfiedByAtLeast()),
				}},
			}}
		},
		Create: func(ctx context.Context, a *api, c lifecycle.Change[disk]) (*thing, error) {
			return a.write(ctx, http.MethodPost, "/things", c.Key, body(c.Want))
		},
		Update: func(ctx context.Context, a *api, c lifecycle.Change[disk]) (*thing, error) {
			return a.write(ctx, http.MethodPatch, "/things/"+c.Want.Name.ValueString(), c.Key, body(c.Want))
		},
		Get: func(ctx context.Context, a *api, m disk) (*thing, error) {
			return full.Get(ctx, a, model{Name: m.Name})
		},
		Delete: func(ctx context.Context, a *api, m disk) error { return full.Delete(ctx, a, model{Name: m.Name}) },
		Store: func(_ context.Context, t *thing, m *disk) diag.Diagnostics {
			m.Note, m.EffectiveSize = t.Note, types.Int64Value(t.Size)
			return nil
		},
	}
}

func TestAnUpdateKeepsWhatTheServerDidAfterThePlan(t *testing.T) {
	b := startWith(t, usual, declareDisk())
	grow := func(size int64) { b.edit("a", func(e *entry) { e.Size = size }) }
	b.with("a: size = 10").Apply()

	b.with(`a: size = 10; note = "n"`).Plan()
	grow(50)
	b.wrote("a")
	b.plant("PATCH a", fault{code: http.StatusConflict, do: func() { grow(70) }})
	b.Apply(clitest.PlanFile)
	equal(t, "writes", b.wrote("a"), `PATCH {"Name":"a","Note":"n","Size":50}; PATCH {"Name":"a","Note":"n","Size":70}`)

	b.with(`a: size = 10; note = "n"; force = true`).Apply("-refresh=false")
	equal(t, "requests for a change that only the provider reads", b.asked("a"), "")
}

type sizedByHand struct{ *lifecycle.Base[*api] }

func (r sizedByHand) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var m disk
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	m.EffectiveSize = m.Size
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

func TestAnUpdateByHandIsGivenWhatTheServerDidAfterThePlan(t *testing.T) {
	r := declareDisk()
	r.Extend = func(base *lifecycle.Base[*api]) resource.Resource { return sizedByHand{base} }
	b := startWith(t, usual, r)
	b.with("a: size = 10").Apply()
	b.with(`a: size = 10; note = "n"`).Plan()
	b.edit("a", func(e *entry) { e.Size = 50 })
	b.Apply(clitest.PlanFile)
	equal(t, "the size that Update was given", b.stored("a", "effective_size"), "50")
}
