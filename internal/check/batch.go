package check

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/report"
	"github.com/providerkit/providerkit/internal/check/verdict"
)

// run takes probes through their steps, in as few batches as the bounds allow.
func (l *lab) run(ctx context.Context, what string, probes []probe.Probe) (trials []*verdict.Trial, err error) {
	together := slices.DeleteFunc(slices.Clone(probes), func(p probe.Probe) bool { return p.Alone })
	batches := slices.Collect(slices.Chunk(together, l.Copies))
	for _, p := range probes {
		if p.Alone {
			batches = append(batches, []probe.Probe{p})
		}
	}
	for i, batch := range batches {
		if len(batches) == 1 {
			l.progress("Probing %s: %s.", what, report.Count(len(batch), "object"))
		} else {
			l.progress("Probing %s: %s, batch %d of %d.", what, report.Count(len(batch), "object"), i+1, len(batches))
		}
		more, err := l.batch(ctx, batch, 0)
		if trials = append(trials, more...); err != nil {
			return trials, err
		}
	}
	return trials, nil
}

// batch makes a copy for each probe, takes them through their steps together, and
// destroys them. If failFrom is not 0, the proxy fails the one copy's Create.
func (l *lab) batch(ctx context.Context, probes []probe.Probe, failFrom int) (trials []*verdict.Trial, err error) {
	specimens := make([]*specimen, len(probes))
	for i, p := range probes {
		specimens[i] = l.newSpecimen(p)
		specimens[i].trial.FailFrom = failFrom
	}
	for step := 0; err == nil; step++ {
		going := slices.DeleteFunc(slices.Clone(specimens), func(s *specimen) bool { return s.stopped || step >= len(s.trial.Probe.Steps) })
		if len(going) == 0 {
			break
		}
		if err = l.advance(ctx, going, step); err == nil {
			err = l.observe(ctx, going, step)
		}
	}
	for _, s := range specimens {
		l.weighRequests(s)
	}
	whole := err == nil
	err = errors.Join(err, l.dispose(ctx, specimens))

	for _, s := range specimens {
		switch {
		case s.redo && err == nil:
			var again []*verdict.Trial
			again, err = l.batch(ctx, []probe.Probe{s.trial.Probe}, 0)
			trials = append(trials, again...)
		case s.void || s.redo:
			l.skipped++
		case whole:
			trials = append(trials, s.trial)
		}
	}
	return trials, err
}

// advance applies one step.
func (l *lab) advance(ctx context.Context, specimens []*specimen, step int) error {
	jobs := make([]*job, len(specimens))
	ids := make([]any, len(specimens))
	for i, s := range specimens {
		s.earlier, ids[i] = s.state, s.attributes()["id"]
		s.trial.Steps = append(s.trial.Steps, &verdict.Step{})
		jobs[i] = l.newJob(s, "", s.config(), s.state)
	}
	err := l.apply(ctx, jobs)
	for i, j := range jobs {
		s := j.specimen
		*s.trial.Steps[step] = verdict.Step{Outcome: j.outcome, Action: j.action}
		s.trial.Steps[step].NewObject = step > 0 && j.action == "replace" && (ids[i] == nil || fmt.Sprint(ids[i]) != fmt.Sprint(s.attributes()["id"]))
		_, exists := s.object()
		onlyBlamed := j.outcome.Crash == "" && j.action != "" && !slices.ContainsFunc(j.outcome.Errors, func(d core.Diagnostic) bool { return !d.BlamesProvider() })
		s.stopped = s.void || s.redo || !exists || s.trial.FailFrom > 0 || j.outcome.Failed() && !onlyBlamed
		if !s.stopped {
			s.untaint()
		}
		if exists && l.model == nil {
			l.model = newModel(s)
			l.learnSecrets(s.state)
		}
	}
	return err
}

// observe makes the plans that follow a step, all in one run: each copy as it is,
// and further views of the same object under other names.
func (l *lab) observe(ctx context.Context, specimens []*specimen, step int) error {
	var jobs []*job
	var targets []**verdict.Plan
	add := func(target **verdict.Plan, j *job) { jobs, targets = append(jobs, j), append(targets, target) }
	for _, s := range specimens {
		p, result := s.trial.Probe, s.trial.Steps[step]
		last := step == len(p.Steps)-1
		if s.stopped || !last && !p.Checks.Has(probe.EveryStep) {
			continue
		}
		add(&result.Next, l.newJob(s, "", p.Steps[step], s.state))
		if last && p.Checks.Has(probe.Drift) && step > 0 && result.Action != "" && !result.NewObject {
			add(&result.Drift, l.newJob(s, "_old", p.Steps[step-1], s.earlier))
		}
		if last && p.Checks.Has(probe.Import) && l.noImport == "" && (step == 0 || result.Action == "update") {
			if id := l.importID(s); id != "" {
				j := l.newJob(s, "_imported", p.Steps[step], nil)
				j.text += fmt.Sprintf("import {\nto = %s\nid = %s\n}\n", l.address(j), block.Quote(id))
				add(&result.Import, j)
			} else if p.Checks.Has(probe.Gone) {
				l.noImport = "The subject has no id to import it by. Pass -import-id."
			}
		}
	}
	err := l.plan(ctx, jobs, true)
	if len(specimens) == 1 && len(jobs) > 0 {
		specimens[0].trial.Steps[step].Answers = l.answersAbout(specimens[0])
	}
	for i, j := range jobs {
		*targets[i] = j.plan
		if j.name == j.specimen.name && (j.plan == nil || j.plan.Failed()) {
			j.stopped = true
		}
	}
	return err
}

// answersAbout returns the API's answers to the last plan, but for those about a
// prerequisite. It returns none if the copy's own object was not read through the proxy.
func (l *lab) answersAbout(s *specimen) (answers [][]byte) {
	id, _ := s.attributes()["id"].(string)
	about := false
	for _, e := range l.lastReads {
		own := id != "" && strings.Contains(e.Path, id) || strings.Contains(e.Path+string(e.Answer), s.unique)
		if own || !strings.Contains(e.Path, l.unique(0)) {
			answers = append(answers, e.Answer)
		}
		about = about || own
	}
	if !about {
		return nil
	}
	return answers
}

var placeholder = regexp.MustCompile(`\{(\w+)\}`)

func (l *lab) importID(s *specimen) string {
	attributes := s.attributes()
	return placeholder.ReplaceAllStringFunc(l.ImportID, func(name string) string {
		switch value := attributes[name[1:len(name)-1]].(type) {
		case string:
			return value
		case float64:
			return strconv.FormatFloat(value, 'f', -1, 64)
		}
		return ""
	})
}
