package checks

import (
	"slices"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// PerpetualDiff is a plan that is not empty after a successful apply.
const PerpetualDiff Kind = "perpetual-diff"

var perpetualDiff = Check{
	Kind:  PerpetualDiff,
	Needs: func(e *Evidence) []probe.Probe { return append(e.Sampler.Edits(), e.Histories...) },
	Symptoms: func(schema *block.Attribute, t *trial.Trial) []Symptom {
		return where(unsettled(schema, t), func(Symptom) bool { return plain(t) })
	},
	Weigh: func(e *Evidence, all []Symptom) []Symptom {
		// A symptom that no attribute shows is the probe's own, unless the subject has it too.
		whole := slices.ContainsFunc(all, func(s Symptom) bool { return s.Trial == e.Subject && s.Path == "" })
		for i := range all {
			if whole && all[i].Difference == nil {
				all[i].Path = ""
			}
		}
		return all
	},
	Explain: func(a *block.Attribute, s Symptom) (string, string) {
		const expected = "The plan after a successful apply is empty."
		if s.Difference == nil {
			return expected, "Make Read find the object and store what Create stored, and let no plan modifier change an idle plan."
		}
		return expected, cureOfDifference(a, s)
	},
}
