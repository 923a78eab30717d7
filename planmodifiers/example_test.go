package planmodifiers_test

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/planmodifiers"
)

// This is the twin of an attribute named "performance". The package's example shows one at work.
func ExampleEffectiveOf() {
	effectivePerformance := schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
		planmodifiers.EffectiveOf("performance", planmodifiers.DependsOn(path.MatchRoot("category"))),
	}}

	fmt.Println(effectivePerformance.PlanModifiers[0].Description(context.Background()))
	// Output:
	// The value that the server chose for performance.
}

// The user asks for "west", and the server may move the object from "west-a" to "west-b".
func ExampleSatisfiedBy() {
	inRegion := func(requested, effective types.String) bool {
		return strings.HasPrefix(effective.ValueString(), requested.ValueString()+"-")
	}
	effectiveLocation := schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
		planmodifiers.EffectiveOf("location", planmodifiers.SatisfiedBy(inRegion)),
	}}

	fmt.Println(effectiveLocation.PlanModifiers[0].Description(context.Background()))
	// Output:
	// The value that the server chose for location.
}

// While "autoscale" is true, the server may change the number of "nodes".
func ExampleServerOwnsWhile() {
	effectiveNodes := schema.Int64Attribute{Computed: true, PlanModifiers: []planmodifier.Int64{
		planmodifiers.EffectiveOf("nodes", planmodifiers.ServerOwnsWhile("autoscale", types.Bool.ValueBool)),
	}}

	fmt.Println(effectiveNodes.PlanModifiers[0].Description(context.Background()))
	// Output:
	// The value that the server chose for nodes.
}

// The server answers 60 for null, or null for 60.
func ExampleKeepDefault() {
	maxAge := schema.Int64Attribute{Optional: true, PlanModifiers: []planmodifier.Int64{
		planmodifiers.KeepDefault(types.Int64Value(60)),
	}}

	fmt.Println(maxAge.PlanModifiers[0].Description(context.Background()))
	// Output:
	// The server takes no value to mean 60.
}

// The server answers "WEST" for "West".
func ExampleKeepSpelling() {
	region := schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{
		planmodifiers.KeepSpelling(strings.EqualFold),
	}}

	fmt.Println(region.PlanModifiers[0].Description(context.Background()))
	// Output:
	// The configured spelling is kept when the server's is equivalent.
}

// The server makes the ARN from the name.
func ExampleUseStateUnlessChanged() {
	arn := schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
		planmodifiers.UseStateUnlessChanged(path.MatchRoot("name")),
	}}

	fmt.Println(arn.PlanModifiers[0].Description(context.Background()))
	// Output:
	// The value in state does not change unless one of these does: [name].
}

// The API takes an image at creation, and never returns it.
func ExamplePreserve() {
	image := schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{
		planmodifiers.Preserve(planmodifiers.ReplaceOnChange()),
	}}

	fmt.Println(image.PlanModifiers[0].Description(context.Background()))
	// Output:
	// The API does not return this value, so state keeps the last known one.
}

// The API answers "****1234" for the attribute named "api_key", so another ending is drift.
func ExampleCheckAgainst() {
	sameEnding := func(secret, mask types.String) bool {
		return strings.HasSuffix(secret.ValueString(), strings.TrimLeft(mask.ValueString(), "*"))
	}
	apiKey := schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{
		planmodifiers.PreserveSecret(planmodifiers.CheckAgainst("api_key", sameEnding)),
	}}

	fmt.Println(apiKey.PlanModifiers[0].Description(context.Background()))
	// Output:
	// The API does not return this secret, so state keeps the last known value.
}

// The API masks some entries of a map. A change to any other entry is drift.
func ExampleOnlyMasked() {
	isMask := func(answer string) bool { return answer == "****" }
	settings := schema.MapAttribute{Optional: true, Sensitive: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{
		planmodifiers.PreserveSecret(planmodifiers.OnlyMasked(isMask)),
	}}

	fmt.Println(settings.PlanModifiers[0].Description(context.Background()))
	// Output:
	// The API does not return this secret, so state keeps the last known value.
}

// The token is replaced in its last week.
func ExampleReplaceBefore() {
	expiresAt := schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
		planmodifiers.ReplaceBefore(7 * 24 * time.Hour),
	}}

	fmt.Println(expiresAt.PlanModifiers[0].Description(context.Background()))
	// Output:
	// The resource is replaced when this time is 168h0m0s away or less.
}

// Each password stays with its user, in whatever order the API answers.
func ExampleKeyedBy() {
	users := schema.ListNestedAttribute{
		Optional:      true,
		PlanModifiers: []planmodifier.List{planmodifiers.KeyedBy("name")},
		NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{Required: true},
			"password": schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{
				planmodifiers.PreserveSecret(),
			}},
		}},
	}

	fmt.Println(users.PlanModifiers[0].Description(context.Background()))
	// Output:
	// Elements are told apart by their name.
}

// Give the method to the rule, as in planmodifiers.KeepSpelling(policy.Equal).
func ExampleJSON_Equal() {
	policy := planmodifiers.JSON{AnyOrder: true, OneAsArray: true, ServerKeys: true}
	const configured = `{"actions": ["write", "read"], "users": ["alice"]}`

	fmt.Println(policy.Equal(configured, `{"actions":["read","write"],"users":"alice","revision":3}`))
	fmt.Println(policy.Equal(configured, `{"actions":["read"],"users":"alice","revision":4}`))
	// Output:
	// true
	// false
}

func ExampleChanged() {
	// The framework passes these to Update.
	ctx := context.Background()
	s := schema.Schema{Attributes: map[string]schema.Attribute{
		"name": schema.StringAttribute{Required: true},
		"size": schema.Int64Attribute{Required: true},
	}}
	type model struct {
		Name string `tfsdk:"name"`
		Size int64  `tfsdk:"size"`
	}
	req := resource.UpdateRequest{State: tfsdk.State{Schema: s}, Plan: tfsdk.Plan{Schema: s}}
	if diags := append(req.State.Set(ctx, model{"logs", 10}), req.Plan.Set(ctx, model{"logs", 20})...); diags.HasError() {
		fmt.Println(diags)
	}
	req.Config = tfsdk.Config(req.Plan)

	changes := planmodifiers.Changed(ctx, req)
	fmt.Println(changes.Mask(), changes.Has(path.Root("name")))
	// Output:
	// [size] false
}
