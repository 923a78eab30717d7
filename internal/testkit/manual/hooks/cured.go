//go:build cured

package main

import (
	"context"
	"errors"
	"io/fs"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/planmodifiers"
)

func (*hooksProvider) Resources(context.Context) []func() resource.Resource {
	return providerkit.Everywhere(planmodifiers.KeepEmpty()).Wrap(newWebhook)
}

func (*webhookResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
			stringplanmodifier.UseStateForUnknown(),
		}},
		"name":        schema.StringAttribute{Required: true},
		"description": schema.StringAttribute{Optional: true},
		"events": schema.ListAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: []planmodifier.List{
			planmodifiers.KeepOrder(),
		}},
		"secret": schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{
			planmodifiers.PreserveSecret(),
		}},
		"timeout": schema.Int64Attribute{Optional: true},
		"effective_timeout": schema.Int64Attribute{Computed: true, PlanModifiers: []planmodifier.Int64{
			planmodifiers.EffectiveOf("timeout", planmodifiers.FillOnImport()),
		}},
	}
}

type webhookModel struct {
	ID               types.String `tfsdk:"id"`
	Name             types.String `tfsdk:"name"`
	Description      types.String `tfsdk:"description"`
	Events           []string     `tfsdk:"events"`
	Secret           types.String `tfsdk:"secret"`
	Timeout          types.Int64  `tfsdk:"timeout"`
	EffectiveTimeout types.Int64  `tfsdk:"effective_timeout"`
}

func (m *webhookModel) store(answer webhook) {
	m.ID = types.StringValue(answer.ID)
	m.Name = types.StringValue(answer.Name)
	m.Description = types.StringPointerValue(answer.Description)
	m.Events = answer.Events
	m.EffectiveTimeout = types.Int64PointerValue(answer.Timeout)
}

func (r *webhookResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var m webhookModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	switch answer, err := r.client.get(m.ID.ValueString()); {
	case errors.Is(err, fs.ErrNotExist):
		resp.State.RemoveResource(ctx)
	case err != nil:
		resp.Diagnostics.AddError("Cannot Read Webhook", err.Error())
	default:
		m.store(answer)
		resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	}
}
