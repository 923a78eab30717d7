// Package runner takes probes through a real CLI, and returns what it observed. One
// run takes many copies of the resource a step further at once. The runner owns the
// batches, the CLI and the state, and knows no kind of finding.
package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/ledger"
	"github.com/providerkit/providerkit/internal/check/module"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/proxy"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// A Setup is all that a Runner is given. It does not change.
type Setup struct {
	Workspace *core.Workspace
	Module    *module.Module
	Proxy     *proxy.Proxy // nil without an API
	// Schema is that of the release which makes the objects. In an upgrade that is the
	// old one, and NewSchema is the other's.
	Schema, NewSchema *block.Attribute
	Subject           probe.Probe
	ImportID          string
	// Tag begins each value of var.unique.
	Tag string
	// Copies bounds the copies that exist at once, and Objects, if it is not 0, those
	// together with the prerequisites and the strays.
	Copies, Objects int

	Markers []Marker
	// Log, if set, returns what a provider in this process has logged since the last call.
	Log func() string
	// Stored is shown each state that a CLI writes.
	Stored   func([]core.Resource)
	Progress func(format string, args ...any)
	// Cleanup is the context of the work that goes on after a check is stopped.
	Cleanup context.Context
}

// A Runner runs the probes of one module.
type Runner struct {
	Setup
	Ledger ledger.Ledger
	// Skipped counts the probes that were given up so as not to crash the provider
	// again, and Limit is the number of copies beyond which the API refused more.
	Skipped, Limit int

	specimens []*specimen // those that the ledger holds
	named     int
	staged    []string
	crashes   crashes
	// subject is the subject's own trial, once it has been applied.
	subject *trial.Trial
	// subjectSurvived says that the API still had the subject's object after its destroy.
	subjectSurvived bool
	// slowWrites and slowDeletes say that the API takes long enough to be worth calling in parallel.
	slowWrites, slowDeletes bool
}

// An attempt is a probe in the queue.
type attempt struct {
	probe.Probe
	// parts are the probes that share its copy, if it is a bundle.
	parts []probe.Probe
	// failed are its earlier copies, which met an error that might pass.
	failed []*specimen
	// bystander says that one of them was in flight, among others, at a crash.
	bystander bool
}

// Run returns a trial for each probe, but for those that are skipped. Every copy is
// destroyed before it returns.
func (r *Runner) Run(ctx context.Context, what string, probes ...probe.Probe) (trials []*trial.Trial, err error) {
	queue := r.bundle(probes)
	for len(queue) > 0 {
		room, err := r.room(ctx)
		if err != nil {
			return trials, err
		}
		var batch []*specimen
		batch, queue = r.take(queue, room)
		r.Progress("Probing %s: %d at once, %d to come.", what, len(batch), len(queue))
		err = r.advance(ctx, batch)
		whole := err == nil
		if err = errors.Join(err, r.dispose(ctx)); !whole {
			return trials, err
		}
		for _, s := range batch {
			done, again, stuck := r.sort(s)
			trials, queue, err = append(trials, done...), append(queue, again...), errors.Join(err, stuck)
		}
		if err != nil {
			return trials, err
		}
	}
	return trials, nil
}

// room returns how many copies may be made now.
func (r *Runner) room(ctx context.Context) (int, error) {
	bound := r.Copies
	if r.Objects > 0 {
		bound = min(bound, max(1, r.Objects-core.Remote(r.Ledger.Prerequisites)))
	}
	if r.Limit > 0 {
		bound = min(bound, r.Limit)
	}
	taken := func() int {
		if r.Objects > 0 {
			return r.Ledger.Count()
		}
		return r.Ledger.Count() - len(r.Ledger.Strays)
	}
	if taken() >= bound {
		if err := r.Settle(ctx); err != nil {
			return 0, err
		}
	}
	if taken() >= bound {
		return 0, fmt.Errorf("the check was stopped, because %d of its objects may still be on the server", taken())
	}
	return bound - taken(), nil
}

// take makes copies for the next batch, and returns the rest of the queue.
func (r *Runner) take(queue []attempt, room int) (batch []*specimen, rest []attempt) {
	alone := func(a attempt) bool { return a.Alone && !core.Harmless(r.Module.Type) || a.FailFrom > 0 || a.bystander }
	for _, a := range queue {
		if len(batch) == 0 || len(batch) < room && !alone(a) && !alone(queue[0]) {
			batch = append(batch, r.open(a))
		} else {
			rest = append(rest, a)
		}
	}
	return batch, rest
}

// sort says what has come of a copy: trials, or further attempts.
func (r *Runner) sort(s *specimen) (done []*trial.Trial, again []attempt, err error) {
	last := s.trial.Steps[len(s.trial.Steps)-1]
	refusal, retry := last.Refusal(), s.attempt
	retry.failed = append(slices.Clip(s.failed), s)
	switch {
	case s.fate == crowded:
		return nil, []attempt{s.attempt}, nil
	case s.throttled && len(s.failed) < patience*2:
		return nil, []attempt{retry}, nil
	case s.parts != nil:
		done, again = s.unbundle()
		return done, again, nil
	case s.fate == spared:
		r.Skipped++
		return nil, nil, nil
	case s.fate == bystander:
		retry.bystander = true
		return nil, []attempt{retry}, nil
	case s.throttled:
		return nil, nil, fmt.Errorf("the check is incomplete, because the API keeps asking for fewer requests: %s", refusal)
	case refusal != "" && last.Action != "" && s.FailFrom == 0 && !slices.ContainsFunc(s.failed, func(f *specimen) bool { return !f.throttled }):
		return nil, []attempt{retry}, nil
	}
	// An error that has passed was no refusal, so it does not show that nothing was made.
	for _, f := range s.failed {
		if first := f.trial.Steps[0].Refusal(); f.Unexplained() && !f.Guessed && s.trial.Steps[0].Refusal() == "" && !core.TurnedDown(first) {
			r.Ledger.Stray(f.Object, "its Create met an error that then passed, and may have taken effect")
		}
	}
	return []*trial.Trial{s.trial}, nil, nil
}

// patience is how often a command is tried while the API asks for fewer requests.
const patience = 6

// advance takes a batch through its steps.
func (r *Runner) advance(ctx context.Context, batch []*specimen) error {
	for step := 0; ; step++ {
		going := where(batch, func(s *specimen) bool { return !s.stopped && step < len(s.Steps) })
		if len(going) == 0 {
			return nil
		}
		if err := r.step(ctx, going); err != nil {
			return err
		}
		if step == 0 {
			if err := r.findLimit(ctx, going); err != nil {
				return err
			}
		}
		if err := r.observe(ctx, going, step); err != nil {
			return err
		}
	}
}

// findLimit tells a limit from bad values. If the API refused a Create, and refuses
// the unchanged subject too, then there is no room for more objects.
func (r *Runner) findLimit(ctx context.Context, batch []*specimen) error {
	first := func(s *specimen) *trial.Step { return s.trial.Steps[0] }
	if r.subject == nil {
		if s := batch[0]; first(s).Refusal() == "" {
			r.subject = s.trial
		}
		return nil
	}
	refused := where(batch, func(s *specimen) bool {
		return first(s).Refusal() != "" && first(s).Action != "" && len(s.State) == 0 && s.FailFrom == 0
	})
	if len(refused) == 0 {
		return nil
	}
	var control *specimen
	for try := 0; try == 0 || control.throttled && try < patience; try++ {
		control = r.open(attempt{Probe: probe.Probe{Title: "the subject, once more", Steps: r.Subject.Steps}})
		if err := r.step(ctx, []*specimen{control}); err != nil || first(control).Refusal() == "" || len(control.State) > 0 {
			return err
		}
	}
	made := len(r.held(func(s *specimen) bool { return len(s.State)+len(s.Last) > 0 }))
	if made == 0 || r.Limit > 0 && made >= r.Limit && len(batch) == 1 {
		return fmt.Errorf("the check is incomplete, because the API now refuses the unchanged subject:%s", core.Describe(first(control).Errors))
	}
	r.Limit = made
	for _, s := range refused {
		s.fate = crowded
	}
	return nil
}

func where[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(v T) bool { return !keep(v) })
}
