package manual_test

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/writeonly"
)

// docs/everyday-diffs.md

func (*queueResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"description": schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{
			planmodifiers.KeepEmpty(),
		}},
		"max_age": schema.Int64Attribute{Optional: true, PlanModifiers: []planmodifier.Int64{
			planmodifiers.KeepDefault(types.Int64Value(60)),
		}},
		"topics": schema.ListAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: []planmodifier.List{
			planmodifiers.KeepOrder(), planmodifiers.KeepSpelling(strings.EqualFold),
		}},
		"policy": schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{
			planmodifiers.KeepSpelling(planmodifiers.JSON{AnyOrder: true}.Equal),
		}},
	}
}

func (r *queueResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var m queueModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	// Many APIs take an empty mask to mean every field.
	if mask := planmodifiers.Changed(ctx, req).Mask(); len(mask) > 0 {
		if err := r.client.PatchQueue(ctx, m, mask); err != nil {
			resp.Diagnostics.AddError("Cannot Update Queue", err.Error())
			return
		}
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

// docs/effective-values.md

func (*databaseResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"category":    schema.StringAttribute{Required: true},
		"performance": schema.StringAttribute{Optional: true},
		"effective_performance": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
			planmodifiers.EffectiveOf("performance", planmodifiers.DependsOn(path.MatchRoot("category"))),
		}},
	}
}

type databaseModel struct {
	Category             types.String `tfsdk:"category"`
	Performance          types.String `tfsdk:"performance"`
	EffectivePerformance types.String `tfsdk:"effective_performance"`
}

func (r *databaseResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var m databaseModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	answer, err := r.client.PutDatabase(ctx, m.Category.ValueString(), m.Performance.ValueString())
	if err != nil {
		resp.Diagnostics.AddError("Cannot Update Database", err.Error())
		return
	}
	// Create and Read have this line too. None of the three sets m.Performance.
	m.EffectivePerformance = types.StringValue(answer.Performance)
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

// docs/secrets.md

func (*connectorResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"api_key": schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{
			planmodifiers.PreserveSecret(),
		}},
		"first_password": schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{
			planmodifiers.CreateOnly(),
		}},
		"users": users,
	}
}

var users = schema.ListNestedAttribute{
	Optional:      true,
	PlanModifiers: []planmodifier.List{planmodifiers.KeyedBy("name")},
	NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
		"name": schema.StringAttribute{Required: true},
		"password": schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{
			planmodifiers.PreserveSecret(),
		}},
	}},
}

// docs/write-only.md

func (*userResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"password_wo": schema.StringAttribute{Optional: true, Sensitive: true, WriteOnly: true, PlanModifiers: []planmodifier.String{
			writeonly.TrackChanges("password_wo_version"),
		}},
		"password_wo_version": schema.Int64Attribute{Optional: true, Computed: true},
	}
}

func (r *userResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	password, diags := writeonly.Get[string](ctx, req, path.Root("password_wo"))
	if resp.Diagnostics.Append(diags...); resp.Diagnostics.HasError() {
		return
	}
	if password.Changed() {
		if err := r.client.SetPassword(ctx, password.Reveal()); err != nil {
			resp.Diagnostics.AddError("Cannot Set Password", err.Error())
			return
		}
	}
	resp.State.Raw = req.Plan.Raw // The rule fills in the version.
}

func (*bundleResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"values_wo": schema.MapAttribute{Optional: true, WriteOnly: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{
			writeonly.TrackChanges("values_wo_version"),
		}},
		"values_wo_version": schema.Int64Attribute{Optional: true, Computed: true},
		"keys": schema.ListAttribute{Computed: true, ElementType: types.StringType, PlanModifiers: []planmodifier.List{
			writeonly.KeysOf("values_wo"),
		}},
	}
}

const mounts = `
resource "terraform_data" "mount" {
  for_each = toset(kit_bundle.app.keys)
  input    = "/run/secrets/${each.key}"
}
`
