package check

import (
	"context"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/verdict"
)

const planFile = "providercheck.tfplan"

// inspect runs a command that changes nothing.
func (l *lab) inspect(ctx context.Context, jobs []*job, command string, args ...string) (core.Result, error) {
	if err := l.stage(jobs); err != nil {
		return core.Result{}, err
	}
	result, err := l.workspace.Run(ctx, command, args...)
	if l.proxy != nil {
		l.lastReads = l.proxy.Take(true)
	}
	l.searchForLeaks(jobs, result)
	return result, err
}

// validateAll returns a trial for each probe, whose one step is a validation.
func (l *lab) validateAll(ctx context.Context, probes []probe.Probe) ([]*verdict.Trial, error) {
	jobs := make([]*job, len(probes))
	for i, p := range probes {
		s := l.newSpecimen(p)
		jobs[i] = l.newJob(s, "", s.config(), nil)
	}
	var validate func(jobs []*job) error
	validate = func(jobs []*job) error {
		if len(jobs) == 0 {
			return nil
		}
		result, err := l.inspect(ctx, jobs, "validate")
		switch others := distribute(jobs, result); {
		case err != nil:
			return err
		case result.Crash != "":
			return l.bisect(undone(jobs), result.Crash, validate)
		case len(others) > 0:
			return l.invalid(others)
		}
		return nil
	}
	if err := validate(jobs); err != nil {
		return nil, err
	}
	trials := make([]*verdict.Trial, len(jobs))
	for i, j := range jobs {
		j.trial.Steps = []*verdict.Step{{Outcome: j.outcome}}
		trials[i] = j.trial
	}
	return trials, nil
}

// plan gives each job a plan. With details it has differences, and not only an action.
func (l *lab) plan(ctx context.Context, jobs []*job, details bool) error {
	again := func(jobs []*job) error { return l.plan(ctx, jobs, details) }
	defer func(jobs []*job) {
		for _, j := range jobs {
			if j.outcome.Failed() {
				j.plan = &verdict.Plan{Outcome: j.outcome}
			}
		}
	}(jobs)

	for len(jobs) > 0 {
		args := []string{"-lock=false", "-var-file=" + variablesFile}
		if details {
			args = append(args, "-out="+planFile)
		}
		result, err := l.inspect(ctx, jobs, "plan", args...)
		others := distribute(jobs, result)
		imports := slices.DeleteFunc(undone(jobs), func(j *job) bool { return !strings.HasSuffix(j.name, "_imported") })
		switch {
		case err != nil:
			return err
		case result.Crash != "":
			return l.bisect(undone(jobs), result.Crash, again)
		case len(others) > 0 && len(imports) > 0:
			// An error from ImportState may come with no address.
			for _, j := range imports {
				j.fail(others...)
			}
		case len(others) > 0:
			return l.unexpected(nil, others)
		case len(result.Errors) == 0:
			return l.readPlan(ctx, jobs, result, details)
		}
		jobs = undone(jobs)
	}
	return nil
}

func (l *lab) readPlan(ctx context.Context, jobs []*job, result core.Result, details bool) error {
	plans := map[string]*verdict.Plan{}
	interesting := false
	for _, j := range jobs {
		j.plan = &verdict.Plan{}
		plans[l.address(j)] = j.plan
		interesting = interesting || strings.HasSuffix(j.name, "_old")
	}
	for _, e := range result.Events {
		if plan := plans[e.Address]; plan != nil && slices.Contains([]string{"create", "update", "replace"}, e.Action) {
			plan.Action, interesting = e.Action, true
		}
	}
	if !details || !interesting {
		return nil
	}
	saved, err := l.workspace.Show(ctx, planFile)
	if err != nil {
		return err
	}
	differences := func(c *tfjson.ResourceChange) []verdict.Difference {
		if c.Change.Before == nil || c.Change.After == nil {
			return nil
		}
		return verdict.Differences(l.schema, c.Change)
	}
	for _, c := range saved.Changes {
		if plan := plans[c.Address]; plan != nil && !c.Change.Actions.NoOp() {
			// The stream calls an import that also updates just an import.
			if plan.Differences = differences(c); plan.Action == "" {
				plan.Action = "update"
			}
		}
	}
	for _, c := range saved.Drift {
		if plan := plans[c.Address]; plan != nil {
			plan.Refreshed = differences(c)
		}
	}
	return nil
}
