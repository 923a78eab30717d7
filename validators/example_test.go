package validators_test

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/validators"
)

func ExampleWhen() {
	highForA := validators.When(validators.Equals(path.MatchRoot("category"), "A"), stringvalidator.OneOf("high"))
	database := schema.Schema{Attributes: map[string]schema.Attribute{
		"category":    schema.StringAttribute{Required: true},
		"performance": schema.StringAttribute{Optional: true, Validators: []validator.String{highForA}},
	}}

	// The rest is what the framework does with a user's configuration.
	ctx := context.Background()
	config := tfsdk.Config{Schema: database, Raw: tftypes.NewValue(database.Type().TerraformType(ctx), map[string]tftypes.Value{
		"category":    tftypes.NewValue(tftypes.String, "A"),
		"performance": tftypes.NewValue(tftypes.String, "low"),
	})}
	var resp validator.StringResponse
	highForA.ValidateString(ctx, validator.StringRequest{Config: config, Path: path.Root("performance"), ConfigValue: types.StringValue("low")}, &resp)
	for _, d := range resp.Diagnostics {
		fmt.Println(d.Detail())
	}
	// Output:
	// Attribute performance value must be one of: ["high"], got: "low"
	//
	// This applies when category is "A".
}

// In a nested attribute, a relative path finds the sibling in the same element.
func ExampleRequiredWhen() {
	protocol := path.MatchRelative().AtParent().AtName("protocol")
	port := schema.Int64Attribute{Optional: true, Validators: []validator.Int64{
		validators.RequiredWhen(validators.OneOf(protocol, "tcp", "udp")),
	}}

	fmt.Println(port.Validators[0].MarkdownDescription(context.Background()))
	// Output: must be set when protocol is one of ["tcp", "udp"]
}

func ExampleForbiddenWhen() {
	subnet := schema.StringAttribute{Optional: true, Validators: []validator.String{
		validators.ForbiddenWhen(validators.Any(
			validators.Equals(path.MatchRoot("public"), true),
			validators.Not(validators.IsSet(path.MatchRoot("network"))),
		)),
	}}

	fmt.Println(subnet.Validators[0].MarkdownDescription(context.Background()))
	// Output: must not be set when public is true or network is not set
}

func ExampleRedact() {
	token := schema.StringAttribute{Optional: true, Sensitive: true, Validators: []validator.String{
		validators.Redact(
			stringvalidator.LengthAtLeast(20),
			stringvalidator.RegexMatches(regexp.MustCompile(`^sk-`), "value must start with sk-"),
		),
	}}

	var resp validator.StringResponse
	req := validator.StringRequest{Path: path.Root("token"), ConfigValue: types.StringValue("hunter2")}
	token.Validators[0].ValidateString(context.Background(), req, &resp)
	for _, d := range resp.Diagnostics {
		fmt.Println(d.Detail())
	}
	// Output:
	// Attribute token is not valid: string length must be at least 20. The value is secret, so it is not shown.
	// Attribute token is not valid: value must start with sk-. The value is secret, so it is not shown.
}

func ExampleDurationAtLeast() {
	ttl := schema.StringAttribute{Optional: true, Validators: []validator.String{
		validators.DurationAtLeast(time.Minute),
	}}

	var resp validator.StringResponse
	req := validator.StringRequest{Path: path.Root("ttl"), ConfigValue: types.StringValue("15 minutes")}
	ttl.Validators[0].ValidateString(context.Background(), req, &resp)
	for _, d := range resp.Diagnostics {
		fmt.Println(d.Detail())
	}
	// Output: Attribute ttl must be a duration of at least 1m. Write it with no spaces, in the units h, m, s and ms: did you mean "15m"?
}

// The framework logs a Description, so it names no values. MarkdownDescription,
// which is for documentation, is complete.
func ExampleValidator() {
	ctx := context.Background()
	v := validators.When(validators.Equals(path.MatchRoot("tier"), "free"), validators.Redact(stringvalidator.LengthAtMost(8)))
	fmt.Println(v.Description(ctx))
	fmt.Println(v.MarkdownDescription(ctx))
	// Output:
	// must pass further validation when tier is set to a particular value
	// when tier is "free": string length must be at most 8
}
