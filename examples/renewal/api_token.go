package main

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	expiry "github.com/providerkit/providerkit/ephemeral"
)

// apiToken is a credential that cannot be renewed, only replaced.
type apiToken struct{ tokenResource }

type apiTokenModel struct {
	tokenModel
	TokenFile types.String `tfsdk:"token_file"`
	Rotate    types.Bool   `tfsdk:"rotate"`
}

func (*apiToken) Metadata(_ context.Context, req ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_api_token"
}

func (*apiToken) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema = schema.Schema{
		Description: "A bearer token for the API, revoked at the end of the run.",
		Attributes: tokenAttributes(map[string]schema.Attribute{
			"ttl":        schema.StringAttribute{Required: true, Validators: atLeast(time.Second), Description: "The lifetime to ask for. The server may grant less."},
			"token_file": schema.StringAttribute{Optional: true, Description: "A path to keep supplied with a valid token while the block is open. It must not exist."},
			"rotate":     schema.BoolAttribute{Optional: true, Description: "Keep issuing tokens even without token_file, for a renewal_job that sets use_latest_token."},
		}),
	}
}

func (r *apiToken) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	if r.provider == nil || r.provider.Endpoint.IsUnknown() {
		postpone(ctx, resp, "endpoint")
		return
	}
	var model apiTokenModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)

	api, ttl := r.provider.api, duration(model.TTL)
	issue := func(ctx context.Context) (expiry.Lease, error) {
		token, err := api.issueToken(ctx, seconds(ttl))
		if err != nil {
			return expiry.Lease{}, err
		}
		return expiry.Lease{
			Token:  token.Token,
			Name:   token.ID,
			TTL:    time.Duration(token.TTLSeconds) * time.Second,
			Revoke: func(ctx context.Context) error { return api.revokeToken(ctx, token.ID) },
		}, nil
	}

	model.ExpiresAt = r.Acquire(ctx, resp, "renewal_api_token", func(ctx context.Context) (expiry.Lease, error) {
		lease, err := issue(ctx)
		lease.MinLifetime, lease.SkipRevoke = duration(model.MinLifetime), model.skipRevoke()
		lease.File = model.TokenFile.ValueString()
		if lease.File != "" || model.Rotate.ValueBool() {
			lease.Rotate = issue
		}
		model.Token = types.StringValue(lease.Token)
		return lease, err
	})
	resp.Diagnostics.Append(resp.Result.Set(ctx, model)...)
}
