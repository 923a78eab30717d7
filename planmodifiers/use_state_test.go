package planmodifiers_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/planmodifiers"
)

// named derives an ARN from its name and one tag, if it has a name.
func named() *cloudtest.Cloud {
	return &cloudtest.Cloud{
		Attributes: attributes{
			"name": optional(),
			"tags": schema.MapAttribute{Optional: true, ElementType: types.StringType},
			"arn": computed(planmodifiers.UseStateUnlessChanged(
				path.MatchRelative().AtParent().AtName("name"), path.MatchRoot("tags").AtMapKey("env"))),
		},
		Write: func(stored, _, _ object) {
			if tags, _ := stored["tags"].(object); stored["name"] != nil {
				stored["arn"] = fmt.Sprint("arn:", stored["name"], ":", tags["env"])
			}
		},
	}
}

func TestUseStateUnlessChanged(t *testing.T) {
	t.Parallel()
	story := func(t *testing.T, r *cloudtest.Run) {
		step := func(unknown any, lines ...string) {
			t.Helper()
			expectUnknown(t, r.Set(lines...).Plans("update"), object{"arn": unknown})
			r.Apply(clitest.PlanFile)
		}
		r.Set().Converges()
		step(true, edited) // The prior value is null.
		step(true, `name = "a"`, `tags = { env = "test" }`)
		step(nil, `name = "a"`, `tags = { env = "test", other = "x" }`, edited)
		step(true, `name = "a"`, `tags = { env = "prod" }`)
		step(true, "name = "+r.Late("b"), `tags = { env = "prod" }`)
		r.Has(object{"arn": "arn:b:prod"})
		r.NoChanges()
	}
	t.Run("wrapped", func(t *testing.T) { story(t, named().Start(t)) })
	t.Run("not wrapped", func(t *testing.T) {
		c := named()
		r := c.Start(t)
		r.Workspace = clitest.Serve(t, fake.Name, fake.Server(c.Resource))
		story(t, r)
	})
}

func TestUseStateSeesThroughOtherKeptValues(t *testing.T) {
	c := named()
	c.Attributes["zone"] = schema.StringAttribute{Optional: true, Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}}
	// It comes before its input in the order of attributes.
	c.Attributes["a_url"] = computed(planmodifiers.UseStateUnlessChanged(path.MatchRoot("arn"), path.MatchRoot("zone")))
	c.Answer = func(answer object) { answer["zone"], answer["a_url"] = "z", fmt.Sprint("https://", answer["arn"]) }
	r := c.Start(t)
	r.Set(`name = "a"`).Apply()
	expectUnknown(t, r.Set(`name = "a"`, edited).Plans("update"), object{"a_url": nil})
	expectUnknown(t, r.Set(`name = "b"`).Plans("update"), object{"a_url": true})
}

func TestUseStateFollowsKeyedElements(t *testing.T) {
	inner := attributes{"port": optional(), "url": computed(planmodifiers.UseStateUnlessChanged(path.MatchRelative().AtParent().AtName("port")))}
	cloud := func() *cloudtest.Cloud {
		return &cloudtest.Cloud{Attributes: attributes{}, Write: func(stored, _, _ object) {
			for _, o := range cloudtest.Objects(stored["items"]) {
				o["url"] = fmt.Sprint(o["name"], ":", o["port"])
			}
		}}
	}
	eachCollection(t, inner, cloud, func(t *testing.T, r *cloudtest.Run, k collection) {
		r.Set(k.spell("name = \"a\"\nport = 1", "name = \"b\"\nport = 2", "name = \"c\"\nport = 3")).Apply()
		r.Set(k.spell("name = \"c\"\nport = 4", "name = \"b\"\nport = 2", "name = "+r.Late("a")+"\nport = 1"))
		planned := r.Plan()[cloudtest.Address].After.(object)["items"]
		cloudtest.Expect(t, "b", cloudtest.Named(planned, "b"), object{"url": "b:2"})
		cloudtest.Expect(t, "c", cloudtest.Named(planned, "c"), object{"url": nil})
		r.Converges(clitest.PlanFile)
		r.ExpectNoWarning(t)
	})
}

func TestRuleWithoutWrapSaysSo(t *testing.T) {
	t.Parallel()
	w := clitest.Serve(t, fake.Name, fake.Server(database().Resource))
	w.Config(`resource "kit_thing" "x" {}`).Fails("EffectiveOf in effective_performance has no effect, because the resource is not wrapped", "plan")
}
