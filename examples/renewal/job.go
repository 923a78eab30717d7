package main

import (
	"context"
	"net/http"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	expiry "github.com/providerkit/providerkit/ephemeral"
)

// job is a consumer of a token.
type job struct {
	keeper   *expiry.Keeper
	provider *providerData
}

type jobModel struct {
	ID             types.String `tfsdk:"id"`
	Token          types.String `tfsdk:"token_wo"`
	Delay          types.String `tfsdk:"delay"`
	UseLatestToken types.Bool   `tfsdk:"use_latest_token"`
}

func (*job) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_job"
}

func (*job) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		Description: "A job that is started once, with a bearer token.",
		Attributes: map[string]schema.Attribute{
			"id": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
			// Not Required: the token is null in a plan for which the endpoint is unknown.
			"token_wo":         schema.StringAttribute{Optional: true, Sensitive: true, WriteOnly: true, Description: "The token to start the job with."},
			"delay":            schema.StringAttribute{Optional: true, Validators: atLeast(0), Description: "How long to wait first."},
			"use_latest_token": schema.BoolAttribute{Optional: true, Description: "If token_wo has been rotated, send the token that took its place."},
		},
	}
}

func (j *job) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	j.provider, _ = req.ProviderData.(*providerData)
}

func (j *job) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var model jobModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &model)...); resp.Diagnostics.HasError() {
		return
	}
	id, err := j.start(ctx, model)
	if err != nil {
		resp.Diagnostics.AddError("Unable to Start Job", err.Error())
		return
	}
	model.ID, model.Token = types.StringValue(id), types.StringNull()
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
}

func (j *job) start(ctx context.Context, model jobModel) (id string, err error) {
	select {
	case <-time.After(duration(model.Delay)):
	case <-ctx.Done():
		return "", ctx.Err()
	}

	token := model.Token.ValueString()
	if model.UseLatestToken.ValueBool() {
		token = j.keeper.Current(token)
	}
	id, err = j.provider.api.startJob(ctx, token)
	if statusOf(err) == http.StatusUnauthorized {
		err = j.keeper.Explain(token, err)
	}
	return id, err
}

// Update records the arguments: a job that has run is not run again.
func (*job) Update(_ context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.State.Raw = req.Plan.Raw
}

func (*job) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

func (*job) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
