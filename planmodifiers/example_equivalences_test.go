package planmodifiers_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/planmodifiers"
)

// The server keeps the number in 32 bits.
func ExampleKeepRounded() {
	rate := schema.Float64Attribute{Optional: true, PlanModifiers: []planmodifier.Float64{
		planmodifiers.KeepRounded(1e-6),
	}}

	fmt.Println(rate.PlanModifiers[0].Description(context.Background()))
	// Output:
	// The configured number is kept when the server has rounded it.
}

// The server capitalises the names of settings, and gives each number its unit.
func ExampleKeepKeySpelling() {
	units := map[string]string{"work_mem": "kB", "lock_timeout": "ms"}
	sameSetting := func(key, configured, answer string) bool {
		unit := units[strings.ToLower(key)]
		return strings.TrimSuffix(configured, unit) == strings.TrimSuffix(answer, unit)
	}
	settings := schema.MapAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{
		planmodifiers.KeepKeySpelling(strings.EqualFold),
		planmodifiers.KeepSpellingByKey(sameSetting),
	}}

	for _, rule := range settings.PlanModifiers {
		fmt.Println(rule.Description(context.Background()))
	}
	fmt.Println(sameSetting("lock_timeout", "500", "500ms"), sameSetting("work_mem", "500", "500ms"))
	// Output:
	// The configured keys are kept when the server's are equivalent.
	// The configured values are kept when the server's are equivalent.
	// true false
}

func ExampleEqualTime() {
	fmt.Println(planmodifiers.EqualTime("2027-03-01T13:00:00+01:00", "2027-03-01 12:00:00.000+00"))
	fmt.Println(planmodifiers.EqualTime("2027-03-01T12:00:00", "2027-03-01T12:00:00Z"))
	// Output:
	// true
	// false
}

func ExampleEqualDuration() {
	for _, answer := range []string{"1h30m0s", "5400s", "PT1H30M", "01:30:00", "90"} {
		fmt.Println(answer, planmodifiers.EqualDuration("90m", answer))
	}
	// Output:
	// 1h30m0s true
	// 5400s true
	// PT1H30M true
	// 01:30:00 true
	// 90 false
}
