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
		{PerpetualDiff, 1, `{"size": 8}`, `{"size": 7}`, "ServerOwnsWhile"},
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
	if _, got := perpetualDiff.Explain(schema.Child("expires"), s); !strings.Contains(got, "ReplaceBefore") {
		t.Errorf("a value that is always unknown: %q", got)
	}
}

func TestCuresNameOnlyWhatExists(t *testing.T) {
	var names [][]string
	sources, _ := filepath.Glob("*.go")
	for _, file := range sources {
		source, _ := os.ReadFile(file)
		names = append(names, regexp.MustCompile(`\b(planmodifiers|writeonly|validators|lifecycle|statemachine|providerkit)\.([A-Z]\w*)`).FindAllStringSubmatch(string(source), -1)...)
	}
	if len(names) == 0 {
		t.Fatal("no cures")
	}
	for _, name := range names {
		files, _ := filepath.Glob(filepath.Join("../../..", strings.TrimPrefix(name[1], "providerkit"), "*.go"))
		declared := false
		for _, file := range files {
			source, _ := os.ReadFile(file)
			declared = declared || regexp.MustCompile(`\n(func |type |var |\t)`+name[2]+`\b`).Match(source)
		}
		if !declared {
			t.Errorf("a cure names %s, which does not exist", name[0])
		}
	}
}
