package planmodifiers_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/planmodifiers"
)

// In these examples, afterRead shows the state that a wrapped resource has, given
// its prior state and what its Read stored.

func ExampleEffectiveOf() {
	attributes := map[string]schema.Attribute{
		"performance": schema.StringAttribute{Optional: true},
		"effective_performance": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
			planmodifiers.EffectiveOf("performance"),
		}},
	}

	// The user asked for low, and at apply the server chose high.
	const prior = `{"performance": "low", "effective_performance": "high"}`
	fmt.Println("unchanged:", afterRead(attributes, prior, `{"effective_performance": "high"}`))
	fmt.Println("drifted:  ", afterRead(attributes, prior, `{"effective_performance": "medium"}`))
	// Output:
	// unchanged: {"effective_performance" = "high", "performance" = "low"}
	// drifted:   {"effective_performance" = "medium", "performance" = "medium"}
}

func ExampleSatisfiedBy() {
	inRegion := func(requested, effective types.String) bool {
		return strings.HasPrefix(effective.ValueString(), requested.ValueString()+"-")
	}
	attributes := map[string]schema.Attribute{
		"location": schema.StringAttribute{Required: true},
		"effective_location": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
			planmodifiers.EffectiveOf("location", planmodifiers.SatisfiedBy(inRegion)),
		}},
	}

	fmt.Println(afterRead(attributes, `{"location": "west", "effective_location": "west-a"}`, `{"effective_location": "west-b"}`))
	// Output:
	// {"effective_location" = "west-b", "location" = "west"}
}

func ExampleKeepSpelling() {
	attributes := map[string]schema.Attribute{
		"region": schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{
			planmodifiers.KeepSpelling(strings.EqualFold),
		}},
		"policy": schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{
			planmodifiers.KeepSpelling(planmodifiers.EqualJSON),
		}},
	}

	fmt.Println(afterRead(attributes, `{"region": "West", "policy": "[ 1.0 ]"}`, `{"region": "WEST", "policy": "[1]"}`))
	// Output:
	// {"policy" = "[ 1.0 ]", "region" = "West"}
}

func ExampleUseStateUnlessChanged() {
	attributes := map[string]schema.Attribute{
		"name": schema.StringAttribute{Required: true},
		"arn": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
			planmodifiers.UseStateUnlessChanged(path.MatchRoot("name")),
		}},
	}

	fmt.Println(attributes["arn"].(schema.StringAttribute).PlanModifiers[0].Description(context.Background()))
	// Output:
	// The value in state does not change unless one of these does: [name].
}

func ExampleCheckAgainst() {
	sameEnding := func(secret, mask types.String) bool {
		return strings.HasSuffix(secret.ValueString(), strings.TrimLeft(mask.ValueString(), "*"))
	}
	attributes := map[string]schema.Attribute{
		"api_key": schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{
			planmodifiers.PreserveSecret(planmodifiers.CheckAgainst("api_key", sameEnding)),
		}},
	}

	fmt.Println("unchanged:", afterRead(attributes, `{"api_key": "key-1234"}`, `{"api_key": "****1234"}`))
	fmt.Println("drifted:  ", afterRead(attributes, `{"api_key": "key-1234"}`, `{"api_key": "****9999"}`))
	// Output:
	// unchanged: {"api_key" = "key-1234"}
	// drifted:   {"api_key" = null}
}

func ExampleKeyedBy() {
	attributes := map[string]schema.Attribute{
		"users": schema.ListNestedAttribute{
			Optional:      true,
			PlanModifiers: []planmodifier.List{planmodifiers.KeyedBy("name")},
			NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
				"name": schema.StringAttribute{Required: true},
				"password": schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{
					planmodifiers.PreserveSecret(),
				}},
			}},
		},
	}

	fmt.Println(afterRead(attributes,
		`{"users": [{"name": "writer", "password": "w"}, {"name": "reader", "password": "r"}]}`,
		`{"users": [{"name": "reader", "password": "****"}, {"name": "writer", "password": "****"}]}`))
	// Output:
	// {"users" = [{"name" = "writer", "password" = "w"}, {"name" = "reader", "password" = "r"}]}
}
