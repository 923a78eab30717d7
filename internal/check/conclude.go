package check

import (
	"context"
	"slices"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/checks"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/report"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// conclude turns the evidence into findings. Each is first repeated on a copy of its
// own, which rules out chance and the other copies. If no more copies may be made,
// suspicions are only listed.
func (q *inquiry) conclude(ctx context.Context, mayRepeat bool) (err error) {
	for _, c := range q.checks {
		for _, suspicion := range c.Judge(q.evidence) {
			first := suspicion.Symptoms[0]
			f := q.finding(c, first)
			switch {
			case isIgnored(suspicion.Path, q.ignored) || q.found.Absorb(f):
				continue
			case f.In(q.Accept, q.module.Type) || first.Stage >= checks.Destroying:
				// A destroy has been tried several times, and another copy might not go either.
				*q.found = q.found.Add(f)
				continue
			}
			var again *checks.Symptom
			if mayRepeat && err == nil {
				again, err = q.repeat(ctx, f.String(), suspicion)
			}
			switch {
			case !mayRepeat || err != nil:
				q.note("%s was seen, but the check ended before it could be repeated.", f.Key)
			case again == nil:
				q.note("%s was seen, but not again on a copy of its own, so it is no finding.", f.Key)
			default:
				*q.found = q.found.Add(q.finding(c, *again))
			}
		}
	}
	return err
}

// repeat returns the first of a few symptoms that shows again, or nil. Earlier
// repeats are consulted first, since one copy often shows several faults.
func (q *inquiry) repeat(ctx context.Context, what string, suspicion checks.Suspicion) (*checks.Symptom, error) {
	const attempts = 3
	for _, s := range suspicion.Symptoms[:min(attempts, len(suspicion.Symptoms))] {
		p, err := q.simplest(ctx, suspicion.Check, s)
		if err != nil {
			return nil, err
		}
		shows := func(t *trial.Trial) bool {
			_, shown := suspicion.Check.Repeats(q.schema, s, t)
			return shown && t.Probe.FailFrom == p.FailFrom && t.Probe.Unknown == p.Unknown && slices.EqualFunc(t.Probe.Steps, p.Steps, (*block.Value).Equal)
		}
		if !slices.ContainsFunc(q.repeats, shows) {
			trials, err := q.runner.Run(ctx, what+" again", p)
			if err != nil {
				return nil, err
			}
			q.repeats = append(q.repeats, trials...)
		}
		if i := slices.IndexFunc(q.repeats, shows); i >= 0 {
			again, _ := suspicion.Check.Repeats(q.schema, s, q.repeats[i])
			return &again, nil
		}
	}
	return nil, nil
}

// simplest cuts a probe down to what shows the symptom. A probe of one attribute
// is as simple as can be, and others are shrunk by trial.
func (q *inquiry) simplest(ctx context.Context, c checks.Check, s checks.Symptom) (probe.Probe, error) {
	p := s.Probe()
	if c.Kind == checks.Leak {
		p.Checks = s.Trial.Probe.Checks // any of its commands may have shown it
	}
	// Each crash may leave an object behind.
	const rounds = 8
	for round := 0; round < rounds && p.Attribute == nil && p.FailFrom == 0 && c.Kind != checks.Crash; round++ {
		trials, err := q.runner.Run(ctx, "simpler histories", q.evidence.Sampler.Simpler(p)...)
		trials = slices.DeleteFunc(trials, func(t *trial.Trial) bool {
			again, shown := c.Repeats(q.schema, s, t)
			return !shown || again.Step < len(t.Probe.Steps)-1
		})
		if err != nil || len(trials) == 0 {
			return p, err
		}
		p = trials[0].Probe
	}
	return p, nil
}

func (q *inquiry) finding(c checks.Check, s checks.Symptom) report.Finding {
	p := s.Trial.Probe
	f := report.Finding{
		Key: report.Key{Kind: string(c.Kind), Attribute: s.Path}, Happened: s.Happened, Firm: s.Firm,
		Replay: report.Replay{Stage: s.Stage, Fails: p.FailFrom > 0, Spared: s.Trial.Spared, Secret: s.Sighting().Text, WriteOnly: q.schema.Nearest(s.Path).WriteOnly},
	}
	f.Expected, f.Cure = c.Explain(q.schema.Nearest(s.Path), s)
	if c.Doubt != nil {
		if settle := c.Doubt(q.evidence, s); settle != "" {
			f.Doubt, f.Cure = true, settle
		}
	}
	for _, m := range q.runner.Markers {
		if f.Replay.Secret == "" && m.Attribute.Path == s.Path && m.HeldBy(p.Steps[s.Step]) {
			f.Replay.Secret = m.Text
		}
	}
	for _, config := range p.Steps[:s.Step+1] {
		f.Steps = append(f.Steps, q.runner.Render(p, withoutSecrets(q.schema, config)))
	}
	return f
}

// summarize says what was never reached, so that no silence is taken for a pass.
func (q *inquiry) summarize(finished bool) {
	r := q.report
	for _, c := range q.checks {
		reason := "The check ended before all of its probes were made."
		if finished && c.Unchecked == nil {
			continue
		} else if finished {
			reason = c.Unchecked(q.evidence)
		}
		if reason != "" {
			r.Unchecked = append(r.Unchecked, report.Gap{Name: string(c.Kind), Reason: reason})
		}
	}
	if n := q.runner.Skipped; n > 0 {
		q.note("Not to crash the provider again, %s went unfinished.", report.Count(n, "probe"))
	}
	if n := q.runner.Limit; n > 0 {
		q.note("The API refused even the unchanged subject beyond %s, so the check went on with fewer copies.", report.Count(n, "object"))
	}
	if plan := q.evidence.Subject.AfterDestroy; plan != nil && plan.Action != "create" && slices.ContainsFunc(*q.found, func(f report.Finding) bool { return f.Kind == string(checks.Gone) }) {
		q.note("Read cannot confirm a destroy, so only Delete says that the objects are gone. One that is not has %s in its name.", q.runner.Tag)
	}
	if !finished || q.upgrade {
		return
	}
	reached, gaps := q.evidence.Sampler.Coverage()
	r.Reached = reached
	for _, gap := range gaps {
		r.Unreached = append(r.Unreached, report.Gap{Name: gap.Path, Reason: gap.Reason})
	}
	for _, path := range q.ignored {
		r.Unreached = append(r.Unreached, report.Gap{Name: path, Reason: "It is ignored."})
	}
}
