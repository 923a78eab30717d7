package checks

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/providerkit/providerkit/internal/check/trial"
)

func TestCureSuitsTheEvidence(t *testing.T) {
	// The server's object comes first, and then the user's.
	for _, c := range []struct {
		kind               Kind
		steps              int
		server, user, want string
	}{
		{PerpetualDiff, 1, `{"note": ""}`, `{}`, "KeepEmpty(), or give it to every attribute with providerkit.Everywhere"},
		{PerpetualDiff, 1, `{}`, `{"ids": []}`, "KeepEmpty()"},
		{PerpetualDiff, 1, `{"size": 60}`, `{}`, "KeepDefault(types.Int64Value(60))"},
		{PerpetualDiff, 1, `{}`, `{"force": false}`, "KeepDefault(types.BoolValue(false))"},
		{PerpetualDiff, 1, `{"note": "basic"}`, `{"note": ""}`, "Refuse the empty value"},
		{PerpetualDiff, 1, `{"size": 5}`, `{"size": 0}`, "EffectiveOf, or refuse 0"},
		{PerpetualDiff, 1, `{"ids": ["b", "z"]}`, `{"ids": ["z", "b"]}`, "KeepOrder()"},
		{PerpetualDiff, 1, `{"ids": ["a", "me"]}`, `{"ids": ["a"]}`, "PerElement()"},
		{PerpetualDiff, 1, `{"tags": {"a": "1", "b": "2"}}`, `{"tags": {"a": "1"}}`, "PerKey()"},
		{PerpetualDiff, 1, `{"tags": {"a": "****"}}`, `{"tags": {"a": "1"}}`, "OnlyMasked"},
		{PerpetualDiff, 1, `{"size": 8}`, `{"size": 7}`, "SatisfiedByAtLeast"},
		{PerpetualDiff, 1, `{}`, `{"note": "x"}`, "Preserve()"},
		{PerpetualDiff, 1, `{"password": "****"}`, `{"password": "x"}`, "PreserveSecret()"},
		{PerpetualDiff, 1, `{"password": "****"}`, `{}`, "PreserveSecret()"},
		{PerpetualDiff, 1, `{"user": [{"name": "a"}]}`, `{"user": [{"name": "a", "key": "x"}]}`, "ByPosition on user"},
		{PerpetualDiff, 1, `{"note": "a"}`, `{"note": "A"}`, "KeepSpelling(strings.EqualFold)"},
		{PerpetualDiff, 1, `{"note": "{\"a\":1}"}`, `{"note": "{ \"a\": 1 }"}`, "EqualJSON"},
		{PerpetualDiff, 1, `{"note": "{\"a\":1,\"b\":2}"}`, `{"note": "{\"a\":1}"}`, "planmodifiers.JSON"},
		{PerpetualDiff, 2, `{"ids": ["a"]}`, `{}`, "planmodifiers.Changed"},
		{ImportGap, 1, `{}`, `{"size": 7}`, "FillOnImport()"},
		{ImportGap, 1, `{"size": 8}`, `{"size": 7}`, "accept the finding"},
		{ImportGap, 1, `{"size": 60}`, `{}`, "KeepDefault(types.Int64Value(60))"},
	} {
		d := update(c.server, c.user).Differences[0]
		s := Symptom{Stage: Planning, Trial: trialOf("note", make([]*Step, c.steps)...), Step: c.steps - 1, Difference: &d}
		if _, got := map[Kind]Check{PerpetualDiff: perpetualDiff, ImportGap: importGap}[c.kind].Explain(d.Attribute, s); !strings.Contains(got, c.want) {
			t.Errorf("%s for %s: %q does not name %s", c.server, c.user, got, c.want)
		}
	}
	s := Symptom{Difference: &trial.Difference{Unknown: true}}
	if _, got := perpetualDiff.Explain(schema.Child("expires"), s); !strings.Contains(got, "UseStateUnlessChanged") {
		t.Errorf("a value that is always unknown: %q", got)
	}
}

// The test of the ailments, in cmd/providercheck, shows that each of their rules ends its finding.
func TestEachRuleInACureIsPutToTheTest(t *testing.T) {
	proofs, err := os.ReadFile("../../testkit/faulty/ailments.go")
	sources, _ := filepath.Glob("*.go")
	if err != nil || len(sources) == 0 {
		t.Fatalf("no cures: %v", err)
	}
	for _, file := range sources {
		source, _ := os.ReadFile(file)
		for _, name := range regexp.MustCompile(`\b(planmodifiers|writeonly|validators|lifecycle|statemachine|providerkit)\.[A-Z]\w*`).FindAllString(string(source), -1) {
			if !strings.HasSuffix(file, "_test.go") && !regexp.MustCompile(name+`\b[^"]`).Match(proofs) {
				t.Errorf("%s names %s, which cures no ailment", file, name)
			}
		}
	}
}
