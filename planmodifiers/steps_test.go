package planmodifiers_test

import (
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/testkit/ruletest"
	"github.com/providerkit/providerkit/planmodifiers"
)

// These tests run each rule's steps from a table, with no CLI.

type (
	stepRows = map[string]ruletest.Row
	given    = ruletest.Given
	outcome  = ruletest.Want
)

func row(step rule.Step, g given, want outcome) ruletest.Row {
	return ruletest.Row{Step: step, Given: g, Want: want}
}

// editing is the plan of an object that a wrapped resource created. What it has as
// unknown is the provider's to choose.
func editing(prior, plan object) given {
	config := object{}
	for name, v := range plan {
		if v != ruletest.Unknown && name != "twin" {
			config[name] = v
		}
	}
	return given{Origin: rule.Created, Updating: true, Prior: prior, Config: config, Plan: plan}
}

func answering(g given, answer object) given { g.Answer = answer; return g }
func from(o rule.Origin, g given) given      { g.Origin = o; return g }
func noting(e record.Entry, g given) given   { g.Entry = e; return g }

func reading(prior, answer object) given {
	return given{Origin: rule.Created, Prior: prior, Answer: answer}
}

func bindSize(t *testing.T, opts ...planmodifiers.EffectiveOption) ruletest.Bound {
	return ruletest.Bind(t, attributes{
		"size": schema.Int64Attribute{Optional: true}, "zone": optional(), "auto": schema.BoolAttribute{Optional: true},
		"twin": schema.Int64Attribute{Computed: true, PlanModifiers: []planmodifier.Int64{planmodifiers.EffectiveOf("size", opts...)}},
	}, "size")
}

func sized(size, twin any) object { return object{"size": size, "twin": twin} }

func TestStepsOfEffectiveOf(t *testing.T) {
	const swallowed = "Requested Value Has No Effect"
	b, unknown, was := bindSize(t, planmodifiers.SatisfiedByAtLeast(), planmodifiers.DependsOn(path.MatchRoot("zone"))), ruletest.Unknown, sized(500, 504)
	b.Check(stepRows{
		"a new twin is unknown":         row(b.Propose, given{Plan: sized(1, nil)}, outcome{Writes: object{"twin": unknown}}),
		"an old one is kept":            row(b.Propose, editing(was, sized(500, unknown)), outcome{Writes: object{"twin": 504}}),
		"through an unrelated update":   row(b.Widen, editing(was, was), outcome{}),
		"but not an edit":               row(b.Widen, editing(was, sized(600, 504)), outcome{Writes: object{"twin": unknown}}),
		"or an input's":                 row(b.Widen, editing(was, object{"size": 500, "twin": 504, "zone": "b"}), outcome{Writes: object{"twin": unknown}}),
		"asking for less warns":         row(b.Decide, editing(was, sized(100, unknown)), outcome{Says: swallowed}),
		"asking for more does not":      row(b.Decide, editing(was, sized(502, unknown)), outcome{}),
		"nor does a first request":      row(b.Decide, editing(sized(nil, 504), sized(100, unknown)), outcome{}),
		"what is met is not sent":       row(b.Send, editing(was, sized(100, unknown)), outcome{Writes: object{"size": 504}}),
		"what is not met is":            row(b.Send, editing(was, sized(600, unknown)), outcome{Update: true}),
		"an override warns":             row(b.Applied, answering(editing(was, sized(600, unknown)), sized(512, 512)), outcome{Writes: object{"size": 600}, Says: overridden}),
		"a failure changes neither":     row(b.Failed, answering(editing(was, sized(600, unknown)), sized(600, 600)), outcome{Writes: was}),
		"an override is no drift":       row(b.Refreshed, reading(sized(600, 512), sized(512, 512)), outcome{Writes: object{"size": 600}}),
		"a move is":                     row(b.Refreshed, reading(was, sized(500, 8)), outcome{Writes: object{"size": 8}}),
		"a null answer is remembered":   row(b.Applied, answering(editing(was, sized(600, unknown)), sized(600, nil)), outcome{Entry: &record.Entry{NullAnswer: true}, Says: overridden}),
		"so a move from null is drift":  row(b.Refreshed, noting(record.Entry{NullAnswer: true}, reading(sized(600, nil), sized(600, 8))), outcome{Writes: object{"size": 8}, Entry: &record.Entry{}}),
		"a new twin takes what it sees": row(b.Refreshed, reading(sized(600, nil), sized(600, 8)), outcome{}),
		"import leaves a request null":  row(b.Refreshed, from(rule.Imported, reading(nil, sized(8, 8))), outcome{Writes: object{"size": nil}}),
	})

	b = bindSize(t, planmodifiers.SatisfiedByAtLeast(), planmodifiers.SendEdits())
	b.Check(stepRows{
		"a downsize is sent":         row(b.Send, editing(was, sized(100, unknown)), outcome{Update: true}),
		"without a warning":          row(b.Decide, editing(was, sized(100, unknown)), outcome{}),
		"unless the server stays":    row(b.Applied, answering(editing(was, sized(100, unknown)), sized(100, 504)), outcome{Says: swallowed}),
		"other updates send nothing": row(b.Send, editing(was, sized(500, unknown)), outcome{Writes: object{"size": 504}}),
	})

	b = bindSize(t, planmodifiers.ReplaceOnChange(), planmodifiers.FillOnImport())
	b.Check(stepRows{
		"an edit replaces":              row(b.Decide, editing(was, sized(100, unknown)), outcome{Replace: true}),
		"unless the server has it":      row(b.Decide, editing(was, sized(504, unknown)), outcome{}),
		"a first value replaces":        row(b.Decide, editing(sized(nil, 8), sized(100, unknown)), outcome{Replace: true}),
		"but not after a move":          row(b.Decide, from(rule.Moved, editing(sized(nil, 8), sized(100, unknown))), outcome{}),
		"import fills the request":      row(b.Refreshed, from(rule.Imported, reading(nil, sized(nil, 8))), outcome{Writes: object{"size": 8}, Entry: &record.Entry{Imported: true}}),
		"which replaces nothing":        row(b.Decide, from(rule.Imported, noting(record.Entry{Imported: true}, editing(sized(8, 8), sized(4, unknown)))), outcome{}),
		"an upgrade does not fill it":   row(b.Refreshed, from(rule.Unrecorded, reading(nil, sized(nil, 8))), outcome{}),
		"a found element is remembered": row(b.Refreshed, from(rule.Found, reading(nil, sized(nil, 8))), outcome{Entry: &record.Entry{Found: true}}),
	})

	auto := func(on bool, size, twin any) object { return object{"auto": on, "size": size, "twin": twin} }
	b = bindSize(t, planmodifiers.ServerOwnsWhile("auto", types.Bool.ValueBool), planmodifiers.DependsOn())
	b.Check(stepRows{
		"scaling is no drift":         row(b.Refreshed, reading(auto(true, 3, 3), auto(true, 7, 7)), outcome{Writes: object{"size": 3}}),
		"until the flag goes outside": row(b.Refreshed, reading(auto(true, 3, 7), auto(false, 3, 7)), outcome{Writes: object{"size": 7}}),
		"the twin may always move":    row(b.Widen, editing(auto(true, 3, 7), auto(true, 3, 7)), outcome{Writes: object{"twin": unknown}}),
		"an update keeps the size":    row(b.Send, editing(auto(true, 3, 7), auto(true, 3, unknown)), outcome{Writes: object{"size": 7}}),
		"an edit warns":               row(b.Decide, editing(auto(true, 3, 7), auto(true, 4, unknown)), outcome{Says: swallowed}),
		"turning it off sends":        row(b.Send, editing(auto(true, 3, 7), auto(false, 3, unknown)), outcome{Update: true}),
		"scaling is no override":      row(b.Applied, answering(editing(auto(true, 3, 7), auto(true, 3, unknown)), auto(true, 7, 7)), outcome{Writes: object{"size": 3}}),
	})
}

func TestStepsOfPerElement(t *testing.T) {
	owners := func(request, twin string) object {
		split := func(s string) (elements []any) {
			for name := range strings.FieldsSeq(s) {
				elements = append(elements, name)
			}
			return elements
		}
		return object{"owners": split(request), "twin": split(twin)}
	}
	b := ruletest.Bind(t, attributes{
		"owners": schema.ListAttribute{Optional: true, ElementType: types.StringType},
		"twin":   schema.ListAttribute{Computed: true, ElementType: types.StringType, PlanModifiers: []planmodifier.List{planmodifiers.EffectiveOf("owners", planmodifiers.PerElement())}},
	}, "owners")
	was, removal := owners("a b", "me a b"), object{"owners": []any{"a"}, "twin": ruletest.Unknown}
	b.Check(stepRows{
		"b goes, and the caller stays": row(b.Send, editing(was, removal), outcome{Writes: object{"owners": []any{"a", "me"}}, Update: true}),
		"if b stays, that is said":     row(b.Applied, answering(editing(was, removal), owners("a", "me a b")), outcome{Says: "Requested Value Has No Effect"}),
		"a stranger is no drift":       row(b.Refreshed, reading(was, owners("a b", "b a me x")), outcome{}),
		"a missing owner is":           row(b.Refreshed, reading(was, owners("a b", "me b")), outcome{Writes: object{"owners": []any{"b"}}}),
	})

	failure := b.Failed(t.Context(), b.Input(editing(was, owners("a b c", ""))))
	b.Check(stepRows{"one that a failed update added is the user's": row(b.Refreshed,
		noting(*failure.Entry, reading(was, owners("a b", "me a b c x"))), outcome{Writes: object{"owners": []any{"a", "b", "c"}}, Entry: &record.Entry{}})})
}

// showing is for an object without a record, of which Read shows that when state lacks it.
func showing(shown object, g given) given {
	g.Origin, g.Shown = rule.Unrecorded, shown
	return g
}

func TestStepsOfPreserveSecret(t *testing.T) {
	key, unknown := func(v any) object { return object{"key": v} }, ruletest.Unknown
	b := ruletest.Bind(t, attributes{"key": sensitive(optional(planmodifiers.PreserveSecret(planmodifiers.OmitUnchanged(), checkLastFour)))}, "key")
	b.Check(stepRows{
		"a mask is ignored":           row(b.Refreshed, reading(key("k-1234"), key("****1234")), outcome{Writes: key("k-1234")}),
		"unless it shows a change":    row(b.Refreshed, reading(key("k-1234"), key("****9999")), outcome{Writes: key(nil), Entry: &record.Entry{Status: record.Drifted}}),
		"the same value is left out":  row(b.Send, editing(key("a"), key("a")), outcome{Writes: key(nil)}),
		"a new one is sent":           row(b.Send, editing(key("a"), key("b")), outcome{Update: true}),
		"a removal is no change":      row(b.Send, editing(key("a"), key(nil)), outcome{}),
		"an apply stores the plan":    row(b.Applied, answering(editing(key("a"), key("b")), key("****")), outcome{Writes: key("b")}),
		"a failed rotation is doubt":  row(b.Failed, answering(editing(key("a"), key("b")), key("a")), outcome{Writes: key(nil)}),
		"any other failure leaves it": row(b.Failed, answering(editing(key("a"), key("a")), key("****")), outcome{Writes: key("a")}),
	})

	b = ruletest.Bind(t, attributes{"key": optional(planmodifiers.Preserve(planmodifiers.ReplaceOnChange()), planmodifiers.KeepSpelling(strings.EqualFold))}, "key")
	b.Check(stepRows{
		"an edit replaces":                    row(b.Decide, editing(key("a"), key("b")), outcome{Replace: true}),
		"a respelling does not":               row(b.Decide, editing(key("a"), key("A")), outcome{}),
		"nor does import":                     row(b.Decide, from(rule.Imported, editing(nil, key("b"))), outcome{Says: "Value Adopted Unchecked"}),
		"nor a crash":                         row(b.Decide, from(rule.Unrecorded, editing(nil, key("b"))), outcome{Says: "Value Adopted Unchecked"}),
		"an older value is doubted":           row(b.Decide, from(rule.Unrecorded, editing(key("?"), key("b"))), outcome{Doubt: true}),
		"unless the rule stored it":           row(b.Decide, noting(record.Entry{Applied: true}, from(rule.Unrecorded, editing(key("?"), key("b")))), outcome{Replace: true}),
		"which an apply notes":                row(b.Applied, from(rule.Unrecorded, answering(editing(key("?"), key("b")), key("b"))), outcome{Entry: &record.Entry{Applied: true}}),
		"the API's own answer is no edit":     row(b.Decide, showing(key("?"), editing(key("?"), key("b"))), outcome{Says: "Value Adopted Unchecked"}),
		"nor is a blank":                      row(b.Decide, showing(key(nil), editing(key(""), key("b"))), outcome{Says: "Value Adopted Unchecked"}),
		"any other is real, however it looks": row(b.Decide, showing(key("?"), editing(key("****"), key("b"))), outcome{Replace: true}),
	})

	b = ruletest.Bind(t, attributes{"key": field(strMap, "O", planmodifiers.Preserve(planmodifiers.ReplaceOnChange()))}, "key")
	partly := func(planned object) given {
		return showing(key(object{"pw": "?", "host": "?"}), editing(key(object{"pw": "?", "host": "a"}), key(planned)))
	}
	b.Check(stepRows{
		"an entry that is the answer replaces nothing": row(b.Decide, partly(object{"pw": "s", "host": "a"}), outcome{Says: "Value Adopted Unchecked"}),
		"a real one beside it does":                    row(b.Decide, partly(object{"pw": "s", "host": "b"}), outcome{Replace: true}),
	})

	b = ruletest.Bind(t, attributes{"key": schema.MapAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{
		planmodifiers.Preserve(planmodifiers.ReplaceOnChange(), planmodifiers.OnlyMasked(func(answer string) bool { return answer == "(unset)" })),
	}}}, "key")
	older := func(planned object) given {
		return from(rule.Unrecorded, editing(key(object{"pw": "(unset)", "host": "a"}), key(planned)))
	}
	b.Check(stepRows{
		"a masked entry replaces nothing": row(b.Decide, older(object{"pw": "s", "host": "a"}), outcome{Says: "Value Adopted Unchecked"}),
		"an edit beside it does":          row(b.Decide, older(object{"pw": "s", "host": "b"}), outcome{Replace: true}),
	})

	b = ruletest.Bind(t, attributes{"turn": optional(), "key": sensitive(computed(planmodifiers.PreserveSecret(planmodifiers.DependsOn(path.MatchRoot("turn")))))}, "key")
	turning := func(prior, planned any) given {
		g := editing(object{"key": prior}, object{"key": planned, "turn": "2"})
		g.Config = object{"turn": "2"}
		return g
	}
	b.Check(stepRows{
		"a trigger rotates":         row(b.Widen, turning("a", "a"), outcome{Writes: key(unknown)}),
		"but not its first value":   row(b.Widen, from(rule.Imported, turning(nil, nil)), outcome{}),
		"a failure is remembered":   row(b.Failed, answering(turning("a", unknown), key(nil)), outcome{Writes: key("a"), Entry: &record.Entry{Status: record.InDoubt}}),
		"and asks for the rotation": row(b.Decide, noting(record.Entry{Status: record.InDoubt}, turning("a", "a")), outcome{Update: true}),
	})

	settings := func(entries object) object { return object{"settings": entries} }
	b = ruletest.Bind(t, attributes{"settings": schema.MapAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{
		planmodifiers.Preserve(planmodifiers.OnlyMasked(func(answer string) bool { return answer == "****" })),
	}}}, "settings")
	b.Check(stepRows{
		"only the mask is replaced": row(b.Refreshed, reading(settings(object{"pw": "s", "a": "1"}), settings(object{"pw": "****", "a": "2"})), outcome{Writes: settings(object{"pw": "s", "a": "2"})}),
		"and it is never stored":    row(b.Refreshed, reading(nil, settings(object{"pw": "****", "a": "2"})), outcome{Writes: settings(object{"a": "2"})}),
	})
}

func TestStepsOfCreateOnly(t *testing.T) {
	key := func(v any) object { return object{"key": v} }
	b := ruletest.Bind(t, attributes{"key": sensitive(optional(planmodifiers.CreateOnly()))}, "key")
	b.Check(stepRows{
		"an edit is hidden":            row(b.Suppress, editing(key("a"), key("b")), outcome{Writes: key("a"), Says: "Create-Only Value Changed"}),
		"a removal cannot be":          row(b.Suppress, editing(key("a"), key(nil)), outcome{}),
		"an update leaves it out":      row(b.Send, editing(key("a"), key("a")), outcome{Writes: key(nil)}),
		"but sends a new element's":    row(b.Send, from(rule.NewElement, editing(nil, key("a"))), outcome{}),
		"an apply stores the plan":     row(b.Applied, answering(editing(nil, key("a")), key("****")), outcome{Writes: key("a")}),
		"a failure, the prior":         row(b.Failed, answering(editing(nil, key("a")), key("a")), outcome{Writes: key(nil)}),
		"and so does Read":             row(b.Refreshed, reading(key("a"), key("****")), outcome{Writes: key("a")}),
		"which notes a new element":    row(b.Refreshed, from(rule.Found, reading(nil, key(nil))), outcome{Entry: &record.Entry{Found: true}}),
		"as a failure does":            row(b.Failed, from(rule.NewElement, editing(nil, key("a"))), outcome{Entry: &record.Entry{Found: true}}),
		"whose first value is no edit": row(b.Suppress, from(rule.Found, editing(nil, key("a"))), outcome{}),
	})
}

func TestStepsOfUseStateUnlessChanged(t *testing.T) {
	b := ruletest.Bind(t, attributes{"name": optional(planmodifiers.KeepEmpty()), "twin": computed(planmodifiers.UseStateUnlessChanged(path.MatchRoot("name")))}, "twin")
	named, unknown := func(name, twin any) object { return object{"name": name, "twin": twin} }, ruletest.Unknown
	b.Check(stepRows{
		"it is kept":                 row(b.Propose, editing(named("a", "x"), named("a", unknown)), outcome{Writes: object{"twin": "x"}}),
		"until an input changes":     row(b.Widen, editing(named("a", "x"), named("b", "x")), outcome{Writes: object{"twin": unknown}}),
		"which null to empty is not": row(b.Widen, editing(named(nil, "x"), named("", "x")), outcome{}),
		"a prediction stands":        row(b.Widen, editing(named("a", "x"), named("b", "y")), outcome{}),
		"a move all the same warns":  row(b.Applied, answering(editing(named("a", "x"), named("a", "x")), named("a", "y")), outcome{Writes: object{"twin": "x"}, Says: "Value Changed During Update"}),
	})
}

func TestStepsOfReplaceBefore(t *testing.T) {
	const end = "2030-01-10T00:00:00Z"
	b, ends := ruletest.Bind(t, attributes{"twin": computed(planmodifiers.ReplaceBefore(7 * 24 * time.Hour))}, "twin"), object{"twin": end}
	on := func(day int, g given) given { g.Now = time.Date(2030, 1, day, 0, 0, 0, 0, time.UTC); return g }
	due := record.Entry{Due: end}
	b.Check(stepRows{
		"eight days are enough":        row(b.Stored, on(2, reading(ends, ends)), outcome{}),
		"seven are not":                row(b.Stored, on(3, reading(ends, ends)), outcome{Entry: &due}),
		"an extension is noticed":      row(b.Stored, on(3, noting(due, reading(ends, object{"twin": "2031-01-01T00:00:00Z"}))), outcome{Entry: &record.Entry{}}),
		"the zero time is never":       row(b.Stored, on(3, reading(ends, object{"twin": "0001-01-01T00:00:00Z"})), outcome{}),
		"nonsense warns":               row(b.Stored, on(3, reading(ends, object{"twin": "soon"})), outcome{Says: "Expiry Cannot Be Read"}),
		"and so does too short a life": row(b.Stored, on(3, given{Answer: ends}), outcome{Entry: &due, Says: "Credential Expires Soon"}),
		"a plan ignores the clock":     row(b.Decide, on(20, editing(ends, ends)), outcome{}),
		"and follows Read":             row(b.Decide, noting(due, editing(ends, ends)), outcome{Update: true, Replace: true}),
		"with an unknown expiry":       row(b.Widen, noting(due, editing(ends, ends)), outcome{Writes: object{"twin": ruletest.Unknown}}),
	})
}
