package main

import (
	"context"
	"maps"
	"math"
	"net/http"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	expiry "github.com/providerkit/providerkit/ephemeral"
	"github.com/providerkit/providerkit/validators"
)

// tokenResource is what the two ephemeral resources share.
type tokenResource struct {
	*expiry.Keeper // supplies Renew and Close
	provider       *providerData
}

func (r *tokenResource) Configure(_ context.Context, req ephemeral.ConfigureRequest, _ *ephemeral.ConfigureResponse) {
	r.provider, _ = req.ProviderData.(*providerData)
}

type tokenModel struct {
	TTL         types.String `tfsdk:"ttl"`
	MinLifetime types.String `tfsdk:"min_lifetime"`
	Revoke      types.Bool   `tfsdk:"revoke"`
	Token       types.String `tfsdk:"token"`
	ExpiresAt   types.String `tfsdk:"expires_at"`
}

// skipRevoke is true only if the user wrote revoke = false.
func (m tokenModel) skipRevoke() bool { return m.Revoke.Equal(types.BoolValue(false)) }

// tokenAttributes adds the shared attributes to a resource's own.
func tokenAttributes(own map[string]schema.Attribute) map[string]schema.Attribute {
	maps.Copy(own, map[string]schema.Attribute{
		"min_lifetime": schema.StringAttribute{Optional: true, Validators: atLeast(0), Description: "Warn on opening if the token cannot be kept alive this long."},
		"revoke":       schema.BoolAttribute{Optional: true, Description: "Whether to revoke the token at the end of the run. Defaults to true."},
		"token":        schema.StringAttribute{Computed: true, Sensitive: true, Description: "The token. It does not change while the block is open."},
		"expires_at":   schema.StringAttribute{Computed: true, Description: "The latest time to which token can be kept alive, in RFC 3339."},
	})
	return own
}

// postpone ends an Open for which the provider's settings are not known yet. An
// error would block the plan.
func postpone(ctx context.Context, resp *ephemeral.OpenResponse, settings string) {
	resp.Diagnostics.AddWarning("Token Not Issued Yet",
		"The provider's "+settings+" will not be known until apply, so token is null in this plan. It will be issued during apply.")
	// The token stays null, because OpenTofu rejects an unknown result. expires_at is
	// set, or a precondition on it could not be planned.
	resp.Diagnostics.Append(resp.Result.SetAttribute(ctx, path.Root("expires_at"), time.Now().UTC().Format(time.RFC3339))...)
}

// classify marks an error as permanent if its HTTP status says that it is.
func classify(status int, err error) error {
	if status/100 == 4 && status != http.StatusRequestTimeout && status != http.StatusPreconditionFailed && status != http.StatusTooManyRequests {
		return expiry.Permanent(err)
	}
	return err
}

func atLeast(shortest time.Duration) []validator.String {
	return []validator.String{validators.DurationAtLeast(shortest)}
}

// duration reads an attribute that atLeast has validated. Null is zero.
func duration(value types.String) time.Duration {
	d, _ := time.ParseDuration(value.ValueString())
	return d
}

// seconds rounds up, because both servers count in whole seconds.
func seconds(d time.Duration) int { return int(math.Ceil(d.Seconds())) }
