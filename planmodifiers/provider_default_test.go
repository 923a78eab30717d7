package planmodifiers_test

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/testkit/ruletest"
	"github.com/providerkit/providerkit/planmodifiers"
)

func TestStepsOfProviderDefault(t *testing.T) {
	bind := func(modifiers ...planmodifier.String) ruletest.Bound {
		modifiers = append(modifiers, planmodifiers.ProviderDefault(func(s *types.String) types.String { return *s }))
		return ruletest.Bind(t, attributes{"key": schema.StringAttribute{Optional: true, Computed: true, PlanModifiers: modifiers}}, "key")
	}
	with := func(setting *types.String, step rule.Step) rule.Step {
		return func(ctx context.Context, in rule.Input) rule.Outcome {
			in.Provider = setting
			return step(ctx, in)
		}
	}
	a, null, unknown := types.StringValue("a"), types.StringNull(), types.StringUnknown()
	is := func(v any) object { return object{"key": v} }
	unset := func(prior any) given { return editing(is(prior), is(ruletest.Unknown)) }
	written := func(prior any, v string) given {
		g := editing(is(prior), is(v))
		g.Replaces = true
		return g
	}
	none, kept := record.Entry{NullAnswer: true}, given{Origin: rule.Unrecorded, Plan: is(nil)}
	const differs = "Object Differs From Provider Default"

	b := bind(stringplanmodifier.RequiresReplace())
	b.Check(stepRows{
		"a nil client is an unknown default":   row(with(nil, b.Propose), given{Plan: is(nil)}, outcome{Writes: is(ruletest.Unknown)}),
		"an unknown default is no warning":     row(with(&unknown, b.Decide), unset("b"), outcome{}),
		"and moves nothing":                    row(with(&unknown, b.Propose), unset("b"), outcome{Writes: is("b")}),
		"a written value replaces":             row(with(&a, b.Decide), written("b", "a"), outcome{Replace: true}),
		"unless state only lacks the default":  row(with(&a, b.Decide), written(nil, "a"), outcome{}),
		"which Update is then given":           row(with(&a, b.Send), kept, outcome{Writes: is("a")}),
		"and state does not keep":              row(with(&a, b.Applied), answering(kept, is("a")), outcome{Writes: is(nil)}),
		"Read notes an object that has none":   row(with(&a, b.Refreshed), given{Origin: rule.Created, Answer: is(nil)}, outcome{Entry: &none}),
		"but not if it could not look":         row(with(&unknown, b.Refreshed), given{Origin: rule.Created, Answer: is(nil)}, outcome{}),
		"that object is warned of":             row(with(&a, b.Decide), noting(none, unset(nil)), outcome{Says: differs}),
		"is not sent the default":              row(with(&a, b.Send), noting(none, kept), outcome{}),
		"and is replaced when that is written": row(with(&a, b.Decide), noting(none, written(nil, "a")), outcome{Replace: true}),
	})

	b = bind(stringplanmodifier.UseStateForUnknown())
	b.Check(stepRows{
		"a value that can change follows": row(with(&a, b.Decide), unset("b"), outcome{Update: true}),
		"an unknown default too":          row(with(&unknown, b.Decide), unset("b"), outcome{Update: true}),
		"no default is nothing to follow": row(with(&null, b.Propose), unset("b"), outcome{Writes: is("b")}),
	})
}
