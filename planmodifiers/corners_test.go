package planmodifiers_test

import (
	"context"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/planmodifiers"
)

// These tests are of schemas that are unusual, but legal.

func withDefault(value string, modifiers ...planmodifier.String) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString(value), PlanModifiers: modifiers}
}

func byName(inner attributes) schema.NestedAttributeObject {
	inner["name"] = schema.StringAttribute{Required: true}
	return schema.NestedAttributeObject{Attributes: inner}
}

func keyedList(inner attributes) schema.ListNestedAttribute {
	return schema.ListNestedAttribute{Optional: true, PlanModifiers: []planmodifier.List{planmodifiers.KeyedBy("name")}, NestedObject: byName(inner)}
}

func keyedSet(inner attributes) schema.SetNestedAttribute {
	return schema.SetNestedAttribute{Optional: true, PlanModifiers: []planmodifier.Set{planmodifiers.KeyedBy("name")}, NestedObject: byName(inner)}
}

func startWith(t *testing.T, attrs attributes) *cloudtest.Run {
	return (&cloudtest.Cloud{Attributes: attrs}).Start(t)
}

func TestElementThatExistsAlreadyIsAdopted(t *testing.T) {
	r := startWith(t, attributes{"users": keyedList(attributes{"password": sensitive(optional(planmodifiers.PreserveSecret(planmodifiers.ReplaceOnChange())))})})
	users := `users = [{ name = "a" }`
	r.Set(users + "]").Apply()
	for name, fault := range map[string]cloudtest.Fault{"b": cloudtest.AfterWrite, "c": cloudtest.AfterWrite | cloudtest.SavedPlan} {
		users += `, { name = "` + name + `", password = "1" }`
		r.Fail(fault)
		r.Set(users + "]").ApplyFails(cloudtest.Outage)
		r.Converges()
	}
	r.Edit("1", func(o object) { o["users"] = append(o["users"].([]any), object{"name": "d"}) })
	r.Set(users + `, { name = "d", password = "1" }]`).Converges()
	r.Has(object{"id": "1"})
	r.Set(users + `, { name = "d", password = "2" }]`).Plans(replace)
}

func TestDefaultKeepsAnImportedSpelling(t *testing.T) {
	r := startWith(t, attributes{"region": withDefault("eu", planmodifiers.KeepSpelling(strings.EqualFold), stringplanmodifier.RequiresReplace())})
	r.Set().Import(object{"region": "EU"})
	r.NoChanges()
}

func TestUnsetNestedRequestConverges(t *testing.T) {
	r := (&cloudtest.Cloud{
		Attributes: attributes{
			"window": schema.SingleNestedAttribute{Optional: true, Computed: true, Attributes: attributes{"day": optional()}},
			"effective_window": schema.SingleNestedAttribute{Computed: true, Attributes: attributes{"day": computed()}, PlanModifiers: []planmodifier.Object{
				planmodifiers.EffectiveOf("window"),
			}},
		},
		Answer: func(answer object) { answer["effective_window"] = object{"day": "monday"} },
	}).Start(t)
	r.Set().Converges()
}

func TestDefaultInAKeyedSetLeavesConfiguredValuesAlone(t *testing.T) {
	r := (&cloudtest.Cloud{
		Attributes: attributes{"items": keyedSet(attributes{"size": withDefault("s"), "effective_size": computed(planmodifiers.EffectiveOf("size"))})},
		Answer: func(answer object) {
			for _, o := range cloudtest.Objects(answer["items"]) {
				echo(o)
			}
		},
	}).Start(t)
	const items = `items = [{ name = "a", size = "xl" }, { name = "b" }]`
	r.Set(items).Converges()
	r.Set(items, edited).Converges()
	cloudtest.Expect(t, "a", item(r, "a"), object{"size": "xl"})
	cloudtest.Expect(t, "b", item(r, "b"), object{"size": "s"})
}

func TestDynamicSecretKeepsTheUsersType(t *testing.T) {
	r := (&cloudtest.Cloud{
		Attributes: attributes{"headers": schema.DynamicAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.Dynamic{planmodifiers.PreserveSecret()}}},
		Answer:     func(answer object) { delete(answer, "headers") },
		AfterRead: func(ctx context.Context, _ object, resp *resource.ReadResponse) {
			asMap := types.MapValueMust(types.StringType, map[string]attr.Value{"a": types.StringValue("b")})
			resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("headers"), types.DynamicValue(asMap))...)
		},
	}).Start(t)
	r.Set(`headers = { a = "b" }`).Converges()
}

func TestKeyedListInsideASet(t *testing.T) {
	t.Parallel()
	t.Run("without a key", func(t *testing.T) {
		r := startWith(t, attributes{"groups": schema.SetNestedAttribute{Optional: true, NestedObject: byName(attributes{"users": keyedList(attributes{})})}})
		r.Set(`groups = [{ name = "g", users = [] }]`).Converges()
	})
	t.Run("with a key", func(t *testing.T) {
		r := startWith(t, attributes{"groups": keyedSet(attributes{"note": computed(), "users": keyedList(attributes{"first": sensitive(optional(planmodifiers.CreateOnly()))})})})
		r.Set(`groups = [{ name = "g", users = [{ name = "a", first = "1" }, { name = "b" }] }, { name = "h", users = [] }]`).Apply()
		r.Set(`groups = [{ name = "g", users = [{ name = "a", first = "2" }, { name = "b" }] }, { name = "h", users = [] }]`).NoChanges()
		r.Set(`groups = [{ name = "g", users = [{ name = "b" }, { name = "a", first = "2" }] }]`).Converges()
	})
}

func TestNullElementsAndBlocksThatAreUnknown(t *testing.T) {
	secret := attributes{"password": sensitive(optional(planmodifiers.PreserveSecret()))}
	users := keyedList(secret)
	secret["name"] = optional()
	r := (&cloudtest.Cloud{
		Attributes: attributes{"users": users},
		Blocks: map[string]schema.Block{"hosts": schema.ListNestedBlock{
			PlanModifiers: []planmodifier.List{planmodifiers.KeyedBy("name")}, NestedObject: schema.NestedBlockObject{Attributes: secret},
		}},
		Answer: func(answer object) {
			for _, host := range cloudtest.Objects(answer["hosts"]) {
				host["password"] = "****"
			}
		},
	}).Start(t)
	hosts := func(names string) string {
		return "dynamic \"hosts\" {\n for_each = split(\",\", " + r.Late(names) + ")\n content {\n name = hosts.value\n password = \"of-${hosts.value}\"\n}\n}"
	}
	r.Set(hosts("a,b")).Converges()
	r.Set(hosts("b,c")).Converges()
	r.Has(object{"hosts": []any{object{"name": "b", "password": "of-b"}, object{"name": "c", "password": "of-c"}}})
	r.Set(`users = [null, { name = "a", password = "1" }]`).Fails("users has a null element", "validate")
}

func TestSensitiveRequestIsScrubbed(t *testing.T) {
	r := (&cloudtest.Cloud{
		Attributes: attributes{"key": sensitive(optional()), "effective_key": sensitive(computed(planmodifiers.EffectiveOf("key")))},
		AfterRead: func(_ context.Context, answer object, resp *resource.ReadResponse) {
			resp.Diagnostics.AddWarning("Weak Key", answer["key"].(string))
		},
	}).Start(t)
	r.Set(`key = "hush-3be7d1"`).Converges()
	r.ExpectNotPrinted(t, "hush-3be7d1")
}

func TestSecretsSwappedWithTheirElementsStillReplace(t *testing.T) {
	r := startWith(t, attributes{"users": keyedList(attributes{"password": sensitive(optional(planmodifiers.PreserveSecret(planmodifiers.ReplaceOnChange())))})})
	r.Set(`users = [{ name = "a", password = "1" }, { name = "b", password = "2" }]`).Apply()
	r.Set(`users = [{ name = "b", password = "2" }, { name = "a", password = "1" }]`).Plans("update")
	// At each index, the password is the one that was there before.
	r.Set(`users = [{ name = "b", password = "1" }, { name = "a", password = "2" }]`).Plans(replace)
}

func TestGeneratedSecretInAComputedObject(t *testing.T) {
	r := (&cloudtest.Cloud{
		Attributes: attributes{"login": schema.SingleNestedAttribute{Computed: true, Attributes: attributes{"token": sensitive(computed(planmodifiers.PreserveSecret()))}}},
		Answer: func(answer object) {
			if answer["login"] = (object{"token": "****"}); answer["etag"] == "etag-1" {
				answer["login"] = object{"token": "shown-once"}
			}
		},
	}).Start(t)
	r.Set().Apply()
	r.Set(edited).Converges()
	r.Has(object{"login": object{"token": "shown-once"}})
}

func TestPairAfterAFailedCreateAndADeletion(t *testing.T) {
	r := database().Start(t)
	r.Fail(cloudtest.AfterWrite)
	r.Set(categoryA, low).ApplyFails(cloudtest.Outage)
	r.Has(object{"performance": "low", "effective_performance": "high"})
	r.Remove("1")
	r.Plans("create")
}

func TestTwinThatTheResourceForgetsIsItsMistake(t *testing.T) {
	t.Parallel()
	w := clitest.Serve(t, fake.Name, fake.Server(providerkit.Wrap(fake.Resource{Attributes: database().Attributes}.New)...))
	w.Config(`resource "kit_thing" "x" {}`).ApplyFails("The resource left effective_performance unknown")
}

func TestUseStateInAListNeedsWrap(t *testing.T) {
	t.Parallel()
	r := fake.Resource{Attributes: attributes{"items": schema.ListNestedAttribute{Optional: true, NestedObject: byName(attributes{"id": computed(planmodifiers.UseStateUnlessChanged())})}}}
	clitest.Serve(t, fake.Name, fake.Server(r.New)).Config(`resource "kit_thing" "x" { items = [{ name = "a" }] }`).Fails("the resource is not wrapped", "plan")
}
