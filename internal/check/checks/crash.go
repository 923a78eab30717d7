package checks

import (
	"maps"
	"slices"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// Crash is a provider that panics.
const Crash Kind = "crash"

var crash = Check{
	Kind: Crash,
	Symptoms: func(_ *block.Attribute, t *trial.Trial) (found []Symptom) {
		add := func(step int, stage Stage, plan *trial.Plan) {
			if plan != nil && plan.Crash != "" {
				found = append(found, Symptom{Path: t.Probe.Path(), Trial: t, Step: step, Stage: stage, Happened: plan.Crash})
			}
		}
		for i, step := range t.Steps {
			for stage, plan := range []*trial.Plan{Applying: {Outcome: step.Outcome}, Planning: step.Next, Importing: step.Import, ImportingByIdentity: step.ByIdentity, PlanningDrift: step.Drift} {
				add(i, Stage(stage), plan)
			}
		}
		for stage, plan := range []*trial.Plan{Destroying: {Outcome: t.Destroy}, PlanningGone: t.AfterDestroy, DestroyingAgain: {Outcome: t.DestroyAgain}} {
			add(len(t.Steps)-1, Stage(stage), plan)
		}
		return found
	},
	Weigh: func(e *Evidence, all []Symptom) (standing []Symptom) {
		places := map[string][]Symptom{}
		for _, s := range all {
			place := core.CrashPlace(s.Happened)
			places[place] = append(places[place], s)
		}
		for _, place := range slices.Sorted(maps.Keys(places)) {
			standing = append(standing, blameCrash(e, places[place])...)
		}
		return standing
	},
	Explain: func(_ *block.Attribute, s Symptom) (string, string) {
		return "The provider answers with a result or a diagnostic" + map[Stage]string{
			Planning: " in the next plan", Importing: " when the object is imported", ImportingByIdentity: " when the object is imported by its identity",
			PlanningDrift: " when the object has changed on the server", Destroying: " when the object is destroyed",
			PlanningGone: " in a plan after the object is gone", DestroyingAgain: " when the object is destroyed twice",
		}[s.Stage] + ".", "Check for a nil pointer, an empty list or a failed type assertion at that line, and return a diagnostic."
	},
}

// blameCrash decides whose fault the crashes in one place are, from the attributes whose
// probes met them.
func blameCrash(e *Evidence, met []Symptom) []Symptom {
	paths := map[string]bool{}
	for _, s := range met {
		paths[s.Path] = true
	}
	if delete(paths, ""); len(paths) == 0 || trial.Many(paths) || slices.ContainsFunc(met, func(s Symptom) bool { return s.Trial == e.Subject }) {
		for i := range met {
			met[i].Path = ""
		}
		return met
	}
	// A probe of many attributes adds nothing, and a child's probe also makes its parent.
	return where(met, func(s Symptom) bool {
		return s.Path != "" && !slices.ContainsFunc(met, func(outer Symptom) bool { return outer.Path != s.Path && block.Within(s.Path, outer.Path) })
	})
}
