package story

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/internal/value"
	"github.com/providerkit/providerkit/planmodifiers"
)

// cloudResource is what a cloud's resource implements.
type cloudResource interface {
	resource.ResourceWithImportState
	resource.ResourceWithModifyPlan
	resource.ResourceWithMoveState
}

// factories returns the resource of the release that serves the current step, and the
// type from which it may be moved.
func (a *actor) factories() []func() resource.Resource {
	inner := a.Resource().(cloudResource)
	current := func() resource.Resource { return watched{inner, a} }
	switch {
	case a.step.Old, a.step.Naive:
		current = func() resource.Resource { return unruled{watched{inner, a}} }
	case a.Wrap != nil:
		current = a.Wrap(current)
	default:
		current = providerkit.Wrap(current)[0]
	}
	if a.step.Move {
		return []func() resource.Resource{current, fake.Resource{Type: a.suffix + "_former"}.New}
	}
	return []func() resource.Resource{current}
}

// watched gives the resource its story's type name, and notes what Update is given.
type watched struct {
	cloudResource
	of *actor
}

func (w watched) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = w.of.typeName()
}

func (w watched) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	given := &update{prior: resp.State.Raw}
	if w.of.step.Changed != "" {
		given.changed = strings.Join(planmodifiers.Changed(ctx, req).Mask(), " ")
	}
	w.of.update.Store(given)
	w.cloudResource.Update(ctx, req, resp)
}

// ModifyPlan is first called when the step's refresh is over.
func (w watched) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if !w.of.refreshed.Swap(true) {
		w.of.console(w.of.step.Meanwhile)
	}
	w.cloudResource.ModifyPlan(ctx, req, resp)
}

type update struct {
	changed string
	prior   tftypes.Value
}

// unruled is a release from before the rules. It has no twins, so it leaves them null.
type unruled struct{ watched }

func (u unruled) Schema(ctx context.Context, req resource.SchemaRequest, resp *resource.SchemaResponse) {
	u.watched.Schema(ctx, req, resp)
	_, resp.Schema, _ = schematree.Compile(resp.Schema)
}

func (u unruled) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	u.watched.Create(ctx, req, resp)
	resp.State.Raw = completed(req.Plan.Raw, resp.State.Raw)
}

func completed(plan, answer tftypes.Value) tftypes.Value {
	if !plan.IsKnown() {
		return answer
	}
	return value.EditParts(plan, func(at value.Step, planned tftypes.Value) tftypes.Value {
		if strings.HasPrefix(at.Name, "effective_") {
			return tftypes.Value{}
		}
		return completed(planned, value.Part(answer, at))
	})
}

func (u unruled) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	if u.of.step.Naive {
		u.watched.Read(ctx, req, resp)
	}
}
