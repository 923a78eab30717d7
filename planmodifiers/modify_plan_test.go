package planmodifiers_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/story"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

// follows plans the value of the Computed attribute "wanted", as if that were a provider's setting.
type follows struct{ planmodifier.Describer }

func (follows) Description(context.Context) string { return "" }
func (follows) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	var wanted types.String
	if !req.State.Raw.IsNull() && !req.State.GetAttribute(ctx, path.Root("wanted"), &wanted).HasError() && !wanted.IsNull() {
		resp.PlanValue = wanted
	}
}

func TestAuthorsPlanningBesideRules(t *testing.T) {
	arn := func(input string) attributes {
		return attributes{"arn": field(str, "C", pm.UseStateUnlessChanged(path.MatchRoot(input))), "url": field(str, "C", pm.ProviderOnly())}
	}
	serves := func(input string) story.Habit {
		return func(o object) { o["arn"], o["url"] = fmt.Sprint("arn:", o[input]), fmt.Sprint("of-arn:", o[input]) }
	}
	following := func(extras ...story.Extra) story.Story {
		c := api(attributes{"wanted": field(str, "C"), "tier": field(str, "OC", append(extras, follows{})...), "note": field(str, "O", keepEmpty),
			"zone": field(str, "OC", stringplanmodifier.RequiresReplace())}, story.Fills(`tier = "tin"; zone = "z"`))
		return story.Story{Cloud: c, Steps: steps{
			{Config: unset, Plans: creates},
			{Console: `wanted = "gold"`, Plans: updates, Changed: "tier", Server: `tier = "gold"`, Unsettled: len(extras) > 0},
		}}
	}

	// This ModifyPlan sets the input of a kept value, and derives another from that.
	regional := deriving(api(and(arn("region"), attributes{"region": field(str, "OC"), "wanted": field(str, "C")}), serves("region")), "arn")
	derive := regional.ModifyPlan
	regional.ModifyPlan = func(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
		region := planmodifier.StringResponse{PlanValue: types.StringValue("east")}
		follows{}.PlanModifyString(ctx, planmodifier.StringRequest{State: req.State}, &region)
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("region"), region.PlanValue)...)
		derive(ctx, req, resp)
	}

	// This one hides an edit, and knows nothing of the twin.
	hiding := api(and(paired("size", num), attributes{"etag": nil}), story.Twins("size"))
	hiding.ModifyPlan = func(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
		if !req.State.Raw.IsNull() {
			resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("description"), "old")...)
		}
	}

	story.Run(t, stories{
		"a kept value whose input changes is shown as unknown": {Cloud: deriving(api(and(arn("name"), attributes{"name": field(str, "R")}), serves("name")), "arn"), Steps: steps{
			{Config: `name = "a"`, Plans: creates},
			{Config: `name = "b"`, Plans: updates, State: `url = "of-arn:b"`},
			{Config: `name = "b"` + touched, Plans: updates, Sent: `url = "of-arn:b"`},
		}},
		"also if ModifyPlan changes the input": {Cloud: patching(regional, "wanted"), Steps: steps{
			{Config: unset, Plans: creates},
			{Config: edited, Plans: updates, Sent: `url = "of-arn:east"`},
			{Console: `wanted = "west"`, Plans: updates, Changed: "region", State: `url = "of-arn:west"`},
		}},
		"an edit that ModifyPlan hides plans nothing": {Cloud: hiding, Steps: steps{
			{Config: `size = 1; description = "old"`, Plans: creates},
			{Config: "size = 1" + touched, Plans: nothing},
		}},
		"a modifier makes the only change": following(),
		"and overrules a Default":          following(stringdefault.StaticString("tin")),
	})
}
