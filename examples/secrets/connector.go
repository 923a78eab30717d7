package main

import (
	"context"
	"errors"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/planmodifiers"
)

type connectorResource struct{ client *client }

func newConnectorResource() resource.Resource { return &connectorResource{} }

func (*connectorResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_connector"
}

func (*connectorResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		Description: "A connector. The API never returns its secrets, so state keeps the configured ones.",
		Attributes: map[string]schema.Attribute{
			"id": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
				stringplanmodifier.UseStateForUnknown(),
			}},
			"name": schema.StringAttribute{Required: true},
			"etag": schema.StringAttribute{Computed: true},

			"api_key": schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{
				planmodifiers.PreserveSecret(planmodifiers.OmitUnchanged()),
			}},
			"bootstrap_creds": schema.MapAttribute{Optional: true, Sensitive: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{
				planmodifiers.CreateOnly(planmodifiers.OnEdit(planmodifiers.Ignore)),
			}},
			"users": schema.ListNestedAttribute{
				Optional:      true,
				Validators:    []validator.List{listvalidator.NoNullValues()},
				PlanModifiers: []planmodifier.List{planmodifiers.KeyedBy("name")},
				NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
					"name": schema.StringAttribute{Required: true},
					"password": schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{
						planmodifiers.PreserveSecret(),
					}},
				}},
			},
		},
	}
}

func (r *connectorResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.client, _ = req.ProviderData.(*client) // nil until the provider is configured
}

func (r *connectorResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m connectorModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	var c connector
	if err := r.client.do(ctx, http.MethodPost, connectors, m.request(), &c); err != nil {
		// If the API repeats a secret in its error, Wrap takes it out.
		resp.Diagnostics.AddError("Cannot Create Connector", err.Error())
		return
	}
	// Save the id before any step that can fail, or the connector would be orphaned.
	m.ID = types.StringValue(c.ID)
	m.store(c)
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

func (r *connectorResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var m connectorModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	var c connector
	switch err := r.client.do(ctx, http.MethodGet, m.route(), nil, &c); {
	case errors.Is(err, errNotFound):
		resp.State.RemoveResource(ctx)
	case errors.Is(err, errUnknownSettings):
		resp.Diagnostics.AddWarning("Connector Not Refreshed", err.Error())
	case err != nil:
		resp.Diagnostics.AddError("Cannot Read Connector", err.Error())
	default:
		m.store(c)
		resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	}
}

func (r *connectorResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	// The plan has no bootstrap_creds here, and has api_key only if it changed.
	var m connectorModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	var c connector
	if err := r.client.do(ctx, http.MethodPut, m.route(), m.request(), &c); err != nil {
		resp.Diagnostics.AddError("Cannot Update Connector", err.Error())
		return
	}
	m.store(c)
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

func (r *connectorResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var m connectorModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	if err := r.client.do(ctx, http.MethodDelete, m.route(), nil, nil); err != nil && !errors.Is(err, errNotFound) {
		resp.Diagnostics.AddError("Cannot Delete Connector", err.Error())
	}
}

func (*connectorResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}
