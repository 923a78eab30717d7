package check

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/proxy"
	"github.com/providerkit/providerkit/internal/check/verdict"
)

// A specimen is one copy of the resource. Its state is held here, and each run of
// the CLI gets the state of only the copies that take part.
type specimen struct {
	name, unique string
	trial        *verdict.Trial
	// state has the copy and its terraform_data, and earlier is that of the step before.
	state, earlier []core.Resource
	// exchanges are the requests of its last apply, if they can be told from others'.
	exchanges []proxy.Exchange
	// watched says that none can be missing from them.
	watched bool

	// stopped says that it takes no further step.
	stopped bool
	// void says that its trial shows nothing, and redo that it must be made again, alone.
	void, redo bool
	// lost is why an object of its may be in no state, and guessed says that state
	// was made up for that object.
	lost    string
	guessed bool
}

const (
	copyPrefix = "providercheck_"
	// viaSuffix ends the name of the terraform_data through which a value passes.
	viaSuffix = "_via"
	stopFile  = "providercheck.stop"
)

var copyName = regexp.MustCompile(copyPrefix + `\d+(_old|_imported)?`)

// asSubject gives copies the name that the user knows.
func asSubject(text string) string { return copyName.ReplaceAllString(text, "subject") }

func (l *lab) newSpecimen(p probe.Probe) *specimen {
	l.copies++
	return &specimen{name: fmt.Sprint(copyPrefix, l.copies), unique: l.unique(l.copies), trial: &verdict.Trial{Probe: p}}
}

// object returns the state of the copy itself.
func (s *specimen) object() (core.Resource, bool) {
	i := slices.IndexFunc(s.state, func(r core.Resource) bool { return r.Name == s.name && r.Managed() })
	if i < 0 {
		return core.Resource{}, false
	}
	return s.state[i], true
}

func (s *specimen) attributes() map[string]any {
	if object, ok := s.object(); ok {
		return object.Attributes()[0]
	}
	return nil
}

// config is the configuration of the last step that was tried.
func (s *specimen) config() *block.Value { return s.trial.Probe.Steps[max(0, len(s.trial.Steps)-1)] }

// untaint lets a copy go on after an inconsistent result, so that one such fault
// does not hide all others.
func (s *specimen) untaint() {
	for i, r := range s.state {
		s.state[i] = r.Edited(func(instance map[string]json.RawMessage) { delete(instance, "status") })
	}
}

// A job is one resource's part in a run of the CLI.
type job struct {
	*specimen
	// name is the specimen's, with a suffix for a second view of it.
	name  string
	text  string // empty to destroy
	state []core.Resource

	outcome verdict.Outcome
	action  string
	plan    *verdict.Plan
	// done says that the run had something to say about it.
	done bool
}

// newJob returns the job that gives a copy this configuration.
func (l *lab) newJob(s *specimen, suffix string, config *block.Value, state []core.Resource) *job {
	j := &job{specimen: s, name: s.name + suffix}
	for _, r := range state {
		r.Name = j.name + strings.TrimPrefix(r.Name, s.name)
		j.state = append(j.state, r)
	}
	if config != nil {
		j.text = l.module.Personalize(l.render(s.trial.Probe, config, j.name, gate), j.name, s.unique)
	}
	return j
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

// render writes one configuration of a probe as HCL.
func (l *lab) render(p probe.Probe, config *block.Value, name, extra string) string {
	via := ""
	if a := p.Attribute; p.Unknown && config.Get(a) != nil {
		via = fmt.Sprintf("resource \"terraform_data\" %q {\ninput = %s\n}\n\n", name+viaSuffix, a.Expression(config.Get(a)))
		config = config.With(a, block.Expr("terraform_data."+name+viaSuffix+".output"), nil)
	}
	return fmt.Sprintf("%sresource %q %q {\n%s%s}\n", via, l.module.Type, name, l.schema.Body(config), extra)
}

// stage leaves the workspace with the files and the state of these jobs alone.
// Each has a file of its own, since some diagnostics have no address.
func (l *lab) stage(jobs []*job) error {
	for _, name := range l.staged {
		if err := os.Remove(filepath.Join(l.workspace.Dir, name)); err != nil {
			return err
		}
	}
	l.staged = nil
	state := slices.Clone(l.prerequisites)
	for _, j := range jobs {
		state = append(state, j.state...)
		if j.text == "" {
			continue
		}
		if err := l.workspace.Write(j.name+".tf", j.text); err != nil {
			return err
		}
		l.staged = append(l.staged, j.name+".tf")
	}
	return l.workspace.WriteState(core.StateFile, state)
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
			j.outcome.Errors = append(j.outcome.Errors, d)
		}
	}
}

func undone(jobs []*job) []*job {
	return slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.done })
}

// address is the job's resource as the CLI names it.
func (l *lab) address(j *job) string { return l.module.Type + "." + j.name }
