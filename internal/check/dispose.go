package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/report"
	"github.com/providerkit/providerkit/internal/check/verdict"
)

// cleaning returns the context for work that must go on after a check is stopped.
func (l *lab) cleaning() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(context.Background())
	select {
	case <-l.Abort:
		cancel(errAborted)
	default:
	}
	go func() {
		select {
		case <-l.Abort:
			cancel(errAborted)
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

func withState(specimens []*specimen) []*specimen {
	return slices.DeleteFunc(slices.Clone(specimens), func(s *specimen) bool { return len(s.state) == 0 })
}

// dispose destroys a batch's copies. probing is the context of the check itself.
func (l *lab) dispose(probing context.Context, specimens []*specimen) error {
	ctx, cancel := l.cleaning()
	defer cancel()
	last := map[*specimen][]core.Resource{}
	for _, s := range specimens {
		l.rescue(s)
		last[s] = s.state
	}
	defer l.reportStrays(specimens)

	first, err := l.destroy(ctx, specimens)
	if err != nil && ctx.Err() != nil {
		return err
	}
	// A Read that fails need not stand in the way of a Delete.
	second, err := l.destroy(ctx, specimens, "-refresh=false")
	if err == nil {
		err = l.finishHalfMade(ctx, specimens)
	}
	for _, s := range specimens {
		if first[s].Crash != "" && second[s].Crash != "" {
			s.trial.Destroy = &verdict.Outcome{Crash: second[s].Crash}
		}
		if s.guessed {
			l.settleGuess(s)
		}
	}
	if err != nil {
		return err
	}

	if err := l.findSurvivors(ctx, specimens, last); err != nil {
		return err
	}
	for attempt := 0; attempt < 2 && len(withState(specimens)) > 0; attempt++ {
		if err := l.unprotect(ctx, withState(specimens), attempt); err != nil {
			return err
		}
		if second, err = l.destroy(ctx, specimens); err != nil {
			return err
		}
	}
	if left := withState(specimens); len(left) > 0 {
		return fmt.Errorf("the check was stopped, because %s could not be destroyed:%s", report.Count(len(left), "object"), describe(second[left[0]].Errors))
	}
	if s := specimens[0]; s.trial.Probe.Checks.Has(probe.Gone) && !s.stopped && !s.guessed && len(last[s]) > 0 && probing.Err() == nil {
		return l.checkGone(probing, s, last[s])
	}
	return nil
}

func (l *lab) destroy(ctx context.Context, specimens []*specimen, args ...string) (map[*specimen]verdict.Outcome, error) {
	var jobs []*job
	for _, s := range withState(specimens) {
		jobs = append(jobs, l.newJob(s, "", nil, s.state))
	}
	err := l.apply(ctx, jobs, args...)
	outcomes := map[*specimen]verdict.Outcome{}
	for _, j := range jobs {
		outcomes[j.specimen] = j.outcome
	}
	return outcomes, err
}

// finishHalfMade destroys the objects of failed Creates that refused to go. The
// request that failed may have been the one that allows it, so the subject's
// configuration is applied first.
func (l *lab) finishHalfMade(ctx context.Context, specimens []*specimen) error {
	var jobs []*job
	var halfMade []*specimen
	for _, s := range withState(specimens) {
		if s.guessed {
			jobs, halfMade = append(jobs, l.newJob(s, "", l.base, s.state)), append(halfMade, s)
		}
	}
	if err := l.apply(ctx, jobs); err != nil {
		return err
	}
	_, err := l.destroy(ctx, halfMade)
	return err
}

var retaining = regexp.MustCompile(`skip|keep|retain|destroy|delet|protect|abandon|prevent|preserve|orphan`)

// findSurvivors gives its state back to each copy whose destroy only forgot it, as
// a sample such as skip_destroy = true would have it.
func (l *lab) findSurvivors(ctx context.Context, specimens []*specimen, last map[*specimen][]core.Resource) error {
	var jobs []*job
	for _, s := range specimens {
		differs := false
		for a := range l.schema.All() {
			differs = differs || a.Settable() && retaining.MatchString(a.Name) && !s.config().Get(a).Equal(l.base.Get(a))
		}
		if l.seesGone && differs && len(s.state) == 0 && len(last[s]) > 0 && !s.guessed {
			jobs = append(jobs, l.newJob(s, "", s.config(), last[s]))
		}
	}
	err := l.plan(ctx, jobs, false)
	for _, j := range jobs {
		if j.plan != nil && !j.plan.Failed() && j.plan.Action != "create" {
			l.setState(j.specimen, last[j.specimen])
		}
	}
	return err
}

// unprotect takes copies back to a configuration that can be destroyed, since a
// sample may have been deletion_protection = true. The first attempt turns such
// flags off, and the second leaves them to their defaults.
func (l *lab) unprotect(ctx context.Context, specimens []*specimen, attempt int) error {
	var jobs []*job
	for _, s := range specimens {
		config := l.base
		for _, a := range l.schema.Children {
			if value := s.config().Get(a); attempt == 0 && a.Type == cty.Bool && value != nil && value.Expr == "true" && !value.Equal(l.base.Get(a)) {
				config = config.WithField(a.Name, block.Expr("false"))
			}
		}
		if !config.Equal(s.config()) {
			s.untaint()
			jobs = append(jobs, l.newJob(s, "", config, s.state))
		}
	}
	return l.apply(ctx, jobs)
}

// checkGone plans and destroys with the state of an object that no longer exists.
func (l *lab) checkGone(ctx context.Context, s *specimen, state []core.Resource) error {
	j := l.newJob(s, "", s.config(), state)
	if err := l.plan(ctx, []*job{j}, false); err != nil {
		return err
	}
	s.trial.AfterDestroy = j.plan

	j = l.newJob(s, "", nil, state)
	err := l.apply(ctx, []*job{j}, "-refresh=false")
	if err == nil {
		s.trial.DestroyAgain = &j.outcome
	}
	l.setState(s, nil)
	return err
}

// close destroys all that is left, and removes the scratch folder. If something
// remains, the folder does too.
func (l *lab) close() error {
	if l.scratch == "" {
		return nil
	}
	var err error
	remains := func() []core.Resource {
		return slices.DeleteFunc(l.everything(), func(r core.Resource) bool { return !r.Managed() })
	}
	// A copy that could not be destroyed may need the prerequisites when it is tried again.
	if len(remains()) > 0 && len(l.alive) == 0 {
		err = l.destroyPrerequisites()
	}
	if l.proxy != nil {
		l.proxy.Close()
	}
	if l.workspace != nil {
		l.report.Runs = l.workspace.Runs
	}
	if len(remains()) == 0 {
		return errors.Join(err, os.RemoveAll(l.scratch))
	}

	l.report.Kept = &report.Kept{Objects: len(remains()), Dir: l.workspace.Dir, Command: l.workspace.ShellCommand("destroy", "-var-file="+variablesFile)}
	return errors.Join(err, l.stage(nil), l.workspace.WriteState(core.StateFile, l.everything()), l.writeVariables(l.API))
}

func (l *lab) destroyPrerequisites() error {
	ctx, cancel := l.cleaning()
	defer cancel()
	l.progress("Destroying the prerequisites.")
	result, err := l.mutate(ctx, nil, "destroy")
	if err == nil && len(result.Errors) > 0 {
		result, err = l.mutate(ctx, nil, "destroy", "-refresh=false")
	}
	if err == nil && len(result.Errors) > 0 {
		return fmt.Errorf("the prerequisites could not be destroyed:%s", describe(result.Errors))
	}
	return err
}
