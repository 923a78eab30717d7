package planmodifiers_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"

	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/story"
	pm "github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/writeonly"
)

func TestChanged(t *testing.T) {
	secret := field(str, "OS", pm.PreserveSecret(pm.OmitUnchanged()))
	bare := api(attributes{"name": schema.StringAttribute{Optional: true, CustomType: foldedType{}}, "size": field(num, "O")})
	bare.Wrap = cloudtest.Bare
	rule := attributes{"port": field(num, "R"), "serial": field(str, "C"), "zone": field(str, "OC")}
	spec := attributes{"size": field(num, "O"), "token": secret, "tags": field(strList, "O", keepEmpty)}

	story.Run(t, story.AtDepth(stories{
		"an unchanged secret is not cleared": {Cloud: patching(api(attributes{"token": secret}, story.Masks("token")), "token"), Steps: steps{
			{Config: `token = "a"`, Plans: creates},
			{Config: `token = "a"` + touched, Plans: updates, Changed: "description", Sent: "token = null"},
			{Config: `token = "b"` + touched, Plans: updates, Changed: "token"},
			{Config: edited, Plans: updates, Changed: "-"},
			{Config: unset, Plans: updates, Changed: "description"},
		}},
		"inside an object": {Cloud: api(attributes{"spec": story.Single(spec, "O")}, story.In("spec", story.Masks("token"))), Steps: steps{
			{Config: unset, Plans: creates},
			{Config: `spec = { size = 1, token = "a" }`, Plans: updates, Changed: "spec"},
			{Config: `spec = { size = 2, token = "a", tags = [] }`, Plans: updates, Changed: "spec.size"},
			{Config: unset, Plans: updates, Changed: "spec"},
		}},
		"a new object whose only news is a Default": {Cloud: api(attributes{
			"spec": story.Single(attributes{"first": field(str, "OS", pm.CreateOnly(pm.OnEdit(pm.Ignore))), "tier": field(str, "OC", stringdefault.StaticString("tin"))}, "O"),
		}), Steps: steps{
			{Config: unset, Plans: creates},
			{Config: `spec = { first = "a" }`, Plans: updates, Changed: "spec"},
		}},
		"what the provider chooses": {NotIn: "set", Cloud: api(attributes{"list": story.List(rule, "O"), "set": story.Set(rule, "O"), "tier": field(str, "OC", stringdefault.StaticString("tin"))},
			story.In("list", story.Fills(`serial = "s"; zone = "z"`)), story.In("set", story.Fills(`serial = "s"; zone = "z"`))), Steps: steps{
			{Config: `list = [{ port = 1 }]; set = [{ port = 1 }]; tier = "gold"`, Plans: creates},
			{Config: "list = [{ port = 1 }]; set = [{ port = 1 }]", Plans: updates, Changed: "tier"},
			{Config: `list = [{ port = 1, zone = "y" }]; set = [{ port = 2 }]`, Plans: updates, Changed: "list set"},
		}},
		"a create-only secret": {Cloud: api(attributes{"token": field(str, "OS", pm.CreateOnly())}), Steps: steps{
			{Config: unset, Plans: creates},
			{Config: `token = "a"`, Plans: updates, Changed: "-", Says: "Create-Only Value Changed"},
		}},
		"a write-only secret": {Needs: cli.WriteOnly, NotIn: story.Anything, Cloud: api(attributes{"token": field(str, "OW", writeonly.TrackChanges("v")), "v": field(num, "OC")}, story.Omits("token")), Steps: steps{
			{Config: `token = "a"`, Plans: creates},
			{Config: `token = "a"` + touched, Plans: updates, Changed: "description"},
			{Config: `token = "b"` + touched, Plans: updates, Changed: "token"},
		}},
		"one in an object that is otherwise empty": {Needs: cli.WriteOnly, NotIn: story.Anything, Cloud: api(attributes{
			"auth": story.Single(attributes{"token": field(str, "OW", writeonly.TrackChanges("v")), "v": field(num, "OC")}, "O", keepEmpty),
		}, story.Omits("auth")), Steps: steps{
			{Config: unset, Plans: creates},
			{Config: `auth = { token = "a" }`, Plans: updates, Changed: "auth", Sent: `auth = { token = "a" }`},
		}},
		"without Wrap": {NotIn: story.Anything, Cloud: bare, Steps: steps{
			{Config: `name = "a"`, Plans: creates},
			{Config: `name = "A"; size = 1`, Plans: updates, Changed: "size"},
		}},
	}))
}

func TestChangesHas(t *testing.T) {
	spec := path.Root("spec")
	changes := pm.Changes{spec.AtName("size"), path.Root("rules")}
	for _, p := range []path.Path{spec, spec.AtName("size"), path.Root("rules").AtListIndex(0)} {
		if !changes.Has(p) {
			t.Errorf("%s is not among %s", p, changes.Mask())
		}
	}
	for _, p := range []path.Path{spec.AtName("disk"), path.Root("rule")} {
		if changes.Has(p) {
			t.Errorf("%s is among %s", p, changes.Mask())
		}
	}
}
