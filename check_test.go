package providerkit_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/objectplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	pm "github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/writeonly"
)

// text declares a string attribute from letters: Required, Optional, Computed,
// Sensitive and Write-only.
func text(flags string, rules ...planmodifier.String) schema.StringAttribute {
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	return schema.StringAttribute{Required: has("R"), Optional: has("O"), Computed: has("C"), Sensitive: has("S"), WriteOnly: has("W"), PlanModifiers: rules}
}

func list(inner attributes, rules ...planmodifier.List) schema.ListNestedAttribute {
	return schema.ListNestedAttribute{Optional: true, PlanModifiers: rules, NestedObject: schema.NestedAttributeObject{Attributes: inner}}
}

func check(t *testing.T, factories ...factory) error {
	t.Helper()
	return providerkit.CheckProvider(t.Context(), fake.Provider{Managed: providerkit.Wrap(factories...)})
}

func TestCheckNamesEachMistakeAndItsFix(t *testing.T) {
	twin := func(opts ...pm.EffectiveOption) attributes {
		return attributes{"a": text("O"), "b": text("C", pm.EffectiveOf("a", opts...)), "w": text("OW"), "l": list(attributes{"n": text("O")})}
	}
	input := func(e path.Expression) attributes { return twin(pm.DependsOn(e)) }
	secret := func(opts ...pm.SecretOption) attributes {
		return attributes{"a": text("OS", pm.PreserveSecret(opts...))}
	}
	tracked := func(opts ...writeonly.TrackOption) attributes {
		return attributes{"a": text("OW", writeonly.TrackChanges("v", opts...)), "v": text("O"), "c": text("C")}
	}
	keys := func(of string) schema.Attribute {
		return schema.SetAttribute{Computed: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Set{writeonly.KeysOf(of)}}
	}
	object := func(flags string, inner attributes, rules ...planmodifier.Object) schema.Attribute {
		a := text(flags)
		return schema.SingleNestedAttribute{Optional: a.Optional, Computed: a.Computed, Sensitive: a.Sensitive, Attributes: inner, PlanModifiers: rules}
	}
	name, up := attributes{"n": text("R")}, path.MatchRelative().AtParent()

	for want, attrs := range map[string]attributes{
		`EffectiveOf on b names "a", but there is no such attribute`: {"b": text("C", pm.EffectiveOf("a"))},
		"needs an attribute that is only Computed":                   {"a": text("O"), "b": text("OC", pm.EffectiveOf("a"))},
		"names a, which a user cannot set":                           {"a": text("C"), "b": text("C", pm.EffectiveOf("a"))},
		"has another type":                                           {"a": schema.BoolAttribute{Optional: true}, "b": text("C", pm.EffectiveOf("a"))},
		"set Sensitive on the twin":                                  {"a": text("OS"), "b": text("C", pm.EffectiveOf("a"))},
		"would show the value of a":                                  {"a": object("O", attributes{"n": text("OS")}), "b": object("C", attributes{"n": text("C")}, pm.EffectiveOf("a"))},
		"sets a, as the rule on b does":                              {"a": text("O"), "b": text("C", pm.EffectiveOf("a")), "c": text("C", pm.EffectiveOf("a"))},
		"has PerKey, but a is not a map":                             twin(pm.PerKey()),
		"the request is not a number":                                twin(pm.SatisfiedByAtLeast()),
		"takes a basetypes.BoolValue where the schema holds":         twin(pm.SatisfiedBy(func(_, _ types.Bool) bool { return true })),
		"nil SatisfiedBy function":                                   twin(pm.SatisfiedBy[types.String](nil)),
		"EffectiveOf on b was given a nil option":                    twin(nil),
		"use Ignore, Warn or Fail":                                   twin(pm.OnOverride(9)),
		`depends on "z", which matches no attribute`:                 input(path.MatchRoot("z")),
		`depends on "l.n", which matches no attribute`:               input(path.MatchRoot("l").AtName("n")),
		`depends on "a[0]", which matches no attribute`:              input(path.MatchRoot("a").AtListIndex(0)),
		`depends on "<.<.a", which matches no attribute`:             input(up.AtParent().AtName("a")),
		"picks a set element by its value":                           input(path.MatchRoot("l").AtSetValue(types.StringValue("x"))),
		"is write-only, and so null in every plan":                   input(path.MatchRoot("w")),

		"PreserveSecret on a needs a Sensitive attribute": {"a": text("O", pm.PreserveSecret())},
		"CreateOnly on a needs a Sensitive attribute":     {"a": text("O", pm.CreateOnly())},
		"needs an attribute that is not Computed":         {"a": text("OCS", pm.CreateOnly())},
		"use the writeonly package":                       {"a": text("OW", pm.PreserveSecret())},
		"holds Computed or write-only attributes":         {"a": object("OS", attributes{"n": text("C")}, pm.PreserveSecret())},
		"is inside a, which the rule on a sets":           {"a": object("OS", attributes{"n": text("O", pm.PreserveSecret())}, pm.PreserveSecret())},
		"make the attribute Computed":                     secret(pm.DependsOn()),
		"PreserveSecret on a was given a nil option":      secret(nil),
		`names "flag"`:                            secret(pm.OnlyIf("flag", types.Bool.ValueBool)),
		"has a function in OnlyIf that takes":     secret(pm.OnlyIf("a", types.Bool.ValueBool)),
		"nil CheckAgainst function":               secret(pm.CheckAgainst[types.String, types.String]("a", nil)),
		"KeepSpelling on a has a nil function":    {"a": text("O", pm.KeepSpelling(nil))},
		"needs an attribute that holds strings":   {"a": schema.ListAttribute{Optional: true, ElementType: types.BoolType, PlanModifiers: []planmodifier.List{pm.KeepSpelling(strings.EqualFold)}}},
		"would rotate the secret in every update": {"a": text("CS", pm.PreserveSecret(pm.DependsOn(path.MatchRoot("v")))), "v": text("OC")},
		"needs a Computed attribute":              {"a": text("O", pm.UseStateUnlessChanged())},

		`add planmodifiers.KeyedBy("name") to the PlanModifiers of l`: {"l": list(secret())},
		"needs a nested list or set":                                  {"a": text("O", pm.KeyedBy("n"))},
		"is declared twice":                                           {"l": list(name, pm.KeyedBy("n"), pm.KeyedBy("n"))},
		"which the elements do not have":                              {"l": list(name, pm.KeyedBy("z"))},
		"is not a string, number or bool":                             {"l": list(attributes{"n": list(name)}, pm.KeyedBy("n"))},
		"which is secret":                                             {"l": list(attributes{"n": text("RS")}, pm.KeyedBy("n"))},
		"choose a key that the user sets":                             {"l": list(attributes{"n": text("C")}, pm.KeyedBy("n"))},
		"sets l.n, which is the key of its element":                   {"l": list(attributes{"n": text("R", pm.Preserve())}, pm.KeyedBy("n"))},
		"is on the NestedObject of l":                                 {"l": schema.ListNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: name, PlanModifiers: []planmodifier.Object{pm.KeyedBy("n")}}}},

		"TrackChanges on a needs a write-only attribute": {"a": text("O", writeonly.TrackChanges("v"))},
		"CreateOnly on a needs a write-only attribute":   {"a": text("O", writeonly.CreateOnly())},
		`TrackChanges on a names "v"`:                    {"a": text("OW", writeonly.TrackChanges("v"))},
		"make that an ordinary number or string":         {"a": text("OW", writeonly.TrackChanges("a"))},
		"sets v, as the rule on a does (TrackChanges)":   {"a": text("OW", writeonly.TrackChanges("v")), "b": text("OW", writeonly.TrackChanges("v", writeonly.KeepVersion())), "v": text("OC")},
		"supersedes c: make that an ordinary Optional":   tracked(writeonly.Supersedes("c")),
		`names "old"`: tracked(writeonly.Supersedes("old")),
		"TrackChanges on a was given a nil option":     tracked(nil),
		`KeysOf on k names "a"`:                        {"k": keys("a")},
		"make that a write-only map with TrackChanges": {"a": text("OW"), "k": keys("a")},
		"remove that attribute's plan modifiers":       {"a": text("OW", writeonly.TrackChanges("v")), "v": text("OC", stringplanmodifier.RequiresReplace())},
		"needs a set of strings":                       {"a": text("OW"), "k": text("C", writeonly.KeysOf("a"))},

		"RequiresReplace on b would replace the object in any update": {"a": text("O"), "b": text("C", pm.EffectiveOf("a"), stringplanmodifier.RequiresReplace())},
		"whose function is never called":                              {"a": text("OW", writeonly.TrackChanges("v"), stringplanmodifier.RequiresReplaceIf(nil, "", "")), "v": text("O")},
		"the NestedObject of l has RequiresReplace": {"l": schema.ListNestedAttribute{Optional: true, PlanModifiers: []planmodifier.List{pm.ByPosition()}, NestedObject: schema.NestedAttributeObject{
			Attributes: secret(), PlanModifiers: []planmodifier.Object{objectplanmodifier.RequiresReplace()},
		}}},

		"a is nil":                {"a": nil},
		"reserved root attribute": {"count": text("O")},
	} {
		if err := check(t, fake.Resource{Attributes: attrs}.New); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got: %v", want, err)
		}
	}
}

func TestCheckReportsNilFactories(t *testing.T) {
	err := check(t, nil, func() resource.Resource { return nil })
	if err == nil || strings.Count(err.Error(), "is nil or returns nil") != 2 {
		t.Errorf("got: %v", err)
	}
}

func TestWrapLeavesTheAuthorsSchemaAlone(t *testing.T) {
	inner := text("OS", pm.PreserveSecret())
	r := fake.Resource{Attributes: attributes{"l": list(attributes{"n": text("R"), "p": &inner}, pm.KeyedBy("n"))}}
	if err := check(t, r.New, wrap(r.New)); err != nil {
		t.Fatal(err)
	}
	if len(inner.PlanModifiers) != 1 || len(r.Attributes["l"].(schema.ListNestedAttribute).PlanModifiers) != 1 {
		t.Error("the rules were taken out of the author's own schema")
	}
}

func TestMisplacedRuleFailsSchemaLoading(t *testing.T) {
	t.Parallel()
	server := fake.Server(wrap(fake.Resource{Attributes: attributes{"a": text("O", pm.PreserveSecret())}}.New))
	clitest.Serve(t, fake.Name, server).Config(`resource "kit_thing" "x" {}`).Fails("In the resource kit_thing, PreserveSecret on a needs a Sensitive attribute", "validate")
}
