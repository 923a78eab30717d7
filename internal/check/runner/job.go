package runner

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/ledger"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/proxy"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// A specimen is one copy of the resource. Each run of the CLI gets the state of only
// the copies that take part.
type specimen struct {
	attempt
	*ledger.Object
	trial *trial.Trial
	// earlier is its state before the last step.
	earlier []core.Resource
	// config is the last that was applied, and release what applied it.
	config  *block.Value
	release core.Release

	fate fate
	// stopped says that it takes no further step, and throttled that the API's
	// request for a slower pace is the reason.
	stopped, throttled bool
	// asked says that its Delete may have made a request, and revived that it has
	// outlived one destroy.
	asked, revived bool
}

// A fate says whether a copy's trial shows anything.
type fate int

const (
	counted   fate = iota
	spared         // it was given up, since it would crash the provider again
	bystander      // it was one of several in flight when the provider crashed
	crowded        // the API had no room for it
)

const (
	copyPrefix = "providercheck_"
	stopFile   = "providercheck.stop"
)

var copyName = regexp.MustCompile(copyPrefix + `\d+`)

// AsSubject gives the copies in a text the name that the user knows.
func AsSubject(text string) string { return copyName.ReplaceAllString(text, "subject") }

// Unique is the nth value of var.unique, of which the prerequisites have number 0.
// All are of one length, so that none is part of another.
func Unique(tag string, n int) string { return fmt.Sprintf("%s%04x", tag, n) }

func (r *Runner) newSpecimen(a attempt) *specimen {
	r.named++
	s := &specimen{attempt: a, trial: &trial.Trial{Probe: a.Probe}, Object: &ledger.Object{Unique: Unique(r.Tag, r.named)}, config: a.Steps[0]}
	s.release = r.maker()
	return s
}

// maker is the release that makes the objects.
func (r *Runner) maker() core.Release {
	if r.NewSchema != nil {
		return core.Old
	}
	return core.Current
}

func (r *Runner) open(a attempt) *specimen {
	s := r.newSpecimen(a)
	s.Object = r.Ledger.Open(s.Unique, a.Title)
	r.specimens = append(r.specimens, s)
	return s
}

func (s *specimen) id() string { return idIn(s.State) }

func idIn(state []core.Resource) string {
	if object, ok := core.Subject(state); ok {
		return object.ID()
	}
	return ""
}

// A job is one resource's part in a run of the CLI. A copy may have several in a plan.
type job struct {
	of      *specimen
	name    string
	text    string // empty to destroy
	state   []core.Resource
	release core.Release
	// imports says that it has an import block, and compares that all of its plan is wanted.
	imports, compares bool

	outcome trial.Outcome
	// done says that the run had something to say about it, and undeleted that its
	// replacement failed to delete the old object.
	done, undeleted bool
	// action and exchanges are those of an apply, and plan is the result of a plan.
	action    string
	exchanges []proxy.Exchange
	plan      *trial.Plan
}

// newJob returns the job that gives a copy this configuration, or destroys it for nil.
func (r *Runner) newJob(s *specimen, config *block.Value, state []core.Resource) *job {
	r.named++
	j := &job{of: s, name: fmt.Sprint(copyPrefix, r.named), release: s.release}
	j.state = renamed(state, j.name)
	if config != nil {
		probes := s.parts
		if probes == nil {
			probes = []probe.Probe{s.Probe}
		}
		j.text = r.Module.Personalize(r.render(probes, config, j.name, gate), j.name, s.Unique)
	}
	return j
}

func renamed(state []core.Resource, name string) []core.Resource {
	state = slices.Clone(state)
	for i := range state {
		state[i].Name = copyName.ReplaceAllString(state[i].Name, name)
	}
	return state
}

// gate lets a check stop in the middle of an apply. Copies that have not begun
// then fail, and those in flight finish. A signal would cancel those too.
const gate = `lifecycle {
precondition {
condition = !fileexists("${path.module}/` + stopFile + `")
error_message = "providercheck is stopping."
}
}
`

// Render writes one configuration of a probe as HCL, for the user.
func (r *Runner) Render(p probe.Probe, config *block.Value) string {
	return block.Format(r.render([]probe.Probe{p}, config, "subject", ""))
}

func (r *Runner) render(probes []probe.Probe, config *block.Value, name, extra string) (text string) {
	unknowns := 0
	for _, p := range probes {
		if a := p.Attribute; p.Unknown && config.Get(a) != nil {
			unknowns++
			via := name + strings.Repeat(core.Via, unknowns)
			text += fmt.Sprintf("resource \"terraform_data\" %q {\ninput = %s\n}\n\n", via, a.Expression(config.Get(a)))
			config = config.With(a, block.Expr("terraform_data."+via+".output"), nil)
		}
	}
	return fmt.Sprintf("%sresource %q %q {\n%s%s}\n", text, r.Module.Type, name, r.Schema.Body(config), extra)
}

// address is the job's resource as the CLI names it.
func (r *Runner) address(j *job) string { return r.Module.Type + "." + j.name }

// stage leaves the workspace with the files and the state of these jobs alone.
// Each has a file of its own, since some diagnostics have no address.
func (r *Runner) stage(jobs []*job) error {
	for _, name := range r.staged {
		if err := os.Remove(filepath.Join(r.Workspace.Dir, name)); err != nil {
			return err
		}
	}
	r.staged, r.Workspace.Release = nil, r.maker()
	state := slices.Clone(r.Ledger.Prerequisites)
	for _, j := range jobs {
		state, r.Workspace.Release = append(state, j.state...), j.release
		if j.text == "" {
			continue
		}
		if err := r.Workspace.Write(j.name+".tf", j.text); err != nil {
			return err
		}
		r.staged = append(r.staged, j.name+".tf")
	}
	return r.Workspace.WriteState(core.StateFile, state)
}

// eachRelease runs the jobs of one release, and then those of the other.
func eachRelease(jobs []*job, run func([]*job) error) error {
	if err := run(where(jobs, func(j *job) bool { return j.release == core.Old })); err != nil {
		return err
	}
	return run(where(jobs, func(j *job) bool { return j.release == core.Current }))
}

// distribute gives each job its errors, and returns those that are nobody's.
func distribute(jobs []*job, result core.Result) (others []core.Diagnostic) {
	byName := map[string]*job{}
	for _, j := range jobs {
		byName[j.name] = j
	}
	for _, d := range result.Errors {
		j := byName[copyName.FindString(d.Address+" "+d.File+" "+d.Summary+" "+d.Detail)]
		switch {
		case result.Crash != "" && (d.FromCrash() || j == nil):
		case j == nil:
			others = append(others, d)
		default:
			j.fail(d)
		}
	}
	return others
}

func (j *job) fail(errs ...core.Diagnostic) {
	j.done = true
	for _, d := range errs {
		if d.Summary == core.PanicSummary {
			j.outcome.Crash = core.Trace(d.Detail)
		} else {
			d.Detail = copyName.ReplaceAllString(d.Detail, "subject")
			j.outcome.Errors = append(j.outcome.Errors, d)
		}
	}
}

// isThrottled reports whether the job failed, and the API had asked for fewer requests.
func (j *job) isThrottled() bool {
	refusal := j.outcome.Refusal()
	return refusal != "" && (core.Throttled(refusal) || len(j.exchanges) > 0 && j.exchanges[len(j.exchanges)-1].Status == 429)
}

func undone(jobs []*job) []*job { return where(jobs, func(j *job) bool { return !j.done }) }

// unexpected is for errors that name no copy, such as the provider's own. They are
// the subject's until it has been applied, and an upgrade's if the release is new.
func (r *Runner) unexpected(jobs []*job, errs []core.Diagnostic) error {
	if r.subject != nil && jobs[0].release == r.maker() {
		return fmt.Errorf("the CLI failed, and not on account of a probe:%s", core.Describe(errs))
	}
	for _, j := range undone(jobs) {
		j.fail(errs...)
	}
	return nil
}

func throttling(errs []core.Diagnostic) bool {
	return slices.ContainsFunc(errs, func(d core.Diagnostic) bool { return core.Throttled(d.String()) })
}
