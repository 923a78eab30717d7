package planmodifiers_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/story"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

// These are about what the server does between a plan and its apply.

func TestLateLabelStaysOnAnObjectWithAPast(t *testing.T) {
	all := stories{}
	for name, past := range map[string]steps{
		"imported": {{Config: `labels = { a = "1" }`, Seed: `labels = { a = "1" }`, Plans: updates}},
		"crashed":  {{Config: `labels = { a = "1" }`, Plans: creates}},
		"moved":    {{Config: `labels = { a = "1" }`, Plans: creates}},
		"older":    {{Config: `labels = { a = "1" }`, Old: true, Plans: creates}},
	} {
		all[name] = story.Story{Cloud: api(paired("labels", strMap, pm.PerKey()), story.Twins("labels")), Steps: append(past, story.Step{
			Config: `labels = { b = "2" }`, Crash: name == "crashed", Move: name == "moved", Plans: updates,
			Meanwhile: `labels = { a = "1", own = "x" }`, Server: `labels = { b = "2", own = "x" }`,
		})}
	}
	story.Run(t, story.AtDepth(all))
}

func TestLateLabelStaysWithItsElement(t *testing.T) {
	cloud := func() *cloudtest.Cloud {
		return api(attributes{}, func(answer object) {
			for _, o := range cloudtest.Objects(answer["items"]) {
				echo(o)
			}
		})
	}
	const a, b, added = "name = \"a\"\nlabels = {}", "name = \"b\"\nlabels = {}", "name = \"new\"\nlabels = {}"
	eachCollection(t, paired("labels", strMap, pm.PerKey()), cloud, func(t *testing.T, r *cloudtest.Run, k collection) {
		r.Set(k.spell(a, b)).Apply()
		r.Set(k.spell(added, b, a)).Succeeds("plan", "-out="+clitest.PlanFile)
		r.Edit("1", func(o object) { cloudtest.Named(o["items"], "a")["labels"] = object{"own": "x"} })
		r.Apply(clitest.PlanFile)
		for name, labels := range map[string]object{"a": {"own": "x"}, "b": {}, "new": {}} {
			cloudtest.Expect(t, name, item(r, name), object{"effective_labels": labels})
		}
	})
}

func TestUpdateSendsNothingIfItsReadFails(t *testing.T) {
	var down atomic.Bool
	c := api(paired("labels", strMap, pm.PerKey()), story.Twins("labels"))
	c.AfterRead = func(_ context.Context, _ object, resp *resource.ReadResponse) {
		if down.Load() {
			resp.Diagnostics.AddError("Cannot Read", cloudtest.Outage)
		}
	}
	r := c.Start(t)
	r.Set(`labels = { a = "1" }`).Apply()
	r.Edit("1", func(o object) { o["labels"] = object{"a": "1", "own": "x"} })
	r.Set(`labels = { a = "2" }`).Succeeds("plan", "-out="+clitest.PlanFile)
	r.Edit("1", func(o object) { o["labels"] = object{"a": "1", "own": "x", "late": "y"} })
	r.Requests()
	down.Store(true)
	r.ApplyFails(cloudtest.Outage, clitest.PlanFile)
	r.Sent()
	r.Has(object{"labels": object{"a": "1"}})
	down.Store(false)
	r.Converges()
	r.Holds(object{"labels": object{"a": "2", "own": "x", "late": "y"}})
}
