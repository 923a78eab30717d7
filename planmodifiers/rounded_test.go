package planmodifiers_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/float64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/story"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

// in32Bits rounds each number that is not whole.
func in32Bits(o object) {
	round := func(v any) any {
		if n, ok := v.(float64); ok && n != float64(int64(n)) {
			return float64(float32(n))
		}
		return v
	}
	for name, v := range o {
		list, _ := v.([]any)
		for i := range list {
			list[i] = round(list[i])
		}
		o[name] = round(v)
	}
}

func TestKeepRounded(t *testing.T) {
	rounded, float := pm.KeepRounded(1e-6), types.Float64Type
	const shapes = `f = 0.003; n = -1e-30; l = [0.1, 0.2]; t = [0.3, 0.7]; m = { k = 0.1 }`
	all := story.AtDepth(stories{
		"each shape": {Cloud: api(attributes{
			"f": field(float, "O", rounded), "n": field(types.NumberType, "O", rounded), "l": field(types.ListType{ElemType: float}, "O", rounded),
			"t": field(types.SetType{ElemType: float}, "O", rounded), "m": field(types.MapType{ElemType: float}, "O", rounded),
		}, story.In("m", in32Bits), in32Bits), Steps: steps{
			{Config: shapes, Plans: creates, State: shapes},
			{Console: `f = 0.00301; l = [0.1, 0.25]`, Plans: updates, Changed: "f l", State: shapes},
			{Console: `n = 0`, Plans: updates, Changed: "n"},
			{Config: strings.Replace(shapes, "0.003", "0.00300001", 1), Plans: updates, Changed: "f"},
		}},
	})
	ids := attributes{"o": story.Single(attributes{"id": field(num, "O"), "rate": field(float, "O")}, "O", rounded)}
	everywhere := api(attributes{"count_of": field(num, "O"), "rate": field(float, "O")}, in32Bits)
	everywhere.Wrap = func(f func() resource.Resource) func() resource.Resource {
		return providerkit.Everywhere(rounded).Wrap(f)[0]
	}
	all["imported, beside RequiresReplace"] = story.Story{
		Cloud: api(attributes{"f": field(float, "O", rounded, float64planmodifier.RequiresReplace())}, in32Bits), Steps: steps{
			{Config: "f = 0.003", Seed: "f = 0.003", Plans: nothing},
			{Config: "f = 0.003" + touched, Plans: updates, Changed: "description"},
			{Config: "f = 0.004", Plans: replaces},
		}}
	all["integers inside are exact"] = story.Story{Cloud: api(ids, story.In("o", in32Bits)), Steps: steps{
		{Config: "o = { id = 900000001, rate = 0.1 }", Plans: creates},
		{Config: "o = { id = 900000002, rate = 0.1 }", Plans: updates, Changed: "o.id"},
	}}
	all["integers everywhere are exact"] = story.Story{Cloud: everywhere, Steps: steps{
		{Config: "count_of = 900000001; rate = 0.1", Plans: creates},
		{Config: "count_of = 900000002; rate = 0.1", Plans: updates, Changed: "count_of"},
	}}
	story.Run(t, all)
}

var settingUnits = map[string]string{"work_mem": "kB", "timeout": "ms"}

func sameSetting(key, a, b string) bool {
	unit := settingUnits[strings.ToLower(key)]
	return strings.TrimSuffix(a, unit) == strings.TrimSuffix(b, unit)
}

// respellsSettings answers with keys in upper case, and numbers with their unit.
func respellsSettings(name string) story.Habit {
	return func(o object) {
		settings, ok := o[name].(object)
		if !ok {
			return
		}
		answer := object{}
		for key, v := range settings {
			if text, ok := v.(string); ok && strings.Trim(text, "0123456789") == "" {
				v = text + settingUnits[strings.ToLower(key)]
			}
			answer[strings.ToUpper(key)] = v
		}
		o[name] = answer
	}
}

func TestRespeltMaps(t *testing.T) {
	keys, values := pm.KeepKeySpelling(strings.EqualFold), pm.KeepSpellingByKey(sameSetting)
	const config = `m = { timezone = "UTC", work_mem = "64", timeout = "64" }`
	all := story.AtDepth(stories{
		"keys and values": {Cloud: api(attributes{"m": field(strMap, "O", keys, values)}, respellsSettings("m")), Steps: steps{
			{Config: config, Plans: creates, State: config},
			{Console: `m = { TimeZone = "CET", work_mem = "64ms", timeout = "64ms", more = "x" }`, Plans: updates, Changed: "m",
				Read: `m = { timezone = "CET", work_mem = "64ms", timeout = "64", MORE = "x" }`},
			{Config: `m = { TimeZone = "UTC", work_mem = "64kB", timeout = "64" }`, Plans: nothing, State: config},
			{Config: `m = { TimeZone = "CET" }`, Plans: updates, Changed: "m", State: `m = { TimeZone = "CET" }`},
		}},
	})
	all["imported"] = story.Story{Cloud: api(attributes{"m": field(strMap, "O", keys, values)}, respellsSettings("m")), Steps: steps{
		{Config: config, Seed: config, Plans: nothing},
	}}
	user := attributes{"password": field(str, "OS", pm.PreserveSecret()), "role": field(str, "O"), "status": field(str, "C")}
	const users = `users = { alice = { password = "hunter2", role = "a" } }`
	all["rules inside the entries"] = story.Story{
		Cloud: api(attributes{"users": story.Map(user, "O", keys)}, story.In("users", story.In("alice", story.Masks("password"))), respellsSettings("users")),
		Steps: steps{
			{Config: users, Plans: creates},
			{Config: users + touched, Plans: updates, Changed: "description", State: `users = { alice = { password = "hunter2", role = "a", status = null } }`},
		},
	}
	shared := api(and(paired("m", strMap, pm.PerKey()), attributes{"m": field(strMap, "O", keys, values)}),
		story.Twins("m"), story.In("effective_m", story.Fills(`own = "x"`)), respellsSettings("effective_m"))
	all["with PerKey"] = story.Story{Cloud: shared, Steps: steps{
		{Config: config, Plans: creates, State: config},
		{Config: `m = { work_mem = "32" }`, Plans: updates, Sent: `m = { work_mem = "32", OWN = "x" }`},
		{Console: `m = { work_mem = "16", OWN = "x" }`, Plans: updates, Sent: `m = { work_mem = "32", OWN = "x" }`},
	}}
	story.Run(t, all)
}

func TestKeysThatAreTheSameAreRefused(t *testing.T) {
	r := (&cloudtest.Cloud{Attributes: attributes{"m": field(strMap, "O", pm.KeepKeySpelling(strings.EqualFold))}}).Start(t)
	r.Set(`m = { timezone = "UTC", TimeZone = "CET" }`).Fails(`m has the keys "TimeZone" and "timezone"`, "validate")
}
