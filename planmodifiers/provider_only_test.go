package planmodifiers_test

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/story"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

// deriving gives a resource a ModifyPlan that works its url out from another string, where that is known.
func deriving(c *cloudtest.Cloud, from string) *cloudtest.Cloud {
	c.ModifyPlan = func(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
		var input types.String
		if resp.Diagnostics.Append(req.Plan.GetAttribute(ctx, path.Root(from), &input)...); !input.IsUnknown() {
			resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("url"), "of-"+input.ValueString())...)
		}
	}
	return c
}

func TestWhatIsNeverSent(t *testing.T) {
	force := func() *cloudtest.Cloud {
		return api(attributes{"force": field(boolean, "OC", booldefault.StaticBool(false), pm.ProviderOnly()), "note": field(str, "O", pm.ProviderOnly())}, story.Omits("force", "note"))
	}
	inBlock := api(attributes{})
	inBlock.Blocks = map[string]schema.Block{"timeouts": timeouts.BlockAll(t.Context())}
	editsTimeouts := func(open string) steps {
		return steps{
			{Config: unset, Plans: creates},
			{Config: open + `{ update = "1m" }`, Plans: updates, Changed: "-"},
			{Config: open + `{ update = "2m" }` + touched, Plans: updates, Changed: "description"},
		}
	}

	story.Run(t, story.AtDepth(stories{
		"a setting": {Cloud: force(), Steps: steps{
			{Config: unset, Plans: creates, State: "force = false"},
			{Config: `force = true; note = "a"`, Plans: updates, Changed: "-", State: `force = true; note = "a"`},
			{Config: edited, Plans: updates, Changed: "description", State: "force = false; note = null"},
		}},
		"import gives its default": {NotIn: "set", Cloud: force(), Steps: steps{{Seed: edited, Config: edited, Plans: nothing, State: "force = false"}}},
		"a planned value is a change": {NotIn: story.Anything, Cloud: deriving(api(attributes{"name": field(str, "R"), "url": field(str, "C")}), "name"), Steps: steps{
			{Config: `name = "a"`, Plans: creates},
			{Config: `name = "b"`, Plans: updates, Changed: "name url"},
		}},
		"unless it is only derived": {NotIn: story.Anything, Cloud: deriving(api(attributes{"name": field(str, "R"), "url": field(str, "C", pm.ProviderOnly())}), "name"), Steps: steps{
			{Config: `name = "a"`, Plans: creates},
			{Config: `name = "b"`, Plans: updates, Changed: "name", State: `url = "of-b"`},
		}},
		"timeouts":            {NotIn: story.Anything, Cloud: api(attributes{"timeouts": timeouts.AttributesAll(t.Context())}), Steps: editsTimeouts("timeouts = ")},
		"a block of timeouts": {Cloud: inBlock, Steps: editsTimeouts("timeouts ")},
		"an API's own timeouts": {NotIn: story.Anything, Cloud: api(attributes{"timeouts": story.Single(attributes{"update": field(str, "O")}, "O")}), Steps: steps{
			{Config: `timeouts = { update = "1m" }`, Plans: creates},
			{Config: `timeouts = { update = "2m" }`, Plans: updates, Changed: "timeouts.update"},
		}},
	}))
}
