package planmodifiers_test

import (
	"maps"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/story"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

// hidesSecrets leaves the named fields out of an object, and then the object if nothing else is in it.
func hidesSecrets(holder string, names ...string) story.Habit {
	return story.All(story.In(holder, story.Omits(names...)), story.Deep(story.OmitsEmpty))
}

func TestObjectThatTheAPILeavesOut(t *testing.T) {
	auth := attributes{"user": field(str, "O"), "password": field(str, "OS", pm.PreserveSecret())}
	single := func() *cloudtest.Cloud {
		return api(attributes{"auth": story.Single(auth, "O")}, hidesSecrets("auth", "password"))
	}
	const a, b, named = `auth = { password = "a" }`, `auth = { password = "b" }`, `auth = { password = "b", user = "u" }`
	block := api(attributes{}, story.Omits("auth"))
	block.Blocks = map[string]schema.Block{"auth": story.ListBlock(auth, pm.ByPosition())}
	block.Answer = func(o object) { o["auth"] = []any{} }

	issued := api(attributes{"login": story.Single(attributes{"name": field(str, "C"), "key": field(str, "CS", pm.PreserveSecret())}, "C")})
	issued.Write = func(stored, _, _ object) {
		if stored["etag"] == "etag-1" {
			stored["login"] = object{"name": "n", "key": "k"}
		}
	}
	first := api(attributes{"auth": story.Single(attributes{"password": field(str, "OS", pm.CreateOnly())}, "O")}, story.Omits("auth"))
	first.Style = cloudtest.SendsDifference

	failing := api(attributes{"auth": story.List(attributes{"password": field(str, "OS", pm.CreateOnly())}, "O", pm.ByPosition())}, story.Omits("auth"))

	all := story.AtDepth(stories{
		"its secret stays": {Cloud: single(), Steps: steps{
			{Config: a, Plans: creates, State: a},
			{Config: b, Plans: updates, Changed: "auth.password", Server: b, State: b},
			{Config: unset, Plans: updates, Changed: "auth", Server: "auth = null", State: "auth = null"},
		}},
		"one with something visible is really lost": {Cloud: single(), Steps: steps{
			{Config: named, Plans: creates},
			{Console: "auth = null", Plans: updates, Read: "auth = null", Server: named},
		}},
		"and so is one that the API used to return": {Cloud: api(attributes{"auth": story.Single(auth, "O")}, story.In("auth", story.Masks("password"))), Steps: steps{
			{Config: a, Plans: creates},
			{Plans: nothing},
			{Console: "auth = null", Plans: updates, Server: a},
		}},
		"with a past": {Cloud: single(), Steps: steps{
			{Config: a, Seed: a, Plans: updates, Sent: a},
			{Crash: true, Plans: nothing},
			{Config: b, Fault: cloudtest.AfterWrite | cloudtest.SavedPlan, Plans: updates},
			{Config: a, Plans: updates, Server: a},
		}},
	})
	maps.Copy(all, stories{
		"a block": {Cloud: block, Steps: steps{
			{Config: `auth { password = "a" }`, Plans: creates, State: `auth = [{ password = "a" }]`},
			{Config: unset, Plans: updates, State: "auth = []"},
		}},
		"a generated secret stays": {Cloud: issued, Steps: steps{
			{Config: unset, Plans: creates},
			{Console: "login = null", Plans: nothing, State: `login = { key = "k" }`},
			{Config: edited, Plans: updates, State: `login = { key = "k" }`},
		}},
		"one that a failed Update added is sent again": {Cloud: failing, Steps: steps{
			{Config: unset, Plans: creates},
			{Config: `auth = [{ password = "a" }]`, Fault: cloudtest.BeforeWrite | cloudtest.SavedPlan, Plans: updates},
			{Plans: updates, Server: `auth = [{ password = "a" }]`},
		}},
		"an imported one is not cleared": {Cloud: first, Steps: steps{{Config: a, Seed: a, Plans: updates, Changed: "-", Server: a, State: a}}},
	})
	story.Run(t, all)
}

func TestObjectThatTheUserNeverWrote(t *testing.T) {
	const own, both = `meta = { labels = { own = "x" } }`, `meta = { labels = { own = "x", a = "1" } }`
	story.Run(t, inStyles(func() stories {
		outside := api(attributes{
			"meta": story.Single(attributes{"labels": field(strMap, "O"), "note": field(str, "O")}, "O"), "effective_labels": field(strMap, "C", pm.EffectiveOf("meta.labels", pm.PerKey())),
		}, func(o object) {
			meta, _ := o["meta"].(object)
			o["effective_labels"], o["meta"] = meta["labels"], nil
		})
		inside := api(attributes{"meta": story.Single(paired("labels", strMap, pm.PerKey()), "OC")}, story.Fills("meta = {}"), story.In("meta", story.Twins("labels")))
		return stories{
			"the twin is outside": {Cloud: outside, Steps: steps{
				{Config: unset, Plans: creates},
				{Config: edited, Plans: updates, Sent: "meta = null"},
				{Config: unset, Console: own, Plans: updates, Changed: "description", Server: own},
				{Config: edited, Fault: cloudtest.BeforeWrite | cloudtest.SavedPlan, Plans: updates, State: "meta = null"},
				{Config: `meta = { labels = { a = "1" } }`, Plans: updates, Server: both},
				{Config: unset, Plans: updates, Changed: "meta", Server: "meta = null"},
			}},
			"the twin is inside": {Cloud: inside, Steps: steps{
				{Config: unset, Plans: creates},
				{Config: edited, Console: own, Plans: updates, Changed: "description", Server: own},
			}},
		}
	}, cloudtest.SendsPlan, cloudtest.SendsDifference))
}
