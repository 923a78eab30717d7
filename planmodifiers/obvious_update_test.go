package planmodifiers_test

import (
	"context"
	"maps"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/story"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

const movedMeanwhile = "Value Changed During Update"

// inStyles returns each story once for each of the ways to write an Update.
func inStyles(tell func() stories, styles ...cloudtest.Style) stories {
	all := stories{}
	for _, style := range styles {
		for name, s := range tell() {
			s.Style = style
			all[name+[]string{", sending req.Plan", ", sending PlanToSend", ", sending its difference", ", sending Changed"}[style]] = s
		}
	}
	return all
}

func TestEveryPlainUpdateSendsTheRightThing(t *testing.T) {
	scaled := and(paired("nodes", num, pm.ServerOwnsWhile("auto", types.Bool.ValueBool)), attributes{"auto": field(boolean, "O")})
	anyway := func() stories {
		return stories{
			"the server's labels stay": {Cloud: api(paired("labels", strMap, pm.PerKey()), story.Twins("labels")), Steps: steps{
				{Config: `labels = { a = "1" }`, Plans: creates},
				{Config: `labels = { a = "1" }` + touched, Console: `labels = { a = "1", own = "x" }`, Plans: updates, Server: `labels = { a = "1", own = "x" }`},
				{Config: `labels = { b = "2" }`, Plans: updates, Server: `labels = { b = "2", own = "x" }; description = null`},
				{Config: unset, Plans: updates, Server: `labels = { own = "x" }`},
			}},
			"a grown disk does not shrink": {Cloud: api(paired("size", num, pm.SatisfiedByAtLeast()), story.Twins("size")), Steps: steps{
				{Config: "size = 10", Plans: creates},
				{Config: "size = 10" + touched, Console: "size = 50", Plans: updates, Server: "size = 50"},
				{Config: "size = 20", Plans: updates, Server: "size = 50"},
				{Config: "size = 60", Plans: updates, Server: "size = 60"},
			}},
			"what the server does after the plan stays": {Cloud: api(
				and(paired("labels", strMap, pm.PerKey()), paired("owners", strList, pm.PerElement()), paired("size", num, pm.SatisfiedByAtLeast())),
				story.Twins("labels", "owners", "size"),
			), Steps: steps{
				{Config: `labels = { a = "1" }; owners = ["ann"]; size = 10`, Plans: creates},
				{
					Config: `labels = { b = "2" }; owners = ["bo"]; size = 10`, Plans: updates,
					Console:   `labels = { a = "1", gone = "x" }; owners = ["ann", "gone"]`,
					Meanwhile: `labels = { a = "1", own = "x" }; owners = ["ann", "own"]; size = 50`,
					Server:    `labels = { b = "2", own = "x" }; owners = ["bo", "own"]; size = 50`,
				},
			}},
			"and so does what an autoscaler does": {Cloud: api(scaled, story.Twins("nodes")), Steps: steps{
				{Config: "nodes = 3; auto = true", Plans: creates},
				{Config: "nodes = 3; auto = true" + touched, Meanwhile: "nodes = 9", Plans: updates, Server: "nodes = 9"},
			}},
			"a withheld secret is neither sent nor cleared": {Cloud: keepsUnlessCleared(api(attributes{
				"token": field(str, "OS", pm.PreserveSecret(pm.OmitUnchanged())), "first": field(str, "OS", pm.CreateOnly()),
			}, story.Masks("token", "first")), "token", "first"), Steps: steps{
				{Config: `token = "a"; first = "f"`, Plans: creates},
				{Config: `token = "a"; first = "f"` + touched, Plans: updates, Sent: "token = null; first = null", Server: `token = "a"; first = "f"`, Read: `token = "a"; first = "f"`},
				{Config: `token = "b"; first = "f"`, Plans: updates, Server: `token = "b"; first = "f"`},
				{Config: edited, Plans: updates, Server: `token = "b"; first = "f"`},
			}},
		}
	}
	patches := func() stories {
		return stories{
			"an unset request is not cleared": {Cloud: writing(api(and(paired("tier", str), attributes{"tier": field(str, "OC")}), story.Twins("tier")), story.Fills(`tier = "tin"`)), Steps: steps{
				{Config: unset, Plans: creates},
				{Config: edited, Console: `tier = "gold"`, Plans: updates, Server: `tier = "gold"`},
			}},
			"an edit that means nothing is left out": {Cloud: api(attributes{"note": field(str, "O", keepEmpty)}, story.OmitsEmpty), Steps: steps{
				{Config: unset, Plans: creates},
				{Config: `note = ""`, Plans: updates, Sent: "note = null"},
			}},
			"a value that is handed back is sent": {Cloud: api(scaled, story.Twins("nodes")), Steps: steps{
				{Config: "nodes = 3; auto = true", Plans: creates},
				{Config: "nodes = 3", Meanwhile: "nodes = 9", Plans: updates, Server: "nodes = 3"},
			}},
			"a label of the user's that moves after the plan is corrected": {Cloud: api(paired("labels", strMap, pm.PerKey()), story.Twins("labels")), Steps: steps{
				{Config: `labels = { a = "1" }`, Plans: creates},
				{Config: `labels = { a = "1" }` + touched, Meanwhile: `labels = { a = "2", own = "x" }`, Plans: updates, Says: movedMeanwhile, Unsettled: true},
				{Plans: updates, Server: `labels = { a = "1", own = "x" }`},
			}},
			"a move after the plan is corrected": {Cloud: api(paired("size", str), story.Twins("size")), Steps: steps{
				{Config: `size = "M20"`, Plans: creates},
				{Config: `size = "M20"` + touched, Meanwhile: `size = "M40"`, Plans: updates, Says: movedMeanwhile, State: `effective_size = "M40"`, Unsettled: true},
				{Plans: updates, Server: `size = "M20"`},
			}},
			"and so is one of a value that was planned to stay": {Cloud: api(paired("size", str, pm.DependsOn()), story.Twins("size")), Steps: steps{
				{Config: `size = "M20"`, Plans: creates},
				{Config: `size = "M20"` + touched, Meanwhile: `size = "M40"`, Plans: updates, Says: movedMeanwhile, Unsettled: true},
				{Plans: updates, Server: `size = "M20"`},
			}},
		}
	}
	overrides := func(opts ...pm.EffectiveOption) func() stories {
		return func() stories {
			c := writing(api(paired("size", str, opts...), story.Twins("size")), func(o object) {
				if o["description"] != nil {
					o["size"] = "M40"
				}
			})
			return stories{"another edit causes an override": {NotIn: story.Anything, Cloud: c, Steps: steps{
				{Config: `size = "M20"`, Plans: creates},
				{Config: `size = "M20"` + touched, Plans: updates, Says: overridden},
			}}}
		}
	}

	all := inStyles(anyway, cloudtest.SendsPlan, cloudtest.SendsDifference)
	maps.Copy(all, inStyles(patches, cloudtest.SendsDifference, cloudtest.SendsChanged))
	maps.Copy(all, inStyles(overrides(), cloudtest.SendsPlanToSend))
	maps.Copy(all, inStyles(overrides(pm.DependsOn(path.MatchRoot("description"))), cloudtest.SendsPlan, cloudtest.SendsChanged))
	story.Run(t, all)
}

// keepsUnlessCleared makes the server keep the named fields where a request lacks them, and clear those that are null in it.
func keepsUnlessCleared(c *cloudtest.Cloud, names ...string) *cloudtest.Cloud {
	c.Write = func(stored, previous, request object) {
		for _, name := range names {
			if _, sent := request[name]; !sent {
				stored[name] = previous[name]
			}
		}
	}
	return c
}

func TestModifyPlanMakesTheOnlyChange(t *testing.T) {
	env := "dev"
	c := api(attributes{"tags_all": field(str, "C"), "name": field(str, "O", keepEmpty), "arn": field(str, "C", pm.UseStateUnlessChanged(path.MatchRoot("tags_all")))},
		func(o object) { o["arn"] = "arn:" + o["tags_all"].(string) })
	c.Style = cloudtest.SendsChanged
	c.ModifyPlan = func(ctx context.Context, _ resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("tags_all"), env)...)
	}
	r := c.Start(t)
	r.Set().Converges()
	env = "prod"
	expectUnknown(t, r.Plans("update"), object{"etag": true, "arn": true, "id": nil, "tags_all": nil})
	r.Converges()
	r.Holds(object{"tags_all": "prod"})
	r.ExpectNoWarning(t)
}
