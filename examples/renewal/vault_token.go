package main

import (
	"cmp"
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

// defaultVaultTTL is not left to Vault, which gives the child of a root token no
// expiry at all.
const defaultVaultTTL = time.Hour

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
			"ttl":     schema.StringAttribute{Optional: true, Validators: atLeast(time.Second), Description: "The lifetime to ask for, at first and at each renewal. Defaults to 1h."},
			"max_ttl": schema.StringAttribute{Optional: true, Validators: atLeast(time.Second), Description: "The lifetime beyond which it cannot be renewed. Vault's own maximum also applies, as does the expiry of the provider's token."},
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
		lease, err := vaultLease(ctx, client, seconds(cmp.Or(duration(model.TTL), defaultVaultTTL)), seconds(duration(model.MaxTTL)))
		lease.MinLifetime, lease.SkipRevoke = duration(model.MinLifetime), model.skipRevoke()
		model.Token = types.StringValue(lease.Token)
		return lease, err
	})
	resp.Diagnostics.Append(resp.Result.Set(ctx, model)...)
}

// vaultLease creates a token. The times are in seconds, and a maxTTL of zero is Vault's.
func vaultLease(ctx context.Context, client *vault.Client, ttl, maxTTL int) (expiry.Lease, error) {
	tokens := client.Auth().Token()
	// Vault revokes a child with its parent, whatever TTL it granted the child.
	start, parentTTL := time.Now(), vaultParentTTL(ctx, tokens)
	granted := func(auth vault.SecretAuth, asked time.Time) time.Duration {
		ttl := time.Duration(auth.LeaseDuration) * time.Second
		if parentTTL == 0 {
			return ttl
		}
		return min(ttl, parentTTL-asked.Sub(start))
	}
	limit := vaultMaxTTL(ctx, client, maxTTL)
	if parentTTL != 0 && (limit == 0 || parentTTL < limit) {
		limit = parentTTL
	}

	auth, err := authOf(tokens.CreateWithContext(ctx, &vault.TokenCreateRequest{TTL: fmt.Sprintf("%ds", ttl), ExplicitMaxTTL: fmt.Sprintf("%ds", maxTTL)}))
	if err != nil {
		return expiry.Lease{}, err
	}
	lease := expiry.Lease{
		Token:  auth.ClientToken,
		TTL:    granted(auth, start),
		MaxTTL: limit,
		Revoke: func(ctx context.Context) error { return tokens.RevokeAccessorWithContext(ctx, auth.Accessor) },
	}
	if auth.Renewable {
		lease.Renew = func(ctx context.Context) (time.Duration, error) {
			asked := time.Now()
			renewed, err := authOf(tokens.RenewAccessorWithContext(ctx, auth.Accessor, ttl))
			return granted(renewed, asked), err
		}
	}
	return lease, nil
}

// vaultParentTTL is what is left of the provider's own token. It is zero if that
// token does not expire, or may not look itself up.
func vaultParentTTL(ctx context.Context, tokens *vault.TokenAuth) time.Duration {
	self, err := tokens.LookupSelfWithContext(ctx)
	if err != nil || self == nil || self.Data["expire_time"] == nil {
		return 0
	}
	ttl, err := self.TokenTTL()
	if err != nil {
		return 0
	}
	return max(ttl, time.Second) // In its last second, Vault says zero.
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
