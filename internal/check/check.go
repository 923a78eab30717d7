// Package check finds a resource's lifecycle faults, for cmd/providercheck and
// providertest.Exercise. The real CLI is the judge.
//
// Its parts are packages of their own: probe says what can be tried, each of checks
// which of that it needs and what came of it, runner makes the copies, ledger accounts
// for them, and report merges and writes the findings. This package joins them.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/checks"
	"github.com/providerkit/providerkit/internal/check/module"
	"github.com/providerkit/providerkit/internal/check/report"
	"github.com/providerkit/providerkit/internal/check/runner"
)

// A Check is the checking of some modules. Only Dirs and Env must be set.
type Check struct {
	// Dirs are root modules, or providers' repositories with examples.
	Dirs []string
	// Env is the environment of the CLI and the provider.
	Env []string
	// Binaries are providers to run in place of installed ones, and From is the
	// release from which the subject's provider is upgraded.
	Binaries []string
	From     string
	// Serve, if set, serves the subject's provider from this process. It is given the
	// provider's source address, and returns entries for the environment.
	Serve func(source string) ([]string, error)
	// Log returns what that provider has logged since the last call.
	Log func() string

	API string
	// ImportIDs are templates such as "{zone}/{name}", by resource type or else under "".
	ImportIDs map[string]string
	// Ignore has attributes, resource types, and attributes after their type and a dot.
	Ignore []string
	Accept []report.Key
	Steps  int
	Seed   uint64
	// Sandbox says that nothing behind the provider matters, which allows guesses.
	Sandbox bool
	// Copies, if it is not 0, bounds how many copies exist at once.
	Copies int

	// DryRun lists the probes and makes nothing.
	DryRun bool
	// Approve, if set, is asked before anything is made.
	Approve  func(question string) bool
	Progress io.Writer
	// Cleanup, if set, ends the clean-up too when it is done.
	Cleanup context.Context
}

const (
	// safeObjects bounds the objects that exist at once, and sandboxCopies the copies in a sandbox.
	safeObjects   = 10
	sandboxCopies = 100
)

var errDeclined = errors.New("not approved, so nothing was made: answer yes, or pass -auto-approve")

// Run makes the check. When ctx ends it stops probing, and cleans up. The report
// is never nil, and its Error says why a check could not be finished.
func (c Check) Run(ctx context.Context) *report.Report {
	c.Progress, c.Cleanup = cmp.Or(c.Progress, io.Discard), cmp.Or(c.Cleanup, context.Background())
	var dirs []string
	repository := false
	for _, dir := range c.Dirs {
		examples := module.Examples(dir)
		if repository = repository || len(examples) > 0; len(examples) == 0 {
			examples = []string{dir}
		}
		dirs = append(dirs, examples...)
	}
	whole := &survey{Check: c, several: repository || len(dirs) > 1}
	if !whole.several {
		r := whole.module(ctx, dirs[0])
		whole.noteUnfound(r)
		return r
	}
	if !c.DryRun && !whole.approved(fmt.Sprintf("This will make and destroy real objects for %s, some ten for each attribute that it can vary.", report.Count(len(dirs), "module"))) {
		return &report.Report{Error: errDeclined.Error()}
	}
	parts := []*report.Report{}
	for i, dir := range dirs {
		if whole.place = fmt.Sprintf("[%d/%d] ", i+1, len(dirs)); slices.Contains(c.Ignore, filepath.Base(dir)) {
			whole.met = append(whole.met, filepath.Base(dir))
		} else if r := whole.module(ctx, dir); r != nil {
			parts = append(parts, r)
		}
	}
	return whole.sum(parts, repository)
}

// Signals returns those on which a check should stop and clean up. Under nohup, a
// closed terminal is none.
func Signals() []os.Signal {
	return slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}, func(s os.Signal) bool { return s == syscall.SIGHUP && signal.Ignored(s) })
}

// A survey is a check under way. It holds what its modules share.
type survey struct {
	Check
	several, asked bool
	// place says which module of several is being checked.
	place string
	// met are the types that had a module, and ignored the entries of Ignore that named something.
	met, ignored []string
	// types and oldTypes are the provider's resources in each release.
	types, oldTypes map[string]*tfjson.Schema
}

func (w *survey) approved(question string) bool {
	if w.asked {
		return true
	}
	if w.asked = true; w.Approve == nil {
		_, _ = fmt.Fprintln(w.Progress, question) // the check goes on without it
		return true
	}
	return w.Approve(question)
}

// module checks one module: first its upgrade, and then the release itself. It returns
// nil for a type that is ignored.
func (w *survey) module(ctx context.Context, dir string) *report.Report {
	r := &report.Report{Dir: dir}
	var found report.Causes
	var hidden secrets
	var err error
	for _, upgrade := range []bool{true, false} {
		if upgrade && w.From == "" || r.Kept != nil {
			continue
		}
		s := &session{survey: w, report: r, found: &found, secrets: &hidden, upgrade: upgrade}
		failure := s.run(ctx, dir, true)
		if errors.Is(failure, errSubject) && w.Sandbox && len(s.module.Renamed) > 0 && r.Kept == nil {
			// In a sandbox, a name that cannot take var.unique will do as it is.
			failure = (&session{survey: w, report: r, found: &found, secrets: &hidden, upgrade: upgrade}).run(ctx, dir, false)
		}
		if errors.Is(failure, errNew) {
			continue
		}
		if err = errors.Join(err, failure); failure != nil && (!upgrade || !errors.Is(failure, errSubject)) {
			break
		}
	}
	if r.Resource == "" && w.several && len(module.Examples(filepath.Dir(dir))) > 0 {
		r.Resource = filepath.Base(dir)
	}
	if w.met = append(w.met, r.Resource); errors.Is(err, errIgnored) {
		return nil
	}
	if r.File(found, w.Accept); err != nil && !errors.Is(err, errRemoved) {
		r.Error = runner.AsSubject(err.Error())
	}
	r.Scrub(hidden.scrubber().Text)
	return r
}

// sum adds what only the whole shows.
func (w *survey) sum(parts []*report.Report, repository bool) *report.Report {
	for _, name := range slices.Sorted(maps.Keys(w.oldTypes)) {
		if repository && !slices.Contains(w.met, name) && !slices.Contains(w.Ignore, name) {
			r := &report.Report{Resource: name}
			if r.File(removed(compile(w.oldTypes[name]), compile(w.types[name]), w.ignoredOf(name, compile(w.oldTypes[name]))), w.Accept); len(r.Findings)+len(r.Accepted) > 0 {
				parts = append(parts, r)
			}
		}
	}
	sum := report.Sum(parts)
	for _, name := range slices.Sorted(maps.Keys(w.types)) {
		if !slices.Contains(w.met, name) {
			sum.WithoutModule = append(sum.WithoutModule, name)
		}
	}
	for _, entry := range w.Ignore {
		if !slices.Contains(w.ignored, entry) && !slices.Contains(w.met, entry) && w.types[entry] == nil {
			sum.Notes = append(sum.Notes, entry+" is ignored, but no resource that was checked has it.")
		}
	}
	w.noteUnfound(sum)
	return sum
}

// ignoredOf returns the ignored attributes that a type has.
func (w *survey) ignoredOf(resourceType string, schema *block.Attribute) (paths []string) {
	for _, entry := range w.Ignore {
		if path := strings.TrimPrefix(entry, resourceType+"."); schema != nil && schema.Nearest(path).Path == path {
			paths, w.ignored = append(paths, path), append(w.ignored, entry)
		}
	}
	return paths
}

func (w *survey) noteUnfound(r *report.Report) {
	for _, key := range r.Unfound(w.Accept) {
		top, _, _ := strings.Cut(key.Attribute, ".")
		elsewhere := w.types[top] != nil && !slices.Contains(w.met, top) || checks.Kind(key.Kind) == checks.Upgrade && w.From == ""
		if r.Error == "" && !w.DryRun && !elsewhere {
			r.Notes = append(r.Notes, key.String()+" is accepted, but was not found.")
		}
	}
}
