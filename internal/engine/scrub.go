package engine

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/redact"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/value"
)

// scrub takes the secrets in some values of the resource out of the diagnostics.
// APIs quote the request in their errors, and the usual provider passes the text on.
func (c *call) scrub(holders ...tftypes.Value) {
	if len(*c.diags) == 0 || !c.hasRules {
		return
	}
	var secrets []string
	for _, holder := range holders {
		secrets = c.appendSecrets(secrets, c.Root, holder, false)
	}
	*c.diags = redact.New(secrets...).Diagnostics(*c.diags)
}

// appendSecrets finds the write-only values, and the Sensitive ones under a rule.
func (c *call) appendSecrets(secrets []string, a *attribute, v tftypes.Value, ruled bool) []string {
	for _, claim := range c.claims[a] {
		// What a write-only attribute supersedes is a secret, Sensitive or not.
		if ruled = true; claim.Kind == rule.Overrule && claim.by.Subject.WriteOnly {
			return append(secrets, redact.Strings(v)...)
		}
	}
	ruled = ruled || a.Declared != nil && !identified(c.Relations[a])
	if a.WriteOnly || a.Sensitive && ruled {
		return append(secrets, redact.Strings(v)...)
	}
	if len(a.Children) == 0 {
		return secrets
	}
	for _, object := range objectsIn(a, v) {
		for _, child := range a.Children {
			secrets = c.appendSecrets(secrets, child, value.Field(object, child.Name), ruled)
		}
	}
	return secrets
}
