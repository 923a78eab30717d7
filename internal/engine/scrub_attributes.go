package engine

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/providerkit/providerkit/internal/schematree"
)

// scrubAttributes scrubs what validators and plan modifiers say of a secret. The framework
// calls those itself, and the stock validators print the value that they refuse.
func (t *Type) scrubAttributes() {
	t.served = schematree.WrapNearSecrets(t.served, func(inner planmodifier.Describer) planmodifier.Describer { return discreet{inner, t} })
}

// discreet stands in for a validator or a plan modifier of any type.
type discreet struct {
	planmodifier.Describer
	of *Type
}

func (d discreet) ValidateBool(ctx context.Context, req validator.BoolRequest, resp *validator.BoolResponse) {
	d.Describer.(validator.Bool).ValidateBool(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw)
}

func (d discreet) ValidateDynamic(ctx context.Context, req validator.DynamicRequest, resp *validator.DynamicResponse) {
	d.Describer.(validator.Dynamic).ValidateDynamic(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw)
}

func (d discreet) ValidateFloat32(ctx context.Context, req validator.Float32Request, resp *validator.Float32Response) {
	d.Describer.(validator.Float32).ValidateFloat32(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw)
}

func (d discreet) ValidateFloat64(ctx context.Context, req validator.Float64Request, resp *validator.Float64Response) {
	d.Describer.(validator.Float64).ValidateFloat64(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw)
}

func (d discreet) ValidateInt32(ctx context.Context, req validator.Int32Request, resp *validator.Int32Response) {
	d.Describer.(validator.Int32).ValidateInt32(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw)
}

func (d discreet) ValidateInt64(ctx context.Context, req validator.Int64Request, resp *validator.Int64Response) {
	d.Describer.(validator.Int64).ValidateInt64(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw)
}

func (d discreet) ValidateList(ctx context.Context, req validator.ListRequest, resp *validator.ListResponse) {
	d.Describer.(validator.List).ValidateList(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw)
}

func (d discreet) ValidateMap(ctx context.Context, req validator.MapRequest, resp *validator.MapResponse) {
	d.Describer.(validator.Map).ValidateMap(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw)
}

func (d discreet) ValidateNumber(ctx context.Context, req validator.NumberRequest, resp *validator.NumberResponse) {
	d.Describer.(validator.Number).ValidateNumber(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw)
}

func (d discreet) ValidateObject(ctx context.Context, req validator.ObjectRequest, resp *validator.ObjectResponse) {
	d.Describer.(validator.Object).ValidateObject(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw)
}

func (d discreet) ValidateSet(ctx context.Context, req validator.SetRequest, resp *validator.SetResponse) {
	d.Describer.(validator.Set).ValidateSet(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw)
}

func (d discreet) ValidateString(ctx context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	d.Describer.(validator.String).ValidateString(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw)
}

func (d discreet) PlanModifyBool(ctx context.Context, req planmodifier.BoolRequest, resp *planmodifier.BoolResponse) {
	d.Describer.(planmodifier.Bool).PlanModifyBool(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw, req.State.Raw, req.Plan.Raw)
}

func (d discreet) PlanModifyDynamic(ctx context.Context, req planmodifier.DynamicRequest, resp *planmodifier.DynamicResponse) {
	d.Describer.(planmodifier.Dynamic).PlanModifyDynamic(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw, req.State.Raw, req.Plan.Raw)
}

func (d discreet) PlanModifyFloat32(ctx context.Context, req planmodifier.Float32Request, resp *planmodifier.Float32Response) {
	d.Describer.(planmodifier.Float32).PlanModifyFloat32(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw, req.State.Raw, req.Plan.Raw)
}

func (d discreet) PlanModifyFloat64(ctx context.Context, req planmodifier.Float64Request, resp *planmodifier.Float64Response) {
	d.Describer.(planmodifier.Float64).PlanModifyFloat64(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw, req.State.Raw, req.Plan.Raw)
}

func (d discreet) PlanModifyInt32(ctx context.Context, req planmodifier.Int32Request, resp *planmodifier.Int32Response) {
	d.Describer.(planmodifier.Int32).PlanModifyInt32(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw, req.State.Raw, req.Plan.Raw)
}

func (d discreet) PlanModifyInt64(ctx context.Context, req planmodifier.Int64Request, resp *planmodifier.Int64Response) {
	d.Describer.(planmodifier.Int64).PlanModifyInt64(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw, req.State.Raw, req.Plan.Raw)
}

func (d discreet) PlanModifyList(ctx context.Context, req planmodifier.ListRequest, resp *planmodifier.ListResponse) {
	d.Describer.(planmodifier.List).PlanModifyList(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw, req.State.Raw, req.Plan.Raw)
}

func (d discreet) PlanModifyMap(ctx context.Context, req planmodifier.MapRequest, resp *planmodifier.MapResponse) {
	d.Describer.(planmodifier.Map).PlanModifyMap(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw, req.State.Raw, req.Plan.Raw)
}

func (d discreet) PlanModifyNumber(ctx context.Context, req planmodifier.NumberRequest, resp *planmodifier.NumberResponse) {
	d.Describer.(planmodifier.Number).PlanModifyNumber(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw, req.State.Raw, req.Plan.Raw)
}

func (d discreet) PlanModifyObject(ctx context.Context, req planmodifier.ObjectRequest, resp *planmodifier.ObjectResponse) {
	d.Describer.(planmodifier.Object).PlanModifyObject(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw, req.State.Raw, req.Plan.Raw)
}

func (d discreet) PlanModifySet(ctx context.Context, req planmodifier.SetRequest, resp *planmodifier.SetResponse) {
	d.Describer.(planmodifier.Set).PlanModifySet(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw, req.State.Raw, req.Plan.Raw)
}

func (d discreet) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	d.Describer.(planmodifier.String).PlanModifyString(ctx, req, resp)
	d.of.scrubbed(ctx, nil, req.Config.Schema, &resp.Diagnostics, req.Config.Raw, req.State.Raw, req.Plan.Raw)
}
