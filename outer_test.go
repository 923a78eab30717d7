package providerkit_test

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	pm "github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/writeonly"
)

// These tests are of wrappers that a provider puts round ours, or inside it.

// tagging plans tags_all before it calls the inner ModifyPlan, as default tags do.
type tagging struct {
	resource.ResourceWithModifyPlan
	tags        *string
	alsoRequest bool
}

func (w tagging) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if !req.Plan.Raw.IsNull() {
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("tags_all"), *w.tags)...)
	}
	if w.alsoRequest {
		req.Plan = resp.Plan
	}
	w.ResourceWithModifyPlan.ModifyPlan(ctx, req, resp)
}

func TestOuterWrappersPlanIsKept(t *testing.T) {
	t.Parallel()
	for name, alsoRequest := range map[string]bool{"in the response": false, "in the request too": true} {
		t.Run(name, func(t *testing.T) {
			tags, c := "a", bootstrapped(attributes{"tags_all": text("C")})
			// It calls Wrap for each instance, so no two of those share anything.
			c.Wrap = func(f factory) factory {
				return func() resource.Resource {
					return tagging{wrap(f)().(resource.ResourceWithModifyPlan), &tags, alsoRequest}
				}
			}
			r := c.Start(t)
			r.Set(`key = "1"`).Converges()
			r.Set(`key = "2"`).NoChanges()
			tags = "b" // The only change, beside an edit that a rule hides.
			r.Converges()
			r.Sent(cloudtest.Object{"tags_all": "a"}, cloudtest.Object{"tags_all": "b", "key": nil})
			r.ExpectNoWarning(t)
		})
	}
}

// meddling changes what the author's Update is given.
type meddling struct {
	resource.Resource
	change func(context.Context, *resource.UpdateRequest) context.Context
}

func (w meddling) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	ctx = w.change(ctx, &req)
	w.Resource.Update(ctx, req, resp)
}

func meddled(t *testing.T, change func(context.Context, *resource.UpdateRequest) context.Context) *cloudtest.Run {
	c := bootstrapped(attributes{"tags_all": text("C"), "turn": text("O"), "made": text("CS", pm.PreserveSecret(pm.DependsOn(path.MatchRoot("turn"))))})
	c.Style = cloudtest.SendsChanged
	c.Wrap = func(f factory) factory { return wrap(func() resource.Resource { return meddling{f(), change} }) }
	r := c.Start(t)
	r.Set(`key = "1"`).Apply()
	r.Requests()
	return r.Set(`key = "1"`, `description = "new"`)
}

func TestChangedCountsEditsToTheRequest(t *testing.T) {
	r := meddled(t, func(ctx context.Context, req *resource.UpdateRequest) context.Context {
		req.Plan.SetAttribute(ctx, path.Root("tags_all"), types.StringValue("added"))
		return ctx
	})
	r.Apply()
	r.Sent(cloudtest.Object{"tags_all": "added", "description": "new"})
	r.Holds(cloudtest.Object{"key": "1"})
}

func TestChangedWithAForeignContextIsRight(t *testing.T) {
	r := meddled(t, func(context.Context, *resource.UpdateRequest) context.Context { return context.Background() })
	r.Set(`key = "1"`, `turn = "2"`).Apply()
	if _, asked := r.Requests()[0]["made"]; !asked {
		t.Error("the secret that is to be rotated is not among the changes")
	}
}

func hidingPlan(f factory) factory {
	wrapped := wrap(f)
	return func() resource.Resource { return struct{ resource.Resource }{wrapped()} }
}

func TestHiddenModifyPlanIsReported(t *testing.T) {
	t.Parallel()
	const hidden = "does not pass ModifyPlan on"
	tracked := func(w func(factory) factory) *cloudtest.Cloud {
		return &cloudtest.Cloud{Wrap: w, Attributes: attributes{"secret": text("OW", writeonly.TrackChanges("v")), "v": text("O")}}
	}
	t.Run("before anything is made or changed", func(t *testing.T) {
		r := tracked(nil).Start(t, cli.WriteOnly)
		r.Set(`secret = "a"`, `v = "1"`).Apply()
		r = r.Then(tracked(hidingPlan))
		r.Set(`secret = "b"`, `v = "2"`).ApplyFails(hidden)
		r.Succeeds("state", "rm", cloudtest.Address)
		r.ApplyFails(hidden)
		r.Sent()
	})
	t.Run("as a warning, if nothing is lost", func(t *testing.T) {
		r := (&cloudtest.Cloud{Wrap: hidingPlan, Attributes: attributes{"key": text("OS", pm.PreserveSecret())}}).Start(t)
		r.Set(`key = "a"`).Converges()
		r.ExpectWarning(t, mistake.Summary, hidden)
	})
}

func TestWrappingTwiceKeepsTheRules(t *testing.T) {
	t.Parallel()
	w := clitest.Serve(t, fake.Name, fake.Server(wrap(wrap(bootstrapped(attributes{}).Resource))))
	w.Config(`resource "kit_thing" "x" { key = "1" }`).Apply()
	w.Config(`resource "kit_thing" "x" { key = "2" }`).NoChanges()
}
