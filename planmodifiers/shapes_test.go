package planmodifiers_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/story"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

func TestObjectPairs(t *testing.T) {
	spec := attributes{"size": field(str, "OC"), "disk": field(num, "OC"), "note": field(str, "O")}
	chosen := attributes{"size": field(str, "C"), "disk": field(num, "C"), "note": field(str, "C"), "iops": field(num, "C")}
	cluster := func(request, twin schema.Attribute) *cloudtest.Cloud {
		return writing(api(attributes{"spec": request, "effective_spec": twin}, story.Twins("spec")), story.In("spec", story.Fills(`size = "M10"; disk = 10; iops = 3000`)))
	}
	pair := func(flags string, opts ...pm.EffectiveOption) *cloudtest.Cloud {
		return cluster(story.Single(spec, flags), story.Single(chosen, "C", pm.EffectiveOf("spec", opts...)))
	}
	life := steps{
		{Config: `spec = { size = "M20" }`, Plans: creates, State: `spec = { size = "M20", disk = 10 }; effective_spec = { size = "M20", disk = 10, iops = 3000 }`},
		{Console: `spec = { size = "M20", disk = 40, iops = 1 }`, Plans: nothing},
		{Config: `spec = { size = "M20" }` + touched, Plans: updates, Changed: "description"},
		{Console: `spec = { size = "M30", disk = 10 }`, Plans: updates, Changed: "spec", Sent: `spec = { size = "M20" }`},
		{Config: `spec = { size = "M20", disk = 20 }`, Plans: updates, Changed: "description spec", State: `spec = { size = "M20", disk = 20 }`},
	}
	allChosen := attributes{"size": field(str, "OC"), "disk": field(num, "OC")}
	status := func(request string) schema.Attribute {
		return story.Single(attributes{"size": field(num, "C", pm.EffectiveOf(request)), "phase": field(str, "C")}, "C")
	}
	atLeast8 := func(o object) { o["size"] = max(8, o["size"].(float64)) }
	reports := func(o object) {
		spec, _ := o["spec"].(object)
		if spec == nil {
			spec = o
		}
		o["status"] = object{"size": spec["size"], "phase": "up"}
	}

	story.Run(t, story.AtDepth(stories{
		"Optional and Computed children, and a wider twin": {Cloud: pair("O"), Steps: life},
		"with declared inputs":                             {Cloud: pair("R", pm.DependsOn()), Steps: life[:2]},
		"an unrelated update with declared inputs": {Cloud: patching(pair("O", pm.DependsOn()), "spec"), Steps: steps{
			life[0], {Config: life[2].Config, Plans: updates, Changed: "description"}, life[4],
		}},
		"a child that grew, and declared inputs": {Cloud: pair("O", pm.DependsOn()), Steps: steps{
			life[0], {Config: life[2].Config, Console: `spec = { size = "M20", disk = 40, iops = 3000 }`, Plans: updates, Changed: "description", Server: `spec = { size = "M20", disk = 40, iops = 3000 }`},
		}},
		"an override inside": {Cloud: writing(pair("O"), story.In("spec", story.Respells(func(string) string { return "M30" }, "size"))), Steps: steps{
			{Config: `spec = { size = "M20" }`, Plans: creates, Says: overridden, State: `spec = { size = "M20", disk = 10 }`},
			{Console: `spec = { size = "M30", disk = 40 }`, Plans: nothing},
		}},
		"a request that is Computed as a whole": {Cloud: writing(cluster(story.Single(allChosen, "OC"), story.Single(chosen, "C", pm.EffectiveOf("spec"))), story.Fills(`spec = { size = "M10", disk = 10 }`)), Steps: steps{
			{Config: unset, Plans: creates, State: `spec = { size = "M10", disk = 10 }`},
			{Console: `spec = { size = "M30", disk = 40 }`, Plans: nothing},
			{Config: `spec = { disk = 20 }`, Plans: updates, Changed: "spec", Sent: `spec = { disk = 20 }`},
			{Reimport: true, Plans: nothing},
		}},
		"unknown at plan": {Cloud: pair("O"), Steps: steps{
			{Config: "spec = " + story.Late(`{ size = "M20" }`), Plans: creates},
			{Config: "spec = { size = " + story.Late(`"M30"`) + " }", Plans: updates, Changed: "spec"},
			{Config: "spec = { size = " + story.Late(`"M30"`) + ", disk = " + story.Late("null") + " }", Plans: updates},
			{Config: unset, Plans: updates},
		}},
		"older than its twin": {Cloud: pair("O"), Steps: steps{
			{Config: life[0].Config, Old: true, Plans: creates},
			{Plans: nothing}, {Console: life[3].Console, Plans: updates, Changed: "spec"},
		}},
		"a list of them": {Cloud: cluster(story.List(spec, "O"), story.List(chosen, "C", pm.EffectiveOf("spec"))), Steps: steps{
			{Config: `spec = [{ size = "M20" }, { disk = 5 }]`, Plans: creates},
			{Console: `spec = [{ size = "M20", disk = 40 }, { size = "M30", disk = 5 }]`, Plans: nothing},
			{Console: `spec = [{ size = "M20", disk = 40 }, { size = "M30", disk = 6 }]`, Plans: updates, Changed: "spec"},
			{Config: `spec = [{ disk = 5 }]`, Plans: updates, Changed: "spec"},
		}},
		"a block": {Cloud: func() *cloudtest.Cloud {
			c := cluster(nil, story.List(chosen, "C", pm.EffectiveOf("spec")))
			c.Blocks = map[string]schema.Block{"spec": story.ListBlock(spec)}
			return c
		}(), Steps: steps{
			{Config: `spec { size = "M20" }`, Plans: creates},
			{Console: `spec = [{ size = "M30", disk = 40 }]`, Plans: updates, Changed: "spec"},
			{Reimport: true, Plans: updates},
			{Config: unset, Plans: updates},
		}},
		"a twin in a status object": {Cloud: writing(api(attributes{"size": field(num, "O"), "status": status("size")}, reports), atLeast8), Steps: steps{
			{Config: "size = 1", Plans: creates, Says: overridden, State: `size = 1; status = { size = 8, phase = "up" }`},
			{Config: "size = 9", Plans: updates, Changed: "size"},
			{Console: "size = 20", Plans: updates, Changed: "size", Server: "size = 9"},
		}},
		"and a request in a spec": {Cloud: writing(api(attributes{"spec": story.Single(attributes{"size": field(num, "O")}, "R"), "status": status("spec.size")}, reports), story.In("spec", atLeast8)), Steps: steps{
			{Config: "spec = { size = 1 }", Plans: creates, Says: overridden},
			{Config: "spec = { size = 9 }", Fault: cloudtest.BeforeWrite | cloudtest.SavedPlan, Plans: updates},
			{Plans: updates, Changed: "spec.size"},
			{Console: "spec = { size = 20 }", Plans: updates, Changed: "spec.size", Server: "spec = { size = 9 }"},
		}},
	}))
}

func TestFillOnImport(t *testing.T) {
	tier := func(opts ...pm.EffectiveOption) *cloudtest.Cloud {
		return writing(api(paired("tier", str, append(opts, pm.FillOnImport())...), story.Twins("tier")), story.Fills(`tier = "tin"`))
	}
	const gold = `tier = "gold"`
	spec := attributes{"size": field(str, "O"), "disk": field(num, "OC")}
	story.Run(t, story.AtDepth(stories{
		"a matching block plans nothing": {Cloud: tier(), Steps: steps{
			{Config: gold, Plans: creates},
			{Reimport: true, Plans: nothing, State: gold + `; effective_tier = "gold"`},
			{Console: `tier = "tin"`, Plans: updates, Server: gold},
		}},
		"one that differs plans an update": {Cloud: tier(), Steps: steps{{Config: gold, Seed: unset, Plans: updates, Changed: "tier", Server: gold}}},
		"only an import fills it": {Cloud: tier(), Steps: steps{
			{Config: unset, Old: true, Plans: creates},
			{Plans: nothing, State: "tier = null"},
		}},
		"fixed at creation": {Cloud: tier(pm.ReplaceOnChange()), Steps: steps{
			{Config: gold, Seed: gold, Plans: nothing},
			{Config: `tier = "iron"`, Plans: updates, Says: overridden},
			{Config: `tier = "lead"`, Plans: replaces},
		}},
		"an object with a wider twin": {Cloud: api(attributes{
			"spec": story.Single(spec, "O"), "effective_spec": story.Single(attributes{"size": field(str, "C"), "disk": field(num, "C"), "iops": field(num, "C")}, "C", pm.EffectiveOf("spec", pm.FillOnImport())),
		}, story.In("spec", story.Fills("disk = 10; iops = 1")), story.Twins("spec")), Steps: steps{
			{Config: `spec = { size = "M10" }`, Seed: `spec = { size = "M10" }`, Plans: nothing},
		}},
	}))
}

func TestKeysThatTheServerMayChoose(t *testing.T) {
	user := func(name schema.Attribute) attributes {
		return attributes{"name": name, "role": field(str, "O"), "password": field(str, "OS", pm.PreserveSecret(pm.OmitUnchanged()))}
	}
	server := func(users schema.Attribute) *cloudtest.Cloud {
		return writing(api(attributes{"users": users}, story.In("users", story.Masks("password")), story.Sorts("users")), story.In("users", func(o object) {
			if o["name"] == nil {
				o["name"] = fmt.Sprint("first-", o["role"])
			}
		}))
	}
	key, open, defaulted := pm.KeyedBy("name"), user(field(str, "OC")), user(field(str, "OC", stringdefault.StaticString("root")))
	const z, first, second = `{ name = "z", password = "pz" }`, `{ role = "a", password = "pa" }`, `{ role = "b", password = "pb" }`
	chosen := steps{
		{Config: "users = [" + z + ", " + first + ", " + second + "]", Plans: creates},
		{Config: "users = [" + z + ", " + first + ", " + second + "]" + touched, Plans: updates, Changed: "description"},
		{Config: "users = [" + second + "]", Plans: updates, Sent: `users = [{ name = "first-b", role = "b" }]`, State: `users = [{ name = "first-b", role = "b", password = "pb" }]`},
		{Config: `users = [{ role = "c", password = "pc" }]`, Plans: updates, Changed: "users", Sent: `users = [{ name = "first-b", role = "c", password = "pc" }]`},
		{Config: `users = [{ name = "first-b", role = "c", password = "pc" }]`, Plans: nothing},
		{Config: "users = [" + second + "]", Reimport: true, Plans: updates, State: `users = [{ name = "first-b", role = "b", password = "pb" }]`},
	}
	byDefault := steps{
		{Config: "users = [" + z + ", " + first + "]", Plans: creates},
		{Config: "users = [" + z + ", " + first + "]" + touched, Plans: updates, Changed: "description"},
		{Config: "users = [" + first + "]", Plans: updates, Sent: `users = [{ name = "root", role = "a" }]`},
	}
	story.Run(t, story.AtDepth(stories{
		"chosen, in a list":    {Cloud: server(story.List(open, "O", key)), Steps: chosen},
		"chosen, in a set":     {Cloud: server(story.Set(open, "O", key)), Steps: chosen},
		"a Default, in a list": {Cloud: server(story.List(defaulted, "O", key)), Steps: byDefault},
		"a Default, in a set":  {Cloud: server(story.Set(defaulted, "O", key)), Steps: byDefault},
		"the server's own element": {Cloud: addsOnCreate(attributes{"users": story.List(open, "O", key)}, "users", object{"name": "admin"}), Steps: steps{
			{Config: "users = [" + z + "]", Plans: creates, Says: "Server Added Elements", State: "users = [" + z + "]", Unsettled: true},
			{Plans: updates, Read: "users = [" + z + `, { name = "admin" }]`},
		}},
	}))
}

func TestByPosition(t *testing.T) {
	auth := attributes{"user": field(str, "R"), "password": field(str, "OS", pm.PreserveSecret(pm.OmitUnchanged()))}
	block := func(habit story.Habit) *cloudtest.Cloud {
		return &cloudtest.Cloud{Blocks: map[string]schema.Block{"auth": story.ListBlock(auth, pm.ByPosition())}, Answer: story.In("auth", habit)}
	}
	const ann, bob = `auth { user = "ann"; password = "pa" }`, `auth { user = "bob"; password = "pb" }`
	region := and(paired("nodes", num), attributes{"name": field(str, "R")})
	shards := attributes{"shards": story.List(attributes{"regions": story.List(region, "R", pm.KeyedBy("name"))}, "O", pm.ByPosition())}
	shard := func(nodes int) string { return fmt.Sprintf(`{ regions = [{ name = "eu", nodes = %d }] }`, nodes) }
	inRegions := func(habit story.Habit) story.Habit { return story.In("shards", story.In("regions", habit)) }

	story.Run(t, story.AtDepth(stories{
		"both change together": {Cloud: block(story.Masks("password")), Steps: steps{
			{Config: ann, Plans: creates, State: `auth = [{ user = "ann", password = "pa" }]`},
			{Config: bob, Plans: updates, Changed: "auth", Sent: `auth = [{ user = "bob", password = "pb" }]`},
			{Console: `auth = [{ user = "eve" }]`, Plans: updates, Changed: "auth", Read: `auth = [{ user = "eve", password = "pb" }]`},
			{Console: `auth = null`, Plans: updates, Sent: `auth = [{ user = "bob", password = "pb" }]`},
			{Config: unset, Plans: updates, Changed: "auth"},
			{Config: ann, Plans: updates, Sent: `auth = [{ user = "ann", password = "pa" }]`},
		}},
		"with a past": {Cloud: block(story.Omits("password")), Steps: steps{
			{Config: ann, Old: true, Plans: creates},
			{Move: true, Plans: nothing},
			{Config: bob, Fault: cloudtest.AfterWrite, Plans: updates},
			{Config: ann, Plans: updates, Sent: `auth = [{ user = "ann", password = "pa" }]`},
			{Reimport: true, Plans: updates, Changed: "auth", Sent: `auth = [{ user = "ann", password = "pa" }]`},
		}},
		"shards": {Cloud: writing(api(shards, inRegions(story.Twins("nodes"))), inRegions(func(o object) { o["nodes"] = max(3, o["nodes"].(float64)) })), Steps: steps{
			{Config: "shards = [" + shard(1) + "]", Plans: creates, Says: overridden},
			{Config: "shards = [" + shard(4) + ", " + shard(5) + "]", Plans: updates},
			{Console: "shards = [" + shard(4) + ", " + shard(9) + "]", Plans: updates, Server: "shards = [" + shard(4) + ", " + shard(5) + "]"},
			{Config: "shards = [" + shard(5) + "]", Plans: updates, Server: "shards = [" + shard(5) + "]"},
		}},
		"a failure keeps each element's Computed value": {Cloud: api(attributes{"disks": story.List(attributes{"serial": field(str, "C")}, "O", pm.ByPosition())},
			story.In("disks", story.Fills(`serial = "s"`))), Steps: steps{
			{Config: "disks = [{}]", Plans: creates},
			{Config: "disks = [{}]" + touched, Fault: cloudtest.BeforeWrite | cloudtest.SavedPlan, Plans: updates, State: `disks = [{ serial = "s" }]`},
		}},
	}))
}
