package main

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/lifecycle"
	"github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/validators"
	"github.com/providerkit/providerkit/writeonly"
)

var vaultUsers = lifecycle.Resource[clients, vaultUserModel, *vaultUser]{
	Name:   "vault_user",
	Schema: vaultUserSchema,
	IDs:    []string{"{name}"},
	Lag:    -1, // Vault's reads are never behind its writes.

	Create: writeVaultUser,
	Update: writeVaultUser,
	Get: func(ctx context.Context, c clients, m vaultUserModel) (*vaultUser, error) {
		return c.vault.read(ctx, m.Name.ValueString())
	},
	Delete: func(ctx context.Context, c clients, m vaultUserModel) error {
		return c.vault.delete(ctx, m.Name.ValueString())
	},
	Store: func(_ context.Context, user *vaultUser, m *vaultUserModel) diag.Diagnostics {
		m.Policies = slices.Compact(slices.Sorted(slices.Values(user.policies))) // A set may have no repeats.
		return nil
	},
}

// writeVaultUser has no answer to return, since Vault gives none.
func writeVaultUser(ctx context.Context, c clients, change lifecycle.Change[vaultUserModel]) (*vaultUser, error) {
	m := change.Want
	return nil, c.vault.write(ctx, m.Name.ValueString(), m.Policies, m.PasswordWO.ValueString())
}

type vaultUserModel struct {
	ID                types.String `tfsdk:"id"`
	Name              types.String `tfsdk:"name"`
	Policies          []string     `tfsdk:"policies"`
	PasswordWO        types.String `tfsdk:"password_wo"` // null, unless it is to be sent
	PasswordWOVersion types.Int64  `tfsdk:"password_wo_version"`
}

func vaultUserSchema(context.Context) schema.Schema {
	return schema.Schema{
		Description: "A user of Vault's userpass method. Its password is sent when it changes, or when password_wo_version does if you set that.",
		Attributes: map[string]schema.Attribute{
			"id": schema.StringAttribute{Computed: true},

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
