package planmodifiers_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/planmodifiers"
)

// echo is the habit of an API whose answer has only what is in effect: the
// resource stores that in both attributes of each pair.
func echo(answer object) {
	for name, v := range answer {
		if !strings.HasPrefix(name, "effective_") {
			defer func() { answer["effective_"+name] = v }()
		}
	}
}

// database overrides the performance of category A, and defaults it otherwise.
func database(opts ...planmodifiers.EffectiveOption) *cloudtest.Cloud {
	return &cloudtest.Cloud{
		Attributes: attributes{
			"category":              optional(),
			"performance":           optional(),
			"effective_performance": computed(planmodifiers.EffectiveOf("performance", opts...)),
		},
		Write: func(stored, _, _ object) {
			if stored["category"] == "A" {
				stored["performance"] = "high"
			} else if stored["performance"] == nil {
				stored["performance"] = "standard"
			}
		},
		Answer: echo,
	}
}

var onCategory = planmodifiers.DependsOn(path.MatchRoot("category"))

const (
	categoryA = `category = "A"`
	low       = `performance = "low"`
)

func console(r *cloudtest.Run, name string, v any) {
	r.Edit("1", func(o object) { o[name] = v })
}

func TestOverrideConvergesAndAPostconditionCanRefuseIt(t *testing.T) {
	r := database().Start(t)
	r.Set(categoryA, low).Converges()
	r.Has(object{"performance": "low", "effective_performance": "high"})
	r.ExpectWarning(t, overridden, `"low"`, `"high"`)

	const postcondition = `lifecycle {
		postcondition {
			condition     = self.effective_performance == self.performance
			error_message = "not as asked"
		}
	}`
	r.Set(categoryA, low, postcondition).ApplyFails("not as asked")
	r.Set(low, postcondition).Converges()
	r.ExpectNoWarning(t)
}

func TestConsoleEditPlansOneCorrection(t *testing.T) {
	r := database().Start(t)
	r.Set(low).Apply()
	console(r, "performance", "medium")
	r.Converges()
	r.Holds(object{"performance": "low"})

	console(r, "performance", "medium")
	r.Apply("-refresh-only")
	r.Apply("-refresh-only")
	r.Plans("update")

	// The server insists.
	r.Set(categoryA, low).Converges()
	console(r, "performance", "medium")
	r.Requests()
	r.Converges()
	r.Sent(object{"performance": "low"})
}

func TestUnsetRequestIsLeftAlone(t *testing.T) {
	r := database().Start(t)
	r.Set().Apply()
	r.ExpectNoWarning(t)
	console(r, "performance", "medium")
	r.NoChanges()
	r.Set(`description = "new"`).Converges()
	r.Sent(object{}, object{"performance": nil})
	r.Has(object{"performance": nil})
}

func TestIgnoreChangesHoldsThroughAnUnrelatedUpdate(t *testing.T) {
	const ignore = `lifecycle { ignore_changes = [performance] }`
	r := database(onCategory).Start(t)
	r.Set(low, ignore).Apply()
	console(r, "performance", "medium")
	r.NoChanges()
	r.Set(low, ignore, `description = "new"`).Converges()
	r.Holds(object{"performance": "medium", "description": "new"})
}

func TestDeclaredInputsSpareDependents(t *testing.T) {
	r := database(onCategory).Start(t)
	r.Beside(`resource "terraform_data" "dependent" { triggers_replace = kit_thing.x.effective_performance }`)
	r.Set(low).Apply()
	if changes := r.Set(low, `description = "new"`).Plan(); !changes["terraform_data.dependent"].Actions.NoOp() {
		t.Error("editing the description replaces a dependent")
	}
	expectUnknown(t, r.Set(low, categoryA).Plans("update"), object{"effective_performance": true, "id": nil})
	expectUnknown(t, r.Set(`performance = "medium"`).Plans("update"), object{"effective_performance": true})
}

func TestWithoutDeclaredInputsTheTwinIsUnknownInEveryUpdate(t *testing.T) {
	r := database().Start(t)
	r.Set(low).Apply()
	expectUnknown(t, r.Set(low, `description = "new"`).Plans("update"), object{"effective_performance": true})
}

func TestServerMovesTheValueDuringAnUnrelatedUpdate(t *testing.T) {
	c := database(onCategory)
	c.Write = func(stored, _, _ object) {
		if stored["description"] != nil {
			stored["performance"] = "high"
		}
	}
	r := c.Start(t)
	r.Set(low).Apply()
	r.Set(low, `description = "new"`).Apply()
	r.ExpectWarning(t, "Value Changed During Update", "effective_performance")
	r.Has(object{"effective_performance": "low"})
	r.Converges()
	r.Has(object{"performance": "low", "effective_performance": "high"})
}

func TestUnknownRequestProvesEqualOrDifferent(t *testing.T) {
	r := database(onCategory).Start(t)
	r.Set(low).Apply()
	for _, performance := range []string{"low", "medium"} {
		expectUnknown(t, r.Set("performance = "+r.Late(performance)).Plans("update"), object{"effective_performance": true})
		r.Converges(clitest.PlanFile)
		r.Has(object{"performance": performance, "effective_performance": performance})
	}
}

// disk rounds up to a multiple of 8, and never grows beyond 1000.
func disk(opts ...planmodifiers.EffectiveOption) *cloudtest.Cloud {
	rule := planmodifiers.EffectiveOf("size", append(opts, planmodifiers.SatisfiedByAtLeast())...)
	return &cloudtest.Cloud{
		Attributes: attributes{
			"size":           schema.Int64Attribute{Required: true},
			"effective_size": schema.Int64Attribute{Computed: true, PlanModifiers: []planmodifier.Int64{rule}},
		},
		Write:  func(stored, _, _ object) { stored["size"] = min(1000, math.Ceil(stored["size"].(float64)/8)*8) },
		Answer: echo,
	}
}

func TestGrownDiskIsNeverSentASmallerSize(t *testing.T) {
	r := disk().Start(t)
	r.Set("size = 500").Converges()
	r.Has(object{"size": 500, "effective_size": 504})
	r.ExpectNoWarning(t)
	console(r, "size", 640)
	r.NoChanges()
	r.Set("size = 600").Converges()
	r.Set("size = 700").Converges()
	r.Sent(object{"size": 500}, object{"size": 640}, object{"size": 700})
}

func TestIgnoredResizeIsNotHidden(t *testing.T) {
	t.Parallel()
	t.Run("warn", func(t *testing.T) {
		r := disk().Start(t)
		r.Set("size = 1000").Apply()
		r.Set("size = 2000").Converges()
		r.ExpectWarning(t, overridden, "2000", "1000")
	})
	t.Run("ignore", func(t *testing.T) {
		r := disk(planmodifiers.OnOverride(planmodifiers.Ignore)).Start(t)
		r.Set("size = 2000").Converges()
		r.ExpectNoWarning(t)
	})
	t.Run("fail", func(t *testing.T) {
		r := disk(planmodifiers.OnOverride(planmodifiers.Fail)).Start(t)
		r.Set("size = 2000").ApplyFails(overridden)
		if got := r.State()[cloudtest.Address]; got.Status != "tainted" || got.Attributes["id"] != "1" {
			t.Fatalf("the object is not kept as tainted: %+v", got)
		}
		r.Set("size = 1000").Apply()
		r.Set("size = 2000", `description = "new"`).ApplyFails(overridden)
		r.Has(object{"id": "2", "description": "new"})
		r.Plans("update")
	})
}

func TestVersionPrefixEndsAtADot(t *testing.T) {
	r := (&cloudtest.Cloud{
		Attributes: attributes{
			"engine":           optional(),
			"effective_engine": computed(planmodifiers.EffectiveOf("engine", planmodifiers.SatisfiedByVersionPrefix())),
		},
		Write: func(stored, _, _ object) {
			stored["engine"] = object{"8.0": "8.0.35", "8.1": "8.10"}[stored["engine"].(string)]
		},
		Answer: echo,
	}).Start(t)
	r.Set(`engine = "8.0"`).Converges()
	r.ExpectNoWarning(t)
	console(r, "engine", "8.0.36")
	r.NoChanges()
	r.Set(`engine = "8.1"`).Converges()
	r.ExpectWarning(t, overridden, "8.10")
}

func TestLabelsAreOwnedPerKey(t *testing.T) {
	r := (&cloudtest.Cloud{
		Attributes: attributes{
			"labels": schema.MapAttribute{Optional: true, ElementType: types.StringType},
			"effective_labels": schema.MapAttribute{Computed: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{
				planmodifiers.EffectiveOf("labels", planmodifiers.PerKey()),
			}},
		},
		Write: func(stored, previous, _ object) {
			labels, _ := stored["labels"].(object)
			if previous == nil {
				labels["system"] = "1"
			}
			if delete(labels, "dropped"); labels["rewritten"] != nil {
				labels["rewritten"] = "server"
			}
		},
		Answer: echo,
	}).Start(t)
	label := func(key string, v any) {
		r.Edit("1", func(o object) {
			if labels := o["labels"].(object); v == nil {
				delete(labels, key)
			} else {
				labels[key] = v
			}
		})
	}

	r.Set(`labels = { a = "1", b = "2", rewritten = "mine", dropped = "x", unset = null }`).Converges()
	r.ExpectWarning(t, overridden)
	label("foreign", "f")
	r.NoChanges()

	label("a", "edited")
	label("b", nil)
	r.Converges()
	r.Holds(object{"labels": object{"a": "1", "b": "2", "rewritten": "server", "system": "1", "foreign": "f"}})

	r.Set(`labels = { a = "1" }`).Converges()
	r.ExpectNoWarning(t)
	r.Holds(object{"labels": object{"a": "1", "system": "1", "foreign": "f"}})

	for config, want := range map[string]any{`labels = {}`: object{}, `labels = null`: nil} {
		r.Set(config).Converges()
		r.Has(object{"labels": want, "effective_labels": object{"system": "1", "foreign": "f"}})
	}
}

func TestFailedUpdateIsRetried(t *testing.T) {
	r := database(onCategory).Start(t)
	r.Set(low).Apply()
	for i, fault := range []cloudtest.Fault{cloudtest.BeforeWrite, cloudtest.BeforeWrite | cloudtest.SavedPlan, cloudtest.AfterWrite | cloudtest.SavedPlan} {
		performance := fmt.Sprint("tier-", i)
		r.Fail(fault)
		if out := r.Set(fmt.Sprintf("performance = %q", performance)).ApplyFails(cloudtest.Outage); strings.Count(out, "Error:") != 1 {
			t.Fatalf("a second error blames the provider:\n%s", out)
		}
		r.Converges()
		r.Holds(object{"performance": performance})
	}
}

func TestReplaceOnChange(t *testing.T) {
	t.Parallel()
	t.Run("spares an object that satisfies the request", func(t *testing.T) {
		r := disk(planmodifiers.ReplaceOnChange()).Start(t)
		r.Set("size = 500").Apply()
		r.Set("size = 504").Plans("update")
		r.Set("size = 505").Plans(replace)
		r.Converges(clitest.PlanFile)
	})
	t.Run("spares an imported object once", func(t *testing.T) {
		r := database(planmodifiers.ReplaceOnChange()).Start(t)
		r.Set(categoryA, low).Import(object{"category": "A"})
		r.Converges()
		r.Sent(object{"id": "1", "performance": "high"})
		r.Set(categoryA, `performance = "medium"`).Plans(replace)
	})
	t.Run("replaces when first set, and not when removed", func(t *testing.T) {
		r := database(planmodifiers.ReplaceOnChange()).Start(t)
		r.Set().Apply()
		r.Set(low).Converges()
		r.Has(object{"id": "2"})
		r.Set().Plans("update")
	})
}

func TestImportTakesTheServersValueForARequiredRequest(t *testing.T) {
	r := disk().Start(t)
	r.Set("size = 504").Import(object{"size": 504.0})
	r.NoChanges()
}

func TestTwinAddedToAReleasedResourceReplacesNothing(t *testing.T) {
	released := database()
	delete(released.Attributes, "effective_performance")
	r := released.Start(t)
	r.Set(low).Apply()

	r = r.Then(database(planmodifiers.ReplaceOnChange(), onCategory))
	r.NoChanges("-refresh=false")
	r.NoChanges()
	r.Set(low, `description = "new"`).Converges("-refresh=false")
	r.Has(object{"id": "1", "effective_performance": "low"})
}

func TestOptionalComputedRequests(t *testing.T) {
	t.Parallel()
	t.Run("without a default", func(t *testing.T) {
		c := database(onCategory)
		c.Attributes["performance"] = schema.StringAttribute{Optional: true, Computed: true}
		r := c.Start(t)
		r.Set().Converges()
		r.Has(object{"performance": "standard"})
		expectUnknown(t, r.Set(`description = "new"`).Plans("update"), object{"performance": nil, "effective_performance": nil})
		r.Set(categoryA).Converges()
		r.ExpectNoWarning(t)
		r.Sent(object{}, object{"performance": nil})
		r.Set(categoryA, low).Converges()
		r.Has(object{"performance": "low", "effective_performance": "high"})
	})
	t.Run("with a default", func(t *testing.T) {
		c := database()
		c.Attributes["performance"] = schema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString("low")}
		r := c.Start(t)
		r.Set(categoryA).Converges()
		r.Has(object{"performance": "low", "effective_performance": "high"})
	})
}

func TestOverrideOfASensitiveRequestNamesNoValue(t *testing.T) {
	c := database()
	c.Attributes["performance"] = sensitive(optional())
	c.Attributes["effective_performance"] = sensitive(computed(planmodifiers.EffectiveOf("performance")))
	r := c.Start(t)
	r.Set(categoryA, `performance = "hush-8d1f0c"`).Apply()
	r.ExpectWarning(t, overridden)
	r.ExpectNotPrinted(t, "hush-8d1f0c")
}

func TestAuthorsModifyPlanMayPredictTheTwin(t *testing.T) {
	c := database()
	c.ModifyPlan = func(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
		var category types.String
		if req.Plan.GetAttribute(ctx, path.Root("category"), &category); category.ValueString() == "A" {
			resp.Plan.SetAttribute(ctx, path.Root("effective_performance"), "high")
		}
	}
	r := c.Start(t)
	r.Set(low).Apply()
	expectUnknown(t, r.Set(low, categoryA).Plans("update"), object{"effective_performance": nil})
	r.Converges(clitest.PlanFile)
}

func TestPairsInCollectionsFollowTheirElement(t *testing.T) {
	inner := attributes{
		"performance": optional(),
		"effective_performance": computed(planmodifiers.EffectiveOf("performance",
			planmodifiers.DependsOn(path.MatchRoot("category"), path.MatchRelative().AtParent().AtName("name")))),
	}
	cloud := func() *cloudtest.Cloud {
		return &cloudtest.Cloud{
			Attributes: attributes{"category": optional()},
			Write: func(stored, _, _ object) {
				for _, o := range cloudtest.Objects(stored["items"]) {
					o["performance"] = fmt.Sprint(o["name"], "-", stored["category"])
				}
			},
			Answer: func(answer object) {
				slices.Reverse(answer["items"].([]any))
				for _, o := range cloudtest.Objects(answer["items"]) {
					echo(o)
				}
			},
		}
	}
	eachCollection(t, inner, cloud, func(t *testing.T, r *cloudtest.Run, k collection) {
		set := func(category string, names ...string) *cloudtest.Run {
			var items []string
			for _, name := range names {
				items = append(items, fmt.Sprintf("name = %q\n%s", name, low))
			}
			return r.Set(k.spell(items...), fmt.Sprintf("category = %q", category))
		}
		set("A", "a", "b", "c").Apply()
		set("A", "new", "c", "b").Converges()
		r.ExpectNoWarning(t, "Value Changed")

		// The framework never marks a value in an unchanged element of a set unknown.
		set("B", "new", "c", "b").Apply()
		cloudtest.Expect(t, "c", item(r, "c"), object{"performance": "low", "effective_performance": "c-B"})

		r.Edit("1", func(o object) { cloudtest.Named(o["items"], "b")["performance"] = "edited" })
		r.Converges()
		cloudtest.Expect(t, "b", item(r, "b"), object{"performance": "low", "effective_performance": "b-B"})
	})
}

func TestPairsOfEveryType(t *testing.T) {
	rule := func(name string) planmodifiers.Rule {
		return planmodifiers.EffectiveOf(name, planmodifiers.DependsOn())
	}
	text, fields := types.StringType, map[string]attr.Type{"a": types.StringType, "b": types.StringType}
	c := &cloudtest.Cloud{Answer: echo, Attributes: attributes{
		"bool": schema.BoolAttribute{Optional: true}, "effective_bool": schema.BoolAttribute{Computed: true, PlanModifiers: []planmodifier.Bool{rule("bool")}},
		"dynamic": schema.DynamicAttribute{Optional: true}, "effective_dynamic": schema.DynamicAttribute{Computed: true, PlanModifiers: []planmodifier.Dynamic{rule("dynamic")}},
		"f32": schema.Float32Attribute{Optional: true}, "effective_f32": schema.Float32Attribute{Computed: true, PlanModifiers: []planmodifier.Float32{rule("f32")}},
		"f64": schema.Float64Attribute{Optional: true}, "effective_f64": schema.Float64Attribute{Computed: true, PlanModifiers: []planmodifier.Float64{rule("f64")}},
		"i32": schema.Int32Attribute{Optional: true}, "effective_i32": schema.Int32Attribute{Computed: true, PlanModifiers: []planmodifier.Int32{rule("i32")}},
		"i64": schema.Int64Attribute{Optional: true}, "effective_i64": schema.Int64Attribute{Computed: true, PlanModifiers: []planmodifier.Int64{rule("i64")}},
		"number": schema.NumberAttribute{Optional: true}, "effective_number": schema.NumberAttribute{Computed: true, PlanModifiers: []planmodifier.Number{rule("number")}},
		"string": optional(), "effective_string": computed(rule("string")),
		"list": schema.ListAttribute{Optional: true, ElementType: text}, "effective_list": schema.ListAttribute{Computed: true, ElementType: text, PlanModifiers: []planmodifier.List{rule("list")}},
		"set": schema.SetAttribute{Optional: true, ElementType: text}, "effective_set": schema.SetAttribute{Computed: true, ElementType: text, PlanModifiers: []planmodifier.Set{rule("set")}},
		"map": schema.MapAttribute{Optional: true, ElementType: text}, "effective_map": schema.MapAttribute{Computed: true, ElementType: text, PlanModifiers: []planmodifier.Map{rule("map")}},
		"object":           schema.SingleNestedAttribute{Optional: true, Attributes: attributes{"a": optional(), "b": optional()}},
		"effective_object": schema.ObjectAttribute{Computed: true, AttributeTypes: fields, PlanModifiers: []planmodifier.Object{rule("object")}},
		"custom":           schema.StringAttribute{Optional: true, CustomType: foldedType{}},
		"effective_custom": schema.StringAttribute{Computed: true, CustomType: foldedType{}, PlanModifiers: []planmodifier.String{rule("custom")}},
	}}
	// The server's answers differ from the requests, but only in ways that do not count.
	c.Write = func(stored, _, _ object) {
		stored["f32"], stored["custom"], stored["set"] = float64(float32(0.1)), "MIXED", []any{"y", "x"}
		stored["object"].(object)["b"] = "the server's choice"
	}
	const config = `bool = true
		dynamic = "d"
		f32 = 0.1
		f64 = 0.1
		i32 = 1
		i64 = 1
		number = 0.1
		string = "s"
		list = ["x"]
		set = ["x", "y"]
		map = { k = "v" }
		object = { a = "x" }
		custom = "Mixed"`
	r := c.Start(t)
	r.Set(config).Converges()
	r.ExpectNoWarning(t)
	console(r, "custom", "mixed")
	r.Set(config, `description = "new"`).Converges()
	r.ExpectNoWarning(t)

	edits := object{
		"bool": false, "dynamic": "e", "f32": 0.5, "f64": 0.5, "i32": 2, "i64": 2, "number": 0.5, "string": "t",
		"list": []any{"z"}, "set": []any{"z"}, "map": object{"k": "w"}, "object": object{"a": "z", "b": "z"}, "custom": "other",
	}
	for name, v := range edits {
		console(r, name, v)
	}
	r.Apply("-refresh-only")
	edits["dynamic"] = object{"type": "string", "value": "e"}
	r.Has(edits)
	r.Converges()
}
