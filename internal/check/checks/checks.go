// Package checks has one file for each kind of finding: which probes it needs, and
// its verdict on what was observed. It runs nothing, and no check knows of another.
package checks

import (
	"cmp"
	"slices"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// A Kind is a kind of finding.
type Kind string

// A Check finds one kind of fault. Only Kind, Symptoms and Explain must be set.
type Check struct {
	Kind Kind
	// Needs returns probes beyond the subject's, and those that create it with each
	// value. It is asked again until it has none with a new title.
	Needs func(*Evidence) []probe.Probe
	// Symptoms returns what looks wrong in one trial.
	Symptoms func(schema *block.Attribute, t *trial.Trial) []Symptom
	// Weigh returns those that stand in the light of all trials, each with the
	// attribute at fault.
	Weigh func(*Evidence, []Symptom) []Symptom
	// Doubt says what would settle a symptom that may be intended behaviour.
	Doubt func(*Evidence, Symptom) string
	// Explain says what a correct provider would have done, and what to change.
	Explain func(a *block.Attribute, s Symptom) (expected, cure string)
	// Unchecked says why such a fault could not have been found, if that is so.
	Unchecked func(*Evidence) string
}

// All lists the checks of one release, the gravest first.
func All() []Check {
	return []Check{crash, leak, orphan, lostWrite, inconsistentResult, perpetualDiff, unknownValue, gone, missedDrift, importGap}
}

// Kinds lists every kind, the gravest first.
func Kinds() []Kind {
	kinds := []Kind{Upgrade}
	for _, c := range All() {
		kinds = append(kinds, c.Kind)
	}
	return kinds
}

// Evidence is all that is known of a resource.
type Evidence struct {
	Schema  *block.Attribute
	Sampler *probe.Sampler
	// Histories are the random ones that the user asked for.
	Histories []probe.Probe
	// Proxied says that the API's requests were watched.
	Proxied bool
	// Subject is the trial of the block as the user wrote it.
	Subject *trial.Trial
	// Trials are all that were added, the subject's among them.
	Trials []*trial.Trial

	byPath map[string][]*trial.Trial // by the attribute that the probe varies
}

// Add takes in more trials.
func (e *Evidence) Add(trials ...*trial.Trial) {
	if e.byPath == nil {
		e.byPath = map[string][]*trial.Trial{}
	}
	for _, t := range trials {
		e.Trials, e.byPath[t.Probe.Path()] = append(e.Trials, t), append(e.byPath[t.Probe.Path()], t)
	}
}

// anyStep reports whether a step of one of the trials passes the test.
func anyStep(trials []*trial.Trial, test func(*trial.Trial, *trial.Step) bool) bool {
	return slices.ContainsFunc(trials, func(t *trial.Trial) bool {
		return slices.ContainsFunc(t.Steps, func(step *trial.Step) bool { return test(t, step) })
	})
}

// A Symptom is a sign of a fault in one trial.
type Symptom struct {
	// Path is the attribute at fault, and empty for the whole resource.
	Path  string
	Trial *trial.Trial
	// Step is the last step that it takes to show the symptom.
	Step  int
	Stage Stage
	// Happened says what the CLI did, in its own words where it has any.
	Happened string
	// Difference is the attribute's, if a plan showed one.
	Difference *trial.Difference
	// Firm says that no other cause takes its place, because it hurts a user who does
	// not set the attribute, or costs an object.
	Firm bool
}

// A Stage is the command that showed a symptom.
type Stage int

// The stages.
const (
	Applying Stage = iota
	Planning
	Importing
	ImportingByIdentity
	PlanningDrift
	Destroying
	PlanningGone
	DestroyingAgain
)

// A Suspicion is one supposed fault. It becomes a finding when one of its symptoms
// is repeated on a copy of its own.
type Suspicion struct {
	Check Check
	Path  string
	// Symptoms are those that point to it, the simplest first.
	Symptoms []Symptom
}

// Judge gathers the symptoms of all trials into suspicions, by attribute.
func (c Check) Judge(e *Evidence) (suspicions []Suspicion) {
	var all []Symptom
	for _, t := range e.Trials {
		all = append(all, c.Symptoms(e.Schema, t)...)
	}
	if c.Weigh != nil {
		all = c.Weigh(e, all)
	}
	slices.SortStableFunc(all, func(a, b Symptom) int { return cmp.Or(cmp.Compare(a.Path, b.Path), complexity(a)-complexity(b)) })
	for i, s := range all {
		if i == 0 || s.Path != all[i-1].Path {
			suspicions = append(suspicions, Suspicion{Check: c, Path: s.Path})
		}
		last := &suspicions[len(suspicions)-1]
		last.Symptoms = append(last.Symptoms, s)
	}
	return suspicions
}

// complexity prefers what is firm, then few steps, then the subject itself, then the
// attribute's own probes.
func complexity(s Symptom) int {
	p, n := s.Trial.Probe, 10*s.Step
	if s.Firm {
		n -= 100
	}
	switch {
	case p.Unknown || p.FailFrom > 0:
		return n + 5
	case p.Checks.Has(probe.Gone):
		return n
	case p.Attribute == nil:
		return n + 4
	case p.Path() != s.Path:
		return n + 3
	case p.Steps[0].Get(p.Attribute).IsEmpty():
		return n + 2
	}
	return n + 1
}

// Repeats returns the symptom in a second trial that is the same as s.
func (c Check) Repeats(schema *block.Attribute, s Symptom, again *trial.Trial) (Symptom, bool) {
	for _, candidate := range c.Symptoms(schema, again) {
		// Weighing may have put it down to the whole resource.
		if (candidate.Path == s.Path || s.Path == "" && s.Difference == nil) && candidate.Stage == s.Stage {
			candidate.Path, candidate.Firm = s.Path, s.Firm
			return candidate, true
		}
	}
	return Symptom{}, false
}

// Probe returns the least of a symptom's probe that can show it again.
func (s Symptom) Probe() probe.Probe {
	p := s.Trial.Probe
	p.Steps, p.Shares = p.Steps[:s.Step+1], false
	p.Checks &= probe.Upgrade | map[Stage]probe.Checks{
		Importing: probe.Import, ImportingByIdentity: probe.Import | probe.Gone, PlanningDrift: probe.Drift, PlanningGone: probe.Gone, DestroyingAgain: probe.Gone,
	}[s.Stage]
	if s.Stage == PlanningDrift {
		p.Checks |= probe.EveryStep // to compare the API's answers
	}
	return p
}

func where(all []Symptom, keep func(Symptom) bool) []Symptom {
	return slices.DeleteFunc(slices.Clone(all), func(s Symptom) bool { return !keep(s) })
}

// when returns the text if the condition holds.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
