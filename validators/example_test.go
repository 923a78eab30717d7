package validators_test

import (
	"context"
	"fmt"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/providerkit/providerkit/validators"
)

// printValidation validates a configuration, given as JSON, and prints the diagnostics.
func printValidation(attributes map[string]schema.Attribute, config string) {
	for _, diagnostic := range validateConfig(attributes, config) {
		fmt.Println(diagnostic)
	}
}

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

func ExampleWhen() {
	categoryA := validators.Equals(path.MatchRoot("category"), "A")
	attributes := map[string]schema.Attribute{
		"category": schema.StringAttribute{Required: true},
		"performance": schema.StringAttribute{Optional: true, Validators: []validator.String{
			validators.When(categoryA, stringvalidator.OneOf("high")),
		}},
	}

	printValidation(attributes, `{"category": "A", "performance": "low"}`)
	// Output:
	// ERROR Invalid Attribute Value Match: Attribute performance value must be one of: ["high"], got: "low"
	//
	// This applies when category is "A".
}

// A relative path finds the sibling in the same element.
func ExampleRequiredWhen() {
	protocol := path.MatchRelative().AtParent().AtName("protocol")
	rule := schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
		"protocol": schema.StringAttribute{Required: true},
		"port": schema.Int64Attribute{Optional: true, Validators: []validator.Int64{
			validators.RequiredWhen(validators.OneOf(protocol, "tcp", "udp")),
		}},
	}}
	attributes := map[string]schema.Attribute{"rules": schema.ListNestedAttribute{Optional: true, NestedObject: rule}}

	printValidation(attributes, `{"rules": [{"protocol": "icmp"}, {"protocol": "udp"}]}`)
	// Output:
	// ERROR Invalid Attribute Combination: Attribute rules[1].port must be set when rules[1].protocol is one of ["tcp", "udp"].
}

func ExampleForbiddenWhen() {
	attributes := map[string]schema.Attribute{
		"public":  schema.BoolAttribute{Optional: true},
		"network": schema.StringAttribute{Optional: true},
		"subnet": schema.StringAttribute{Optional: true, Validators: []validator.String{
			validators.ForbiddenWhen(validators.Any(
				validators.Equals(path.MatchRoot("public"), true),
				validators.Not(validators.IsSet(path.MatchRoot("network"))),
			)),
		}},
	}

	printValidation(attributes, `{"subnet": "a"}`)
	// Output:
	// ERROR Invalid Attribute Combination: Attribute subnet must not be set when public is true or network is not set.
}

func ExampleRedact() {
	attributes := map[string]schema.Attribute{
		"token": schema.StringAttribute{Optional: true, Sensitive: true, Validators: []validator.String{
			validators.Redact(
				stringvalidator.LengthAtLeast(20),
				stringvalidator.RegexMatches(regexp.MustCompile(`^sk-`), "value must start with sk-"),
			),
		}},
	}

	printValidation(attributes, `{"token": "hunter2"}`)
	// Output:
	// ERROR Invalid Attribute Value: Attribute token is not valid: string length must be at least 20. The value is secret, so it is not shown.
	// ERROR Invalid Attribute Value: Attribute token is not valid: value must start with sk-. The value is secret, so it is not shown.
}

func ExampleValidator() {
	ctx := context.Background()
	v := validators.When(validators.Equals(path.MatchRoot("tier"), "free"), validators.Redact(stringvalidator.LengthAtMost(8)))
	fmt.Println(v.Description(ctx))
	fmt.Println(v.MarkdownDescription(ctx))
	// Output:
	// must pass further validation when tier is set to a particular value
	// when tier is "free": string length must be at most 8
}
