// Package check finds a resource's lifecycle faults, for cmd/providercheck and
// providertest.Exercise. The real CLI is the judge, and each run of it takes many
// copies of the resource a step further.
//
// The pure parts are packages of their own: probe says what to try, and verdict
// what came of it. This package makes the copies, and answers for destroying them.
package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/report"
	"github.com/providerkit/providerkit/internal/check/verdict"
)

// A Check is the checking of one module. Only Dir and Env must be set.
type Check struct {
	Dir string
	// Env is the environment of the CLI and the provider.
	Env []string
	// Binaries are providers to run in place of installed ones.
	Binaries []string
	// Serve, if set, serves the subject's provider from this process. It is given the
	// provider's source address, and returns entries for the environment.
	Serve func(source string) ([]string, error)
	// Log returns what that provider has logged since the last call.
	Log func() string

	API      string
	ImportID string // a template such as "{zone}/{name}"
	Ignore   []string
	Accept   []report.Key
	Steps    int
	Seed     uint64
	// Copies bounds how many copies exist at once.
	Copies int

	// DryRun lists the probes and makes nothing.
	DryRun bool
	// Approve, if set, is asked before anything is made.
	Approve  func(question string) bool
	Progress io.Writer
	// Abort, if set, ends the clean-up too when it is closed.
	Abort <-chan struct{}
}

// DefaultCopies is the bound on copies if none is given.
const DefaultCopies = 100

// Run makes the check. When ctx ends it stops probing, and cleans up. The report
// is never nil, and its Error says why a check could not be finished.
func (c Check) Run(ctx context.Context) *report.Report {
	l := newLab(c)
	err := l.open(ctx)
	if err == nil {
		err = l.examine(ctx)
	}
	err = errors.Join(err, l.close())
	if err != nil {
		l.report.Error = err.Error()
	}
	l.report.Scrub(l.scrubber().Text)
	return l.report
}

func (l *lab) examine(ctx context.Context) error {
	if err := l.validate(ctx); err != nil {
		return err
	}
	planned := slices.Concat([]probe.Probe{l.sampler.Base()}, l.sampler.ToCreate(), l.sampler.Edits(), l.sampler.Histories(l.Steps, l.Seed))
	if l.DryRun {
		for _, p := range planned {
			l.report.Planned = append(l.report.Planned, p.Title)
		}
		return nil
	}
	if question := l.announce(planned); l.Approve == nil {
		l.progress("%s", question)
	} else if !l.Approve(question) {
		return errors.New("not approved, so nothing was made: answer yes, or pass -auto-approve")
	}

	err := l.probe(ctx)
	if len(l.trials) == 0 || !l.based {
		return err
	}
	err = errors.Join(err, l.conclude(ctx, err == nil))
	l.summarize(err == nil)
	return err
}

func (l *lab) announce(planned []probe.Probe) string {
	atOnce := min(l.Copies, len(planned))
	if planned[0].Alone {
		atOnce = 1
	}
	text := fmt.Sprintf("This will make and destroy about %d real objects of type %s, at most %d at a time. Replacements and repeats add a few.", len(planned), l.module.Type, atOnce)
	if n := len(l.module.Prerequisites()); n > 0 {
		text += fmt.Sprintf(" It will also make and destroy the module's %s.", report.Count(n, "prerequisite"))
	}
	if planned[0].Alone {
		text += " With var.unique in the subject's name, many could be made at once, which is far quicker."
	}
	return text
}

// validate weeds out the values that validators refuse, which takes no object.
func (l *lab) validate(ctx context.Context) error {
	// Each round can learn allowed values from the refusals of the one before.
	const rounds = 5
	probes := append([]probe.Probe{l.sampler.Base()}, l.sampler.ToValidate()...)
	for round := 0; round < rounds && len(probes) > 0; round++ {
		l.progress("Validating %s.", report.Count(len(probes), "configuration"))
		trials, err := l.validateAll(ctx, probes)
		if err != nil {
			return err
		}
		for i, t := range trials {
			step := t.Steps[0]
			switch refusal := step.Refusal(); {
			case t.Probe.Attribute == nil && refusal != "":
				return l.baseError("is not valid", step.Errors)
			case t.Probe.Attribute == nil:
				continue // a crash will show again when it is applied
			case refusal != "":
				l.report.Refused++
				l.sampler.Refused(probes[i], refusal)
			case step.Failed():
				l.sampler.Fatal(probes[i])
			default:
				l.sampler.Validated(probes[i])
			}
			if len(verdict.Symptoms(l.schema, t)) > 0 {
				l.trials = append(l.trials, t)
			}
		}
		probes = l.sampler.ToValidate()
	}
	return nil
}

// probe runs the subject, then each value, then each edit.
func (l *lab) probe(ctx context.Context) error {
	if err := l.makePrerequisites(ctx); err != nil {
		return err
	}
	if goOn, err := l.probeBase(ctx); err != nil || !goOn {
		return err
	}

	// A later round tries other values in place of those that the API refused.
	const rounds = 3
	for round := 1; ; round++ {
		probes := l.sampler.ToCreate()
		trials, err := l.record(l.run(ctx, "values", probes))
		if err != nil {
			return err
		}
		for _, t := range trials {
			switch step := t.Steps[0]; {
			case step.Refusal() != "":
				l.sampler.Refused(t.Probe, step.Refusal())
			case step.Failed() && step.Next == nil, step.Next != nil && step.Next.Failed():
				l.sampler.Fatal(t.Probe)
			default:
				l.sampler.Accepted(t.Probe)
			}
		}
		if len(probes) == 0 || round == rounds {
			break
		}
		l.sampler.SkipValidation()
	}
	l.sampler.Settle()

	if _, err := l.record(l.run(ctx, "edits", l.sampler.Edits())); err != nil {
		return err
	}
	if _, err := l.record(l.run(ctx, "random histories", l.sampler.Histories(l.Steps, l.Seed))); err != nil {
		return err
	}
	return l.probeOrphans(ctx)
}

// record adds trials to those that are judged and counted.
func (l *lab) record(trials []*verdict.Trial, err error) ([]*verdict.Trial, error) {
	for _, t := range trials {
		l.trials = append(l.trials, t)
		l.report.Probes++
		for _, step := range t.Steps {
			if step.Refusal() == "" {
				l.report.Steps++
			} else if t.FailFrom == 0 {
				l.report.Refused++
			}
		}
	}
	return trials, err
}

// probeBase reports whether the subject works well enough to be varied.
func (l *lab) probeBase(ctx context.Context) (bool, error) {
	earlier := l.trials
	l.trials = nil // the subject's trial comes first
	trials, err := l.record(l.run(ctx, "the subject", []probe.Probe{l.sampler.Base()}))
	l.trials = append(l.trials, earlier...)
	if len(trials) == 0 {
		return false, err
	}
	base := trials[0]
	step := base.Steps[0]
	if step.Refusal() != "" {
		return false, errors.Join(l.baseError("does not apply", step.Errors), err)
	}
	l.based = true
	if err != nil {
		return false, err
	}
	if step.Next == nil || step.Next.Failed() {
		l.note("The subject itself cannot be applied and then planned, so nothing else was probed.")
		return false, nil
	}
	if step.Import != nil && step.Import.Failed() {
		l.noImport = "The provider crashed when the subject was imported."
		if errs := step.Import.Errors; len(errs) > 0 && step.Import.Crash == "" {
			l.noImport = "The subject cannot be imported. If its import id is not its id, pass -import-id. The error: " + errs[0].String()
		}
	}
	l.seesGone = base.AfterDestroy != nil && base.AfterDestroy.Action == "create"
	return true, nil
}

// probeOrphans fails the subject's Create at each of its requests, and then the
// Create that made the most requests, if that is another.
func (l *lab) probeOrphans(ctx context.Context) error {
	// A Create that polls can make any number, and they are all alike.
	const mostRequests = 8
	base := l.trials[0]
	longest := base
	for _, t := range l.trials {
		if t.Requests > longest.Requests && len(t.Probe.Steps) == 1 && !t.Probe.Unknown && !t.Steps[0].Failed() {
			longest = t
		}
	}
	for _, t := range slices.Compact([]*verdict.Trial{base, longest}) {
		for n := 2; n <= min(t.Requests, mostRequests); n++ {
			l.progress("Failing a create from request %d on.", n)
			p := t.Probe
			p.Checks = 0
			trials, err := l.record(l.batch(ctx, []probe.Probe{p}, n))
			if err != nil || len(trials) == 1 && trials[0].Unsaved != "" {
				return err
			}
		}
	}
	return nil
}
