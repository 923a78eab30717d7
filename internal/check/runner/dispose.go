package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/proxy"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// held returns the copies that the ledger still holds, and that pass the test.
func (r *Runner) held(test func(*specimen) bool) []*specimen {
	r.specimens = where(r.specimens, func(s *specimen) bool { return r.Ledger.Holds(s.Object) })
	return where(r.specimens, test)
}

func alive(s *specimen) bool     { return len(s.State) > 0 }
func destroyed(s *specimen) bool { return len(s.State) == 0 && len(s.Last) > 0 }

// dispose destroys every copy, and has Read confirm it. It goes on when ctx has ended.
func (r *Runner) dispose(ctx context.Context) error {
	for _, s := range r.held(func(s *specimen) bool { return !destroyed(s) }) {
		r.Ledger.Retire(s.Object)
	}
	subject := r.held(func(s *specimen) bool { return s.Checks.Has(probe.Gone) && !s.stopped && alive(s) })
	stuck := r.destroy() // The others are still to be confirmed.
	// A delete may finish late.
	for _, wait := range []time.Duration{0, time.Second, 2 * time.Second, 4 * time.Second} {
		_ = sleep(r.Cleanup, wait) // the next run notices
		if lingers, err := r.confirm(wait == 4*time.Second); err != nil {
			return cmp.Or(stuck, err)
		} else if !lingers {
			break
		}
	}
	if stuck != nil || len(subject) == 0 || ctx.Err() != nil {
		return stuck
	}
	// The ledger is done with this state, so it goes to a copy that has no entry.
	s := subject[0]
	again := r.newSpecimen(attempt{Probe: probe.Probe{Steps: s.Steps}})
	for try := 1; try == 1 || s.trial.DestroyAgain.Refusal() != "" && try <= 3 || throttling(s.trial.DestroyAgain.Errors) && try <= 2*patience; try++ {
		j := r.newJob(again, nil, s.Last)
		if err := r.apply(ctx, []*job{j}, "-refresh=false"); err != nil {
			return err
		}
		s.trial.DestroyAgain = j.outcome
	}
	return nil
}

// destroy leaves no copy with state, or else fails.
func (r *Runner) destroy() error {
	// Delete comes first, since a Read that does not yet find the object would only
	// have it forgotten. Then a Read may be what a Delete needs.
	first, err := r.delete(true, "-refresh=false")
	if err != nil {
		return err
	}
	last, err := r.delete(false)
	for s, outcome := range first {
		upgraded := s.Checks.Has(probe.Upgrade) && s.release == core.Old && !alive(s)
		if outcome.Crash != "" && last[s].Crash != "" || upgraded && outcome.Failed() && !throttling(outcome.Errors) {
			s.trial.Destroy = outcome
		}
	}
	for try := 1; err == nil && len(r.held(alive)) > 0 && try <= 2*patience; try++ {
		stuck := where(r.held(alive), func(s *specimen) bool { return !throttling(last[s].Errors) })
		if len(stuck) == len(r.held(alive)) && try > 3 {
			break
		}
		if err = errors.Join(sleep(r.Cleanup, time.Duration(try-1)*time.Second/4), r.unprotect(stuck, try)); err == nil {
			last, err = r.delete(false, fmt.Sprint("-refresh=", len(stuck) > 0 && try%2 == 0))
		}
	}
	// A Delete may fail for an object that is not there, and these need not be.
	for _, s := range r.held(func(s *specimen) bool { return alive(s) && (s.Guessed || s.revived && r.blind(s)) }) {
		r.Ledger.GiveUp(s.Object)
	}
	if left := r.held(alive); err == nil && len(left) > 0 {
		return fmt.Errorf("the check was stopped, because %d of its objects could not be destroyed:%s", len(left), core.Describe(last[left[0]].Errors))
	}
	return err
}

// delete makes one attempt. With upgrade, copies that are to change hands do so.
func (r *Runner) delete(upgrade bool, args ...string) (map[*specimen]trial.Outcome, error) {
	var jobs []*job
	for _, s := range r.held(alive) {
		j := r.newJob(s, nil, s.State)
		if jobs = append(jobs, j); upgrade && s.Checks.Has(probe.Upgrade) {
			j.release = core.Current
		}
	}
	parallel := len(jobs) > 1 && (r.slowWrites || r.slowDeletes) // so that a request may have no owner
	err := r.apply(r.Cleanup, jobs, args...)
	outcomes := map[*specimen]trial.Outcome{}
	for _, j := range jobs {
		outcomes[j.of] = j.outcome
		if j.release != j.of.release && alive(j.of) {
			j.of.State = j.of.Last // as the old release stored it
		}
		j.of.asked = j.of.asked || r.Proxy == nil || parallel || slices.ContainsFunc(j.exchanges, proxy.Exchange.Writes)
	}
	return outcomes, err
}

// unprotect takes copies back towards the subject's configuration, since a value may have
// been deletion_protection = true, or a failed Create may have stopped short of the
// request that allows a delete. Another value might replace the copy, which takes a delete,
// so the first try puts back only flags, and the second turns off those that were turned on.
func (r *Runner) unprotect(specimens []*specimen, try int) error {
	var jobs []*job
	for _, s := range specimens {
		base, config := r.Subject.Steps[0], s.config
		for _, a := range r.Schema.Children {
			switch value := s.config.Get(a); {
			case value.Equal(base.Get(a)):
			case try == 2 && a.Type == cty.Bool && value != nil && value.Expr == "true":
				config = config.WithField(a.Name, block.Expr("false"))
			case try > 2 || a.Type == cty.Bool || retaining.MatchString(a.Name):
				config = config.WithField(a.Name, base.Get(a))
			}
		}
		if config.Equal(s.config) {
			config = base
		}
		if !config.Equal(s.config) || s.Guessed && try == 1 {
			s.untaint()
			s.Unknown = false
			jobs = append(jobs, r.newJob(s, config, s.State))
		}
	}
	return r.apply(r.Cleanup, jobs)
}

var retaining = regexp.MustCompile(`skip|keep|retain|destroy|delet|protect|abandon|prevent|preserve|orphan`)

// retains reports whether a value such as skip_destroy = true may have a destroy only
// forget the copy.
func (r *Runner) retains(s *specimen) bool {
	for a := range r.Schema.All() {
		if retaining.MatchString(a.Name) && !s.config.Get(a).Equal(r.Subject.Steps[0].Get(a)) {
			return true
		}
	}
	return false
}

// blind reports whether the subject has shown that Read cannot confirm a destroy.
func (r *Runner) blind(s *specimen) bool {
	if r.subject == nil || s.trial == r.subject || r.subject.AfterDestroy == nil {
		return false
	}
	return r.subject.AfterDestroy.Action != "create"
}

// confirm plans with the last state of each destroyed copy, and destroys again those
// that have survived. It reports whether one may yet go by itself. On the last try
// none is waited for.
func (r *Runner) confirm(lastTry bool) (lingers bool, err error) {
	var jobs []*job
	var survivors []*specimen
	for _, s := range r.held(destroyed) {
		switch {
		case !r.blind(s) || r.subjectSurvived:
			jobs = append(jobs, r.newJob(s, s.config, s.Last))
		case s.Seen() || s.revived:
			r.Ledger.Trust(s.Object)
		case s.Wait() == 0:
			// Its first Delete may have come before the API knew of it.
			s.State, s.revived, survivors, lingers = s.Last, true, append(survivors, s), true
		}
	}
	since := time.Now()
	reads, err := r.plan(r.Cleanup, jobs)
	if err != nil {
		return false, err
	}
	for _, j := range jobs {
		s := j.of
		gone, found := j.plan.OK() && j.plan.Action == "create", j.plan.OK() && j.plan.Action != "create"
		isSubject := s.trial == r.subject || s.Checks.Has(probe.Gone)
		if isSubject && !s.stopped {
			s.trial.Late, s.trial.AfterDestroy = gone && s.trial.AfterDestroy != nil, j.plan
		}
		// The proxy may show that Read asked nothing, or was told that there is no object.
		served := r.Proxy == nil || slices.ContainsFunc(reads, func(e proxy.Exchange) bool { return e.Status/100 == 2 && s.owns(e.Path, e.Answer) })
		switch {
		case gone:
			r.Ledger.Missing(s.Object, since)
		case isSubject && found && served && !s.asked && r.subject.Requests > 0:
			r.subjectSurvived = true
			r.Ledger.Stray(s.Object, "its Delete sent no request, and the API still answers for it")
		case isSubject && (!found || !served || lastTry):
			r.Ledger.Trust(s.Object)
		case found && r.subjectSurvived:
			r.Ledger.Stray(s.Object, "its Delete sent no request, and the API still answers for it")
		case found && (s.Found() || r.retains(s) && !s.revived):
			s.State, s.revived, survivors, lingers = s.Last, true, append(survivors, s), true
		case found:
			lingers = true
		}
	}
	if err := r.unprotect(where(survivors, r.retains), 1); err != nil || len(survivors) == 0 {
		return lingers, err
	}
	return lingers, r.destroy()
}

// Settle waits until each destroyed copy can be confirmed gone, and asks Read again.
func (r *Runner) Settle(ctx context.Context) error {
	for _, s := range r.held(destroyed) {
		_ = sleep(r.Cleanup, s.Wait()) // the next run notices
	}
	if len(r.held(destroyed)) == 0 {
		return nil
	}
	return r.dispose(ctx)
}

// Close destroys all that is left, and returns how many objects still have state. The
// workspace then has that state.
func (r *Runner) Close() (left int, err error) {
	if len(r.held(alive)) == 0 {
		err = r.Settle(r.Cleanup)
	}
	r.Ledger.Close()
	managed := func() []core.Resource { return where(r.Ledger.State(), core.Resource.Managed) }
	// A copy that could not be destroyed may need the prerequisites when it is tried again.
	if len(managed()) > 0 && len(r.held(alive)) == 0 {
		r.Progress("Destroying the prerequisites.")
		const failure = "the prerequisites could not be destroyed"
		// One that is new may not be found yet, and would then only be forgotten.
		if r.prerequisites(r.Cleanup, failure, "destroy", "-refresh=false") != nil {
			err = errors.Join(err, r.prerequisites(r.Cleanup, failure, "destroy"))
		}
	}
	if len(managed()) == 0 {
		return 0, err
	}
	return len(managed()), errors.Join(err, r.stage(nil), r.Workspace.WriteState(core.StateFile, r.Ledger.State()))
}
