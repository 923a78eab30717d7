package checks

import (
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// UnknownValue is a value that works as a literal, and fails when it is unknown at plan time.
const UnknownValue Kind = "unknown-value"

var unknownValue = Check{
	Kind:  UnknownValue,
	Needs: func(e *Evidence) []probe.Probe { return e.Sampler.Unknowns() },
	Symptoms: func(schema *block.Attribute, t *trial.Trial) []Symptom {
		if !t.Probe.Unknown {
			return nil
		}
		found := troubles(schema, t)
		for i, step := range t.Steps {
			// That terraform_data takes no ephemeral value is not the provider's fault.
			if step.Refusal() != "" && !strings.Contains(strings.ToLower(step.Errors[0].Summary), "ephemeral value") {
				found = append(found, Symptom{Trial: t, Step: i, Happened: step.Refusal()})
			}
		}
		for i := range found {
			found[i].Path = t.Probe.Path()
		}
		return found
	},
	Weigh: func(e *Evidence, all []Symptom) []Symptom {
		return where(all, func(s Symptom) bool { return worksAsLiteral(e, s) })
	},
	Explain: func(*block.Attribute, Symptom) (string, string) {
		return "A value that works as a literal also works when it is unknown at plan time.",
			"In validators, ValidateConfig and ModifyPlan, read the value into a framework type, and do nothing while IsUnknown is true. validators.RequiredWhen and its siblings wait in that way."
	},
	Unchecked: func(e *Evidence) string {
		return when(!slices.ContainsFunc(e.Trials, func(t *trial.Trial) bool { return t.Probe.Unknown }), "No value was passed through terraform_data.")
	},
}

// worksAsLiteral reports whether the same steps were made with literals, and went better.
func worksAsLiteral(e *Evidence, s Symptom) bool {
	steps, tried, at := s.Trial.Probe.Steps[:s.Step+1], false, s.Path
	if s.Difference != nil {
		at = s.Difference.Attribute.Path
	}
	for _, t := range append(slices.Clip(e.byPath[s.Path]), e.Subject) {
		if !plain(t) || len(t.Steps) < len(steps) || !slices.EqualFunc(t.Probe.Steps[:len(steps)], steps, (*block.Value).Equal) {
			continue
		}
		// Trouble that no plan shows may be at any attribute.
		literal := troubles(e.Schema, t)
		if t.Steps[s.Step].Refusal() != "" || t.Steps[s.Step].Crash != "" || about(literal, at) ||
			slices.ContainsFunc(literal, func(l Symptom) bool {
				return l.Difference == nil && s.Difference == nil && l.Stage == s.Stage && s.Trial.Steps[s.Step].Refusal() == ""
			}) {
			return false
		}
		tried = true
	}
	return tried
}
