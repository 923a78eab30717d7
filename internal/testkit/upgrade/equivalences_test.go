package upgrade

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/planmodifiers"
)

func equivalenceStories() []story {
	emptyLeftOut := story{
		name:   "KeepEmpty, left out",
		schema: attributes{"tags": texts(planmodifiers.KeepEmpty())},
		config: `tags = []`,
		answer: sets("tags", nil),
	}
	emptyFilledIn := story{
		name:   "KeepEmpty, filled in",
		schema: attributes{"note": text(planmodifiers.KeepEmpty())},
		answer: sets("note", ""),
	}
	maxAge := attributes{"max_age": number(planmodifiers.KeepDefault(types.Int64Value(60)))}
	defaultLeftOut := story{name: "KeepDefault, left out", schema: maxAge, config: `max_age = 60`, answer: sets("max_age", nil)}
	defaultFilledIn := story{name: "KeepDefault, filled in", schema: maxAge, answer: sets("max_age", 60.0)}
	sorted := story{
		name:   "KeepOrder",
		schema: attributes{"ids": texts(planmodifiers.KeepOrder())},
		config: `ids = ["z", "b"]`,
		answer: sets("ids", []any{"b", "z"}),
	}
	respelled := story{
		name:   "KeepSpelling",
		schema: attributes{"name": text(planmodifiers.KeepSpelling(strings.EqualFold))},
		config: `name = "Web"`,
		answer: sets("name", "web"),
	}
	rewritten := story{
		name:   "KeepSpelling with JSON",
		schema: attributes{"policy": text(planmodifiers.KeepSpelling(planmodifiers.JSON{AnyOrder: true, OneAsArray: true, ServerKeys: true}.Equal))},
		config: `policy = jsonencode({ allow = ["z", "b"], to = ["a"] })`,
		answer: sets("policy", `{"to": "a", "allow": ["b", "z"], "version": 1}`),
	}
	rounded := story{
		name:   "KeepRounded",
		schema: attributes{"rate": schema.Float64Attribute{Optional: true, PlanModifiers: []planmodifier.Float64{planmodifiers.KeepRounded(1e-6)}}},
		config: `rate = 0.003`,
		answer: sets("rate", float64(float32(0.003))),
	}
	settings := story{
		name: "KeepKeySpelling and KeepSpellingByKey",
		schema: attributes{"settings": schema.MapAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{
			planmodifiers.KeepKeySpelling(strings.EqualFold),
			planmodifiers.KeepSpellingByKey(func(_, a, b string) bool { return strings.TrimSuffix(a, "ms") == strings.TrimSuffix(b, "ms") }),
		}}},
		config: `settings = { timeout = "5" }`,
		answer: sets("settings", object{"Timeout": "5ms"}),
	}
	everywhere := story{
		name:       "Everywhere with KeepEmpty",
		everywhere: []providerkit.Rule{planmodifiers.KeepEmpty()},
		schema:     attributes{"note": text(), "routes": objects(attributes{"to": text(), "tags": texts(), "note": text()})},
		config:     `routes = [{ to = "a", tags = [] }]`,
		answer:     func(o object) { o["note"], o["routes"] = "", []any{object{"to": "a", "note": ""}} },
	}

	// The core lets no provider hide an edit from or to null.
	once := course{upgrade: update(nil)}
	return []story{
		emptyLeftOut, emptyLeftOut.naively(once),
		emptyFilledIn, emptyFilledIn.naively(once),
		defaultLeftOut, defaultLeftOut.naively(once),
		defaultFilledIn, defaultFilledIn.naively(once),
		sorted, sorted.naively(course{}),
		respelled, respelled.naively(course{}),
		rounded, rounded.naively(course{}),
		settings, settings.naively(course{}),
		// The keys that the server added are in state, and their removal is an edit.
		rewritten, rewritten.naively(once),
		everywhere, everywhere.naively(once),
		{
			name:   "KeepDefault, in place of a Default",
			schema: maxAge,
			was:    attributes{"max_age": schema.Int64Attribute{Optional: true, Computed: true, Default: int64default.StaticInt64(60)}},
			answer: sets("max_age", 60.0),
			want:   once,
		},
		{
			name:   "KeepEmpty, on an attribute that is new",
			schema: emptyFilledIn.schema,
			was:    attributes{"note": nil},
			answer: emptyFilledIn.answer,
		},
		{
			name:       "Everywhere with KeepDefault, KeepOrder and KeepSpelling",
			everywhere: []providerkit.Rule{planmodifiers.KeepDefault(types.Int64Value(0)), planmodifiers.KeepOrder(), planmodifiers.KeepSpelling(strings.EqualFold)},
			schema:     attributes{"retries": number(), "ids": texts()},
			config:     `ids = ["Z", "b"]`,
			answer:     func(o object) { o["retries"], o["ids"] = 0.0, []any{"b", "z"} },
		},
		{
			name:       "Everywhere, with a real change at the console",
			everywhere: everywhere.everywhere,
			schema:     attributes{"note": text()},
			config:     `note = ""`,
			console:    sets("note", "theirs"),
			want:       course{upgrade: update(object{"note": ""})},
			stale:      &course{},
		},
	}
}
