package checks

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// MissedDrift is an attribute whose change on the server Read does not see.
const MissedDrift Kind = "missed-drift"

var missedDrift = Check{
	Kind:  MissedDrift,
	Needs: func(e *Evidence) []probe.Probe { return e.Sampler.Edits() },
	Symptoms: func(_ *block.Attribute, t *trial.Trial) (found []Symptom) {
		for i, step := range t.Steps {
			if path := t.Probe.Path(); sightOf(t, step) == blind {
				found = append(found, Symptom{Path: path, Trial: t, Step: i, Stage: PlanningDrift, Happened: "The plan does not change " + path + ", so Read kept the old value."})
			}
		}
		return found
	},
	Weigh: func(e *Evidence, all []Symptom) []Symptom {
		local := e.local()
		return where(all, func(s Symptom) bool { return !local && isBlind(e, s) })
	},
	Doubt: func(e *Evidence, s Symptom) string {
		a := s.Trial.Probe.Attribute
		before, after := s.Trial.Steps[s.Step-1].Answers, s.Trial.Steps[s.Step].Answers
		// An attribute with which Read asks nothing at all is the provider's own too.
		returned := named(a, slices.Concat(before, after)) || len(before) > 0 && len(after) > 0 && !maps.Equal(facts(before), facts(after))
		switch {
		case returned:
			return ""
		case len(before)+len(after) > 0:
			return "The API's answers do not change with " + a.Path + ", so no Read could see it drift. " + settleByAPI(e)
		}
		return when(a.Type == cty.Bool && !sights(e.byPath[a.Path], sees), "No Read ever changed this flag, so it may be one that only the provider uses. "+settleByAPI(e))
	},
	Explain: func(a *block.Attribute, s Symptom) (string, string) {
		const expected = "With the state that step 1 left, a plan of step 1 undoes step 2."
		if removes(s) {
			return expected, "Make Read store the server's answer even when it is empty or missing. planmodifiers.KeepEmpty() then keeps null and empty from showing as a change."
		}
		return expected, fmt.Sprintf("Make Read store the server's value. If the API never returns it, or only the provider uses it, nothing can: pass -ignore %s.", a.Path)
	},
	Unchecked: func(e *Evidence) string {
		drifted := anyStep(e.Trials, func(_ *trial.Trial, step *trial.Step) bool { return step.Drift != nil })
		return cmp.Or(when(e.local(), seemsLocal), when(!drifted, "No attribute was changed in place."))
	},
}

// removes reports whether the symptom's step takes its attribute away, or empties it.
func removes(s Symptom) bool {
	to := s.Trial.Probe.Steps[s.Step].Get(s.Trial.Probe.Attribute)
	return to == nil || to.IsEmpty() && to.Expr != "false"
}

// isBlind decides whether one empty plan shows that Read is blind.
func isBlind(e *Evidence, s Symptom) bool {
	a, steps := s.Trial.Probe.Attribute, s.Trial.Probe.Steps
	from, to := steps[s.Step-1].Get(a), steps[s.Step].Get(a)
	if a.Nesting != block.Leaf && (!hasReadable(a) || to != nil && len(from.Items) == len(to.Items)) || sights(e.byPath[a.Path], seesElsewhere) {
		return false // its children have probes of their own, or it has a twin
	}
	if from.IsEmpty() && removes(s) {
		return false // to the server, nothing may have changed
	}
	// An import starts from nothing, so it shows what Read can learn.
	learns, misses := false, false
	for _, t := range append(slices.Clip(e.byPath[a.Path]), e.Subject) {
		if plan := importOf(t.Steps[0]); plan.OK() && t.Probe.Steps[0].Get(a).Equal(from) {
			misses = slices.ContainsFunc(lacks(e.Schema, t, plan), func(d trial.Difference) bool { return d.Attribute == a })
			learns = !misses
		}
	}
	if !sights(e.byPath[a.Path], sees) && (!removes(s) || misses && !hasTwin(a)) {
		// What forces a replacement may say where the object is, as a namespace does, and
		// not what it is like. If an import can learn it, it is the object's own.
		return s.Trial.Steps[s.Step].Action != "replace" || learns
	}
	// A server may ignore a removal, and then there was no drift to see.
	after := importOf(s.Trial.Steps[s.Step])
	return learns && after.OK() && !slices.ContainsFunc(substantial(after.Differences), func(d trial.Difference) bool {
		return block.Related(d.Attribute.Path, a.Path) && !isEmpty(d.Before)
	})
}

func hasReadable(a *block.Attribute) bool {
	for inner := range a.All() {
		if inner.Settable() && !inner.Unreadable() {
			return true
		}
	}
	return false
}
