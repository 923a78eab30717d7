package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/redact"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// This file keeps secrets out of diagnostics. APIs quote the request in their errors,
// and the usual provider passes the text on. A call with no diagnostic pays nothing.

// scrub takes the secrets in some values of the resource out of the diagnostics.
func (c *call) scrub(holders ...tftypes.Value) {
	if len(*c.diags) == 0 {
		return
	}
	var secrets []string
	for _, holder := range holders {
		secrets = c.appendSecrets(secrets, c.Root, holder)
	}
	*c.diags = redact.New(secrets...).Diagnostics(*c.diags)
}

// scrubbed is [call.scrub] for a request that may need no compiled schema.
func (t *Type) scrubbed(ctx context.Context, r resource.Resource, requestSchema any, diags *diag.Diagnostics, holders ...tftypes.Value) {
	if len(*diags) > 0 {
		t.compiled(ctx, r, requestSchema).begin(ctx, tftypes.Value{}, diags).scrub(holders...)
	}
}

// secret reports whether all of an attribute's value is secret. What a write-only
// attribute supersedes is, Sensitive or not.
func (c *Compiled) secret(a *attribute) bool {
	return a.Sensitive || a.WriteOnly || slices.ContainsFunc(c.claims[a], func(claim claim) bool {
		return claim.Kind == rule.Overrule && claim.by.Subject.WriteOnly
	})
}

func (c *Compiled) appendSecrets(secrets []string, a *attribute, v tftypes.Value) []string {
	if c.secret(a) {
		return append(secrets, redact.Texts(v)...)
	}
	if len(a.Children) == 0 {
		return secrets
	}
	for _, object := range objectsIn(a, v) {
		for _, child := range a.Children {
			secrets = c.appendSecrets(secrets, child, value.Field(object, child.Name))
		}
	}
	return secrets
}

// scrubStored is [call.scrub] for state of an earlier schema or another type, which
// the author need not declare. An attribute is secret if either schema says so.
func (c *call) scrubStored(raw *tfprotov6.RawState, declared *schema.Schema) {
	if len(*c.diags) == 0 || raw == nil {
		return
	}
	var stored any
	decoder := json.NewDecoder(bytes.NewReader(raw.JSON))
	decoder.UseNumber()
	_ = decoder.Decode(&stored) // What cannot be read here, the author could not read either.
	found := c.appendStored(nil, c.Root, stored)
	if declared != nil {
		root, _, _ := schematree.Compile(*declared)
		found = c.appendStored(found, root, stored)
	}
	*c.diags = redact.New(found...).Diagnostics(*c.diags)
}

// appendStored goes by names alone, since an upgrade may turn a list into an object.
func (c *Compiled) appendStored(secrets []string, a *attribute, stored any) []string {
	switch stored := stored.(type) {
	case []any:
		for _, element := range stored {
			secrets = c.appendStored(secrets, a, element)
		}
	case map[string]any:
		for name, field := range stored {
			if child := a.Child(name); child != nil {
				secrets = c.appendStored(secrets, child, field)
			} else if c.secret(a) || a.Nesting == schematree.Map {
				secrets = c.appendStored(secrets, a, field)
			}
		}
	case string:
		if c.secret(a) {
			secrets = append(secrets, stored)
		}
	case json.Number:
		return c.appendStored(secrets, a, stored.String())
	}
	return secrets
}

// UpgradeState returns the author's upgraders, with their diagnostics scrubbed.
func (t *Type) UpgradeState(ctx context.Context, r resource.ResourceWithUpgradeState) map[int64]resource.StateUpgrader {
	upgraders := maps.Clone(r.UpgradeState(ctx))
	for version, upgrader := range upgraders {
		upgrade := upgrader.StateUpgrader
		upgrader.StateUpgrader = func(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
			if upgrade(ctx, req, resp); len(resp.Diagnostics) > 0 {
				c := t.compiled(ctx, r, resp.State.Schema).begin(ctx, tftypes.Value{}, &resp.Diagnostics)
				c.scrubStored(req.RawState, upgrader.PriorSchema)
				c.scrub(resp.State.Raw)
			}
		}
		upgraders[version] = upgrader
	}
	return upgraders
}

// ConfigValidators returns the author's, with their diagnostics scrubbed.
func (t *Type) ConfigValidators(ctx context.Context, r resource.ResourceWithConfigValidators) []resource.ConfigValidator {
	validators := slices.Clone(r.ConfigValidators(ctx))
	for i, v := range validators {
		validators[i] = configValidator{v, t, r}
	}
	return validators
}

type configValidator struct {
	resource.ConfigValidator
	of     *Type
	author resource.Resource
}

func (v configValidator) ValidateResource(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	v.ConfigValidator.ValidateResource(ctx, req, resp)
	v.of.scrubbed(ctx, v.author, req.Config.Schema, &resp.Diagnostics, req.Config.Raw)
}
