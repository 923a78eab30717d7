package upgrade

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/planmodifiers"
)

const overridden = "Requested Value Overridden"

// echo is the API's habit for a pair: it reports the value in effect under both names.
func echo(o object) { o["effective"] = o["request"] }

// pair returns a story in which the later release adds the twin "effective" to "request".
func pair(name, config string, request, twin schema.Attribute) story {
	return story{
		name:   name,
		schema: attributes{"request": request, "effective": twin},
		was:    attributes{"effective": nil},
		config: config,
		answer: echo,
	}
}

// chosen is a pair of strings, for which the server always chooses the same value.
func chosen(name, asked, choice string, opts ...planmodifiers.EffectiveOption) story {
	s := pair(name, `request = "`+asked+`"`, text(), computed(planmodifiers.EffectiveOf("request", opts...)))
	s.write = func(stored, _, _ object) { stored["request"] = choice }
	return s
}

// grown is a pair of numbers, which the server has moved from 3 to 5 since the earlier release's apply.
func grown(name string, opts ...planmodifiers.EffectiveOption) story {
	twin := schema.Int64Attribute{Computed: true, PlanModifiers: []planmodifier.Int64{planmodifiers.EffectiveOf("request", opts...)}}
	s := pair(name, "request = 3", number(), twin)
	s.console = sets("request", 5.0)
	s.want = course{edit: update(object{"request": 5})}
	return s
}

func pairStories() []story {
	return append(append(overrideStories(), movedStories()...), memberStories()...)
}

func overrideStories() []story {
	asksAgain := update(object{"request": "low"}, overridden)
	plain := chosen("EffectiveOf", "low", "high")
	plain.want = course{edit: asksAgain}

	inputs := chosen("EffectiveOf with DependsOn and OnOverride", "low", "high", planmodifiers.DependsOn(), planmodifiers.OnOverride(planmodifiers.Ignore))
	inputs.name, inputs.was, inputs.watched = inputs.name+", whose twin was there", nil, "effective"

	prefix := chosen("EffectiveOf with SatisfiedByVersionPrefix", "8.0", "8.0.35", planmodifiers.SatisfiedByVersionPrefix())
	prefix.want = course{edit: update(object{"request": "8.0.35"})}

	zone := planmodifiers.SatisfiedBy(func(requested, effective types.String) bool {
		return strings.HasPrefix(effective.ValueString(), requested.ValueString())
	})
	fixed := chosen("EffectiveOf with SatisfiedBy and ReplaceOnChange", "north", "north-1", zone, planmodifiers.ReplaceOnChange())
	fixed.laterConfig, fixed.want = `request = "south"`, course{later: effect{action: "replace", warnings: []string{overridden}}}
	// Without a refresh, the request in state stands in for the twin.
	fixedAnswer := fixed.naively(course{upgrade: update(object{"request": "north-1"}, "Requested Value Has No Effect")})
	fixedAnswer.laterConfig = ""

	unset := chosen("EffectiveOf with FillOnImport, unset", "", "high", planmodifiers.FillOnImport())
	unset.config = ""

	left := chosen("EffectiveOf, of an Optional and Computed request that is unset", "", "high")
	left.config, left.schema["request"] = "", schema.StringAttribute{Optional: true, Computed: true}

	spec := pair("EffectiveOf, of an object with Optional and Computed attributes", `request = { size = "small" }`,
		schema.SingleNestedAttribute{Optional: true, Computed: true, Attributes: attributes{
			"size": schema.StringAttribute{Optional: true, Computed: true},
			"disk": schema.StringAttribute{Optional: true, Computed: true},
		}},
		schema.SingleNestedAttribute{
			Computed:      true,
			Attributes:    attributes{"size": computed(), "disk": computed(), "speed": computed()},
			PlanModifiers: []planmodifier.Object{planmodifiers.EffectiveOf("request")},
		})
	spec.write = func(stored, _, _ object) { stored["request"] = object{"size": "small", "disk": "ssd", "speed": "fast"} }

	return []story{
		plain, plain.naively(course{upgrade: asksAgain, edit: asksAgain}),
		prefix, prefix.naively(course{upgrade: update(nil)}),
		fixed, fixedAnswer,
		inputs, unset, left, spec,
	}
}

func movedStories() []story {
	// The twin takes the server's value as it finds it, so a change that the earlier
	// release would have corrected is accepted until the next update.
	drifted := grown("EffectiveOf, with a change at the console")
	drifted.want = course{edit: update(object{"request": 3})}

	downsized := grown("EffectiveOf with SatisfiedByAtLeast and SendEdits", planmodifiers.SatisfiedByAtLeast(), planmodifiers.SendEdits())
	downsized.laterConfig = "request = 2"
	downsized.want.later = update(object{"request": 2})

	scaled := grown("EffectiveOf with ServerOwnsWhile", planmodifiers.ServerOwnsWhile("autoscale", types.Bool.ValueBool))
	scaled.schema["autoscale"] = schema.BoolAttribute{Optional: true}
	scaled.config, scaled.laterConfig = "request = 3\nautoscale = true", "request = 3\nautoscale = false"
	scaled.want.later = update(object{"request": 3})

	return []story{drifted, grown("EffectiveOf with SatisfiedByAtLeast", planmodifiers.SatisfiedByAtLeast()), downsized, scaled}
}

func memberStories() []story {
	labels := pair("EffectiveOf with PerKey", `request = { a = "1", b = "2" }`,
		schema.MapAttribute{Optional: true, ElementType: types.StringType},
		schema.MapAttribute{Computed: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{
			planmodifiers.EffectiveOf("request", planmodifiers.PerKey()),
		}})
	labels.write = func(stored, previous, _ object) {
		if previous == nil {
			stored["request"].(object)["zone"] = "north"
		}
	}
	// State says that the server's label is the user's, so it goes, as the earlier release planned too.
	labelsAnswer := labels.naively(course{upgrade: update(object{"request": object{"a": "1", "b": "2"}})})
	labels.laterConfig = `request = { a = "1" }`
	labels.want = course{
		edit:  update(object{"request": object{"a": "1", "b": "2", "zone": "north"}}),
		later: update(object{"request": object{"a": "1", "zone": "north"}}),
	}

	owners := pair("EffectiveOf with PerElement", `request = ["a", "b"]`, texts(),
		schema.ListAttribute{Computed: true, ElementType: types.StringType, PlanModifiers: []planmodifier.List{
			planmodifiers.EffectiveOf("request", planmodifiers.PerElement()),
		}})
	owners.write = func(stored, previous, _ object) {
		if previous == nil {
			stored["request"] = append(stored["request"].([]any), "caller")
		}
	}
	ownersAnswer := owners.naively(course{upgrade: update(object{"request": []any{"a", "b"}})})
	owners.laterConfig = `request = ["a"]`
	owners.want = course{edit: update(object{"request": []any{"a", "b", "caller"}}), later: update(object{"request": []any{"a", "caller"}})}

	return []story{labels, labelsAnswer, owners, ownersAnswer}
}
