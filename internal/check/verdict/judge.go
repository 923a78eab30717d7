package verdict

import (
	"cmp"
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/probe"
)

// A Suspicion is one supposed fault. It becomes a finding when one of its symptoms
// is repeated on a copy of its own.
type Suspicion struct {
	Kind Kind
	Path string
	// Symptoms are those that point to it, the simplest first.
	Symptoms []Symptom
}

// Judge gathers the symptoms of all trials into suspicions, one for each fault.
// The first trial is the subject's as the user wrote it. local reports that the
// resource seems to have no remote object, so that it cannot drift or go.
func Judge(schema *block.Attribute, trials []*Trial, ignored []string) (suspicions []Suspicion, local bool) {
	j := jury{schema: schema, trials: trials, symptoms: map[*Trial][]Symptom{}, byPath: map[string][]*Trial{}}
	for _, t := range trials {
		j.symptoms[t] = Symptoms(schema, t)
		j.byPath[t.Probe.Path()] = append(j.byPath[t.Probe.Path()], t)
	}
	local = j.local()

	for _, t := range trials {
		for _, s := range j.symptoms[t] {
			kind, path, stands := j.weigh(s)
			if !stands || local && (kind == MissedDrift || kind == Gone || kind == ImportGap) {
				continue
			}
			i := slices.IndexFunc(suspicions, func(known Suspicion) bool { return known.Kind == kind && known.Path == path })
			if i < 0 {
				i, suspicions = len(suspicions), append(suspicions, Suspicion{Kind: kind, Path: path})
			}
			suspicions[i].Symptoms = append(suspicions[i].Symptoms, s)
		}
	}
	suspicions = slices.DeleteFunc(j.fold(suspicions), func(s Suspicion) bool {
		return slices.ContainsFunc(ignored, func(path string) bool { return block.Within(s.Path, path) })
	})
	for _, s := range suspicions {
		slices.SortStableFunc(s.Symptoms, func(a, b Symptom) int { return cmp.Compare(complexity(a, s.Path), complexity(b, s.Path)) })
	}
	slices.SortFunc(suspicions, func(a, b Suspicion) int {
		return cmp.Or(slices.Index(Kinds(), a.Kind)-slices.Index(Kinds(), b.Kind), cmp.Compare(a.Path, b.Path))
	})
	return suspicions, local
}

// complexity prefers few steps, then the subject itself, then the attribute's own probes.
func complexity(s Symptom, path string) int {
	p, n := s.Trial.Probe, 10*s.Step
	switch {
	case p.Unknown || s.Trial.FailFrom > 0 && s.Kind != Orphan:
		return n + 5
	case p.Checks.Has(probe.Gone):
		return n
	case p.Attribute == nil:
		return n + 4
	case p.Path() != path:
		return n + 3
	case p.Steps[0].Get(p.Attribute).IsEmpty():
		return n + 2
	}
	return n + 1
}

type jury struct {
	schema   *block.Attribute
	trials   []*Trial
	symptoms map[*Trial][]Symptom
	byPath   map[string][]*Trial // by the attribute that the probe varies
}

// local holds if nothing shows that Read ever asks a server.
func (j *jury) local() bool {
	base := j.trials[0]
	if base.AfterDestroy == nil || base.AfterDestroy.Failed() || base.AfterDestroy.Action == "create" ||
		base.Requests > 0 || base.DestroyAgain != nil && base.DestroyAgain.Failed() {
		return false
	}
	return !slices.ContainsFunc(j.trials, func(t *Trial) bool {
		return slices.ContainsFunc(t.Steps, func(step *Step) bool {
			seen := sightOf(t, step)
			return seen == sees || seen == seesElsewhere
		})
	})
}

// weigh says what a symptom means in the light of the other trials.
func (j *jury) weigh(s Symptom) (kind Kind, path string, stands bool) {
	p := s.Trial.Probe
	if s.Trial.FailFrom > 0 {
		return s.Kind, s.Path, s.Kind == Orphan || s.Kind == Leak || s.Kind == Crash
	}
	// A symptom that no attribute shows is the probe's own, unless the subject has it too.
	if s.Difference == nil && s.Kind == PerpetualDiff && j.has(j.trials[0], s.Kind, "") {
		return s.Kind, "", true
	}
	switch {
	case s.Kind == InconsistentResult && s.Step < len(p.Steps)-1 && !p.Checks.Has(probe.EveryStep):
		return s.Kind, s.Path, false // the probe that ends with this step knows more
	case s.Kind == MissedDrift:
		return s.Kind, s.Path, j.blind(s)
	case s.Kind == ImportGap && j.ridesAlong(s):
		return s.Kind, s.Path, false
	case p.Unknown && s.Kind != Leak && s.Kind != Crash:
		return UnknownValue, p.Path(), j.worksAsLiteral(s)
	}
	return s.Kind, s.Path, true
}

func (j *jury) has(t *Trial, kind Kind, path string) bool {
	return slices.ContainsFunc(j.symptoms[t], func(s Symptom) bool { return s.Kind == kind && s.Path == path })
}

// ridesAlong reports whether an import lacks only a zero default, which the subject's
// own import does not miss. SDKv2 shows such a change only beside another.
func (j *jury) ridesAlong(s Symptom) bool {
	d, base := s.Difference, j.trials[0]
	if d == nil || d.Replaces || d.Before != nil || !isEmpty(d.After) || d.Attribute.Parent != j.schema || len(base.Steps) == 0 {
		return false
	}
	unset := s.Trial.Probe.Steps[0].Get(d.Attribute) == nil && base.Probe.Steps[0].Get(d.Attribute) == nil
	imported := base.Steps[0].Import
	return unset && imported != nil && !imported.Failed() && !j.has(base, ImportGap, s.Path)
}

// worksAsLiteral reports whether the same steps were made with literals, and went better.
func (j *jury) worksAsLiteral(s Symptom) bool {
	steps, tried := s.Trial.Probe.Steps[:s.Step+1], false
	for _, t := range append(slices.Clip(j.byPath[s.Trial.Probe.Path()]), j.trials[0]) {
		if t.Probe.Unknown || len(t.Steps) < len(steps) || !slices.EqualFunc(t.Probe.Steps[:len(steps)], steps, (*block.Value).Equal) {
			continue
		}
		if t.Steps[s.Step].Refusal() != "" || t.Steps[s.Step].Crash != "" {
			return false
		}
		tried = true
		if slices.ContainsFunc(j.symptoms[t], func(literal Symptom) bool {
			return literal.Stage <= Planning && literal.Kind != Leak && (block.Related(literal.Path, s.Path) || literal.Path == s.Path)
		}) {
			return false
		}
	}
	return tried
}

// blind decides whether one empty plan shows that Read is blind.
func (j *jury) blind(s Symptom) bool {
	a, steps := s.Trial.Probe.Attribute, s.Trial.Probe.Steps
	from, to := steps[s.Step-1].Get(a), steps[s.Step].Get(a)
	if a.Nesting != block.Leaf && (!hasReadable(a) || to != nil && len(from.Items) == len(to.Items)) {
		return false // its children have probes of their own
	}
	seen, imports := false, false
	for _, t := range j.byPath[a.Path] {
		for i, step := range t.Steps {
			switch sightOf(t, step) {
			case seesElsewhere:
				return false
			case sees:
				seen = true
			}
			if i == 0 && step.Import != nil && !step.Import.Failed() && t.Probe.Steps[0].Get(a).Equal(from) {
				imports = !j.has(t, ImportGap, a.Path)
			}
		}
	}
	if base := j.trials[0]; base.Probe.Steps[0].Get(a).Equal(from) && base.Steps[0].Import != nil && !base.Steps[0].Import.Failed() {
		imports = !j.has(base, ImportGap, a.Path)
	}
	removal := to == nil || to.IsEmpty() && to.Expr != "false"
	if !seen && !removal {
		// What forces a replacement may say where the object is, as a namespace does, and
		// not what it is like. If an import can learn it, it is the object's own.
		return s.Trial.Steps[s.Step].Action != "replace" || imports
	}
	// A server may ignore a removal, and then there was no drift to see. An import
	// starts from nothing, so it shows what the server really has.
	after := s.Trial.Steps[s.Step].Import
	return imports && after != nil && !after.Failed() && !slices.ContainsFunc(substantial(after.Differences), func(d Difference) bool {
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

// fold joins the suspicions that are one fault.
func (j *jury) fold(all []Suspicion) (folded []Suspicion) {
	all = j.foldCrashes(all)
	for _, s := range all {
		if !slices.ContainsFunc(all, func(other Suspicion) bool { return covers(other, s) }) {
			folded = append(folded, s)
		}
	}
	return folded
}

// covers reports whether the fault behind a also accounts for b.
func covers(a, b Suspicion) bool {
	if a.Kind == b.Kind && a.Path == b.Path {
		return false
	}
	below := a.Path != b.Path && block.Within(b.Path, a.Path)
	switch b.Kind {
	case PerpetualDiff:
		// What Create stores wrongly, Read mostly does too.
		return a.Kind == InconsistentResult && a.Path == b.Path && a.Path != ""
	case MissedDrift, ImportGap:
		return a.Kind == b.Kind && below
	case UnknownValue:
		// If a child cannot be unknown, neither can its parent.
		return a.Kind == b.Kind && block.Within(a.Path, b.Path)
	}
	return false
}

// foldCrashes makes one suspicion of all the crashes in one place in the code.
func (j *jury) foldCrashes(all []Suspicion) []Suspicion {
	var places []string
	crashes := map[string][]Symptom{}
	all = slices.DeleteFunc(all, func(s Suspicion) bool {
		for _, symptom := range s.Symptoms {
			if s.Kind == Crash {
				place := CrashPlace(symptom.Happened)
				if crashes[place] == nil {
					places = append(places, place)
				}
				crashes[place] = append(crashes[place], symptom)
			}
		}
		return s.Kind == Crash
	})
	for _, place := range places {
		paths := map[string][]Symptom{}
		for _, s := range crashes[place] {
			paths[s.Path] = append(paths[s.Path], s)
		}
		for path, symptoms := range j.crashPaths(paths) {
			if i := slices.IndexFunc(all, func(s Suspicion) bool { return s.Kind == Crash && s.Path == path }); i >= 0 {
				all[i].Symptoms = append(all[i].Symptoms, symptoms...)
			} else {
				all = append(all, Suspicion{Crash, path, symptoms})
			}
		}
	}
	return all
}

// crashPaths decides whose fault a crash is, from the attributes whose probes met it.
func (j *jury) crashPaths(met map[string][]Symptom) map[string][]Symptom {
	var everything []Symptom
	tops := map[string]bool{}
	for path, symptoms := range met {
		everything = append(everything, symptoms...)
		top, _, _ := strings.Cut(path, ".")
		tops[top] = path != ""
	}
	delete(tops, "")
	slices.SortStableFunc(everything, func(a, b Symptom) int { return cmp.Compare(a.Trial.Probe.Title, b.Trial.Probe.Title) })
	if len(tops) == 0 || len(tops) >= ManyAttributes || slices.ContainsFunc(met[""], func(s Symptom) bool { return s.Trial == j.trials[0] }) {
		return map[string][]Symptom{"": everything}
	}
	// A probe of many attributes adds nothing, and a child's probe also makes its parent.
	delete(met, "")
	for path := range met {
		for outer := range met {
			if path != outer && block.Within(path, outer) {
				delete(met, path)
			}
		}
	}
	return met
}

// ManyAttributes is how many attributes' probes must crash in one place before the
// fault is taken for the whole resource's.
const ManyAttributes = 3

// CrashPlace returns the place in the code that a crash's trace names, or else the trace.
func CrashPlace(trace string) string {
	if _, place, found := strings.Cut(trace, "\nin "); found {
		return place
	}
	return trace
}

// Repeats returns the symptom in a second trial that is the same as s.
func Repeats(schema *block.Attribute, s Symptom, again *Trial) (Symptom, bool) {
	for _, candidate := range Symptoms(schema, again) {
		if candidate.Kind == s.Kind && candidate.Path == s.Path && (candidate.Stage == s.Stage || s.Kind == Crash) {
			return candidate, true
		}
	}
	return Symptom{}, false
}
