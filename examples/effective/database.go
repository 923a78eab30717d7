package main

import (
	"context"
	"errors"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/planmodifiers"
)

type databaseResource struct{ client *client }

func newDatabaseResource() resource.Resource { return &databaseResource{} }

func (*databaseResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_database"
}

func (*databaseResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		Description: "A database. The server may override a request: each effective_ attribute holds what it chose.",
		Attributes: map[string]schema.Attribute{
			"id": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
				stringplanmodifier.UseStateForUnknown(),
			}},
			"category": schema.StringAttribute{Required: true},

			// The API answers "" for a description that was never set.
			"description": schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{
				planmodifiers.KeepEmpty(),
			}},

			// The API documents what performance depends on, so other edits keep the
			// twin known, and leave alone the resources that refer to it.
			"performance": schema.StringAttribute{Optional: true},
			"effective_performance": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
				planmodifiers.EffectiveOf("performance", planmodifiers.DependsOn(path.MatchRoot("category"))),
			}},

			// It promises nothing of the other three: any write may grow the disk, apply
			// a patch or add a label. With no DependsOn they are unknown in every update.
			"size_gb": schema.Int64Attribute{Optional: true},
			"effective_size_gb": schema.Int64Attribute{Computed: true, PlanModifiers: []planmodifier.Int64{
				planmodifiers.EffectiveOf("size_gb", planmodifiers.SatisfiedByAtLeast()),
			}},
			"version": schema.StringAttribute{Optional: true},
			"effective_version": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
				planmodifiers.EffectiveOf("version", planmodifiers.SatisfiedByVersionPrefix()),
			}},
			"labels": schema.MapAttribute{Optional: true, ElementType: types.StringType},
			"effective_labels": schema.MapAttribute{Computed: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{
				planmodifiers.EffectiveOf("labels", planmodifiers.PerKey()),
			}},
		},
	}
}

func (r *databaseResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.client, _ = req.ProviderData.(*client) // nil until the provider is configured
}

func (r *databaseResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m databaseModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	var db database
	if err := r.client.do(ctx, http.MethodPost, databases, m.request(), &db); err != nil {
		resp.Diagnostics.AddError("Cannot Create Database", err.Error())
		return
	}
	// Save the id before any step that can fail, or the database would be orphaned.
	m.ID = types.StringValue(db.ID)
	m.store(db)
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

func (r *databaseResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var m databaseModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	var db database
	switch err := r.client.do(ctx, http.MethodGet, m.route(), nil, &db); {
	case errors.Is(err, errNotFound):
		resp.State.RemoveResource(ctx)
	case errors.Is(err, errUnknownSettings):
		resp.Diagnostics.AddWarning("Database Not Refreshed", err.Error())
	case err != nil:
		resp.Diagnostics.AddError("Cannot Read Database", err.Error())
	default:
		m.store(db)
		resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	}
}

func (r *databaseResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	// The plan has the size to which the disk has grown, and the server's own labels.
	var m databaseModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	var db database
	if err := r.client.do(ctx, http.MethodPut, m.route(), m.request(), &db); err != nil {
		resp.Diagnostics.AddError("Cannot Update Database", err.Error())
		return
	}
	m.store(db)
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

func (r *databaseResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var m databaseModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	if err := r.client.do(ctx, http.MethodDelete, m.route(), nil, nil); err != nil && !errors.Is(err, errNotFound) {
		resp.Diagnostics.AddError("Cannot Delete Database", err.Error())
	}
}

func (*databaseResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}
