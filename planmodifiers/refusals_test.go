package planmodifiers_test

import (
	"math"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/internal/testkit/story"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

func TestRefusalsNameTheCauseAndTheFix(t *testing.T) {
	one := func(a schema.Attribute) attributes { return attributes{"a": a} }
	secret, name := attributes{"password": field(str, "OS", pm.PreserveSecret())}, attributes{"name": field(str, "R")}
	twins := func(request, twin attributes) attributes {
		return attributes{"a": story.List(request, "O"), "b": story.List(twin, "C", pm.EffectiveOf("a"))}
	}
	disk := func(flags string, size schema.Attribute) attributes {
		return attributes{"disk": story.Single(attributes{"size": size}, flags)}
	}
	owned := pm.ServerOwnsWhile("auto", types.Bool.ValueBool)
	masked := pm.OnlyMasked(func(string) bool { return true })

	for _, tc := range []struct {
		attrs attributes
		want  []string
	}{
		{one(field(str, "OS", pm.PreserveSecret(), pm.CreateOnly())), []string{"CreateOnly on a", "(PreserveSecret)", "keep one"}},
		{and(paired("a", str), one(field(str, "O", pm.Preserve()))), []string{"EffectiveOf on effective_a", "the rule on a does (Preserve)"}},
		{one(story.Single(secret, "O", pm.Preserve())), []string{"PreserveSecret on a.password is inside a", "(Preserve)"}},

		{twins(disk("O", field(num, "O")), disk("C", field(str, "C"))), []string{"a[*].disk.size is a number and b[*].disk.size is a string"}},
		{twins(and(name, disk("O", field(num, "O"))), disk("C", field(num, "C"))), []string{"b[*] has no name"}},
		{and(paired("a", strList), one(field(strSet, "O"))), []string{"a is a set and effective_a is a list"}},
		{attributes{"a": field(str, "O"), "l": story.List(attributes{"b": field(str, "C", pm.EffectiveOf("a"))}, "O", pm.ByPosition())}, []string{"outside its element", "move the twin"}},

		{one(story.List(secret, "O")), []string{"is inside a", "planmodifiers.KeyedBy(", "planmodifiers.ByPosition()", "nested map"}},
		{one(story.Set(secret, "O")), []string{"is inside a", "planmodifiers.KeyedBy(", "make it a list, and add planmodifiers.ByPosition()", "nested map"}},
		{one(story.Set(name, "O", pm.ByPosition())), []string{"needs a nested list", "use KeyedBy"}},
		{one(story.List(name, "O", pm.KeyedBy("name"), pm.ByPosition())), []string{"ByPosition on a", "KeyedBy"}},

		{one(field(num, "O", keepEmpty)), []string{"KeepEmpty on a", "use KeepDefault"}},
		{one(field(str, "OW", keepEmpty)), []string{"write-only"}},
		{one(field(str, "O", pm.KeepDefault(types.Int64Value(1)))), []string{"KeepDefault on a was given a value of another type", "a is a string and the default is a number"}},
		{one(field(strList, "O", pm.KeepDefault(types.ListValueMust(num, nil)))), []string{"a[*] is a string and the default[*] is a number"}},
		{one(field(str, "O", pm.KeepDefault(nil))), []string{"was given no value"}},
		{one(field(strMap, "O", pm.KeepRounded(1e-6))), []string{"KeepRounded on a needs an attribute that holds numbers"}},
		{one(field(num, "O", pm.KeepRounded(math.NaN()))), []string{"above 0 and below 1"}},
		{one(field(num, "O", pm.KeepRounded(-1))), []string{"above 0 and below 1"}},
		{one(field(strList, "O", pm.KeepKeySpelling(strings.EqualFold))), []string{"KeepKeySpelling on a needs a map"}},
		{one(field(strMap, "O", pm.KeepKeySpelling(nil))), []string{"nil function"}},
		{one(field(str, "O", pm.KeepSpellingByKey(sameSetting))), []string{"needs a map of strings"}},
		{one(field(strSet, "O", pm.KeepOrder())), []string{"KeepOrder on a needs a list"}},
		{one(field(strSet, "O", pm.Preserve(masked))), []string{"OnlyMasked", "use a map or a list"}},
		{one(field(strMap, "O", pm.Preserve(pm.OnlyMasked(nil)))), []string{"nil OnlyMasked function"}},
		{one(field(str, "O", pm.ReplaceBefore(week))), []string{"needs a Computed string"}},
		{one(field(str, "C", pm.ReplaceBefore(-week))), []string{"negative lead"}},

		{paired("a", strMap, pm.PerElement()), []string{"has PerElement", "use PerKey"}},
		{paired("a", strSet, pm.PerElement(), pm.FillOnImport()), []string{"remove FillOnImport"}},
		{paired("a", num, owned), []string{`ServerOwnsWhile, which names "auto"`, "no such attribute"}},
		{and(paired("a", num, owned), attributes{"auto": field(str, "O")}), []string{"ServerOwnsWhile that takes a basetypes.BoolValue", "StringValue"}},
		{and(paired("a", num, owned, pm.ReplaceOnChange()), attributes{"auto": field(boolean, "O")}), []string{"ReplaceOnChange", "ServerOwnsWhile", "remove one"}},
	} {
		err := providerkit.CheckProvider(t.Context(), fake.Provider{Managed: providerkit.Wrap(fake.Resource{Attributes: tc.attrs}.New)})
		for _, want := range tc.want {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("want %q, got: %v", want, err)
			}
		}
	}
}
