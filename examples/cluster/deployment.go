package main

import (
	"context"
	"errors"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/planmodifiers"
)

type deploymentResource struct{ client *client }

func newDeploymentResource() resource.Resource { return &deploymentResource{} }

func (*deploymentResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_deployment"
}

func (r *deploymentResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.client, _ = req.ProviderData.(*client) // nil until the provider is configured
}

func (r *deploymentResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m deploymentModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	request := m.request(ctx, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	var c cluster
	if err := r.client.do(ctx, http.MethodPost, clusters, request, &c); err != nil {
		resp.Diagnostics.AddError("Cannot Create Deployment", err.Error())
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, c.model(ctx, &resp.Diagnostics))...)
}

func (r *deploymentResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var id types.String
	if resp.Diagnostics.Append(req.State.GetAttribute(ctx, path.Root("id"), &id)...); resp.Diagnostics.HasError() {
		return
	}
	var c cluster
	switch err := r.client.do(ctx, http.MethodGet, route(id), nil, &c); {
	case errors.Is(err, errNotFound):
		resp.State.RemoveResource(ctx)
	case errors.Is(err, errUnknownSettings):
		resp.Diagnostics.AddWarning("Deployment Not Refreshed", err.Error())
	case err != nil:
		resp.Diagnostics.AddError("Cannot Read Deployment", err.Error())
	default:
		resp.Diagnostics.Append(resp.State.Set(ctx, c.model(ctx, &resp.Diagnostics))...)
	}
}

func (r *deploymentResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	// The plan has the sizes that the autoscaler chose, and the disks as they have grown.
	var m deploymentModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	request := m.request(ctx, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	request.UpdateMask = planmodifiers.Changed(ctx, req).Mask()

	var c cluster
	var err error
	if len(request.UpdateMask) > 0 {
		err = r.client.do(ctx, http.MethodPatch, route(m.ID), request, &c)
	} else {
		// The edit means nothing to the server, but the effective specs are unknown until they are read.
		err = r.client.do(ctx, http.MethodGet, route(m.ID), nil, &c)
	}
	if err != nil {
		resp.Diagnostics.AddError("Cannot Update Deployment", err.Error())
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, c.model(ctx, &resp.Diagnostics))...)
}

func (r *deploymentResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var id types.String
	if resp.Diagnostics.Append(req.State.GetAttribute(ctx, path.Root("id"), &id)...); resp.Diagnostics.HasError() {
		return
	}
	if err := r.client.do(ctx, http.MethodDelete, route(id), nil, nil); err != nil && !errors.Is(err, errNotFound) {
		resp.Diagnostics.AddError("Cannot Delete Deployment", err.Error())
	}
}

func (*deploymentResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}
