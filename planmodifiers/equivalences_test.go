package planmodifiers_test

import (
	"math/big"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/story"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

func TestKeepEmpty(t *testing.T) {
	inner := attributes{"s": field(str, "O"), "l": field(strList, "O")}
	everyType := attributes{
		"s": field(str, "O", keepEmpty), "l": field(strList, "O", keepEmpty), "t": field(strSet, "O", keepEmpty), "m": field(strMap, "O", keepEmpty),
		"o":  field(objectOf(fieldTypes{"s": str, "l": strList}), "O", keepEmpty),
		"no": story.Single(inner, "O", keepEmpty), "nl": story.List(inner, "O", keepEmpty), "nt": story.Set(inner, "O", keepEmpty), "nm": story.Map(inner, "O", keepEmpty),
	}
	const (
		empty = `s = ""; l = []; t = []; m = {}; o = { s = "", l = [] }; no = { s = "" }; nl = []; nt = []; nm = {}`
		null  = `s = null; l = null; t = null; m = null; o = null; no = null; nl = null; nt = null; nm = null`
		full  = `s = "x"; l = ["x"]; t = ["x"]; m = { k = "" }; o = { s = "x", l = ["x"] }; no = { s = "x" }; nl = [{ s = "x" }]; nt = [{ s = "x" }]; nm = { k = { s = "x" } }`
		all   = "l m nl nm no nt o s t"
	)
	inside := func(rule pm.Rule) attributes {
		element := and(inner, attributes{"name": field(str, "R"), "status": field(str, "C")})
		return attributes{"list": story.List(element, "O", rule), "set": story.Set(element, "O", rule), "map": story.Map(element, "O", rule)}
	}
	const elements = `[{ name = "a", s = "" }, { name = "b", l = [] }]`
	const mixed = "list = " + elements + "; set = " + elements + `; map = { k = { name = "a", s = "" } }`
	inEach := func(habit story.Habit) story.Habit {
		return story.All(story.In("list", habit), story.In("set", habit), story.In("map", story.In("k", habit)))
	}
	moves := 0.0
	restless := func(o object) { moves++; o["status"] = big.NewFloat(moves).String() }

	story.Run(t, story.AtDepth(stories{
		"empty answered as null": {Cloud: api(everyType, story.In("o", story.OmitsEmpty), story.In("no", story.OmitsEmpty), story.OmitsEmpty), Steps: steps{
			{Config: empty, Plans: creates, State: empty},
			{Console: full, Plans: updates, Changed: "l m nl nm no.s nt o s t", State: empty},
			{Config: unset, Plans: updates, Changed: "-", State: null},
			{Config: full, Plans: updates, Changed: all},
			{Console: null, Plans: updates, Changed: all, Sent: full},
		}},
		"null answered as empty": {Cloud: api(everyType, story.Fills(empty)), Steps: steps{
			{Config: unset, Plans: creates, State: null},
			{Console: full, Plans: updates, Changed: all, State: null},
			{Reimport: true, Plans: nothing, State: null},
			{Config: empty, Plans: updates, Changed: "-", State: empty},
			{Crash: true, Plans: nothing, State: empty},
		}},
		"inside elements that have no key": {Cloud: api(inside(keepEmpty), inEach(story.OmitsEmpty), inEach(story.Fills(`status = "up"`))), Steps: steps{
			{Config: mixed, Plans: creates},
			{Console: `list = [{ name = "a", s = "x" }, { name = "b" }]`, Plans: updates, Changed: "list",
				Read: `list = [{ name = "a", s = "x", status = "up" }, { name = "b", l = [], status = "up" }]`},
			{Console: `set = [{ name = "a" }]`, Plans: updates, Changed: "set"},
		}},
		"inside elements whose Computed values move": {Cloud: api(inside(keepEmpty), inEach(story.OmitsEmpty), inEach(restless)), Steps: steps{
			{Config: mixed, Plans: creates},
		}},
		"filled in inside elements": {Cloud: api(inside(keepEmpty), inEach(story.Fills(`s = ""; l = []; status = "up"`))), Steps: steps{
			{Config: mixed, Plans: creates},
			{Config: mixed + touched, Plans: updates, Changed: "description"},
		}},
		"blocks": {Cloud: &cloudtest.Cloud{
			Blocks: map[string]schema.Block{
				"one": story.With(schema.SingleNestedBlock{Attributes: inner}, "", keepEmpty), "list": story.ListBlock(inner, keepEmpty), "set": story.SetBlock(inner, keepEmpty),
			},
			Answer: story.All(story.OmitsEmpty, story.Fills(`one = {}`), story.In("one", story.Fills(`s = ""`)), inEach(story.Fills(`l = []`))),
		}, Steps: steps{
			{Config: unset, Plans: creates, State: "one = null; list = []; set = []"},
			{Config: `one {}; list { s = "x" }; set { s = "x" }`, Plans: updates, Changed: "list set"},
			{Console: `one = { s = "x" }; list = []`, Plans: updates, Changed: "list one.s"},
		}},
		"a map's null entry": {Cloud: api(attributes{"m": field(strMap, "O", keepEmpty)}), Steps: steps{
			{Config: `m = { a = null, b = "" }`, Plans: creates},
			{Console: `m = { a = "", b = "" }`, Plans: nothing},
			{Console: `m = {}`, Plans: updates, Changed: "m"},
		}},
		"dynamic": {NotIn: story.Anything, Cloud: api(attributes{"d": field(types.DynamicType, "O", keepEmpty)}, story.OmitsEmpty), Steps: steps{
			{Config: `d = ""`, Plans: creates},
			{Config: `d = []`, Plans: nothing},
			{Console: `d = "x"`, Plans: updates, Changed: "d"},
		}},
		"Required, Computed and with a Default": {Cloud: api(attributes{
			"r": field(strList, "R", keepEmpty), "c": field(str, "OC", keepEmpty), "d": field(str, "OC", keepEmpty, stringdefault.StaticString("")),
		}, story.OmitsEmpty), Steps: steps{
			{Config: `r = []`, Seed: "r = []", Plans: nothing, State: `r = []; c = null; d = ""`},
			{Config: `r = []; c = ""`, Plans: updates, Changed: "-"},
			{Console: `r = ["x"]; c = "x"; d = "x"`, Plans: updates, Changed: "c d r"},
		}},
		"made by an older release, and moved": {Cloud: api(everyType, story.OmitsEmpty), Steps: steps{
			{Config: empty, Old: true, Plans: creates},
			{Move: true, Plans: nothing, State: empty},
		}},
		"unknown at plan": {Cloud: api(attributes{"s": field(str, "O", keepEmpty), "l": field(strList, "O", keepEmpty)}, story.OmitsEmpty), Steps: steps{
			{Config: "s = " + story.Late(`""`), Plans: creates},
			{Config: "s = " + story.Late("null") + "; l = " + story.Late("[]"), Plans: updates, Changed: "-"},
		}},
		"beside a value that is unknown, and proves the same": {Cloud: api(attributes{
			"nested": story.Single(inner, "O", keepEmpty), "flat": field(objectOf(fieldTypes{"s": str, "l": strList}), "O", keepEmpty),
		}), Steps: steps{
			{Config: `nested = { s = "x" }; flat = { s = "x", l = null }`, Plans: creates},
			{Config: "nested = { s = " + story.Late(`"x"`) + ", l = [] }; flat = { s = " + story.Late(`"x"`) + ", l = [] }", Plans: updates, Changed: "-"},
		}},
		"beside RequiresReplace": {NotIn: "set", Cloud: api(attributes{
			"s": field(str, "O", stringplanmodifier.RequiresReplace(), keepEmpty), "l": field(strList, "O", keepEmpty, listplanmodifier.RequiresReplace()),
		}, story.Fills(`s = ""`), story.Omits("l")), Steps: steps{
			{Config: `s = ""; l = []`, Seed: unset, Plans: updates, Changed: "-"},
			{Config: unset, Plans: updates, Changed: "-"},
			{Config: `s = "x"`, Plans: replaces},
		}},
	}))
}

func TestKeepDefault(t *testing.T) {
	everyType := attributes{}
	for name, v := range map[string]attr.Value{
		"age": types.Int64Value(60), "zero": types.Int32Value(0), "f64": types.Float64Value(0.1), "f32": types.Float32Value(0.5),
		"n": types.NumberValue(big.NewFloat(1.5)), "off": types.BoolValue(false), "s": types.StringValue("tcp"),
		"l": types.ListValueMust(str, []attr.Value{types.StringValue("a")}), "t": types.SetValueMust(str, []attr.Value{types.StringValue("a")}),
		"m": types.MapValueMust(str, map[string]attr.Value{"k": types.StringValue("a")}),
		"o": types.ObjectValueMust(fieldTypes{"k": str}, map[string]attr.Value{"k": types.StringValue("a")}),
	} {
		everyType[name] = field(v.Type(t.Context()), "O", pm.KeepDefault(v))
	}
	const (
		defaults = `age = 60; zero = 0; f64 = 0.1; f32 = 0.5; n = 1.5; off = false; s = "tcp"; l = ["a"]; t = ["a"]; m = { k = "a" }; o = { k = "a" }`
		others   = `age = 0; zero = 1; f64 = 0.25; f32 = 1; n = 2; off = true; s = ""; l = []; t = ["b"]; m = {}; o = { k = "b" }`
		null     = `age = null; zero = null; f64 = null; f32 = null; n = null; off = null; s = null; l = null; t = null; m = null; o = null`
		all      = "age f32 f64 l m n o off s t zero"
	)
	sixty, tcp := pm.KeepDefault(types.Int64Value(60)), pm.KeepDefault(types.StringValue("tcp"))
	rule := attributes{"port": field(num, "R"), "age": field(num, "O", sixty)}
	const rules = `[{ port = 2 }, { port = 1, age = 60 }]`

	story.Run(t, story.AtDepth(stories{
		"left out": {Cloud: api(everyType, story.OmitsDefaults(defaults)), Steps: steps{
			{Config: defaults, Plans: creates, State: defaults},
			{Console: others, Plans: updates, Changed: all, Sent: defaults},
			{Config: others, Plans: updates, Changed: all},
			{Console: defaults, Plans: updates, Changed: all, Sent: others},
		}},
		"filled in": {Cloud: api(everyType, story.Fills(defaults)), Steps: steps{
			{Config: unset, Plans: creates, Sent: null, State: null},
			{Console: others, Plans: updates, Changed: all, State: null},
			{Reimport: true, Plans: nothing},
			{Config: defaults, Plans: updates, Changed: "-"},
			{Move: true, Plans: nothing, State: defaults},
		}},
		"in lists and sets with no key": {Cloud: api(attributes{"list": story.List(rule, "O"), "set": story.Set(rule, "O")},
			story.In("list", story.Fills("age = 60")), story.In("set", story.OmitsDefaults("age = 60"))), Steps: steps{
			{Config: "list = " + rules + "; set = " + rules, Plans: creates, State: "list = " + rules},
			{Console: `list = [{ port = 2, age = 9 }, { port = 1 }]; set = [{ port = 2 }, { port = 1, age = 9 }]`, Plans: updates, Changed: "list set"},
		}},
		"with KeepEmpty and KeepSpelling": {Cloud: api(attributes{"s": field(str, "O", tcp, keepEmpty, anyCase)}, story.OmitsEmpty, story.Fills(`s = "TCP"`)), Steps: steps{
			{Config: `s = ""`, Plans: creates},
			{Config: `s = "Tcp"`, Plans: nothing},
			{Console: `s = "udp"`, Plans: updates, Changed: "s"},
		}},
		"Required, and with a Default": {Cloud: api(attributes{"r": field(num, "R", sixty), "d": field(num, "OC", sixty, int64default.StaticInt64(60))},
			story.OmitsDefaults("r = 60; d = 60")), Steps: steps{
			{Config: "r = 60", Seed: "r = 60", Plans: nothing, State: "r = 60; d = 60"},
			{Config: "r = 1; d = 1", Plans: updates},
			{Console: "r = 60; d = 60", Plans: updates, Changed: "d r"},
		}},
		"as a request": {Cloud: api(and(paired("age", num), attributes{"age": field(num, "O", sixty)}), story.OmitsDefaults("age = 60"), story.Twins("age")), Steps: steps{
			{Config: "age = 60", Plans: creates, State: "age = 60; effective_age = null"},
			{Console: "age = 9", Plans: updates, Changed: "age", Sent: "age = 60"},
		}},
	}))
}

func TestKeepOrder(t *testing.T) {
	anyOrder := pm.KeepOrder()
	rule := attributes{"name": field(str, "R"), "ports": field(strList, "O"), "status": field(str, "C")}
	const rules = `rules = [{ name = "z", ports = ["2", "1"] }, { name = "b" }]`
	user := attributes{"name": field(str, "R"), "role": field(str, "O"), "password": field(str, "OS", pm.PreserveSecret())}
	const users = `users = [{ name = "z", password = "pz" }, { name = "b", password = "pb" }]`

	story.Run(t, story.AtDepth(stories{
		"sorted": {Cloud: api(attributes{"ids": field(strList, "O", anyOrder), "n": field(types.ListType{ElemType: num}, "O", anyOrder)}, story.Sorts("ids", "n")), Steps: steps{
			{Config: `ids = ["z", "b"]; n = [3, 1, 3]`, Plans: creates, State: `ids = ["z", "b"]; n = [3, 1, 3]`},
			{Console: `ids = ["a", "b", "z"]; n = [1, 1, 3]`, Plans: updates, Changed: "ids n", Read: `ids = ["z", "b", "a"]`},
			{Config: `ids = ["b", "z"]; n = [1, 3, 3]`, Plans: nothing},
			{Config: `ids = ["z", ` + story.Late(`"c"`) + `, "b"]; n = [3, 1]`, Plans: updates, Changed: "ids n", State: `ids = ["z", "c", "b"]`},
			{Config: `ids = ["z", "c", "b"]; n = [3, 1]`, Reimport: true, Plans: nothing},
		}},
		"with KeepSpelling and KeepEmpty": {Cloud: api(attributes{"ids": field(strList, "O", anyOrder, anyCase, keepEmpty)}, lowers("ids"), story.Sorts("ids"), story.OmitsEmpty), Steps: steps{
			{Config: `ids = ["Z", "b"]`, Old: true, Plans: creates},
			{Console: `ids = ["z"]`, Plans: updates, Read: `ids = ["Z"]`},
			{Config: `ids = []`, Plans: updates, Changed: "ids"},
		}},
		"in a map": {Cloud: api(attributes{"m": field(types.MapType{ElemType: strList}, "O", anyOrder)}, story.In("m", story.Sorts("k"))), Steps: steps{
			{Config: `m = { k = ["z", "b"] }`, Plans: creates},
			{Console: `m = { k = ["b"] }`, Plans: updates},
		}},
		"objects with Computed values": {Cloud: writing(api(attributes{"rules": story.List(rule, "O", anyOrder)}, story.Sorts("rules")), story.In("rules", story.Fills(`status = "new"`))), Steps: steps{
			{Config: rules, Plans: creates},
			{Console: `rules = [{ name = "z", ports = ["2", "1"], status = "up" }, { name = "b", status = "new" }]`, Plans: nothing},
			{Console: `rules = [{ name = "z", ports = ["1", "2"] }, { name = "b" }]`, Plans: updates, Changed: "rules"},
			{Reimport: true, Plans: updates, Changed: "-"},
		}},
		"blocks": {Cloud: &cloudtest.Cloud{Blocks: map[string]schema.Block{"rules": story.ListBlock(attributes{"name": field(str, "R"), "note": field(str, "O")}, anyOrder)}, Answer: story.Sorts("rules")}, Steps: steps{
			{Config: `rules { name = "z"; note = "n" }; rules { name = "b" }`, Plans: creates},
			{Reimport: true, Plans: updates, Changed: "-"},
			{Console: `rules = [{ name = "b" }]`, Plans: updates, Changed: "rules"},
		}},
		"around secrets": {Cloud: api(attributes{"users": story.List(user, "O", anyOrder, pm.ByPosition())}, story.In("users", story.Masks("password")), story.Sorts("users")), Steps: steps{
			{Config: users, Plans: creates, State: users},
			{Console: `users = [{ name = "z", role = "admin" }, { name = "b" }]`, Plans: updates,
				Read: `users = [{ name = "z", role = "admin", password = "pz" }, { name = "b", password = "pb" }]`},
		}},
		"as a request": {Cloud: api(and(paired("ids", strList), attributes{"ids": field(strList, "O", anyOrder)}), story.Sorts("ids"), story.Twins("ids")), Steps: steps{
			{Config: `ids = ["z", "b"]`, Plans: creates, State: `ids = ["z", "b"]; effective_ids = ["b", "z"]`},
			{Console: `ids = ["b", "c", "z"]`, Plans: updates, Read: `ids = ["z", "b", "c"]`, Changed: "ids"},
		}},
		"beside RequiresReplace": {NotIn: "set", Cloud: api(attributes{"ids": field(strList, "O", anyOrder, listplanmodifier.RequiresReplace())}, story.Sorts("ids")), Steps: steps{
			{Config: `ids = ["z", "b"]`, Seed: `ids = ["z", "b"]`, Plans: nothing},
			{Config: `ids = ["z", "b"]` + touched, Plans: updates, Changed: "description"},
			{Config: `ids = ["z"]`, Plans: replaces},
		}},
	}))
}

func TestKeepSpellingCombines(t *testing.T) {
	policy := pm.KeepSpelling(pm.JSON{AnyOrder: true, OneAsArray: true, ServerKeys: true}.Equal)
	rewrites := story.Respells(func(s string) string {
		if s == `{"Action":["put","get"],"On":["x"]}` {
			return `{"Action":["get","put"],"On":"x","Sid":"1"}`
		}
		return s
	}, "policy")
	const written = `policy = jsonencode({Action = ["put", "get"], On = ["x"]})`

	story.Run(t, story.AtDepth(stories{
		"JSON": {Cloud: api(attributes{"policy": field(str, "O", policy)}, rewrites), Steps: steps{
			{Config: written, Plans: creates},
			{Config: `policy = jsonencode({Action = ["get", "put"], On = "x"})`, Plans: nothing},
			{Config: `policy = jsonencode({Action = ["put", "get"]})`, Plans: updates, Changed: "policy"},
			{Config: written, Plans: updates, Changed: "policy"},
			{Console: `policy = "{\"Action\":\"get\",\"On\":\"x\"}"`, Plans: updates, Changed: "policy"},
		}},
		"JSON beside a Computed value": {Cloud: api(attributes{"rules": story.List(attributes{"policy": field(str, "O", policy), "serial": field(str, "C")}, "O")}), Steps: steps{
			{Config: "rules = [{ policy = jsonencode({a = 1, b = 2}) }]", Plans: creates},
			{Config: "rules = [{ policy = jsonencode({a = 1}) }]", Plans: updates, Changed: "rules"},
		}},
		"on an object with a value that is unknown, and proves the same": {NotIn: "set", Cloud: api(attributes{"o": story.Single(attributes{"s": field(str, "O"), "t": field(str, "O")}, "O", anyCase)}), Steps: steps{
			{Config: `o = { s = "a", t = "b" }`, Plans: creates},
			{Config: `o = { s = "A", t = ` + story.Late(`"b"`) + " }" + touched, Plans: updates, Changed: "description"},
		}},
		"beside EffectiveOf": {Cloud: api(and(paired("tier", str), attributes{"tier": field(str, "O", anyCase)}), lowers("tier"), story.Twins("tier")), Steps: steps{
			{Config: `tier = "Gold"`, Plans: creates, State: `tier = "Gold"; effective_tier = "gold"`},
			{Config: `tier = "GOLD"`, Plans: nothing},
			{Console: `tier = "tin"`, Plans: updates, Changed: "tier", Sent: `tier = "GOLD"`},
		}},
		"beside PreserveSecret": {Cloud: patching(api(attributes{"token": field(str, "OS", anyCase, pm.PreserveSecret(pm.OmitUnchanged()))}, story.Masks("token")), "token"), Steps: steps{
			{Config: `token = "AB"`, Plans: creates},
			{Config: `token = "ab"`, Plans: nothing},
			{Config: `token = "ab"` + touched, Plans: updates, Changed: "description", Sent: "token = null"},
			{Config: `token = "cd"` + touched, Plans: updates, Changed: "token", Sent: `token = "cd"`},
		}},
	}))
}
