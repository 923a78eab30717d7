package engine

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// spareObjects keeps the served schema's plan modifiers from replacing an object too soon,
// since ModifyPlan cannot take a replacement back. They are overruled for an edit that
// changes nothing, such as the one from null to "" that follows many an import and that the
// core lets no plan hide. And they are put off wherever the engine asks them again.
func (t *Type) spareObjects() {
	asksAgain := t.loaded != nil && len(t.loaded.askedAgain) > 0
	if asksAgain || len(t.Everywhere) > 0 || t.loaded != nil && t.loaded.Relations[t.loaded.Root].Declared() {
		t.served = schematree.WrapModifiers(t.served, schematree.Wrapper{
			StandIn: func(m planmodifier.Describer) planmodifier.Describer { return sparing{m, t} }, Computed: asksAgain,
		})
	}
}

type sparing struct {
	planmodifier.Describer
	of *Type
}

func (s sparing) spares(ctx context.Context, plan tfsdk.Plan, at path.Path, prior, planned attr.Value) bool {
	// The engine makes the same comparison next, and reports a panic in it.
	defer func() { _ = recover() }()
	c := s.of.compiled(ctx, nil, plan.Schema)
	a, relation, isElement := c.Root, c.Relations[c.Root], false
	for _, step := range at.Steps() {
		name, isName := step.(path.PathStepAttributeName)
		if isElement = !isName; isName {
			a = a.Child(string(name))
		}
		relation = relation.Part(value.Step{Name: string(name)})
	}
	if c.askedAgain[a] && !isElement {
		return true
	}
	before, errBefore := prior.ToTerraformValue(ctx)
	after, errAfter := planned.ToTerraformValue(ctx)
	return relation.Declared() && errBefore == nil && errAfter == nil && relation.Interchangeable(ctx, before, after)
}

func (s sparing) PlanModifyBool(ctx context.Context, req planmodifier.BoolRequest, resp *planmodifier.BoolResponse) {
	s.Describer.(planmodifier.Bool).PlanModifyBool(ctx, req, resp)
	resp.RequiresReplace = resp.RequiresReplace && !s.spares(ctx, req.Plan, req.Path, req.StateValue, resp.PlanValue)
}

func (s sparing) PlanModifyDynamic(ctx context.Context, req planmodifier.DynamicRequest, resp *planmodifier.DynamicResponse) {
	s.Describer.(planmodifier.Dynamic).PlanModifyDynamic(ctx, req, resp)
	resp.RequiresReplace = resp.RequiresReplace && !s.spares(ctx, req.Plan, req.Path, req.StateValue, resp.PlanValue)
}

func (s sparing) PlanModifyFloat32(ctx context.Context, req planmodifier.Float32Request, resp *planmodifier.Float32Response) {
	s.Describer.(planmodifier.Float32).PlanModifyFloat32(ctx, req, resp)
	resp.RequiresReplace = resp.RequiresReplace && !s.spares(ctx, req.Plan, req.Path, req.StateValue, resp.PlanValue)
}

func (s sparing) PlanModifyFloat64(ctx context.Context, req planmodifier.Float64Request, resp *planmodifier.Float64Response) {
	s.Describer.(planmodifier.Float64).PlanModifyFloat64(ctx, req, resp)
	resp.RequiresReplace = resp.RequiresReplace && !s.spares(ctx, req.Plan, req.Path, req.StateValue, resp.PlanValue)
}

func (s sparing) PlanModifyInt32(ctx context.Context, req planmodifier.Int32Request, resp *planmodifier.Int32Response) {
	s.Describer.(planmodifier.Int32).PlanModifyInt32(ctx, req, resp)
	resp.RequiresReplace = resp.RequiresReplace && !s.spares(ctx, req.Plan, req.Path, req.StateValue, resp.PlanValue)
}

func (s sparing) PlanModifyInt64(ctx context.Context, req planmodifier.Int64Request, resp *planmodifier.Int64Response) {
	s.Describer.(planmodifier.Int64).PlanModifyInt64(ctx, req, resp)
	resp.RequiresReplace = resp.RequiresReplace && !s.spares(ctx, req.Plan, req.Path, req.StateValue, resp.PlanValue)
}

func (s sparing) PlanModifyList(ctx context.Context, req planmodifier.ListRequest, resp *planmodifier.ListResponse) {
	s.Describer.(planmodifier.List).PlanModifyList(ctx, req, resp)
	resp.RequiresReplace = resp.RequiresReplace && !s.spares(ctx, req.Plan, req.Path, req.StateValue, resp.PlanValue)
}

func (s sparing) PlanModifyMap(ctx context.Context, req planmodifier.MapRequest, resp *planmodifier.MapResponse) {
	s.Describer.(planmodifier.Map).PlanModifyMap(ctx, req, resp)
	resp.RequiresReplace = resp.RequiresReplace && !s.spares(ctx, req.Plan, req.Path, req.StateValue, resp.PlanValue)
}

func (s sparing) PlanModifyNumber(ctx context.Context, req planmodifier.NumberRequest, resp *planmodifier.NumberResponse) {
	s.Describer.(planmodifier.Number).PlanModifyNumber(ctx, req, resp)
	resp.RequiresReplace = resp.RequiresReplace && !s.spares(ctx, req.Plan, req.Path, req.StateValue, resp.PlanValue)
}

func (s sparing) PlanModifyObject(ctx context.Context, req planmodifier.ObjectRequest, resp *planmodifier.ObjectResponse) {
	s.Describer.(planmodifier.Object).PlanModifyObject(ctx, req, resp)
	resp.RequiresReplace = resp.RequiresReplace && !s.spares(ctx, req.Plan, req.Path, req.StateValue, resp.PlanValue)
}

func (s sparing) PlanModifySet(ctx context.Context, req planmodifier.SetRequest, resp *planmodifier.SetResponse) {
	s.Describer.(planmodifier.Set).PlanModifySet(ctx, req, resp)
	resp.RequiresReplace = resp.RequiresReplace && !s.spares(ctx, req.Plan, req.Path, req.StateValue, resp.PlanValue)
}

func (s sparing) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	s.Describer.(planmodifier.String).PlanModifyString(ctx, req, resp)
	resp.RequiresReplace = resp.RequiresReplace && !s.spares(ctx, req.Plan, req.Path, req.StateValue, resp.PlanValue)
}
