package main

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/writeonly"
)

type bundleResource struct{ client *client }

type bundleModel struct {
	ID              types.String `tfsdk:"id"`
	Name            types.String `tfsdk:"name"`
	ValuesWO        types.Map    `tfsdk:"values_wo"` // always null: see writeonly.Get
	ValuesWOVersion types.Int64  `tfsdk:"values_wo_version"`
	Keys            types.Set    `tfsdk:"keys"`
}

func (m *bundleModel) route() string { return "/v1/bundles/" + url.PathEscape(m.ID.ValueString()) }

func newBundleResource() resource.Resource { return &bundleResource{} }

func (*bundleResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_bundle"
}

func (*bundleResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		Description: "A named map of secrets. They are sent when they change, or when values_wo_version does if you set that.",
		Attributes: map[string]schema.Attribute{
			"id": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
				stringplanmodifier.UseStateForUnknown(),
			}},
			"name": schema.StringAttribute{
				Required:      true,
				Validators:    []validator.String{stringvalidator.NoneOf("", ".", "..")}, // No URL can name these.
				PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
			},

			"values_wo": schema.MapAttribute{
				Optional:      true,
				Sensitive:     true,
				WriteOnly:     true,
				ElementType:   types.StringType,
				PlanModifiers: []planmodifier.Map{writeonly.TrackChanges("values_wo_version")},
			},
			"values_wo_version": schema.Int64Attribute{Optional: true, Computed: true},
			"keys": schema.SetAttribute{Computed: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Set{
				writeonly.KeysOf("values_wo"),
			}},
		},
	}
}

func (r *bundleResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	if c, configured := req.ProviderData.(clients); configured {
		r.client = c.api
	}
}

func (r *bundleResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m bundleModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	values, diags := writeonly.Get[map[string]string](ctx, req, path.Root("values_wo"))
	if resp.Diagnostics.Append(diags...); resp.Diagnostics.HasError() {
		return
	}
	m.ID = m.Name
	if err := r.put(ctx, m.route(), values.Reveal()); err != nil {
		resp.Diagnostics.AddError("Cannot Create Bundle", err.Error())
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

func (r *bundleResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var m bundleModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	var bundle struct {
		Keys []string `json:"keys"`
	}
	switch err := r.client.do(ctx, http.MethodGet, m.route(), nil, &bundle); {
	case errors.Is(err, errNotFound):
		resp.State.RemoveResource(ctx)
	case errors.Is(err, errUnknownSettings):
		resp.Diagnostics.AddWarning("Bundle Not Refreshed", err.Error())
	case err != nil:
		resp.Diagnostics.AddError("Cannot Read Bundle", err.Error())
	default:
		// With the server's keys in state, one added or removed there sends the values again.
		keys, diags := types.SetValueFrom(ctx, types.StringType, append([]string{}, bundle.Keys...))
		resp.Diagnostics.Append(diags...)
		m.Name, m.Keys = m.ID, keys
		resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	}
}

func (r *bundleResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var m bundleModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	values, diags := writeonly.Get[map[string]string](ctx, req, path.Root("values_wo"))
	if resp.Diagnostics.Append(diags...); resp.Diagnostics.HasError() {
		return
	}
	if values.Changed() {
		if err := r.put(ctx, m.route(), values.Reveal()); err != nil {
			resp.Diagnostics.AddError("Cannot Update Bundle", err.Error())
			return
		}
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

func (r *bundleResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var m bundleModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	if err := r.client.do(ctx, http.MethodDelete, m.route(), nil, nil); err != nil && !errors.Is(err, errNotFound) {
		resp.Diagnostics.AddError("Cannot Delete Bundle", err.Error())
	}
}

func (*bundleResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

// put creates the bundle or replaces all its values. If the API repeats one in its
// error, Wrap takes it out of the diagnostic.
func (r *bundleResource) put(ctx context.Context, route string, values map[string]string) error {
	if values == nil {
		values = map[string]string{}
	}
	return r.client.do(ctx, http.MethodPut, route, map[string]any{"values": values}, nil)
}
