package rule

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
)

// PlanModifyBool implements [planmodifier.Bool].
func (d Declaration) PlanModifyBool(ctx context.Context, req planmodifier.BoolRequest, resp *planmodifier.BoolResponse) {
	unwrapped(ctx, d, req.Path, req.Plan, req.State, req.ConfigValue, req.StateValue, &resp.PlanValue, &resp.Diagnostics)
}

// PlanModifyDynamic implements [planmodifier.Dynamic].
func (d Declaration) PlanModifyDynamic(ctx context.Context, req planmodifier.DynamicRequest, resp *planmodifier.DynamicResponse) {
	unwrapped(ctx, d, req.Path, req.Plan, req.State, req.ConfigValue, req.StateValue, &resp.PlanValue, &resp.Diagnostics)
}

// PlanModifyFloat32 implements [planmodifier.Float32].
func (d Declaration) PlanModifyFloat32(ctx context.Context, req planmodifier.Float32Request, resp *planmodifier.Float32Response) {
	unwrapped(ctx, d, req.Path, req.Plan, req.State, req.ConfigValue, req.StateValue, &resp.PlanValue, &resp.Diagnostics)
}

// PlanModifyFloat64 implements [planmodifier.Float64].
func (d Declaration) PlanModifyFloat64(ctx context.Context, req planmodifier.Float64Request, resp *planmodifier.Float64Response) {
	unwrapped(ctx, d, req.Path, req.Plan, req.State, req.ConfigValue, req.StateValue, &resp.PlanValue, &resp.Diagnostics)
}

// PlanModifyInt32 implements [planmodifier.Int32].
func (d Declaration) PlanModifyInt32(ctx context.Context, req planmodifier.Int32Request, resp *planmodifier.Int32Response) {
	unwrapped(ctx, d, req.Path, req.Plan, req.State, req.ConfigValue, req.StateValue, &resp.PlanValue, &resp.Diagnostics)
}

// PlanModifyInt64 implements [planmodifier.Int64].
func (d Declaration) PlanModifyInt64(ctx context.Context, req planmodifier.Int64Request, resp *planmodifier.Int64Response) {
	unwrapped(ctx, d, req.Path, req.Plan, req.State, req.ConfigValue, req.StateValue, &resp.PlanValue, &resp.Diagnostics)
}

// PlanModifyList implements [planmodifier.List].
func (d Declaration) PlanModifyList(ctx context.Context, req planmodifier.ListRequest, resp *planmodifier.ListResponse) {
	unwrapped(ctx, d, req.Path, req.Plan, req.State, req.ConfigValue, req.StateValue, &resp.PlanValue, &resp.Diagnostics)
}

// PlanModifyMap implements [planmodifier.Map].
func (d Declaration) PlanModifyMap(ctx context.Context, req planmodifier.MapRequest, resp *planmodifier.MapResponse) {
	unwrapped(ctx, d, req.Path, req.Plan, req.State, req.ConfigValue, req.StateValue, &resp.PlanValue, &resp.Diagnostics)
}

// PlanModifyNumber implements [planmodifier.Number].
func (d Declaration) PlanModifyNumber(ctx context.Context, req planmodifier.NumberRequest, resp *planmodifier.NumberResponse) {
	unwrapped(ctx, d, req.Path, req.Plan, req.State, req.ConfigValue, req.StateValue, &resp.PlanValue, &resp.Diagnostics)
}

// PlanModifyObject implements [planmodifier.Object].
func (d Declaration) PlanModifyObject(ctx context.Context, req planmodifier.ObjectRequest, resp *planmodifier.ObjectResponse) {
	unwrapped(ctx, d, req.Path, req.Plan, req.State, req.ConfigValue, req.StateValue, &resp.PlanValue, &resp.Diagnostics)
}

// PlanModifySet implements [planmodifier.Set].
func (d Declaration) PlanModifySet(ctx context.Context, req planmodifier.SetRequest, resp *planmodifier.SetResponse) {
	unwrapped(ctx, d, req.Path, req.Plan, req.State, req.ConfigValue, req.StateValue, &resp.PlanValue, &resp.Diagnostics)
}

// PlanModifyString implements [planmodifier.String].
func (d Declaration) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	unwrapped(ctx, d, req.Path, req.Plan, req.State, req.ConfigValue, req.StateValue, &resp.PlanValue, &resp.Diagnostics)
}
