//go:build !cured

package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

func (*hooksProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{newWebhook}
}

func (*webhookResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
			stringplanmodifier.UseStateForUnknown(),
		}},
		"name":        schema.StringAttribute{Required: true},
		"description": schema.StringAttribute{Optional: true},
		"events":      schema.ListAttribute{Optional: true, ElementType: types.StringType},
		"secret":      schema.StringAttribute{Optional: true, Sensitive: true},
		"timeout":     schema.Int64Attribute{Optional: true},
	}
}

type webhookModel struct {
	ID          types.String `tfsdk:"id"`
	Name        types.String `tfsdk:"name"`
	Description types.String `tfsdk:"description"`
	Events      []string     `tfsdk:"events"`
	Secret      types.String `tfsdk:"secret"`
	Timeout     types.Int64  `tfsdk:"timeout"`
}

func (m *webhookModel) store(answer webhook) {
	m.ID = types.StringValue(answer.ID)
	m.Name = types.StringValue(answer.Name)
	m.Description = types.StringPointerValue(answer.Description)
	m.Events = answer.Events
	m.Secret = types.StringPointerValue(answer.Secret)
	m.Timeout = types.Int64PointerValue(answer.Timeout)
}

func (r *webhookResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var m webhookModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	answer, err := r.client.get(m.ID.ValueString())
	if err != nil {
		resp.Diagnostics.AddError("Cannot Read Webhook", err.Error())
		return
	}
	m.store(answer)
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}
