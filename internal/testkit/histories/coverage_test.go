package histories

import (
	"strings"
	"testing"
)

// A history that is never drawn tests nothing. This holds the default run to every
// rule, option, shape and event, as a failure would print them.
func TestDefaultRunDrawsEverything(t *testing.T) {
	var all strings.Builder
	for _, h := range drawAll(defaultSeed, defaultSteps, features{writeOnly: true, moves: true}) {
		all.WriteString(h.String())
	}
	for _, group := range [][]string{
		{"derived", "generated", "initial", "once", "expiry", "ByModifyPlan", "Everywhere"},
		{"Fold", "Empty", "Order", "Default:", "JSON", "AnyOrder", "OneAsArray", "ServerKeys"},
		{string(atLeast), string(versionPrefix), string(superset), "Inputs", "OwnedWhile", "SendEdits", "FillOnImport", "OnOverride: 1", "OnOverride: 3"},
		{"Kind: map, Mode: Optional, Shared", "Kind: list, Mode: Optional, Shared", "Kind: set, Mode: Optional, Shared"},
		{"OmitUnchanged", "Replaces", "Checked", "OnlyIf", "Public", string(partly), "Triggers", "Warns"},
		{"AssumeSent", "Supersedes", "KeysOf", "KeepVersion", "Inherit,", "HighEntropy", "Version: Computed"},
		{string(single), string(keyedList), string(keyedSet), "Layout: " + string(mapped), string(positional), "Block"},
		{string(reverts), string(drifts), string(vanishes), string(failsEarly), string(failsLate), string(savesPlan), "local.later"},
		{string(crashesEarly), string(crashesLate), string(replaces), string(imports), string(moves), string(older)},
		{string(sendsPlan), string(sendsDifference)},
	} {
		for _, word := range group {
			if !strings.Contains(all.String(), word) {
				t.Errorf("no history has %q", word)
			}
		}
	}
}
