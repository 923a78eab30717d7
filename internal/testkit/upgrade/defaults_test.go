package upgrade

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/planmodifiers"
)

// defaultStories are those of the rules that take a value from the provider, whose data here is a string.
func defaultStories() []story {
	region := func(name string, modifiers ...planmodifier.String) story {
		north := planmodifiers.ProviderDefault(func(string) types.String { return types.StringValue("north") })
		return story{
			name:   "ProviderDefault, " + name,
			schema: attributes{"region": schema.StringAttribute{Optional: true, Computed: true, PlanModifiers: append(modifiers, north)}},
			config: `region = "south"`, upgradeConfig: "region = null",
		}
	}
	fixed := region("in place of the same value", stringplanmodifier.RequiresReplace())
	fixed.config, fixed.want.edit = `region = "north"`, update(object{"region": "north"})

	movable := region("of a value that can change")
	movable.want.upgrade = update(object{"region": "north"})

	labels := pair("EffectiveOf with DefaultsFrom", `request = { a = "1" }`,
		schema.MapAttribute{Optional: true, ElementType: types.StringType},
		schema.MapAttribute{Computed: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{
			planmodifiers.EffectiveOf("request", planmodifiers.DefaultsFrom(func(string) types.Map {
				return types.MapValueMust(types.StringType, map[string]attr.Value{"env": types.StringValue("dev")})
			})),
		}})
	labels.console = func(o object) { o["request"].(object)["zone"] = "north" }
	all := update(object{"request": object{"a": "1", "env": "dev", "zone": "north"}})
	labels.want = course{upgrade: all, edit: all}

	return []story{fixed, movable, labels}
}
