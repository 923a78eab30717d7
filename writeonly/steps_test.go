package writeonly_test

import (
	"context"
	"testing"

	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/testkit/ruletest"
	"github.com/providerkit/providerkit/writeonly"
)

// These tests run each rule's steps from a table, with no CLI.

type (
	rows    = map[string]ruletest.Row
	given   = ruletest.Given
	outcome = ruletest.Want
)

func row(step rule.Step, g given, want outcome) ruletest.Row {
	return ruletest.Row{Step: step, Given: g, Want: want}
}

func TestStepsOfTrackChanges(t *testing.T) {
	b := ruletest.Bind(t, returning(writeonly.AssumeSent()).Attributes, "secret")
	version := func(prior, planned any, e record.Entry) given {
		return given{Origin: rule.Created, Entry: e, Prior: object{"revision": prior}, Plan: object{"revision": planned}, Config: object{"secret": one, "revision": planned}}
	}
	was, due := record.Entry{Status: record.Sent}, record.Entry{Status: record.Sent, Intent: record.Send}
	asked := func(g given) given { g.Asked = true; return g }
	b.Check(rows{
		"a version that stands sends nothing": row(b.Decide, version(1, 1, was), outcome{}),
		"nor does Update then":                row(b.Send, version(1, 1, was), outcome{}),
		"a new one sends":                     row(b.Decide, version(1, 2, was), outcome{Entry: &due, Update: true}),
		"which Update is told":                row(b.Send, version(1, 2, due), outcome{Update: true}),
		"and is recorded":                     row(b.Applied, asked(version(1, 2, due)), outcome{Entry: &was}),
		"unless Update never asks":            row(b.Applied, version(1, 2, due), outcome{Writes: object{"revision": nil}, Entry: &record.Entry{Status: record.InDoubt}, Says: "Invalid Provider Implementation"}),
		"or fails":                            row(b.Failed, version(1, 2, due), outcome{Writes: object{"revision": nil}, Entry: &record.Entry{Status: record.InDoubt}}),
		"an import is trusted in silence":     row(b.Decide, given{Origin: rule.Imported, Config: sent(one)}, outcome{Entry: &record.Entry{Intent: record.Adopt}, Update: true}),
		"an upgrade with a warning":           row(b.Decide, given{Origin: rule.Unrecorded, Config: sent(one)}, outcome{Entry: &record.Entry{Intent: record.Adopt}, Update: true, Says: onTrust}),
		"Read keeps the API's copy out": row(b.Refreshed, given{Origin: rule.Unrecorded, Answer: object{"password": one}},
			outcome{Writes: object{"password": nil}, Entry: &record.Entry{Met: true}}),
		"but not after import": row(b.Refreshed, given{Origin: rule.Imported, Answer: object{"password": one}}, outcome{Entry: &record.Entry{Imported: true}}),
		"an import ends when a value is applied": row(b.Applied, given{Origin: rule.Imported, Entry: record.Entry{Imported: true}, Config: sent(one)},
			outcome{Entry: &record.Entry{Met: true, Passed: true}}),
	})
}

func TestStepsOfCreateOnly(t *testing.T) {
	b := ruletest.Bind(t, attributes{"secret": writeOnly(writeonly.CreateOnly())}, "secret")
	b.Check(rows{
		"a new element gets it": row(b.Send, given{Origin: rule.NewElement, Config: sent(one)}, outcome{Update: true}),
		"an old one does not":   row(b.Send, given{Origin: rule.Created, Config: sent(one)}, outcome{}),
		"Create must ask":       row(b.Applied, given{Config: sent(one)}, outcome{Says: "Secret May Not Have Been Sent"}),
		"and is then quiet":     row(b.Applied, given{Config: sent(one), Asked: true}, outcome{}),
	})
}

func TestStepsOfKeysOf(t *testing.T) {
	b, had := ruletest.Bind(t, bundle().Attributes, "keys"), object{"keys": []any{"old"}}
	b.Check(rows{
		"null entries are left out":  row(b.Propose, given{Config: sent(object{"b": "1", "a": ruletest.Unknown, "c": nil})}, outcome{Writes: object{"keys": []any{"a", "b"}}}),
		"an unknown map has unknown": row(b.Propose, given{Config: sent(ruletest.Unknown)}, outcome{Writes: object{"keys": ruletest.Unknown}}),
		"a null map keeps them":      row(b.Propose, given{Origin: rule.Created, Prior: had}, outcome{Writes: had}),
		"a new attribute asks":       row(b.Decide, given{Origin: rule.Created, Config: sent(object{"a": "1"})}, outcome{Update: true}),
		"a failure keeps them":       row(b.Failed, given{Origin: rule.Created, Prior: had, Answer: object{"keys": []any{"new"}}}, outcome{Writes: had}),
	})
}

func TestCancelledPlanHashesNothing(t *testing.T) {
	b := ruletest.Bind(t, account(writeonly.ReplaceOnChange()).Attributes, "secret")
	created := b.Applied(t.Context(), b.Input(given{Config: sent(one), Plan: object{"revision": ruletest.Unknown}, Asked: true}))
	ctx, cancel := context.WithCancel(t.Context())
	changed := b.Input(given{Origin: rule.Created, Entry: *created.Entry, Config: sent(two)})
	if b.Decide(ctx, changed).Replace == nil {
		t.Error("a changed secret does not replace")
	}
	cancel()
	if out := b.Decide(ctx, changed); out.Replace != nil || out.Diagnostics != nil {
		t.Errorf("the digest was compared all the same: %+v", out)
	}
}
