package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/validators"
	"github.com/providerkit/providerkit/writeonly"
)

type vaultUserResource struct{ vault *userpass }

type vaultUserModel struct {
	ID                types.String `tfsdk:"id"`
	Name              types.String `tfsdk:"name"`
	Policies          []string     `tfsdk:"policies"`
	PasswordWO        types.String `tfsdk:"password_wo"` // always null: see writeonly.Get
	PasswordWOVersion types.Int64  `tfsdk:"password_wo_version"`
}

func newVaultUserResource() resource.Resource { return &vaultUserResource{} }

func (*vaultUserResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_vault_user"
}

func (*vaultUserResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		Description: "A user of Vault's userpass method. Its password is sent when it changes, or when password_wo_version does if you set that.",
		Attributes: map[string]schema.Attribute{
			"id": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
				stringplanmodifier.UseStateForUnknown(),
			}},

			// Vault ignores the case of names and policies, and does not tell [] from no policies.
			"name": schema.StringAttribute{
				Required:      true,
				Validators:    []validator.String{stringvalidator.RegexMatches(userName, userNameRule)},
				PlanModifiers: []planmodifier.String{planmodifiers.KeepSpelling(strings.EqualFold), stringplanmodifier.RequiresReplace()},
			},
			"policies": schema.SetAttribute{
				Optional:      true,
				ElementType:   types.StringType,
				Validators:    []validator.Set{setvalidator.NoNullValues()},
				PlanModifiers: []planmodifier.Set{planmodifiers.KeepSpelling(strings.EqualFold), planmodifiers.KeepEmpty()},
			},

			"password_wo": schema.StringAttribute{
				Optional:  true,
				Sensitive: true,
				WriteOnly: true,
				// Vault ignores an empty password, and bcrypt takes 72 bytes. Without Redact, the error would give the length.
				Validators:    []validator.String{validators.Redact(stringvalidator.LengthBetween(1, 72))},
				PlanModifiers: []planmodifier.String{writeonly.TrackChanges("password_wo_version")},
			},
			"password_wo_version": schema.Int64Attribute{Optional: true, Computed: true},
		},
	}
}

func (r *vaultUserResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	if c, configured := req.ProviderData.(clients); configured {
		r.vault = c.vault
	}
}

func (r *vaultUserResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m vaultUserModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	password, diags := writeonly.Get[string](ctx, req, path.Root("password_wo"))
	if resp.Diagnostics.Append(diags...); resp.Diagnostics.HasError() {
		return
	}
	if err := r.vault.write(ctx, m.Name.ValueString(), m.Policies, password.Reveal()); err != nil {
		resp.Diagnostics.AddError("Cannot Create Vault User", err.Error())
		return
	}
	m.ID = m.Name
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

func (r *vaultUserResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var m vaultUserModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	switch policies, err := r.vault.policies(ctx, m.ID.ValueString()); {
	case errors.Is(err, errNotFound):
		resp.State.RemoveResource(ctx)
	case errors.Is(err, errUnknownSettings):
		resp.Diagnostics.AddWarning("Vault User Not Refreshed", err.Error())
	case err != nil:
		resp.Diagnostics.AddError("Cannot Read Vault User", err.Error())
	default:
		m.Name = m.ID
		m.Policies = slices.Compact(slices.Sorted(slices.Values(policies))) // A set may have no repeats.
		resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	}
}

func (r *vaultUserResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var m vaultUserModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	password, diags := writeonly.Get[string](ctx, req, path.Root("password_wo"))
	if resp.Diagnostics.Append(diags...); resp.Diagnostics.HasError() {
		return
	}
	var newPassword string
	if password.Changed() {
		newPassword = password.Reveal()
	}
	if err := r.vault.write(ctx, m.ID.ValueString(), m.Policies, newPassword); err != nil {
		resp.Diagnostics.AddError("Cannot Update Vault User", err.Error())
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

func (r *vaultUserResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var m vaultUserModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	if err := r.vault.delete(ctx, m.ID.ValueString()); err != nil {
		resp.Diagnostics.AddError("Cannot Delete Vault User", err.Error())
	}
}

func (*vaultUserResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}
