package checks

import (
	"slices"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// Leak is a secret in a log or a diagnostic, or a write-only one in state.
const Leak Kind = "leak"

var leak = Check{
	Kind: Leak,
	Symptoms: func(schema *block.Attribute, t *trial.Trial) []Symptom {
		_, found := blamed(schema, t)
		for _, s := range t.Leaks {
			found = append(found, Symptom{Path: s.Attribute.Path, Trial: t, Step: s.Step, Happened: "The value is in " + string(s.Place) + s.Detail + "."})
		}
		return found
	},
	Explain: func(_ *block.Attribute, s Symptom) (string, string) {
		const expected = "A secret is in no log and no diagnostic, and a write-only one is not in state."
		switch s.Sighting().Place {
		case trial.InLog:
			return expected, "Do not log the value or the request that holds it, or mask it with tflog.MaskLogStrings."
		case trial.InDiagnostic:
			return expected, "Wrap the attribute's validators in validators.Redact, and keep the request out of error messages."
		}
		return expected, "Store nothing of the value. writeonly.TrackChanges notices a change from a salted digest."
	},
	Unchecked: func(e *Evidence) string {
		searched := slices.ContainsFunc(e.Trials, func(t *trial.Trial) bool { return t.Marked })
		return when(!searched, "No Sensitive or write-only attribute was given a text of twelve or more characters to search for.")
	},
}

// Sighting returns where the value of the symptom's attribute was seen, if it was.
func (s Symptom) Sighting() trial.Sighting {
	for _, sighting := range s.Trial.Leaks {
		if sighting.Attribute.Path == s.Path {
			return sighting
		}
	}
	return trial.Sighting{}
}
