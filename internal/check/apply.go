package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/proxy"
	"github.com/providerkit/providerkit/internal/check/report"
	"github.com/providerkit/providerkit/internal/check/verdict"
)

// grace is how long the requests in flight may take once a check is stopped.
const grace = 20 * time.Second

// ledgerFile holds the state of all that exists, should this process be killed.
const ledgerFile = "everything.tfstate"

// mutate runs apply or destroy, and takes back the state, whatever else happens.
func (l *lab) mutate(ctx context.Context, jobs []*job, command string, args ...string) (core.Result, error) {
	if err := context.Cause(ctx); err != nil {
		return core.Result{}, err
	}
	if err := l.stage(jobs); err != nil {
		return core.Result{}, err
	}
	patient, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		l.stopGently(ctx, patient, cancel)
	}()
	result, err := l.workspace.Run(patient, command, append([]string{"-auto-approve", "-lock=false", "-var-file=" + variablesFile}, args...)...)
	cancel(nil)
	<-watched
	_ = os.Remove(filepath.Join(l.workspace.Dir, stopFile)) // mostly there is none

	resources, stateErr := l.workspace.ReadState()
	if stateErr != nil {
		return result, errors.Join(err, stateErr)
	}
	owned := map[string][]core.Resource{}
	for _, r := range resources {
		name := strings.TrimSuffix(r.Name, viaSuffix)
		if r.Module != "" || copyName.FindString(name) != name {
			name = ""
		}
		owned[name] = append(owned[name], r)
	}
	l.prerequisites = owned[""]
	for _, j := range jobs {
		j.state = owned[j.name]
		l.setState(j.specimen, j.state)
	}
	l.searchForLeaks(jobs, result)
	if err == nil {
		err = context.Cause(ctx)
	}
	return result, errors.Join(err, l.workspace.WriteState(ledgerFile, l.everything()))
}

// stopGently closes the gate when ctx ends, and interrupts the run if that is not enough.
func (l *lab) stopGently(ctx, run context.Context, interrupt context.CancelCauseFunc) {
	stop, overdue := ctx.Done(), (<-chan time.Time)(nil)
	for run.Err() == nil {
		select {
		case <-stop:
			_ = l.workspace.Write(stopFile, "") // failing that, the interrupt will do
			stop, overdue = nil, time.After(grace)
		case <-overdue:
			interrupt(context.Cause(ctx))
		case <-l.Abort:
			interrupt(errAborted)
		case <-run.Done():
		}
	}
}

var errAborted = errors.New("the clean-up was interrupted")

func (l *lab) setState(s *specimen, state []core.Resource) {
	had := len(s.state) > 0
	s.state = state
	switch has := len(state) > 0; {
	case has && !had:
		l.alive = append(l.alive, s)
	case had && !has:
		l.alive = slices.DeleteFunc(l.alive, func(other *specimen) bool { return other == s })
	}
}

func (l *lab) everything() []core.Resource {
	all := slices.Clone(l.prerequisites)
	for _, s := range l.alive {
		all = append(all, s.state...)
	}
	return all
}

func (l *lab) makePrerequisites(ctx context.Context) error {
	n := len(l.module.Prerequisites())
	if n == 0 {
		return nil
	}
	l.progress("Making %s.", report.Count(n, "prerequisite"))
	result, err := l.mutate(ctx, nil, "apply")
	l.learnSecrets(l.prerequisites)
	if err == nil && len(result.Errors) > 0 {
		return fmt.Errorf("the prerequisites do not apply:%s", describe(result.Errors))
	}
	return err
}

// apply runs the jobs until each has an outcome. An error in the apply stops only
// its own copy, but one in the plan stops them all, so the others are run again.
func (l *lab) apply(ctx context.Context, jobs []*job, args ...string) error {
	for len(jobs) > 0 {
		all := args
		if !l.slow {
			// A crash then takes no other copy with it, and each request has one owner.
			all = append(slices.Clip(args), "-parallelism=1")
		}
		if j := jobs[0]; j.trial.FailFrom > 0 && j.text != "" && len(j.state) == 0 {
			l.proxy.Fail(j.trial.FailFrom, func() bool { return l.workspace.Applying(l.address(j)) })
		}
		result, err := l.mutate(ctx, jobs, "apply", all...)
		others := distribute(jobs, result)
		began, inFlight := l.follow(jobs, result)
		if err != nil {
			for _, j := range jobs {
				j.mayBeLost("the check was interrupted")
			}
			return err
		}
		switch rest := undone(jobs); {
		case result.Crash != "" && len(inFlight) > 0:
			for _, j := range inFlight {
				j.done, j.redo = true, len(inFlight) > 1 && j.text != ""
				j.mayBeLost("the provider crashed")
			}
			if len(inFlight) == 1 {
				l.crashed(inFlight[0], result.Crash, undone(jobs))
			}
		case result.Crash != "":
			return l.bisect(rest, result.Crash, func(half []*job) error { return l.apply(ctx, half, args...) })
		case len(others) > 0 && jobs[0].text == "":
			// The error of a resource that has no configuration has no address either.
			for _, j := range jobs {
				if len(j.state) > 0 {
					j.fail(others...)
				}
			}
			return nil
		case len(others) > 0:
			return l.unexpected(jobs, others)
		case began || len(result.Errors) == 0:
			return nil
		}
		jobs = undone(jobs)
	}
	return nil
}

// mayBeLost notes why a Create that began has saved no state, if that is so.
func (j *job) mayBeLost(reason string) {
	if _, saved := j.object(); !saved && j.text != "" && j.action != "" {
		j.lost = reason
	}
}

// unexpected is for errors that name no copy, such as the provider's own.
func (l *lab) unexpected(jobs []*job, errs []core.Diagnostic) error {
	if !l.based && len(jobs) == 1 {
		return l.baseError("does not apply", errs)
	}
	return fmt.Errorf("the CLI failed, and not on account of a probe:%s", describe(errs))
}

// follow reads from the events what was done to each copy. It reports whether the
// apply got past its plan, and which copies were in flight when the provider was lost.
func (l *lab) follow(jobs []*job, result core.Result) (began bool, inFlight []*job) {
	byAddress := map[string]*job{}
	for _, j := range jobs {
		byAddress[l.address(j)], j.exchanges = j, nil
		j.watched = l.proxy != nil && (!l.slow || len(jobs) == 1)
	}
	var exchanges []proxy.Exchange
	if l.proxy != nil {
		exchanges = l.proxy.Take(false)
	}
	planned, since := map[*job]string{}, map[*job]time.Time{}
	var busy time.Duration
	finished, lost := 0, false
	for _, e := range result.Events {
		j := byAddress[e.Address]
		began = began || e.Type != core.Planned && e.Action != "read" && (j != nil || strings.HasSuffix(e.Address, viaSuffix))
		if j == nil || lost {
			continue
		}
		exchanges = assign(exchanges, e.At, inFlight)
		switch e.Type {
		case core.Planned:
			planned[j] = e.Action
		case core.Started:
			j.action, since[j], inFlight = planned[j], e.At, append(inFlight, j)
		default:
			if lost = e.Type == core.Errored && result.Crash != "" && !j.outcome.Failed(); lost {
				continue
			}
			inFlight = slices.DeleteFunc(inFlight, func(other *job) bool { return other == j })
			j.done = j.done || e.Action != "delete" || j.text == ""
			busy, finished = busy+e.At.Sub(since[j]), finished+1
		}
	}
	assign(exchanges, time.Now(), inFlight)
	if finished > 0 && jobs[0].text != "" && jobs[0].trial.FailFrom == 0 {
		l.slow = busy/time.Duration(finished) > 150*time.Millisecond
	}
	return began, inFlight
}

// assign gives the exchanges before a time to the jobs then in flight, and returns the rest.
func assign(exchanges []proxy.Exchange, until time.Time, inFlight []*job) []proxy.Exchange {
	for ; len(exchanges) > 0 && exchanges[0].At.Before(until); exchanges = exchanges[1:] {
		for _, j := range inFlight {
			if e := exchanges[0]; len(inFlight) == 1 || strings.Contains(e.Path+string(e.Request), j.unique) {
				j.exchanges = append(j.exchanges, e)
			}
		}
	}
	return exchanges
}

// bisect finds the jobs that bring the provider down before anything is applied,
// when the CLI cannot say which it was.
func (l *lab) bisect(jobs []*job, trace string, run func([]*job) error) error {
	switch {
	case len(jobs) == 0:
		return nil
	case len(jobs) == 1:
		l.crashed(jobs[0], trace, nil)
		return nil
	}
	known := l.crashes[verdict.CrashPlace(trace)]
	for _, half := range [][]*job{jobs[:len(jobs)/2], jobs[len(jobs)/2:]} {
		spare(half, known)
		if err := run(undone(half)); err != nil {
			return err
		}
		known = l.crashes[verdict.CrashPlace(trace)]
	}
	return nil
}

// crashed puts a crash down to one job, and spares the others that would meet it too.
func (l *lab) crashed(j *job, trace string, others []*job) {
	j.outcome.Crash, j.done = trace, true
	place := verdict.CrashPlace(trace)
	if l.crashes[place] == nil {
		l.crashes[place] = map[string]bool{}
	}
	if path := j.trial.Probe.Path(); path != "" {
		l.crashes[place][path] = true
	}
	spare(others, l.crashes[place])
}

// spare gives up the probes of attributes that are known to crash, and all probes
// if many do. Each crash costs runs, and may cost an object.
func spare(jobs []*job, crashing map[string]bool) {
	tops := map[string]bool{}
	for path := range crashing {
		top, _, _ := strings.Cut(path, ".")
		tops[top] = true
	}
	for _, j := range jobs {
		if j.text != "" && (crashing[j.trial.Probe.Path()] || len(tops) >= verdict.ManyAttributes) {
			j.done, j.void = true, true
		}
	}
}
