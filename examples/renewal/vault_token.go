package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	vault "github.com/hashicorp/vault/api"

	expiry "github.com/providerkit/providerkit/ephemeral"
)

// vaultToken is a credential that the server can renew.
type vaultToken struct{ tokenResource }

type vaultTokenModel struct {
	tokenModel
	MaxTTL types.String `tfsdk:"max_ttl"`
}

func (*vaultToken) Metadata(_ context.Context, req ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_vault_token"
}

func (*vaultToken) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema = schema.Schema{
		Description: "A child of the provider's Vault token, renewed while it is in use and then revoked.",
		Attributes: tokenAttributes(map[string]schema.Attribute{
			"ttl":     schema.StringAttribute{Optional: true, Validators: atLeast(time.Second), Description: "The lifetime to ask for, at first and at each renewal. Vault has a default."},
			"max_ttl": schema.StringAttribute{Optional: true, Validators: atLeast(time.Second), Description: "The lifetime beyond which it cannot be renewed. Vault's own maximum also applies."},
		}),
	}
}

func (r *vaultToken) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	if r.provider == nil || r.provider.VaultAddress.IsUnknown() || r.provider.VaultToken.IsUnknown() {
		postpone(ctx, resp, "vault_address or vault_token")
		return
	}
	var model vaultTokenModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)

	model.ExpiresAt = r.Acquire(ctx, resp, "renewal_vault_token", func(ctx context.Context) (expiry.Lease, error) {
		client, err := newVaultClient(r.provider.settings)
		if err != nil {
			return expiry.Lease{}, err
		}
		lease, err := vaultLease(ctx, client, seconds(duration(model.TTL)), seconds(duration(model.MaxTTL)))
		lease.MinLifetime, lease.SkipRevoke = duration(model.MinLifetime), model.skipRevoke()
		model.Token = types.StringValue(lease.Token)
		return lease, err
	})
	resp.Diagnostics.Append(resp.Result.Set(ctx, model)...)
}

// vaultLease creates a token. The times are in seconds, and zero leaves one to Vault.
func vaultLease(ctx context.Context, client *vault.Client, ttl, maxTTL int) (expiry.Lease, error) {
	limit, tokens := vaultMaxTTL(ctx, client, maxTTL), client.Auth().Token()
	auth, err := authOf(tokens.CreateWithContext(ctx, &vault.TokenCreateRequest{TTL: fmt.Sprintf("%ds", ttl), ExplicitMaxTTL: fmt.Sprintf("%ds", maxTTL)}))
	if err != nil {
		return expiry.Lease{}, err
	}
	lease := expiry.Lease{
		Token:  auth.ClientToken,
		TTL:    time.Duration(auth.LeaseDuration) * time.Second,
		MaxTTL: limit,
		Revoke: func(ctx context.Context) error { return tokens.RevokeAccessorWithContext(ctx, auth.Accessor) },
	}
	if auth.Renewable {
		lease.Renew = func(ctx context.Context) (time.Duration, error) {
			renewed, err := authOf(tokens.RenewAccessorWithContext(ctx, auth.Accessor, ttl))
			return time.Duration(renewed.LeaseDuration) * time.Second, err
		}
	}
	return lease, nil
}

// vaultMaxTTL is the lower of the maximum asked for and Vault's own, if the
// provider's token may read that.
func vaultMaxTTL(ctx context.Context, client *vault.Client, asked int) time.Duration {
	if mount, err := client.Sys().MountConfigWithContext(ctx, "auth/token"); err == nil && (asked == 0 || mount.MaxLeaseTTL < asked) {
		asked = mount.MaxLeaseTTL
	}
	return time.Duration(asked) * time.Second
}

func authOf(secret *vault.Secret, err error) (vault.SecretAuth, error) {
	var refusal *vault.ResponseError
	switch {
	case errors.As(err, &refusal):
		return vault.SecretAuth{}, classify(refusal.StatusCode, err)
	case err != nil:
		return vault.SecretAuth{}, err
	case secret == nil || secret.Auth == nil:
		return vault.SecretAuth{}, errors.New("the answer holds no token: check that vault_address is a Vault's")
	}
	return *secret.Auth, nil
}

func newVaultClient(s settings) (*vault.Client, error) {
	if s.VaultAddress.ValueString() == "" || s.VaultToken.ValueString() == "" {
		return nil, errors.New("set vault_address and vault_token in the provider block, or VAULT_ADDR and VAULT_TOKEN")
	}
	config := vault.DefaultConfig()
	config.Address, config.AgentAddress = s.VaultAddress.ValueString(), ""
	config.MaxRetries = 0 // The Keeper retries renewals, and a repeated create could leave a token behind.
	client, err := vault.NewClient(config)
	if err != nil {
		return nil, fmt.Errorf("check vault_address and the VAULT_ variables: %w", err)
	}
	client.SetToken(s.VaultToken.ValueString())
	return client, nil
}
