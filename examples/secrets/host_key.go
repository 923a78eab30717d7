package main

import (
	"context"
	"errors"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/validators"
)

type hostKeyResource struct{ client *client }

func newHostKeyResource() resource.Resource { return &hostKeyResource{} }

func (*hostKeyResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_host_key"
}

func (*hostKeyResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	isRSA := validators.Equals(path.MatchRoot("algorithm"), "rsa")

	resp.Schema = schema.Schema{
		Description: "A key that the server generates and shows once. Change rotation to get a new one.",
		Attributes: map[string]schema.Attribute{
			"id": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
				stringplanmodifier.UseStateForUnknown(),
			}},
			"comment": schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{
				planmodifiers.KeepEmpty(), // To the API, "" and no comment are the same.
			}},

			"rotation": schema.StringAttribute{Optional: true},
			"key": schema.StringAttribute{Computed: true, Sensitive: true, PlanModifiers: []planmodifier.String{
				planmodifiers.PreserveSecret(planmodifiers.DependsOn(path.MatchRoot("rotation"))),
			}},

			"algorithm": schema.StringAttribute{
				Optional:      true,
				Computed:      true,
				Default:       stringdefault.StaticString("ed25519"),
				Validators:    []validator.String{stringvalidator.OneOf("ed25519", "rsa")},
				PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
			},
			"bits": schema.Int64Attribute{
				Optional: true,
				Validators: []validator.Int64{
					validators.RequiredWhen(isRSA),
					validators.ForbiddenWhen(validators.Not(isRSA)),
					int64validator.AtLeast(2048),
				},
				PlanModifiers: []planmodifier.Int64{int64planmodifier.RequiresReplace()},
			},
		},
	}
}

func (r *hostKeyResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.client, _ = req.ProviderData.(*client) // nil until the provider is configured
}

func (r *hostKeyResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m hostKeyModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	var k hostKey
	if err := r.client.do(ctx, http.MethodPost, hostKeys, m.request(), &k); err != nil {
		resp.Diagnostics.AddError("Cannot Create Host Key", err.Error())
		return
	}
	m.ID = types.StringValue(k.ID)
	m.store(k)
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

func (r *hostKeyResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var m hostKeyModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	var k hostKey
	switch err := r.client.do(ctx, http.MethodGet, m.route(), nil, &k); {
	case errors.Is(err, errNotFound):
		resp.State.RemoveResource(ctx)
	case errors.Is(err, errUnknownSettings):
		resp.Diagnostics.AddWarning("Host Key Not Refreshed", err.Error())
	case err != nil:
		resp.Diagnostics.AddError("Cannot Read Host Key", err.Error())
	default:
		m.store(k)
		resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	}
}

func (r *hostKeyResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var m hostKeyModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	var k hostKey
	if err := r.client.do(ctx, http.MethodPut, m.route(), m.request(), &k); err != nil {
		resp.Diagnostics.AddError("Cannot Update Host Key", err.Error())
		return
	}
	// An unknown key is the signal to rotate. That comes last, so that nothing can
	// fail between the key's one showing and its being saved.
	if m.Key.IsUnknown() {
		if err := r.client.do(ctx, http.MethodPost, m.route()+"/rotate", nil, &k); err != nil {
			resp.Diagnostics.AddError("Cannot Rotate Host Key", err.Error())
			return
		}
	}
	m.store(k)
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

func (r *hostKeyResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var m hostKeyModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	if err := r.client.do(ctx, http.MethodDelete, m.route(), nil, nil); err != nil && !errors.Is(err, errNotFound) {
		resp.Diagnostics.AddError("Cannot Delete Host Key", err.Error())
	}
}

func (*hostKeyResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}
