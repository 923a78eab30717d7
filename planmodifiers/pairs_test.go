package planmodifiers_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/story"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

// addsOnCreate is a server that puts a member of its own in a collection of a new
// object. An update replaces the whole collection.
func addsOnCreate(attrs attributes, name string, member any, habits ...story.Habit) *cloudtest.Cloud {
	c := api(attrs, append(habits, story.Twins(name))...)
	c.Write = func(stored, previous, _ object) {
		if members, _ := stored[name].([]any); previous == nil {
			stored[name] = append([]any{member}, members...)
		}
	}
	return c
}

func TestPerElement(t *testing.T) {
	owners := func(attrs attributes, habits ...story.Habit) *cloudtest.Cloud {
		return addsOnCreate(attrs, "owners", "me", habits...)
	}
	list, set := paired("owners", strList, pm.PerElement()), paired("owners", strSet, pm.PerElement())
	life := steps{
		{Config: `owners = ["a", "b"]`, Plans: creates, State: `owners = ["a", "b"]; effective_owners = ["a", "b", "me"]`},
		{Config: `owners = ["a"]`, Plans: updates, Changed: "owners", Server: `owners = ["a", "me"]`},
		{Console: `owners = ["x", "me", "a"]`, Plans: nothing},
		{Console: `owners = ["x", "me"]`, Plans: updates, Changed: "owners", Server: `owners = ["a", "me", "x"]`},
		{Config: `owners = ["a"]` + touched, Plans: updates, Changed: "description", Server: `owners = ["a", "me", "x"]`},
		{Config: unset, Plans: updates, Changed: "description owners", Server: `owners = ["me", "x"]`},
	}
	grant := attributes{"name": field(str, "R"), "role": field(str, "O")}
	granted := attributes{"name": field(str, "C"), "role": field(str, "C"), "since": field(str, "C")}
	grants := func(extras ...story.Extra) *cloudtest.Cloud {
		return addsOnCreate(attributes{
			"grants": story.List(grant, "O", extras...), "effective_grants": story.List(granted, "C", pm.EffectiveOf("grants", pm.PerElement())),
		}, "grants", object{"name": "me"}, story.In("grants", story.Fills(`role = "reader"; since = "now"`)))
	}
	grantsLife := steps{
		{Config: `grants = [{ name = "a" }, { name = "b", role = "admin" }]`, Plans: creates},
		{Config: `grants = [{ name = "b", role = "writer" }]`, Plans: updates, Changed: "grants", Server: `grants = [{ name = "b", role = "writer" }, { name = "me", role = "reader" }]`},
		{Config: `grants = [{ name = "b", role = "writer" }]` + touched, Plans: updates, Changed: "description"},
		{Console: `grants = [{ name = "me" }]`, Plans: updates, Changed: "grants"},
	}
	insistent := writing(api(set, story.Twins("owners")), func(o object) {
		if members, _ := o["owners"].([]any); !slices.Contains(members, "me") {
			o["owners"] = append(members, "me")
		}
	})
	sorted := story.Sorts("owners")

	story.Run(t, story.AtDepth(stories{
		"a list":  {Cloud: writing(owners(list), sorted), Steps: life},
		"a set":   {Cloud: writing(owners(set), sorted), Steps: life},
		"objects": {Cloud: grants(), Steps: grantsLife},
		"objects by a key": {Cloud: grants(pm.KeyedBy("name")), Steps: append(slices.Clone(grantsLife), story.Step{
			Console: `grants = [{ name = "me" }, { name = "b", role = "admin" }]`, Plans: updates, Server: `grants = [{ name = "b", role = "writer" }, { name = "me", role = "reader" }]`,
		})},
		"respelled": {Cloud: owners(and(list, attributes{"owners": field(strList, "O", anyCase)}), lowers("owners")), Steps: steps{
			{Config: `owners = ["A", "B"]`, Plans: creates},
			{Config: `owners = ["A"]`, Plans: updates, Sent: `owners = ["A", "me"]`},
		}},
		"reordered, and unknown": {Cloud: owners(list), Steps: steps{
			{Config: "owners = " + story.Late(`["a", "b"]`), Plans: creates},
			{Config: `owners = ["b", "a"]`, Plans: updates, Changed: "-"},
			{Config: `owners = ["b", ` + story.Late(`"c"`) + "]", Plans: updates, Server: `owners = ["b", "c", "me"]`},
			{Config: "owners = []", Plans: updates, Changed: "owners", Server: `owners = ["me"]`},
		}},
		"imported": {Cloud: owners(and(list, attributes{"owners": field(strList, "R")})), Steps: steps{
			{Config: `owners = ["a"]`, Seed: `owners = ["a", "x"]`, Plans: updates, Changed: "-", Server: `owners = ["a", "me", "x"]`},
			{Config: `owners = ["b"]`, Crash: true, Plans: updates, Server: `owners = ["b", "me", "x"]`},
		}},
		"older than its twin": {Cloud: owners(list), Steps: steps{
			{Config: `owners = ["a", "b"]`, Old: true, Plans: creates},
			{Config: `owners = ["a"]`, Plans: updates, Server: `owners = ["a", "me"]`},
		}},
		"an addition that fails and is undone": {Cloud: owners(list), Steps: steps{
			{Config: `owners = ["a"]`, Plans: creates},
			{Config: `owners = ["a", "b"]`, Fault: cloudtest.AfterWrite, Plans: updates},
			{Config: `owners = ["a"]`, Plans: updates, Server: `owners = ["a", "me"]`},
		}},
		"a removal that fails": {Cloud: owners(list), Steps: steps{
			{Config: `owners = ["a", "b"]`, Plans: creates},
			{Config: `owners = ["a"]`, Fault: cloudtest.BeforeWrite | cloudtest.SavedPlan, Plans: updates},
			{Plans: updates, Server: `owners = ["a", "me"]`},
		}},
		"a member that the server insists on": {Cloud: insistent, Steps: steps{
			{Config: `owners = ["a", "me"]`, Plans: creates},
			{Config: `owners = ["a"]`, Plans: updates, Says: noEffect},
		}},
		"Optional and Computed": {Cloud: owners(and(list, attributes{"owners": field(strList, "OC")})), Steps: steps{
			{Config: unset, Plans: creates, State: "owners = null"},
			{Config: `owners = ["a"]`, Plans: updates, Server: `owners = ["a", "me"]`},
			{Config: `owners = ["a"]` + touched, Plans: updates, Server: `owners = ["a", "me"]`},
		}},
	}))
}

func TestServerOwnsWhile(t *testing.T) {
	owned := pm.ServerOwnsWhile("autoscale", types.Bool.ValueBool)
	pool := func(more attributes, opts ...pm.EffectiveOption) *cloudtest.Cloud {
		return api(and(paired("nodes", num, append(opts, owned)...), attributes{"autoscale": field(boolean, "O")}, more), story.Twins("nodes"))
	}
	const on, off = "nodes = 3; autoscale = true", "nodes = 3; autoscale = false"
	life := steps{
		{Config: on, Plans: creates, Sent: "nodes = 3"},
		{Console: "nodes = 7", Plans: nothing, State: "nodes = 3; effective_nodes = 7"},
		{Config: on + touched, Console: "nodes = 1", Plans: updates, Changed: "description", Server: "nodes = 1"},
		{Config: off + touched, Plans: updates, Changed: "autoscale nodes", Server: "nodes = 3", State: "effective_nodes = 3"},
		{Console: "nodes = 5", Plans: updates, Changed: "nodes", Server: "nodes = 3"},
	}
	spec, chosen := attributes{"size": field(str, "O"), "disk": field(num, "OC")}, attributes{"size": field(str, "C"), "disk": field(num, "C")}

	story.Run(t, story.AtDepth(stories{
		"scaled either way":    {Cloud: pool(nil), Steps: life},
		"with declared inputs": {Cloud: pool(nil, pm.DependsOn()), Steps: life},
		"a flag that is left out when false": {Cloud: api(pool(attributes{"autoscale": field(boolean, "O", pm.KeepDefault(types.BoolValue(false)))}).Attributes,
			story.OmitsDefaults("autoscale = false"), story.Twins("nodes")), Steps: life},
		"a flag that is never returned": {Cloud: api(pool(attributes{"autoscale": field(boolean, "O", pm.Preserve())}).Attributes, story.Omits("autoscale"), story.Twins("nodes")), Steps: life},
		"a flag that is removed": {Cloud: pool(attributes{"autoscale": field(boolean, "OC", booldefault.StaticBool(false))}), Steps: steps{
			{Config: on, Plans: creates},
			{Config: "nodes = 3", Console: "nodes = 7", Plans: updates, Server: off},
		}},
		"a size that may move before the apply": {Cloud: pool(nil), Steps: steps{
			{Config: on, Plans: creates},
			{Config: off, Plans: updates, Changed: "autoscale nodes"},
		}},
		"an edit meanwhile": {Cloud: pool(nil), Steps: steps{
			{Config: on, Plans: creates},
			{Config: "nodes = 4; autoscale = true", Console: "nodes = 7", Plans: updates, Says: noEffect, Changed: "-", Server: "nodes = 7"},
			{Config: "nodes = 4; autoscale = " + story.Late("false"), Plans: updates, Server: "nodes = 4"},
			{Config: "nodes = 5; autoscale = true", Plans: updates, Server: "nodes = 5"},
		}},
		"an edit that is sent": {Cloud: pool(nil, pm.SendEdits()), Steps: steps{
			{Config: on, Plans: creates},
			{Config: "nodes = 4; autoscale = true", Console: "nodes = 7", Plans: updates, Changed: "nodes", Server: "nodes = 4"},
		}},
		"switched outside": {Cloud: pool(nil), Steps: steps{
			{Config: off, Plans: creates},
			{Console: "nodes = 7; autoscale = true", Plans: updates, Changed: "autoscale nodes", Server: off},
			{Config: on, Plans: updates},
			{Console: "nodes = 7", Plans: nothing},
			{Config: off, Console: "autoscale = false", Plans: updates, Changed: "nodes", Server: off},
		}},
		"a failure to switch it off": {Cloud: pool(nil), Steps: steps{
			{Config: on, Plans: creates},
			{Config: off, Console: "nodes = 7", Fault: cloudtest.BeforeWrite | cloudtest.SavedPlan, Plans: updates},
			{Plans: updates, Server: off},
		}},
		"imported, moved and crashed": {Cloud: pool(nil), Steps: steps{
			{Config: on, Seed: "nodes = 7; autoscale = true", Plans: updates, Changed: "-", Server: "nodes = 7"},
			{Move: true, Console: "nodes = 8", Plans: nothing},
			{Config: off, Crash: true, Plans: updates, Server: off},
		}},
		"older than its twin": {Cloud: pool(nil), Steps: steps{
			{Config: on, Old: true, Plans: creates},
			{Config: on + touched, Console: "nodes = 7", Plans: updates, Server: "nodes = 7"},
		}},
		"a request that is left unset": {Cloud: patching(writing(pool(attributes{"nodes": field(num, "OC")}), story.Fills("nodes = 2")), "nodes"), Steps: steps{
			{Config: "autoscale = true", Plans: creates, State: "nodes = 2"},
			{Config: "autoscale = true" + touched, Console: "nodes = 7", Plans: updates, Changed: "description", Server: "nodes = 7"},
			{Config: off, Plans: updates, Server: off},
		}},
		"a request that is left unset, and a PUT": {Cloud: writing(pool(nil), story.Fills("nodes = 2")), Steps: steps{
			{Config: "autoscale = true", Plans: creates},
			{Config: "autoscale = true" + touched, Console: "nodes = 7", Plans: updates, Changed: "description", Server: "nodes = 7"},
		}},
		"an object, by a mode further in": {Cloud: writing(api(attributes{
			"scaling": story.Single(attributes{"mode": field(str, "O")}, "O"), "spec": story.Single(spec, "O"),
			"effective_spec": story.Single(chosen, "C", pm.EffectiveOf("spec", pm.ServerOwnsWhile("scaling.mode", func(mode types.String) bool { return mode.ValueString() == "auto" }))),
		}, story.Twins("spec")), story.In("spec", story.Fills("disk = 10"))), Steps: steps{
			{Config: `spec = { size = "M10" }; scaling = { mode = "auto" }`, Plans: creates},
			{Config: `spec = { size = "M10" }; scaling = { mode = "auto" }` + touched, Console: `spec = { size = "M30", disk = 40 }`, Plans: updates,
				Changed: "description", Server: `spec = { size = "M30", disk = 40 }`},
			{Config: `spec = { size = "M10" }` + touched, Plans: updates, Changed: "scaling spec", Sent: `spec = { size = "M10" }`},
		}},
	}))
}

// grows is a disk that is rounded up to a multiple of 8, and refuses to shrink unless it can.
func grows(shrinks bool, opts ...pm.EffectiveOption) *cloudtest.Cloud {
	c := api(paired("size", num, append(opts, pm.SatisfiedByAtLeast())...), story.Twins("size"))
	c.Write = func(stored, previous, _ object) {
		size, _ := stored["size"].(float64)
		if had, _ := previous["size"].(float64); !shrinks {
			size = max(size, had)
		}
		stored["size"] = 8 * math.Ceil(size/8)
	}
	return c
}

func TestEditThatHasNoEffectIsAWarning(t *testing.T) {
	subset := pm.SatisfiedBy(func(requested, effective types.Set) bool {
		return !slices.ContainsFunc(requested.Elements(), func(want attr.Value) bool { return !slices.ContainsFunc(effective.Elements(), want.Equal) })
	})
	completes := story.Respells(func(v string) string { return strings.TrimSuffix(v, ".35") + ".35" }, "version")

	story.Run(t, story.AtDepth(stories{
		"a size": {Cloud: grows(false), Steps: steps{
			{Config: "size = 500", Plans: creates, State: "effective_size = 504"},
			{Config: "size = 502", Plans: updates, Changed: "-"},
			{Config: "size = 100", Plans: updates, Says: noEffect, Changed: "-", Sent: "size = 504"},
			{Config: "size = 100" + touched, Plans: updates},
			{Config: "size = " + story.Late("50"), Plans: updates, Says: noEffect},
			{Config: "size = 40", Crash: true, Plans: updates, Says: noEffect},
		}},
		"a subset": {Cloud: addsOnCreate(paired("owners", strSet, subset), "owners", "me"), Steps: steps{
			{Config: `owners = ["a", "b"]`, Plans: creates},
			{Config: `owners = ["a", "b", "me"]`, Plans: updates},
			{Config: `owners = ["a"]`, Plans: updates, Says: noEffect},
			{Config: `owners = []`, Plans: updates, Says: noEffect},
		}},
		"a version": {Cloud: api(paired("version", str, pm.SatisfiedByVersionPrefix()), completes, story.Twins("version")), Steps: steps{
			{Config: `version = "8.0.35"`, Plans: creates},
			{Config: `version = "8.0"`, Plans: updates, Changed: "-"},
			{Config: `version = "8.4"`, Plans: updates, Changed: "version"},
		}},
		"one entry of a map": {Cloud: api(paired("quotas", types.MapType{ElemType: num}, pm.PerKey(), pm.SatisfiedByAtLeast()), story.Twins("quotas")), Steps: steps{
			{Config: "quotas = { a = 500, b = 1 }", Plans: creates},
			{Config: "quotas = { a = 100, b = 2 }", Plans: updates, Says: noEffect, Sent: "quotas = { a = 500, b = 2 }"},
		}},
		"a size that cannot change": {Cloud: grows(false, pm.ReplaceOnChange()), Steps: steps{
			{Config: "size = 500", Plans: creates},
			{Config: "size = 100", Plans: updates, Says: noEffect},
			{Config: "size = 600", Plans: replaces},
		}},
		"a member that cannot be removed": {Cloud: addsOnCreate(paired("owners", strSet, pm.PerElement(), pm.ReplaceOnChange()), "owners", "me"), Steps: steps{
			{Config: `owners = ["a", "b"]`, Plans: creates},
			{Config: `owners = ["a"]`, Plans: updates, Says: noEffect},
			{Config: `owners = ["a", "c"]`, Plans: replaces},
		}},
		"a deliberate downsize": {Cloud: grows(true, pm.SendEdits()), Steps: steps{
			{Config: "size = 500", Plans: creates},
			{Config: "size = 500" + touched, Console: "size = 800", Plans: updates, Changed: "description", Sent: "size = 800"},
			{Config: "size = 100" + touched, Plans: updates, Changed: "size", Server: "size = 104"},
		}},
		"a downsize that the server ignores": {Cloud: grows(false, pm.SendEdits()), Steps: steps{
			{Config: "size = 500", Plans: creates},
			{Config: "size = 100", Plans: updates, Says: noEffect, Sent: "size = 100"},
		}},
		"a downsize that fails": {Cloud: grows(true, pm.SendEdits()), Steps: steps{
			{Config: "size = 500", Plans: creates},
			{Config: "size = 100", Fault: cloudtest.BeforeWrite | cloudtest.SavedPlan, Plans: updates},
			{Plans: updates, Server: "size = 104"},
		}},
		"a downsize that replaces": {Cloud: grows(false, pm.SendEdits(), pm.ReplaceOnChange()), Steps: steps{
			{Config: "size = 500", Plans: creates},
			{Config: "size = 502", Plans: updates},
			{Config: "size = 100", Plans: replaces},
		}},
		"no downsize by import": {Cloud: grows(true, pm.SendEdits()), Steps: steps{
			{Config: "size = 100", Seed: "size = 800", Plans: updates, Server: "size = 800"},
		}},
		"no replacement by import": {Cloud: grows(false, pm.ReplaceOnChange()), Steps: steps{
			{Config: "size = " + story.Late("100"), Seed: "size = 800", Plans: updates},
		}},
	}))
}

func TestNullTwinIsABaseline(t *testing.T) {
	scopes := func(opts ...pm.EffectiveOption) *cloudtest.Cloud {
		return api(paired("scopes", strList, opts...), story.OmitsEmpty, story.Twins("scopes"))
	}
	const none, granted = "scopes = []", `scopes = ["admin"]`
	story.Run(t, story.AtDepth(stories{
		"created": {Cloud: scopes(), Steps: steps{
			{Config: none, Plans: creates, State: "effective_scopes = null"},
			{Console: granted, Plans: updates, Server: none},
			{Console: granted, Crash: true, Plans: updates, Server: none},
			{Console: granted, Move: true, Plans: updates, Server: none},
		}},
		"imported": {Cloud: scopes(), Steps: steps{
			{Config: none, Seed: none, Plans: updates},
			{Console: granted, Plans: updates, Server: none},
		}},
		"older than its twin": {Cloud: scopes(), Steps: steps{
			{Config: none, Old: true, Plans: creates},
			{Plans: nothing},
			{Console: granted, Plans: updates, Server: none},
		}},
		"fixed at creation": {Cloud: scopes(pm.ReplaceOnChange()), Steps: steps{
			{Config: none, Plans: creates},
			{Console: granted, Plans: replaces},
		}},
		"a request that the server dropped": {Cloud: writing(api(paired("tier", str), story.Twins("tier")), story.OmitsDefaults(`tier = "free"`)), Steps: steps{
			{Config: `tier = "free"`, Plans: creates, Says: overridden},
			{Console: `tier = "gold"`, Plans: updates, Says: overridden, Server: "tier = null"},
		}},
	}))
}

func TestNoFalseOverride(t *testing.T) {
	target := objectOf(fieldTypes{"host": str, "port": num})
	oneWay := schema.StringAttribute{CustomType: suffixedType{}}
	user := attributes{
		"name":     schema.StringAttribute{Required: true, CustomType: foldedType{}},
		"password": field(str, "OS", pm.PreserveSecret(pm.OmitUnchanged())),
	}
	const users = `users = [{ name = "Zed", password = "pz" }, { name = "Alice", password = "pa" }]`
	keyed := func(users schema.Attribute) story.Story {
		return story.Story{Cloud: api(attributes{"users": users}, story.In("users", story.All(lowers("name"), story.Masks("password"))), story.Sorts("users"))}
	}
	respelledKey := func(s story.Story) story.Story {
		s.Steps = steps{
			{Config: users, Plans: creates},
			{Config: users + touched, Plans: updates, Changed: "description"},
			{Config: `users = [{ name = "Alice", password = "pa" }]`, Plans: updates, Sent: `users = [{ name = "Alice" }]`},
			{Reimport: true, Plans: updates},
		}
		return s
	}
	spelled := and(user, attributes{"name": field(str, "R", anyCase)})

	story.Run(t, story.AtDepth(stories{
		"[] answered as null inside an object": {Cloud: api(paired("spec", objectOf(fieldTypes{"name": str, "tags": strList})), story.In("spec", story.OmitsEmpty), story.Twins("spec")), Steps: steps{
			{Config: `spec = { name = "a", tags = [] }`, Plans: creates},
			{Console: `spec = { name = "a", tags = ["x"] }`, Plans: updates, Server: `spec = { name = "a", tags = [] }`},
		}},
		"an object that asks for nothing, answered as null": {Cloud: api(paired("spec", objectOf(fieldTypes{"name": str, "tags": strList})), story.Deep(story.OmitsEmpty), story.Twins("spec")), Steps: steps{
			{Config: `spec = { name = null, tags = [] }`, Plans: creates},
			{Console: `spec = { tags = ["x"] }`, Plans: updates},
		}},
		"a map's null entry": {Cloud: api(paired("labels", strMap), story.Twins("labels")), Steps: steps{
			{Config: `labels = { a = "1", b = null }`, Plans: creates},
			{Console: `labels = { a = "1", b = "2" }`, Plans: updates},
		}},
		"a set whose elements fit more than one": {Cloud: api(paired("targets", types.SetType{ElemType: target}), story.In("targets", story.Fills("port = 80")), story.Sorts("targets"), story.Twins("targets")), Steps: steps{
			{Config: `targets = [{ host = "a", port = null }, { host = "a", port = 443 }]`, Plans: creates},
			{Console: `targets = [{ host = "a", port = 80 }, { host = "a", port = 81 }]`, Plans: updates},
		}},
		"semantic equality that is one-way": {Cloud: api(attributes{"zone": story.With(oneWay, "O"), "effective_zone": story.With(oneWay, "C", pm.EffectiveOf("zone"))},
			story.Respells(func(s string) string { return s + "." }, "zone"), story.Twins("zone")), Steps: steps{
			{Config: `zone = "a"`, Plans: creates},
			{Console: `zone = "b"`, Plans: updates, Server: `zone = "a"`},
		}},
		"a key of a custom type in a list": respelledKey(keyed(story.List(user, "O", pm.KeyedBy("name")))),
		"a key of a custom type in a set":  respelledKey(keyed(story.Set(user, "O", pm.KeyedBy("name")))),
		"a respelled key in a list":        respelledKey(keyed(story.List(spelled, "O", pm.KeyedBy("name")))),
		"a respelled key in a set":         respelledKey(keyed(story.Set(spelled, "O", pm.KeyedBy("name")))),
	}))
}
