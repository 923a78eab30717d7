package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/ledger"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/proxy"
	"github.com/providerkit/providerkit/internal/check/trial"
)

const (
	// grace is how long the requests in flight may take once a check is stopped.
	grace = 20 * time.Second
	// ledgerFile holds the state of all that exists, should this process be killed.
	ledgerFile = "everything.tfstate"
)

// step applies the next configuration of each copy.
func (r *Runner) step(ctx context.Context, specimens []*specimen) error {
	jobs := make([]*job, len(specimens))
	ids := make([]string, len(specimens))
	for i, s := range specimens {
		jobs[i] = r.newJob(s, s.Steps[len(s.trial.Steps)], s.State)
		if len(s.trial.Steps) > 0 && s.Checks.Has(probe.Upgrade) {
			jobs[i].release = core.Current
		}
		s.earlier, ids[i], s.trial.Steps = s.State, s.id(), append(s.trial.Steps, &trial.Step{})
	}
	err := r.apply(ctx, jobs)
	for try := 1; err == nil && try < 2*patience; try++ {
		again := where(jobs, (*job).resume)
		if len(again) == 0 {
			break
		}
		err = cmp.Or(sleep(ctx, time.Duration(try-1)*time.Second/4), r.apply(ctx, again))
	}
	for i, j := range jobs {
		s, n := j.of, len(j.of.trial.Steps)-1
		*s.trial.Steps[n] = trial.Step{Outcome: j.outcome, Action: j.action, Sent: r.sent(s.Steps[n], j.exchanges)}
		s.trial.Steps[n].NewObject = n > 0 && j.action == "replace" && (ids[i] == "" || ids[i] != s.id())
		_, exists := core.Subject(s.State)
		if exists && !j.undeleted && (j.action != "" || !j.outcome.Failed()) {
			s.config = s.Steps[n]
		}
		onlyBlamed := j.outcome.Crash == "" && j.action != "" && !slices.ContainsFunc(j.outcome.Errors, func(d core.Diagnostic) bool { return !d.BlamesProvider() })
		s.stopped = s.fate != counted || !exists || s.FailFrom > 0 || j.outcome.Failed() && !onlyBlamed
		if s.throttled = j.isThrottled(); !s.stopped {
			s.untaint()
		}
		if n == 0 {
			s.trial.Requests = len(j.exchanges)
		}
		if write := proxy.FirstWrite(j.exchanges); write != nil && s.FailFrom > 0 && !exists && j.outcome.Refusal() != "" {
			s.trial.Unsaved = write.Method + " " + strings.ReplaceAll(write.Path, s.Unique, "${var.unique}")
			s.trial.Spared = max(0, s.FailFrom-2-slices.IndexFunc(j.exchanges, proxy.Exchange.Wrote))
		}
	}
	return err
}

// resume readies a throttled job to be applied again, and reports whether it can be. A
// Create that saved nothing cannot: its name may be taken.
func (j *job) resume() bool {
	now, saved := core.Subject(j.state)
	if !j.isThrottled() || j.of.FailFrom > 0 || !saved && j.action != "" {
		return false
	}
	// An Update that fails may store its plan all the same.
	if was, had := core.Subject(j.of.earlier); had && j.action == "update" && was.ID() == now.ID() {
		j.state = renamed(j.of.earlier, j.name)
	}
	j.done, j.undeleted, j.outcome = false, false, trial.Outcome{}
	return true
}

// untaint lets a copy go on after an inconsistent result, so that one such fault
// does not hide all others.
func (s *specimen) untaint() {
	for i, r := range s.State {
		s.State[i] = r.Edited(func(instance map[string]json.RawMessage) { delete(instance, "status") })
	}
}

// apply runs the jobs until each has an outcome. An error in the apply stops only
// its own copy, but one in the plan stops them all, so the others are run again.
func (r *Runner) apply(ctx context.Context, jobs []*job, args ...string) error {
	return eachRelease(jobs, func(jobs []*job) error {
		for try := 1; len(jobs) > 0; try++ {
			began, result, err := r.applyOnce(ctx, jobs, args)
			switch {
			case err != nil:
				return err
			case result.Crash != "":
				return r.bisect(undone(jobs), result.Crash, func(half []*job) error { return r.apply(ctx, half, args...) })
			case len(result.Errors) > 0 && jobs[0].text == "":
				// The error of a resource that has no configuration has no address either.
				for _, j := range where(jobs, func(j *job) bool { return len(j.state) > 0 }) {
					j.fail(result.Errors...)
				}
				return nil
			case throttling(result.Errors) && try < patience:
				_ = sleep(ctx, time.Duration(try)*time.Second/4) // the next run notices
			case len(result.Errors) > 0:
				return r.unexpected(jobs, result.Errors)
			case began:
				return nil
			}
			jobs = undone(jobs)
		}
		return nil
	})
}

// applyOnce makes one run, and tells the ledger of it. It reports whether the jobs that
// are not done have had their turn, and returns the errors and the crash that are nobody's.
func (r *Runner) applyOnce(ctx context.Context, jobs []*job, args []string) (bool, core.Result, error) {
	// With one at a time, a crash takes no other copy with it, and each request has one owner.
	serial := !r.slowWrites && (!r.slowDeletes || jobs[0].text != "") || len(jobs) == 1
	if serial {
		args = append(slices.Clip(args), "-parallelism=1")
	}
	if j := jobs[0]; j.of.FailFrom > 0 && j.text != "" && len(j.state) == 0 {
		r.Proxy.Fail(j.of.FailFrom, func() bool { return r.Workspace.Applying(r.address(j)) })
	}
	result, err := r.mutate(ctx, jobs, "apply", args...)
	rest := core.Result{Errors: r.attribute(jobs, result), Crash: result.Crash}
	begun, inFlight := r.follow(jobs, result)
	for _, j := range jobs {
		a := ledger.Apply{State: j.state, Refusal: j.outcome.Refusal(), Exchanges: j.exchanges, Watched: r.Proxy != nil && serial}
		if slices.Contains(begun, j) {
			a.Action = j.action
		}
		if err != nil {
			a.Cut = "the check was interrupted"
		} else if result.Crash != "" && slices.Contains(inFlight, j) {
			a.Cut = "the provider crashed"
		}
		r.enter(j, a)
	}
	r.searchForLeaks(jobs, result)
	if result.Crash != "" && len(inFlight) > 0 {
		for _, j := range inFlight {
			if j.done = true; len(inFlight) > 1 && j.text != "" {
				j.of.fate = bystander
			}
		}
		if rest.Crash = ""; len(inFlight) == 1 {
			r.crashed(inFlight[0], result.Crash, undone(jobs))
		}
	}
	began := result.Crash == "" && (len(begun) > 0 || len(result.Errors) == 0)
	return began, rest, errors.Join(err, r.Workspace.WriteState(ledgerFile, r.Ledger.State()))
}

// attribute is distribute for an apply. An error in the destroy of a replacement has no
// address, so it goes to the copies that the events show to have failed without one.
func (r *Runner) attribute(jobs []*job, result core.Result) []core.Diagnostic {
	others := distribute(jobs, result)
	silent := where(jobs, func(j *job) bool {
		return len(others) > 0 && j.text != "" && !j.outcome.Failed() &&
			slices.ContainsFunc(result.Events, func(e core.Event) bool {
				return e.Type == core.Errored && e.Action == "delete" && e.Address == r.address(j)
			})
	})
	for _, j := range silent {
		j.undeleted = true
		j.fail(others[max(0, slices.IndexFunc(others, func(d core.Diagnostic) bool { return strings.Contains(d.String(), j.of.Unique) }))])
	}
	if len(silent) > 0 {
		return nil
	}
	return others
}

func (r *Runner) enter(j *job, a ledger.Apply) {
	s := j.of
	if j.text != "" && (a.Action != "" || !j.outcome.Failed()) {
		s.release = j.release
	}
	if j.text == "" {
		r.Ledger.Destroyed(s.Object, a)
	} else if former := r.Ledger.Applied(s.Object, a); former != nil {
		r.specimens = append(r.specimens, &specimen{attempt: attempt{Probe: probe.Probe{Steps: s.Steps}}, Object: former, trial: &trial.Trial{}, config: s.config, release: r.maker()})
	}
}

// mutate runs apply or destroy, and takes back the state, whatever else happens.
func (r *Runner) mutate(ctx context.Context, jobs []*job, command string, args ...string) (core.Result, error) {
	if err := cmp.Or(context.Cause(ctx), r.stage(jobs)); err != nil {
		return core.Result{}, err
	}
	// When ctx ends the gate closes, and the run is interrupted only if that is not enough.
	patient, interrupt := context.WithCancel(r.Cleanup)
	closed := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(closed)
		_ = r.Workspace.Write(stopFile, "") // failing that, the interrupt will do
		time.AfterFunc(grace, interrupt)
	})
	result, err := r.Workspace.Run(patient, command, append([]string{"-auto-approve", "-lock=false", "-var-file=" + core.VariablesFile}, args...)...)
	if interrupt(); !stop() {
		<-closed
		_ = os.Remove(filepath.Join(r.Workspace.Dir, stopFile)) // it may not have been written
	}

	resources, stateErr := r.Workspace.ReadState()
	if stateErr != nil {
		return result, errors.Join(err, stateErr)
	}
	r.Stored(resources)
	owned := map[string][]core.Resource{}
	for _, resource := range resources {
		name, _, _ := strings.Cut(resource.Name, core.Via)
		if resource.Module != "" || copyName.FindString(name) != name {
			name = ""
		}
		owned[name] = append(owned[name], resource)
	}
	// The old release could not read what the new one stores.
	if r.Workspace.Release == r.maker() {
		r.Ledger.Prerequisites = owned[""]
	}
	for _, j := range jobs {
		j.state = owned[j.name]
	}
	return result, cmp.Or(context.Cause(ctx), err)
}

// follow reads from the events what was done to each copy. It returns the copies that
// were begun, and those that were in flight when the provider was lost.
func (r *Runner) follow(jobs []*job, result core.Result) (begun, inFlight []*job) {
	byAddress := map[string]*job{}
	for _, j := range jobs {
		byAddress[r.address(j)], j.exchanges = j, nil
	}
	exchanges := r.Proxy.Take(false)
	planned, since := map[*job]string{}, map[*job]time.Time{}
	var busy time.Duration
	finished := 0
	for _, e := range result.Events {
		j := byAddress[e.Address]
		if j == nil {
			continue
		}
		exchanges = assign(exchanges, e.At, inFlight)
		if e.Type == core.Errored && result.Crash != "" && !j.outcome.Failed() {
			break
		}
		switch e.Type {
		case core.Planned:
			planned[j] = e.Action
		case core.Started:
			j.action, since[j], inFlight, begun = planned[j], e.At, append(inFlight, j), append(begun, j)
		default:
			inFlight = slices.DeleteFunc(inFlight, func(other *job) bool { return other == j })
			j.done = j.done || e.Action != "delete" || j.text == ""
			busy, finished = busy+e.At.Sub(since[j]), finished+1
		}
	}
	assign(exchanges, time.Now(), inFlight)
	slow := &r.slowWrites
	if jobs[0].text == "" {
		slow = &r.slowDeletes
	}
	if finished > 0 && jobs[0].of.FailFrom == 0 {
		// One quick copy, such as the unchanged subject, says nothing of the next batch.
		*slow = busy/time.Duration(finished) > 150*time.Millisecond || *slow && len(jobs) == 1
	}
	return begun, inFlight
}

// assign gives the exchanges before a time to the jobs then in flight, and returns the rest.
func assign(exchanges []proxy.Exchange, until time.Time, inFlight []*job) []proxy.Exchange {
	for ; len(exchanges) > 0 && exchanges[0].At.Before(until); exchanges = exchanges[1:] {
		for _, j := range inFlight {
			if e := exchanges[0]; len(inFlight) == 1 || j.of.owns(e.Path, e.Request) {
				j.exchanges = append(j.exchanges, e)
			}
		}
	}
	return exchanges
}

// owns reports whether a request or an answer names the copy.
func (s *specimen) owns(path string, body []byte) bool {
	id := cmp.Or(s.id(), idIn(s.Last))
	return strings.Contains(path+string(body), s.Unique) || id != "" && strings.Contains(path+"/", "/"+id+"/")
}

// MakePrerequisites applies all that is no copy.
func (r *Runner) MakePrerequisites(ctx context.Context) error {
	return r.prerequisites(ctx, "the prerequisites do not apply", "apply")
}

func (r *Runner) prerequisites(ctx context.Context, failure, command string, args ...string) error {
	for try := 1; ; try++ {
		result, err := r.mutate(ctx, nil, command, args...)
		inDoubt := slices.ContainsFunc(r.Proxy.Take(false), proxy.Exchange.InDoubt) || result.Crash != ""
		for _, d := range result.Errors {
			if command == "apply" && d.Address != "" && (inDoubt || core.ServerFailed(d.String())) {
				r.Ledger.Strays = append(r.Ledger.Strays, fmt.Sprintf("The prerequisite %s, with var.unique = %q, because its Create failed and may have taken effect.", d.Address, Unique(r.Tag, 0)))
			}
		}
		if err = errors.Join(err, r.Workspace.WriteState(ledgerFile, r.Ledger.State())); err != nil || len(result.Errors) == 0 {
			return err
		}
		if try == patience || !throttling(result.Errors) {
			return fmt.Errorf("%s:%s", failure, core.Describe(result.Errors))
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
