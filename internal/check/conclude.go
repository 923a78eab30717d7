package check

import (
	"context"
	"slices"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/report"
	"github.com/providerkit/providerkit/internal/check/verdict"
)

// conclude turns the trials into findings. Each is first repeated on a copy of its
// own, which rules out chance and the other copies. If no more copies may be made,
// suspicions are only listed.
func (l *lab) conclude(ctx context.Context, mayRepeat bool) (err error) {
	suspicions, local := verdict.Judge(l.schema, l.trials, l.Ignore)
	l.local = local
	var repeats []*verdict.Trial
	for _, suspicion := range suspicions {
		key := report.Key{Kind: string(suspicion.Kind), Attribute: suspicion.Path}
		first := suspicion.Symptoms[0]
		switch {
		case slices.Contains(l.Accept, key):
			l.report.Accepted = append(l.report.Accepted, l.finding(suspicion, first))
			continue
		case first.Stage == verdict.Destroying:
			// It was destroyed twice already, and another copy could not be destroyed either.
			l.report.Findings = append(l.report.Findings, l.finding(suspicion, first))
			continue
		}
		var symptom *verdict.Symptom
		if mayRepeat && err == nil {
			l.progress("Repeating %s.", key)
			symptom, err = l.repeat(ctx, suspicion, &repeats)
		}
		switch {
		case !mayRepeat || err != nil:
			l.note("%s was seen, but the check ended before it could be repeated.", key)
		case symptom == nil:
			l.note("%s was seen, but not again on a copy of its own, so it is no finding.", key)
		case verdict.ServerShowsNothing(*symptom):
			l.note("The API's answers do not change with %s, so no Read could see it drift. Either only the provider uses it, or the API never returns it.", key.Attribute)
		default:
			l.report.Findings = append(l.report.Findings, l.finding(suspicion, *symptom))
		}
	}
	return err
}

// repeat returns the first of a few symptoms that shows again, or nil. Earlier
// repeats are consulted first, since one copy often shows several faults.
func (l *lab) repeat(ctx context.Context, suspicion verdict.Suspicion, repeats *[]*verdict.Trial) (*verdict.Symptom, error) {
	const attempts = 3
	for _, s := range suspicion.Symptoms[:min(attempts, len(suspicion.Symptoms))] {
		p, err := l.simplest(ctx, s)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(*repeats, func(t *verdict.Trial) bool {
			_, shown := verdict.Repeats(l.schema, s, t)
			return shown && t.FailFrom == s.Trial.FailFrom && t.Probe.Unknown == p.Unknown && slices.EqualFunc(t.Probe.Steps, p.Steps, (*block.Value).Equal)
		})
		if i < 0 {
			trials, err := l.batch(ctx, []probe.Probe{p}, s.Trial.FailFrom)
			if err != nil || len(trials) == 0 {
				return nil, err
			}
			i, *repeats = len(*repeats), append(*repeats, trials[0])
		}
		if again, shown := verdict.Repeats(l.schema, s, (*repeats)[i]); shown {
			return &again, nil
		}
	}
	return nil, nil
}

// simplest cuts a probe down to what shows the symptom. A probe of one attribute
// is as simple as can be, and others are shrunk by trial.
func (l *lab) simplest(ctx context.Context, s verdict.Symptom) (probe.Probe, error) {
	p := s.Trial.Probe
	p.Steps = p.Steps[:s.Step+1]
	if s.Kind != verdict.Leak {
		p.Checks &= map[verdict.Stage]probe.Checks{
			verdict.Importing: probe.Import, verdict.PlanningDrift: probe.Drift, verdict.PlanningGone: probe.Gone, verdict.DestroyingAgain: probe.Gone,
		}[s.Stage]
	}
	if s.Kind == verdict.MissedDrift && l.proxy != nil {
		p.Checks |= probe.EveryStep // to compare the API's answers
	}
	// Each crash may leave an object behind.
	const rounds = 8
	for round := 0; round < rounds && p.Attribute == nil && s.Trial.FailFrom == 0 && s.Kind != verdict.Crash; round++ {
		trials, err := l.run(ctx, "simpler histories", l.sampler.Simpler(p))
		trials = slices.DeleteFunc(trials, func(t *verdict.Trial) bool {
			again, shown := verdict.Repeats(l.schema, s, t)
			return !shown || again.Step < len(t.Probe.Steps)-1
		})
		if err != nil || len(trials) == 0 {
			return p, err
		}
		p = trials[0].Probe
	}
	return p, nil
}

func (l *lab) finding(suspicion verdict.Suspicion, s verdict.Symptom) report.Finding {
	f := report.Finding{
		Key:      report.Key{Kind: string(suspicion.Kind), Attribute: suspicion.Path},
		Expected: verdict.Expected(suspicion.Kind, s),
		Happened: asSubject(s.Happened),
		Cure:     verdict.Cure(l.schema, suspicion.Kind, suspicion.Path, s),
		Replay:   report.Replay{Stage: s.Stage, Fails: s.Trial.FailFrom > 0, Spared: s.Trial.Spared},
	}
	for _, sighting := range s.Trial.Leaks {
		if sighting.Attribute.Path == s.Path {
			f.Replay.Secret, f.Replay.WriteOnly = sighting.Text, sighting.Attribute.WriteOnly
		}
	}
	for _, config := range s.Trial.Probe.Steps[:s.Step+1] {
		f.Steps = append(f.Steps, block.Format(l.render(s.Trial.Probe, l.withoutSecrets(l.schema, config), "subject", "")))
	}
	return f
}

// summarize says what was never reached, so that no silence is taken for a pass.
func (l *lab) summarize(finished bool) {
	r := l.report
	if !finished {
		for _, kind := range verdict.Kinds() {
			r.Unchecked = append(r.Unchecked, report.Gap{Name: string(kind), Reason: "The check ended before all of its probes were made."})
		}
		return
	}
	reached, gaps := l.sampler.Coverage()
	r.Reached = reached
	for _, gap := range gaps {
		r.Unreached = append(r.Unreached, report.Gap{Name: gap.Path, Reason: asSubject(gap.Reason)})
	}
	for _, path := range l.Ignore {
		r.Unreached = append(r.Unreached, report.Gap{Name: path, Reason: "It is ignored."})
	}

	var drifts, imports, unknowns, faults, marked bool
	for _, t := range l.trials {
		faults = faults || t.FailFrom > 0
		unknowns = unknowns || t.Probe.Unknown
		for _, step := range t.Steps {
			drifts = drifts || step.Drift != nil
			imports = imports || step.Import != nil && !step.Import.Failed()
		}
		marked = marked || slices.ContainsFunc(l.markers, func(m marker) bool { return t.Probe.Steps[0].Get(m.attribute) != nil })
	}
	unchecked := func(kind verdict.Kind, when bool, reason string) {
		if when && !slices.ContainsFunc(r.Unchecked, func(g report.Gap) bool { return g.Name == string(kind) }) {
			r.Unchecked = append(r.Unchecked, report.Gap{Name: string(kind), Reason: asSubject(reason)})
		}
	}
	const local = "Read never noticed a change or a deletion, so the resource seems to have no remote object. If it has one, Read is blind: pass -api to have that reported."
	base := l.trials[0]
	unchecked(verdict.MissedDrift, l.local, local)
	unchecked(verdict.MissedDrift, !drifts, "No attribute was changed in place.")
	unchecked(verdict.Gone, l.local, local)
	unchecked(verdict.Gone, base.AfterDestroy == nil, "The subject was not taken that far.")
	unchecked(verdict.ImportGap, l.noImport != "", l.noImport)
	unchecked(verdict.ImportGap, l.local, local)
	unchecked(verdict.ImportGap, !imports, "No copy was imported.")
	unchecked(verdict.UnknownValue, !unknowns, "No value was passed through terraform_data.")
	unchecked(verdict.Orphan, l.proxy == nil, "It needs -api.")
	unchecked(verdict.Orphan, base.Requests == 0, "Create made no request through the proxy. Give var.api to the provider as its endpoint.")
	unchecked(verdict.Orphan, !faults, "No Create was seen to make a second request, so none was failed halfway.")
	unchecked(verdict.Leak, !marked, "No Sensitive or write-only attribute was given a text to search for.")
	if l.skipped > 0 {
		l.note("%s not finished, so as not to crash the provider again.", map[bool]string{true: "1 probe was", false: report.Count(l.skipped, "probe") + " were"}[l.skipped == 1])
	}
	for _, key := range l.Accept {
		if !slices.ContainsFunc(r.Accepted, func(f report.Finding) bool { return f.Key == key }) {
			l.note("%s is accepted, but was not found.", key)
		}
	}
}
