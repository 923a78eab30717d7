package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// This file has the parts of the resource that the tutorial leaves as they are.

type webhookResource struct{ client *client }

func newWebhook() resource.Resource { return &webhookResource{} }

func (m *webhookModel) request() webhook {
	return webhook{
		Name:        m.Name.ValueString(),
		Description: m.Description.ValueStringPointer(),
		Events:      m.Events,
		Secret:      m.Secret.ValueStringPointer(),
		Timeout:     m.Timeout.ValueInt64Pointer(),
	}
}

func (*webhookResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_webhook"
}

func (r *webhookResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m webhookModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	answer, err := r.client.create(m.request())
	if err != nil {
		resp.Diagnostics.AddError("Cannot Create Webhook", err.Error())
		return
	}
	m.store(answer)
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

func (r *webhookResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var m webhookModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	if err := r.client.delete(m.ID.ValueString()); err != nil {
		resp.Diagnostics.AddError("Cannot Delete Webhook", err.Error())
	}
}

func (*webhookResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

func (r *webhookResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var m webhookModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	answer, err := r.client.put(m.ID.ValueString(), m.request())
	if err != nil {
		resp.Diagnostics.AddError("Cannot Update Webhook", err.Error())
		return
	}
	m.store(answer)
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}
