package engine

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
)

// A Modifier carries a rule in the PlanModifiers of an attribute of any type.
type Modifier interface {
	planmodifier.Bool
	planmodifier.Dynamic
	planmodifier.Float32
	planmodifier.Float64
	planmodifier.Int32
	planmodifier.Int64
	planmodifier.List
	planmodifier.Map
	planmodifier.Number
	planmodifier.Object
	planmodifier.Set
	planmodifier.String

	sealed()
}

// A Declaration is the only [Modifier].
type Declaration struct {
	Name string // as the author wrote it, such as "EffectiveOf"
	Doc  string
	Bind Binder
	// KeepsPrior, if set, lets the rule work in a resource that is not wrapped.
	// It says whether an unknown planned value is to become the prior one.
	KeepsPrior func(context.Context, Unwrapped) (bool, diag.Diagnostics)
}

// Unwrapped is what the framework's twelve plan modifier requests have in common.
type Unwrapped struct {
	Path                   path.Path
	Plan                   tfsdk.Plan
	State                  tfsdk.State
	Config, Prior, Planned attr.Value
}

func (Declaration) sealed() {}

// Description implements [planmodifier.Describer].
func (d Declaration) Description(context.Context) string { return d.Doc }

// MarkdownDescription implements [planmodifier.Describer].
func (d Declaration) MarkdownDescription(context.Context) string { return d.Doc }

// unwrapped is the whole of a rule that the framework calls. Wrap takes rules
// out of the schema, so this happens only where the author left Wrap out.
func unwrapped[V attr.Value](ctx context.Context, d Declaration, p path.Path, plan tfsdk.Plan, state tfsdk.State, config, prior V, planned *V, diags *diag.Diagnostics) {
	if d.KeepsPrior == nil || byPosition(p) {
		root, _ := p.Steps()[0].(path.PathStepAttributeName)
		diags.Append(Mistake(path.Root(string(root)), fmt.Sprintf("%s in %s has no effect, because the resource is not wrapped: "+
			"return its factory through providerkit.Wrap from the provider's Resources method.", d.Name, root)))
		return
	}
	keep, more := d.KeepsPrior(ctx, Unwrapped{Path: p, Plan: plan, State: state, Config: config, Prior: prior, Planned: *planned})
	diags.Append(more...)
	if keep {
		*planned = prior
	}
}

// byPosition reports whether p lies in a list or set, where the framework may
// hand a modifier the prior value of another element.
func byPosition(p path.Path) bool {
	for _, step := range p.Steps() {
		switch step.(type) {
		case path.PathStepElementKeyInt, path.PathStepElementKeyValue:
			return true
		}
	}
	return false
}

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
