package runner

import (
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// The CLI and the provider spend time on each attribute of each copy, so a copy for
// each probe would cost the square of the schema's width. In a wide schema, probes of
// different attributes therefore share a copy: one for every so many attributes.
const attributesPerPart = 12

// bundle returns the attempts that stand for the probes.
func (r *Runner) bundle(probes []probe.Probe) (queue []attempt) {
	size := len(r.Schema.Children) / attributesPerPart
	for _, p := range probes {
		if size < 2 || !p.Shares || p.Alone || p.Checks.Has(probe.Upgrade) {
			queue = append(queue, attempt{Probe: p})
			continue
		}
		name := p.Attribute.Top().Name
		i := slices.IndexFunc(queue, func(a attempt) bool {
			return a.parts != nil && len(a.parts) < size && len(a.Steps) == len(p.Steps) && a.Checks == p.Checks && a.Unknown == p.Unknown &&
				!slices.ContainsFunc(a.parts, func(q probe.Probe) bool { return q.Attribute.Top().Name == name })
		})
		if i < 0 {
			i, queue = len(queue), append(queue, attempt{Probe: probe.Probe{Steps: slices.Clone(p.Steps), Checks: p.Checks, Unknown: p.Unknown}})
		}
		a := &queue[i]
		a.parts, a.Title = append(a.parts, p), strings.TrimPrefix(a.Title+"; "+p.Title, "; ")
		for step := range a.Steps {
			a.Steps[step] = a.Steps[step].WithField(name, p.Steps[step].Fields[name])
		}
	}
	return queue
}

// unbundle returns a trial for each part that the shared copy shows to be uneventful.
// All others are run again on copies of their own, so nothing is put down to the
// wrong attribute.
func (s *specimen) unbundle() (done []*trial.Trial, again []attempt) {
	quiet := s.fate == counted && len(s.trial.Leaks) == 0 && len(s.trial.Steps) == len(s.Steps) && !s.trial.Destroy.Failed()
	for i, step := range s.trial.Steps {
		quiet = quiet && !step.Failed() && (i == 0 || step.Action == "update") && (step.Next == nil || step.Next.OK() && step.Next.Action == "") &&
			(step.Import == nil || step.Import.OK()) && (step.Drift == nil || step.Drift.OK())
	}
	for _, p := range s.parts {
		about := func(d trial.Difference) bool { return block.Related(d.Attribute.Path, p.Path()) && !d.Unknown }
		eventful := slices.ContainsFunc(s.trial.Steps, func(step *trial.Step) bool {
			return step.Import != nil && slices.ContainsFunc(step.Import.Differences, about) || step.Drift != nil && !slices.ContainsFunc(step.Drift.Differences, about)
		})
		if !quiet || eventful {
			again = append(again, attempt{Probe: p})
			continue
		}
		t := &trial.Trial{Probe: p}
		for _, step := range s.trial.Steps {
			own := *step
			if step.Import != nil {
				own.Import = &trial.Plan{}
			}
			if step.Drift != nil {
				own.Drift = &trial.Plan{Action: step.Drift.Action, Differences: where(step.Drift.Differences, about), Refreshed: where(step.Drift.Refreshed, about)}
			}
			t.Steps = append(t.Steps, &own)
		}
		done = append(done, t)
	}
	return done, again
}
