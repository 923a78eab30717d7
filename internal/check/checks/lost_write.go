package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// LostWrite is a new secret that Update never sends. No Read could show it.
const LostWrite Kind = "lost-write"

var lostWrite = Check{
	Kind: LostWrite,
	Symptoms: func(_ *block.Attribute, t *trial.Trial) (found []Symptom) {
		a := t.Probe.Attribute
		for i, step := range t.Steps {
			sent, watched := step.Sent[a]
			if i == 0 || !watched || sent || step.Failed() || !plain(t) || t.Probe.Steps[i].Get(a).Equal(t.Probe.Steps[i-1].Get(a)) {
				continue
			}
			happened := "The apply succeeded, and none of its requests had the new value. Those of a Create have it."
			if step.Action == "" {
				happened = "The plan was empty, so the new value was never sent."
			}
			found = append(found, Symptom{Path: a.Path, Trial: t, Step: i, Happened: happened})
		}
		return found
	},
	Weigh: func(e *Evidence, all []Symptom) []Symptom {
		return where(all, func(s Symptom) bool { return seenOnTheWire(e, s.Trial.Probe.Attribute) })
	},
	Doubt: func(e *Evidence, s Symptom) string {
		a := s.Trial.Probe.Attribute
		unplanned := slices.ContainsFunc(e.byPath[a.Path], func(t *trial.Trial) bool {
			return len(t.Steps) > 1 && t.Probe.Steps[1].Get(a) != nil && !t.Steps[1].Failed() && t.Steps[1].Action == ""
		})
		return when(unplanned && a.Version == nil,
			"The value may be meant only for Create, or have a version under a name that was not recognised. If so, accept this. If not, add writeonly.TrackChanges.")
	},
	Explain: func(a *block.Attribute, _ Symptom) (string, string) {
		const expected = "An apply that changes a secret sends it to the API."
		if a.WriteOnly {
			return expected, "The plan never has a write-only value. Read it in Update with writeonly.Get, under writeonly.TrackChanges, and send it."
		}
		return expected, "Send the value in Update. If the API cannot change it, add RequiresReplace."
	},
	Unchecked: func(e *Evidence) string {
		var unseen []string
		for a := range e.Schema.All() {
			changed := slices.ContainsFunc(e.byPath[a.Path], func(t *trial.Trial) bool { return len(t.Steps) > 1 && len(t.Steps[1].Sent) > 0 })
			if a.Secret() && a.Nesting == block.Leaf && len(e.byPath[a.Path]) > 0 && (!changed || !seenOnTheWire(e, a)) {
				unseen = append(unseen, a.Path)
			}
		}
		reason := "It needs -api."
		if e.Proxied {
			reason = "No request could be seen to carry a value that was then changed."
		}
		return when(len(unseen) > 0, fmt.Sprintf("The delivery of %s to the API was not checked. %s", strings.Join(unseen, ", "), reason))
	},
}

// seenOnTheWire reports whether a Create sends the secret in a form that can be recognised.
func seenOnTheWire(e *Evidence, a *block.Attribute) bool {
	return slices.ContainsFunc(e.byPath[a.Path], func(t *trial.Trial) bool { return t.Steps[0].Sent[a] })
}
