package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/proxy"
	"github.com/providerkit/providerkit/internal/check/trial"
)

const planFile = "providercheck.tfplan"

// observe makes the plans that follow a step. Those of one release are all in one run,
// in which the same object may stand under several names.
func (r *Runner) observe(ctx context.Context, specimens []*specimen, n int) error {
	var jobs, unrefreshed []*job
	targets := map[*job]**trial.Plan{}
	for _, s := range specimens {
		step, last := s.trial.Steps[n], n == len(s.Steps)-1
		if s.stopped || !last && !s.Checks.Has(probe.EveryStep) {
			continue
		}
		add := func(to *[]*job, target **trial.Plan, config *block.Value, state []core.Resource) *job {
			j := r.newJob(s, config, state)
			*to, targets[j] = append(*to, j), target
			return j
		}
		next := add(&jobs, &step.Next, s.Steps[n], s.State)
		if last && s.Checks.Has(probe.Drift) && n > 0 && step.Action != "" && !step.NewObject {
			add(&jobs, &step.Drift, s.Steps[n-1], s.earlier).compares = true
		}
		if last && s.Checks.Has(probe.Import) && (n == 0 || step.Action == "update") {
			for target, argument := range r.importsOf(s, step) {
				j := add(&jobs, target, s.Steps[n], nil)
				j.imports, j.text = true, j.text+fmt.Sprintf("import {\nto = %s\n%s\n}\n", r.address(j), argument)
			}
		}
		if n == 0 && s.Checks.Has(probe.Upgrade) {
			next.compares, add(&unrefreshed, &step.Unrefreshed, s.Steps[0], s.State).compares = true, true
			for _, j := range []*job{add(&jobs, &step.Upgraded, s.Steps[0], s.State), add(&unrefreshed, &step.UpgradedUnrefreshed, s.Steps[0], s.State)} {
				j.release, j.compares = core.Current, true
			}
		}
	}
	reads, err := r.plan(ctx, jobs)
	if err == nil {
		_, err = r.plan(ctx, unrefreshed, "-refresh=false")
	}
	for j, target := range targets {
		*target = j.plan
	}
	for _, s := range specimens {
		step := s.trial.Steps[n]
		if step.Next.OK() && step.Next.Action != "create" {
			s.Found()
		}
		s.stopped = s.stopped || s.fate != counted || step.Next != nil && step.Next.Failed()
		if len(specimens) == 1 {
			step.Answers = s.answers(reads, Unique(r.Tag, 0))
		}
	}
	return err
}

// answers returns the API's answers, but for those about a prerequisite. It returns
// none if the copy's own object was not read through the proxy.
func (s *specimen) answers(reads []proxy.Exchange, prerequisite string) (answers [][]byte) {
	about := false
	for _, e := range reads {
		own := s.owns(e.Path, e.Answer)
		if e.Status != 429 && (own || !strings.Contains(e.Path, prerequisite)) {
			answers = append(answers, e.Answer)
		}
		about = about || own
	}
	if !about {
		return nil
	}
	return answers
}

// Placeholder matches a name in the template of an import id.
var Placeholder = regexp.MustCompile(`\{(\w+)\}`)

// importsOf returns the argument of each import block that is worth a try. The subject
// is imported both ways, and other copies in the first way that worked for it.
func (r *Runner) importsOf(s *specimen, step *trial.Step) map[**trial.Plan]string {
	object, _ := core.Subject(s.State)
	attributes, ways := object.Attributes()[0], map[**trial.Plan]string{}
	id := Placeholder.ReplaceAllStringFunc(r.ImportID, func(name string) string {
		switch value := attributes[name[1:len(name)-1]].(type) {
		case string:
			return value
		case float64:
			return strconv.FormatFloat(value, 'f', -1, 64)
		}
		return ""
	})
	both, subject := s.Checks.Has(probe.Gone), r.subject.Steps[0]
	if id != "" && (both || subject.Import.OK()) {
		ways[&step.Import] = "id = " + block.Quote(id)
	}
	if identity := object.Identity(); identity != nil && (both || !subject.Import.OK() && subject.ByIdentity.OK()) {
		ways[&step.ByIdentity] = "identity = jsondecode(" + block.Quote(string(identity)) + ")"
	}
	return ways
}

// inspect runs a command that changes nothing.
func (r *Runner) inspect(ctx context.Context, jobs []*job, command string, args ...string) (core.Result, error) {
	if err := r.stage(jobs); err != nil {
		return core.Result{}, err
	}
	result, err := r.Workspace.Run(ctx, command, args...)
	r.searchForLeaks(jobs, result)
	return result, err
}

// Validate returns a trial for each probe, whose one step is a validation.
func (r *Runner) Validate(ctx context.Context, probes []probe.Probe) (trials []*trial.Trial, err error) {
	jobs := make([]*job, len(probes))
	for i, p := range probes {
		jobs[i] = r.newJob(r.newSpecimen(attempt{Probe: p}), p.Steps[0], nil)
	}
	var validate func(jobs []*job) error
	validate = func(jobs []*job) error {
		if len(jobs) == 0 {
			return nil
		}
		result, err := r.inspect(ctx, jobs, "validate")
		switch others := distribute(jobs, result); {
		case err != nil:
			return err
		case result.Crash != "":
			return r.bisect(undone(jobs), result.Crash, validate)
		case len(others) > 0:
			return fmt.Errorf("the module is not valid:%s", core.Describe(others))
		}
		return nil
	}
	// The CLI's time and memory grow faster than the number of blocks.
	for chunk := range slices.Chunk(jobs, 100) {
		if err := validate(chunk); err != nil {
			return nil, err
		}
	}
	for _, j := range jobs {
		j.of.trial.Steps = []*trial.Step{{Outcome: j.outcome}}
		trials = append(trials, j.of.trial)
	}
	return trials, nil
}

// PlanPrerequisites returns what an apply of the prerequisites would make.
func (r *Runner) PlanPrerequisites(ctx context.Context) ([]*tfjson.ResourceChange, error) {
	for try := 1; ; try++ {
		result, err := r.inspect(ctx, nil, "plan", "-lock=false", "-var-file="+core.VariablesFile, "-out="+planFile)
		switch r.Proxy.Take(true); {
		case err != nil:
			return nil, err
		case len(result.Errors) == 0:
			saved, err := r.Workspace.Show(ctx, planFile)
			return saved.Changes, err
		case try == patience || !throttling(result.Errors):
			return nil, fmt.Errorf("the prerequisites do not apply:%s", core.Describe(result.Errors))
		}
	}
}

// plan gives each job a plan, and returns the requests that it took. A plan that fails
// is made again, since an error that passes shows nothing.
func (r *Runner) plan(ctx context.Context, jobs []*job, args ...string) (reads []proxy.Exchange, err error) {
	for try := 1; len(jobs) > 0 && err == nil; try++ {
		err = eachRelease(jobs, func(jobs []*job) error { return r.planOnce(ctx, jobs, args) })
		latest := r.Proxy.Take(true)
		reads = append(reads, latest...)
		busy := slices.ContainsFunc(latest, func(e proxy.Exchange) bool { return e.Status == 429 })
		jobs = where(jobs, func(j *job) bool {
			if j.outcome.Failed() {
				j.plan = &trial.Plan{Outcome: j.outcome}
			}
			busy := j.outcome.Refusal() != "" && (busy || j.isThrottled() || try < patience && core.ServerFailed(j.outcome.Refusal()))
			if busy && try == 2*patience {
				err = fmt.Errorf("the check is incomplete, because the API keeps asking for fewer requests: %s", j.outcome.Refusal())
			}
			return busy || j.outcome.Refusal() != "" && try < 3
		})
		for _, j := range jobs {
			j.done, j.outcome = false, trial.Outcome{}
		}
		if len(jobs) > 0 && try >= 3 {
			err = errors.Join(err, sleep(ctx, time.Duration(try)*time.Second/4))
		}
	}
	return reads, err
}

func (r *Runner) planOnce(ctx context.Context, jobs []*job, args []string) error {
	for try := 1; len(jobs) > 0; try++ {
		path := filepath.Join(r.Workspace.Dir, planFile)
		_ = os.Remove(path) // there may be none
		result, err := r.inspect(ctx, jobs, "plan", append([]string{"-lock=false", "-var-file=" + core.VariablesFile, "-out=" + planFile}, args...)...)
		others := distribute(jobs, result)
		if err != nil {
			return err
		}
		if result.Crash != "" {
			return r.bisect(undone(jobs), result.Crash, func(half []*job) error { return r.planOnce(ctx, half, args) })
		}
		// A plan with errors is saved too, and holds what could be planned.
		if _, err := os.Stat(path); err == nil {
			if err := r.readPlan(ctx, undone(jobs), result); err != nil {
				return err
			}
		}
		jobs = undone(jobs)
		imports := where(jobs, func(j *job) bool { return j.imports })
		switch {
		case len(jobs) == 0 || len(others) == 0 && len(result.Errors) > 0:
		case len(imports) > 0:
			// An error from ImportState may come with no address.
			for _, j := range imports {
				j.fail(others...)
			}
		case !throttling(others) || try >= patience:
			return r.unexpected(jobs, others)
		}
		jobs = undone(jobs)
	}
	return nil
}

func (r *Runner) readPlan(ctx context.Context, jobs []*job, result core.Result) error {
	byAddress, actions := map[string]*job{}, map[*job]string{}
	details := len(result.Errors) > 0
	for _, j := range jobs {
		byAddress[r.address(j)], details = j, details || j.compares
	}
	for _, e := range result.Events {
		if j := byAddress[e.Address]; j != nil && slices.Contains([]string{"create", "update", "replace"}, e.Action) {
			actions[j], details = e.Action, details || e.Action != "create"
		}
	}
	for _, j := range jobs {
		if len(result.Errors) == 0 || actions[j] == "create" {
			j.plan, j.done = &trial.Plan{Action: actions[j]}, true
		}
	}
	if !details || len(jobs) == 0 {
		return nil
	}
	saved, err := r.Workspace.Show(ctx, planFile)
	if err != nil && len(result.Errors) > 0 {
		return context.Cause(ctx) // they are planned again, without those that failed
	}
	for _, c := range saved.Changes {
		if j := byAddress[c.Address]; j != nil {
			j.plan, j.done = r.describe(j, actions[j], c.Change), true
		}
	}
	return err
}

func (r *Runner) describe(j *job, action string, change *tfjson.Change) *trial.Plan {
	plan, schema := &trial.Plan{Action: action}, r.Schema
	if j.release != r.maker() {
		schema = r.NewSchema
	}
	if change.Before == nil || change.After == nil {
		return plan
	}
	// The stream calls an import that also updates just an import.
	if !change.Actions.NoOp() {
		if plan.Differences = trial.Differences(schema, change); action == "" {
			plan.Action = "update"
		}
	}
	if object, stored := core.Subject(j.state); stored && j.compares {
		plan.Refreshed = trial.Differences(r.Schema, &tfjson.Change{Before: object.Attributes()[0], After: change.Before, AfterSensitive: change.BeforeSensitive})
	}
	return plan
}
