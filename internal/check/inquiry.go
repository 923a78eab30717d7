package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/check/checks"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/module"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/report"
	"github.com/providerkit/providerkit/internal/check/runner"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// An inquiry gathers the evidence that the checks need, and has them judge it.
type inquiry struct {
	*session
	runner   *runner.Runner
	checks   []checks.Check
	evidence *checks.Evidence
	ignored  []string
	// repeats are the trials that were made to show a symptom again.
	repeats []*trial.Trial
}

func newInquiry(s *session, r *runner.Runner) *inquiry {
	q := &inquiry{session: s, runner: r, checks: checks.All(), ignored: s.ignoredOf(s.module.Type, s.schema)}
	q.evidence = &checks.Evidence{Schema: s.schema, Sampler: probe.NewSampler(s.schema, s.subjects, q.ignored, s.Sandbox), Proxied: s.proxy != nil}
	if s.upgrade {
		q.checks = []checks.Check{checks.Upgrades}
	}
	r.Subject, r.Markers = q.evidence.Sampler.Base(), s.markers(q.evidence.Sampler)
	return q
}

func (q *inquiry) run(ctx context.Context) error {
	known, hidden := q.module.Secrets(q.Env, q.schemas.of)
	*q.secrets = append(*q.secrets, known...)
	q.evaluate(ctx, hidden)
	if err := q.validate(ctx); err != nil {
		return err
	}
	sampler := q.evidence.Sampler
	planned := slices.Concat([]probe.Probe{sampler.Base()}, sampler.ToCreate(), sampler.Edits(), sampler.Unknowns(), sampler.Histories(q.Steps, q.Seed))
	if q.DryRun {
		for _, p := range planned {
			if !q.upgrade {
				q.report.Planned = append(q.report.Planned, p.Title)
			}
		}
		return nil
	}
	if err := q.begin(ctx, planned, hidden); err != nil {
		return err
	}
	err := q.gather(ctx)
	if q.evidence.Subject == nil {
		return err
	}
	err = errors.Join(err, q.conclude(ctx, err == nil))
	q.summarize(err == nil)
	return err
}

// begin asks for approval, and makes the prerequisites.
func (q *inquiry) begin(ctx context.Context, planned []probe.Probe, hidden []module.Hidden) error {
	atOnce, prerequisites := min(cmp.Or(q.runner.Objects, q.runner.Copies), len(planned)), len(q.module.Prerequisites())
	alone := planned[0].Alone && !core.Harmless(q.module.Type)
	if alone {
		atOnce = 1
	}
	text := fmt.Sprintf("This will make and destroy about %d real objects of type %s, at most %d at a time. Replacements and repeats add a few.", len(planned), q.module.Type, atOnce)
	if q.upgrade {
		text += " The old release makes about half as many again."
	}
	if prerequisites > 0 {
		text += fmt.Sprintf(" It will also make and destroy the module's %s.", report.Count(prerequisites, "prerequisite"))
	}
	if alone {
		text += " With var.unique in the subject's name, many could be made at once, which is far quicker."
	}
	if prerequisites > 0 && !q.Sandbox {
		changes, err := q.runner.PlanPrerequisites(ctx)
		if err = cmp.Or(err, module.CheckNames(q.schemas.of, changes, q.runner.Tag)); err != nil {
			return err
		}
	}
	if !q.approved(text) {
		return errDeclined
	}
	if q.progress("Each value of var.unique begins with %s.", q.runner.Tag); prerequisites == 0 {
		return nil
	}
	q.progress("Making %s.", report.Count(prerequisites, "prerequisite"))
	err := q.runner.MakePrerequisites(ctx)
	q.evaluate(q.Cleanup, hidden) // they may come from a prerequisite
	return err
}

// subjectError shows the CLI's errors about the subject, at its place in the user's file.
func (q *inquiry) subjectError(what string, errs []core.Diagnostic) error {
	if q.upgrade {
		what += " under the old release"
	}
	if len(q.module.Renamed) > 0 {
		what += ", with var.unique put in " + strings.Join(q.module.Renamed, " and ")
	}
	return fmt.Errorf("%w, at %s, %s:%s", errSubject, q.module.Place(), what, core.Describe(errs))
}

// validate weeds out the values that validators refuse, which takes no object.
func (q *inquiry) validate(ctx context.Context) error {
	// Each round can learn allowed values from the refusals of the one before.
	const rounds = 5
	sampler := q.evidence.Sampler
	probes := append([]probe.Probe{sampler.Base()}, sampler.ToValidate()...)
	for round := 0; round < rounds && len(probes) > 0; round++ {
		q.progress("Validating %s.", report.Count(len(probes), "configuration"))
		trials, err := q.runner.Validate(ctx, probes)
		if err != nil {
			return err
		}
		for _, t := range trials {
			step := t.Steps[0]
			switch refusal := step.Refusal(); {
			case t.Probe.Attribute == nil && refusal != "":
				return q.subjectError("is not valid", step.Errors)
			case t.Probe.Attribute == nil:
				continue // a crash will show again when it is applied
			case refusal != "":
				q.report.Refused++
				sampler.Refused(t.Probe, refusal)
			case step.Failed():
				sampler.Fatal(t.Probe)
			default:
				sampler.Validated(t.Probe)
			}
			if step.Crash != "" || len(t.Leaks) > 0 {
				q.evidence.Add(t)
			}
		}
		probes = sampler.ToValidate()
	}
	return nil
}

// try runs probes, and adds their trials to those that are judged and counted.
func (q *inquiry) try(ctx context.Context, what string, probes ...probe.Probe) ([]*trial.Trial, error) {
	if q.upgrade {
		what += " for the upgrade"
		for i := range probes {
			if len(probes[i].Steps) == 1 {
				probes[i].Checks = probe.Upgrade
			}
		}
	}
	trials, err := q.runner.Run(ctx, what, probes...)
	q.evidence.Add(trials...)
	for _, t := range trials {
		q.report.Probes++
		for _, step := range t.Steps {
			if step.Refusal() == "" {
				q.report.Steps++
			} else if t.Probe.FailFrom == 0 {
				q.report.Refused++
			}
		}
	}
	return trials, err
}

// gather runs the subject, then each value, and then all that the checks ask for.
func (q *inquiry) gather(ctx context.Context) error {
	e := q.evidence
	trials, err := q.try(ctx, "the subject", e.Sampler.Base())
	if len(trials) == 0 {
		return err
	}
	first := trials[0].Steps[0]
	if first.Refusal() != "" {
		return errors.Join(q.subjectError("does not apply", first.Errors), err)
	}
	if e.Subject = trials[0]; err == nil && !first.Next.OK() {
		q.note("The subject itself cannot be applied and then planned, so nothing else was probed.")
	}
	if err != nil || !first.Next.OK() {
		return err
	}
	if err := q.findValues(ctx); err != nil {
		return err
	}
	e.Histories = e.Sampler.Histories(q.Steps, q.Seed)
	for done := map[string]bool{}; ; {
		var probes []probe.Probe
		for _, c := range q.checks {
			if c.Needs != nil {
				needed := slices.DeleteFunc(c.Needs(e), func(p probe.Probe) bool { return done[p.Title] })
				for _, p := range needed {
					done[p.Title], probes = true, append(probes, p)
				}
			}
		}
		if _, err := q.try(ctx, "histories", probes...); err != nil || len(probes) == 0 {
			return err
		}
	}
}

// findValues creates the subject with each value. A later round tries others in place of
// those that the API refused.
func (q *inquiry) findValues(ctx context.Context) error {
	const rounds = 3
	sampler := q.evidence.Sampler
	defer sampler.Settle()
	for range rounds {
		probes := sampler.ToCreate()
		trials, err := q.try(ctx, "values", probes...)
		if err != nil || len(probes) == 0 {
			return err
		}
		for _, t := range trials {
			switch step := t.Steps[0]; {
			case step.Refusal() != "":
				sampler.Refused(t.Probe, step.Refusal())
			case step.Failed() && step.Next == nil, step.Next != nil && step.Next.Failed():
				sampler.Fatal(t.Probe)
			default:
				sampler.Accepted(t.Probe)
			}
		}
		sampler.SkipValidation()
	}
	return nil
}
