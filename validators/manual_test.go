package validators_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/providerkit/providerkit/validators"
)

// The schemas in this file are those that docs/validation.md shows.

func databaseAttributes() map[string]schema.Attribute {
	categoryA := validators.Equals(path.MatchRoot("category"), "A")
	return map[string]schema.Attribute{
		"category": schema.StringAttribute{Required: true},
		"performance": schema.StringAttribute{Optional: true, Validators: []validator.String{
			validators.RequiredWhen(categoryA),
			validators.When(categoryA, stringvalidator.OneOf("high")),
		}},
	}
}

func TestRelativePathFindsTheSiblingInTheSameElement(t *testing.T) {
	t.Parallel()
	protocol := path.MatchRelative().AtParent().AtName("protocol")
	rules := schema.ListNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{
		Attributes: map[string]schema.Attribute{
			"protocol": schema.StringAttribute{Required: true},
			"port": schema.Int64Attribute{Optional: true, Validators: []validator.Int64{
				validators.RequiredWhen(validators.OneOf(protocol, "tcp", "udp")),
			}},
		},
	}}

	got := validateConfig(attributes{"rules": rules}, `{"rules": [{"protocol": "icmp"}, {"protocol": "udp"}]}`)
	expectDiagnostics(t, got, `ERROR Invalid Attribute Combination: Attribute rules[1].port must be set when rules[1].protocol is one of ["tcp", "udp"].`)
}
