package planmodifiers_test

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/objectplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/story"
	pm "github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/writeonly"
)

const unchecked, blind = "Secret Adopted Unchecked", "Replacing Over an Unchecked Value"

func TestStockModifiersBesideRules(t *testing.T) {
	always, useState := stringplanmodifier.RequiresReplace(), stringplanmodifier.UseStateForUnknown()
	unlessSoft := stringplanmodifier.RequiresReplaceIf(func(_ context.Context, req planmodifier.StringRequest, resp *stringplanmodifier.RequiresReplaceIfFuncResponse) {
		resp.RequiresReplace = !strings.HasPrefix(req.PlanValue.ValueString(), "soft")
	}, "", "")
	ifSmaller := int64planmodifier.RequiresReplaceIf(func(_ context.Context, req planmodifier.Int64Request, resp *int64planmodifier.RequiresReplaceIfFuncResponse) {
		resp.RequiresReplace = req.PlanValue.ValueInt64() < req.StateValue.ValueInt64()
	}, "", "")
	secret := func(extras ...story.Extra) *cloudtest.Cloud {
		return api(attributes{"token": field(str, "OS", extras...)}, story.Masks("token"))
	}
	const a, b = `token = "a"`, `token = "b"`
	imported := steps{
		{Config: a, Seed: a, Plans: updates, Says: unchecked, Changed: "-"},
		{Config: a + touched, Plans: updates},
		{Config: b, Plans: replaces},
	}
	rounds := func(o object) { o["size"] = max(o["size"].(float64), 10) }
	user := attributes{"name": field(str, "R"), "token": field(str, "OS", pm.PreserveSecret()), "uid": field(str, "C", pm.UseStateUnlessChanged())}
	numbers := story.In("users", func(o object) { o["uid"] = fmt.Sprint("of-", o["name"]) })
	ann := func(token string) string { return `users = [{ name = "ann", token = "` + token + `" }]` }

	all := story.AtDepth(stories{
		"RequiresReplace on a secret":   {Cloud: secret(always, pm.PreserveSecret()), Steps: imported},
		"its configured form":           {Cloud: secret(pm.PreserveSecret(), stringplanmodifier.RequiresReplaceIfConfigured()), Steps: imported},
		"RequiresReplaceIf on a secret": {Cloud: secret(pm.PreserveSecret(), unlessSoft), Steps: append(imported[:3:3], story.Step{Config: `token = "soft"`, Plans: updates, Changed: "token"})},
		"on a create-only secret": {Cloud: secret(pm.CreateOnly(), always), Steps: steps{
			{Config: a, Seed: a, Plans: updates, Changed: "-"},
			{Config: b, Plans: replaces, Sent: b},
		}},
		"on a request": {Cloud: writing(api(and(paired("size", num), attributes{"size": field(num, "R", int64planmodifier.RequiresReplace())}), story.Twins("size")), rounds), Steps: steps{
			{Config: "size = 5", Seed: "size = 5", Plans: updates, Says: overridden, Changed: "-"},
			{Config: "size = 10", Plans: updates, Changed: "-"},
			{Config: "size = 20", Plans: replaces},
		}},
		"RequiresReplaceIf on a request": {Cloud: api(and(paired("size", num), attributes{"size": field(num, "R", ifSmaller)}), story.Twins("size")), Steps: steps{
			{Config: "size = 5", Seed: "size = 10", Plans: updates, Says: overridden, Sent: "size = 10"},
			{Config: "size = 20", Plans: updates, Changed: "size", Server: "size = 20"},
			{Config: "size = 15", Plans: replaces},
		}},
		"on a derived value": {Cloud: api(attributes{"zone": field(str, "OC", pm.UseStateUnlessChanged(), always)}, story.Fills(`zone = "z"`)), Steps: steps{
			{Config: unset, Plans: creates},
			{Config: edited, Plans: updates},
			{Config: `zone = "y"`, Plans: replaces},
		}},
		"UseStateForUnknown on a twin": {Cloud: api(attributes{"tier": field(str, "O"), "effective_tier": field(str, "C", useState, pm.EffectiveOf("tier"))}, story.Twins("tier")), Steps: steps{
			{Config: `tier = "a"`, Plans: creates},
			{Config: `tier = "b"`, Plans: updates, State: `effective_tier = "b"`},
		}},
	})
	maps.Copy(all, stories{
		"on a list round a secret": {Cloud: api(attributes{"users": story.List(user, "O", pm.KeyedBy("name"), listplanmodifier.RequiresReplace())}, numbers, story.In("users", story.Masks("token"))), Steps: steps{
			{Config: ann("a"), Seed: ann("a"), Plans: updates, Says: unchecked},
			{Config: ann("a") + touched, Plans: updates},
			{Config: ann("b"), Plans: replaces},
			{Config: `users = [{ name = "bob", token = "b" }]`, Plans: replaces},
			{Config: "users = " + story.Late(`[{ name = "cy", token = "b" }]`), Plans: replaces},
		}},
		"on an object that the API leaves out": {Cloud: api(attributes{"auth": story.Single(attributes{"token": user["token"]}, "O", objectplanmodifier.RequiresReplace())}, story.Omits("auth")), Steps: steps{
			{Config: "auth = { " + a + " }", Seed: unset, Plans: updates, Says: unchecked},
			{Config: unset, Plans: replaces},
			{Config: "auth = { " + a + " }", Plans: replaces},
		}},
		"on a generated secret": {Cloud: api(attributes{"turn": field(str, "O"), "token": field(str, "CS", always, pm.PreserveSecret(pm.DependsOn(path.MatchRoot("turn"))))}, story.Fills(a)), Steps: steps{
			{Config: `turn = "1"`, Plans: creates},
			{Config: `turn = "1"` + touched, Plans: updates},
			{Config: `turn = "2"`, Plans: replaces},
		}},
		"UseStateForUnknown in a keyed list": {Cloud: api(attributes{"users": story.List(attributes{"name": user["name"], "uid": field(str, "C", useState)}, "O", pm.KeyedBy("name"))}, numbers), Steps: steps{
			{Config: `users = [{ name = "ann" }, { name = "bob" }]`, Plans: creates},
			{Config: `users = [{ name = "bob" }, { name = "cy" }, { name = "di" }]`, Plans: updates, Sent: `users = [{ name = "bob", uid = "of-bob" }, { name = "cy" }, { name = "di" }]`},
		}},
		"on a write-only secret": {Needs: cli.WriteOnly, Cloud: api(attributes{"token": field(str, "OW", writeonly.TrackChanges("v"), always), "v": field(num, "OC")}, story.Omits("token")), Steps: steps{
			{Config: a, Seed: a, Plans: updates},
			{Config: b, Plans: replaces},
		}},
		"on its version": {Needs: cli.WriteOnly, Cloud: api(attributes{"token": field(str, "OW", writeonly.TrackChanges("v")), "v": field(str, "O", always)}, story.Omits("token", "v")), Steps: steps{
			{Config: a + `; v = "1"`, Seed: a, Plans: updates},
			{Config: b + `; v = "2"`, Plans: replaces},
		}},
		"on the attribute that it supersedes": {Needs: cli.WriteOnly, Cloud: api(attributes{
			"token": field(str, "OS", always), "wo": field(str, "OW", writeonly.TrackChanges("v", writeonly.Supersedes("token"))), "v": field(num, "OC"),
		}, story.Omits("wo")), Steps: steps{
			{Config: a, Plans: creates},
			{Config: b, Plans: replaces},
			{Config: `wo = "b"`, Plans: updates},
		}},
	})
	story.Run(t, all)
}

// needsToken is a resource whose Read signs in with the stored secret.
type needsToken struct{ resource.Resource }

func (r needsToken) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var token types.String
	if req.State.GetAttribute(ctx, path.Root("token"), &token); token.IsNull() {
		resp.Diagnostics.AddError("Not Signed In", "")
		return
	}
	r.Resource.Read(ctx, req, resp)
}

func TestSecretFromAnOlderRelease(t *testing.T) {
	fixed := pm.PreserveSecret(pm.ReplaceOnChange())
	secret := func(rule pm.Rule, answer story.Habit) *cloudtest.Cloud {
		return api(attributes{"token": field(str, "OS", rule)}, answer)
	}
	odd := story.Respells(func(string) string { return "<sensitive>" }, "token")
	var answers atomic.Int64
	salted := story.Respells(func(string) string { return fmt.Sprint("sealed-", answers.Add(1)) }, "token")
	const a, b = `token = "a"`, `token = "b"`
	// The older release has stored the API's answer by the end of these.
	storedTheAnswer := steps{{Config: a, Old: true, Plans: creates}, {Naive: true, Fault: cloudtest.BeforeWrite, Plans: updates}}
	then := func(more ...story.Step) steps { return append(storedTheAnswer[:2:2], more...) }
	adopts := then(story.Step{Config: a, Plans: updates, Says: unchecked, Changed: "-", State: a}, story.Step{Config: b, Plans: replaces})
	editOf := func(old, says string) steps {
		return steps{{Config: old, Old: true, Plans: creates}, {Config: b, Plans: replaces, Says: says}}
	}
	signsIn := secret(fixed, odd)
	signsIn.Wrap = func(f func() resource.Resource) func() resource.Resource {
		return providerkit.Wrap(func() resource.Resource { return needsToken{f()} })[0]
	}

	all := story.AtDepth(stories{
		"an unusual mask replaces nothing":        {NotIn: "set", Cloud: secret(fixed, odd), Steps: adopts},
		"a real edit replaces":                    {Cloud: secret(fixed, odd), Steps: editOf(a, "")},
		"also of a secret that looks like a mask": {Cloud: secret(fixed, story.Omits("token")), Steps: editOf(`token = "xxxx***"`, blind)},
	})
	maps.Copy(all, stories{
		"a mask that is never the same": {Cloud: secret(fixed, salted), Steps: adopts},
		"a Read that needs the secret":  {Cloud: signsIn, Steps: editOf(a, blind)},
		"a mask is no edit of a create-only secret": {Cloud: secret(pm.CreateOnly(), odd), Steps: then(
			story.Step{Config: a, Plans: updates, Changed: "-", State: a},
			story.Step{Config: b, Plans: nothing, Says: "Create-Only Value Changed"},
		)},
	})
	story.Run(t, all)
}
