package planmodifiers_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/planmodifiers"
)

func TestKeepSpelling(t *testing.T) {
	anyCase := planmodifiers.KeepSpelling(strings.EqualFold)
	r := (&cloudtest.Cloud{
		Attributes: attributes{
			"region": optional(anyCase, stringplanmodifier.RequiresReplace()),
			"policy": optional(planmodifiers.KeepSpelling(planmodifiers.EqualJSON)),
			"hosts":  schema.SetAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Set{anyCase}},
			"tags":   schema.MapAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{anyCase}},
		},
		Write: func(stored, _, _ object) {
			stored["region"], stored["policy"] = "WEST", `{"a":1,"b":2}`
			stored["hosts"], stored["tags"] = []any{"B", "A"}, object{"k": "V", "l": "W"}
		},
	}).Start(t)
	const config = `region = "West"
		policy = "{ \"b\": 2.0, \"a\": 1 }"
		hosts = ["a", "b"]
		tags = { k = "v", l = "w" }`
	r.Set(config).Converges()
	r.Has(object{"region": "West", "hosts": []any{"a", "b"}})

	console(r, "hosts", []any{"A", "C"})
	console(r, "tags", object{"k": "V", "l": "drift"})
	r.Apply("-refresh-only")
	r.Has(object{"hosts": []any{"C", "a"}, "tags": object{"k": "v", "l": "drift"}})
	r.Converges()

	r.Succeeds("state", "rm", cloudtest.Address)
	r.Import(object{})
	r.NoChanges()
	r.Set(config, edited).Plans("update")
}

func TestEqualJSON(t *testing.T) {
	for _, tc := range []struct {
		a, b string
		want bool
	}{
		{`{"a": [1, true, null], "b": "\u0041"}`, `{"b":"A","a":[1.0,true,null]}`, true},
		{`1e2`, `100`, true},
		{`0.1`, `0.10`, true},
		{`[1, 2]`, `[2, 1]`, false},
		{`{"a": null}`, `{}`, false},
		{`12345678901234567890123456`, `12345678901234567890123457`, false},
		{`1e999999999`, `2e999999999`, false},
		{`1`, `"1"`, false},
		{`{} {}`, `{}`, false},
		{`not JSON`, `not JSON`, true},
		{``, `null`, false},
	} {
		if got := planmodifiers.EqualJSON(tc.a, tc.b); got != tc.want || got != planmodifiers.EqualJSON(tc.b, tc.a) {
			t.Errorf("EqualJSON(%s, %s) = %t, want %t both ways", tc.a, tc.b, got, tc.want)
		}
	}
}
