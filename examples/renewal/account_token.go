package main

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/planmodifiers"
)

// accountToken is for an account in which a new token ends the last. It is a managed
// resource, because an ephemeral one would issue a token in every run.
type accountToken struct{ provider *providerData }

type accountTokenModel struct {
	ID        types.String `tfsdk:"id"`
	TTL       types.String `tfsdk:"ttl"`
	Token     types.String `tfsdk:"token"`
	ExpiresAt types.String `tfsdk:"expires_at"`
}

func (*accountToken) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_account_token"
}

func (*accountToken) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Description = "The account's only token. It is kept in state, and replaced by any apply in its last hour."
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":    schema.StringAttribute{Computed: true},
		"token": schema.StringAttribute{Computed: true, Sensitive: true},
		"ttl": schema.StringAttribute{Required: true, Validators: atLeast(2 * time.Hour), PlanModifiers: []planmodifier.String{
			stringplanmodifier.RequiresReplace(),
		}},
		"expires_at": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
			planmodifiers.ReplaceBefore(time.Hour),
		}},
	}
}

func (r *accountToken) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.provider, _ = req.ProviderData.(*providerData)
}

func (r *accountToken) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var model accountTokenModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &model)...); resp.Diagnostics.HasError() {
		return
	}
	asked := time.Now()
	token, err := r.provider.api.issueToken(ctx, seconds(duration(model.TTL)))
	if err != nil {
		resp.Diagnostics.AddError("Unable to Issue Token", err.Error())
		return
	}
	model.ID, model.Token = types.StringValue(token.ID), types.StringValue(token.Token)
	model.ExpiresAt = types.StringValue(asked.Add(time.Duration(token.TTLSeconds) * time.Second).UTC().Format(time.RFC3339))
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
}

// Read keeps the state, since the API has no way to look a token up.
func (*accountToken) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

// Update is never called: every change replaces the token.
func (*accountToken) Update(context.Context, resource.UpdateRequest, *resource.UpdateResponse) {}

func (r *accountToken) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var model accountTokenModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &model)...); resp.Diagnostics.HasError() {
		return
	}
	if err := r.provider.api.revokeToken(ctx, model.ID.ValueString()); err != nil {
		resp.Diagnostics.AddError("Unable to Revoke Token", err.Error())
	}
}
