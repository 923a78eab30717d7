package providerkit_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/internal/testkit/story"
	pm "github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/writeonly"
)

func TestEverywhere(t *testing.T) {
	type steps = []story.Step
	const creates, updates, nothing = story.Create, story.Update, story.Nothing
	under := func(rules ...providerkit.Rule) func(factory) factory {
		return func(f factory) factory { return providerkit.Everywhere(rules...).Wrap(f)[0] }
	}
	keepEmpty, names := under(pm.KeepEmpty()), types.ListType{ElemType: types.StringType}
	leaf := attributes{"name": text("O"), "note": text("O"), "tags": story.Attr(names, "O"), "on": story.Attr(types.BoolType, "O")}
	deep := func(habit story.Habit) *cloudtest.Cloud {
		return &cloudtest.Cloud{Wrap: keepEmpty, Answer: habit,
			Attributes: attributes{
				"note": text("O"), "labels": story.Attr(types.MapType{ElemType: types.StringType}, "O"), "spec": story.Single(leaf, "O"),
				"pairs":  story.Attr(types.ListType{ElemType: types.ObjectType{AttrTypes: map[string]attr.Type{"name": types.StringType, "note": types.StringType}}}, "O"),
				"groups": story.List(attributes{"name": text("R"), "serial": text("C"), "members": story.Set(leaf, "O")}, "O"),
			},
			Blocks: map[string]schema.Block{"rule": story.ListBlock(leaf), "route": story.SetBlock(leaf)},
		}
	}
	const (
		written = `note = ""; labels = {}; spec = { tags = [] }; pairs = [{ name = "a", note = "" }]; ` +
			`groups = [{ name = "a", members = [] }, { name = "b", members = [{ name = "x", note = "" }, { name = "y", tags = [] }] }]`
		blocks  = `; rule { name = "a"; note = "" }; route { name = "a"; tags = [] }; route { name = "b"; note = "" }`
		omitted = `groups = [{ name = "a" }, { name = "b", members = [{ name = "x" }] }]; rule { name = "a" }; route { name = "a" }`
	)
	fill := story.Fills(`note = ""; tags = []`)
	fillsAll := story.All(story.Fills(`note = ""; labels = {}; spec = {}; groups = []`), story.In("spec", fill), story.In("pairs", fill),
		story.In("groups", story.All(story.Fills("members = []"), story.In("members", fill))), story.In("rule", fill), story.In("route", fill))

	story.Run(t, map[string]story.Story{
		"a server that omits what is empty": {Cloud: deep(story.Deep(story.OmitsEmpty)), Steps: steps{
			{Config: written + blocks, Plans: creates, State: written},
			{Console: `note = "x"; labels = { k = "" }; spec = { on = false }; route = [{ name = "a", tags = ["x"] }, { name = "b" }]`, Plans: updates, Changed: "note route spec.on"},
			{Console: `groups = [{ name = "a" }, { name = "b", members = [{ name = "x" }] }]`, Plans: updates, Changed: "groups"},
			{Config: omitted, Plans: updates, Changed: "groups pairs route"},
			{Reimport: true, Plans: nothing},
		}},
		"a server that fills it in": {Cloud: deep(fillsAll), Steps: steps{
			{Config: omitted + `; pairs = [{ name = "a", note = null }]`, Plans: creates, State: "note = null; labels = null; spec = null"},
			{Config: omitted, Console: `labels = { k = "" }; rule = [{ name = "a", note = "x" }]`, Plans: updates, Changed: "labels pairs rule"},
			{Reimport: true, Plans: nothing},
		}},
		"an object from a release without it": {Cloud: deep(story.Deep(story.OmitsEmpty)), Steps: steps{
			{Config: written + blocks, Old: true, Plans: creates},
			{Move: true, Plans: nothing},
		}},
		"several rules, each where it suits": {Cloud: &cloudtest.Cloud{
			Wrap:       under(pm.KeepEmpty(), pm.KeepDefault(types.BoolValue(false)), pm.KeepOrder(), pm.KeepSpelling(strings.EqualFold)),
			Attributes: attributes{"limit": story.Attr(types.Int64Type, "O"), "spec": story.Single(leaf, "O"), "rules": story.List(leaf, "O")},
			Answer: story.Deep(story.All(story.OmitsDefaults("on = false"), story.OmitsEmpty,
				story.Respells(strings.ToLower, "name", "tags"), story.Sorts("tags", "rules"))),
		}, Steps: steps{
			{Config: `limit = 0; spec = { on = false }; rules = [{ name = "Z", tags = ["B", "a"] }, { name = "b", on = false }]`, Plans: creates},
			{Console: "limit = null; spec = { on = true }", Plans: updates, Changed: "limit spec.on"},
		}},
		"beside the schema's own rules": {Needs: cli.WriteOnly, Cloud: &cloudtest.Cloud{
			Wrap: keepEmpty,
			Attributes: attributes{
				"tier": text("O"), "effective_tier": text("C", pm.EffectiveOf("tier")), "token": text("OW", writeonly.TrackChanges("v")), "v": text("OC"),
				"auth": story.Single(attributes{"user": text("O"), "password": text("OS", pm.PreserveSecret())}, "O"),
			},
			Answer: story.All(story.Omits("token"), story.In("auth", story.Omits("password")), story.Deep(story.OmitsEmpty), story.Twins("tier")),
		}, Steps: steps{
			{Config: `tier = ""; token = "a"; auth = { user = "", password = "p" }`, Plans: creates, State: `auth = { user = "", password = "p" }`},
			{Console: `tier = "gold"`, Plans: updates, Changed: "tier"},
			{Config: `token = ""; auth = { password = "p" }`, Plans: updates, Changed: "token", Sent: `token = ""`},
		}},
		"beside RequiresReplace": {Cloud: &cloudtest.Cloud{
			Wrap:       keepEmpty,
			Attributes: attributes{"zone": text("O", stringplanmodifier.RequiresReplace()), "tags": story.Attr(names, "O", listplanmodifier.RequiresReplace())},
			Answer:     story.Fills(`zone = ""; tags = []`),
		}, Steps: steps{
			{Config: `zone = ""; tags = []`, Seed: `zone = ""`, Plans: updates, Changed: "-"},
			{Config: `tags = ["x"]`, Plans: story.Replace},
		}},
		"inside a Wrap, or around one": {Cloud: &cloudtest.Cloud{
			Wrap:       func(f factory) factory { return wrap(keepEmpty(wrap(f))) },
			Attributes: attributes{"note": text("O"), "password": text("OS", pm.PreserveSecret())},
			Answer:     story.All(story.Omits("password"), story.OmitsEmpty),
		}, Steps: steps{{Config: `note = ""; password = "p"`, Plans: creates}}},
	})
}

func TestEverywhereRefusesWhatIsNoEquivalence(t *testing.T) {
	for want, rule := range map[string]providerkit.Rule{
		"was given a nil rule":                                      nil,
		"was given Preserve, which is not an equivalence":           pm.Preserve(),
		"was given ByPosition, which is not an equivalence":         pm.ByPosition(),
		"KeepSpelling in providerkit.Everywhere has a nil function": pm.KeepSpelling(nil),
		"KeepDefault in providerkit.Everywhere was given no value":  pm.KeepDefault(types.Int64Null()),
	} {
		err := check(t, providerkit.Everywhere(rule).Wrap(fake.Resource{Attributes: attributes{"a": text("O")}}.New)...)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got: %v", want, err)
		}
	}
}
