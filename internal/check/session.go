package check

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/module"
	"github.com/providerkit/providerkit/internal/check/proxy"
	"github.com/providerkit/providerkit/internal/check/report"
	"github.com/providerkit/providerkit/internal/check/runner"
)

// A session is one module in a scratch folder, from its first command to its clean-up.
type session struct {
	*survey
	report  *report.Report
	found   *report.Causes
	secrets *secrets
	// upgrade says that the old release makes the objects, and only the upgrade is checked.
	upgrade bool

	scratch   string
	module    *module.Module
	workspace *core.Workspace
	proxy     *proxy.Proxy // nil without an API
	schemas   schemas
	// schema is the subject's, and subjects its configurations.
	schema   *block.Attribute
	subjects []*block.Value
}

// These end a session. Only the first is a failure.
var (
	errSubject = errors.New("the subject")
	errNew     = errors.New("the old release lacks the type")
	errIgnored = errors.New("the type is ignored")
	errRemoved = errors.New("the new release lacks the type")
)

func (s *session) progress(format string, args ...any) {
	if s.several {
		format = s.place + s.module.Type + ": " + format
	}
	_, _ = fmt.Fprintf(s.Progress, format+"\n", args...) // the check goes on without it
}

func (s *session) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(s.report.Notes, text) {
		s.report.Notes = append(s.report.Notes, text)
	}
}

// run checks the module, destroys what it made, and removes the scratch folder. If
// something remains, the folder does too.
func (s *session) run(ctx context.Context, dir string, rename bool) error {
	tag := "pc" + strings.ToLower(rand.Text()[:4])
	r, err := s.open(ctx, dir, tag, rename)
	left := 0
	if err == nil {
		err = newInquiry(s, r).run(ctx)
		var closing error
		left, closing = r.Close()
		err = errors.Join(err, closing)
		remote := !core.Harmless(s.module.Type) || len(s.module.Prerequisites()) > 0
		if remote {
			s.report.Strays = append(s.report.Strays, r.Ledger.Strays...)
		}
		if n := r.Ledger.Unwatched; n > 0 && remote {
			s.note("%s failed and saved no state. Nothing but the error shows that no object was made: one would have %s in its name.", report.Count(n, "Create"), tag)
		}
	}
	if s.proxy != nil {
		s.proxy.Close()
	}
	if s.workspace != nil {
		s.report.Runs += s.workspace.Runs
	}
	if left == 0 {
		return errors.Join(err, os.RemoveAll(s.scratch))
	}
	s.report.Kept = &report.Kept{Objects: left, Dir: s.workspace.Dir, Command: s.workspace.ShellCommand(runtime.GOOS, "destroy", "-var-file="+core.VariablesFile)}
	return errors.Join(err, s.writeVariables(tag, s.API))
}

// open reads the module, builds its scratch copy, and learns the schema.
func (s *session) open(ctx context.Context, dir, tag string, rename bool) (*runner.Runner, error) {
	cli, err := core.Find(s.Env)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	if s.module, err = module.Load(dir, core.IsOpenTofu(cli)); err != nil {
		return nil, err
	}
	if s.report.Resource = s.module.Type; s.several && slices.Contains(s.Ignore, s.module.Type) {
		return nil, errIgnored
	}
	// Until the schemas are known, names must tell what is secret.
	known, _ := s.module.Secrets(s.Env, s.schemas.of)
	*s.secrets = slices.Concat(*s.secrets, known, module.Embedded(s.API))

	binaries, newSchema, err := s.install(ctx, cli, tag)
	if err == nil {
		err = s.readSubjects(newSchema, rename)
	}
	if err != nil {
		return nil, err
	}
	importID, err := s.importID()
	s.report.Setup = report.Setup{Dir: s.module.Dir, LeftOut: s.module.LeftOut(), Additions: s.module.Additions(false), Binaries: binaries, API: s.API, ImportID: importID}
	if s.module.Shared != "" {
		s.report.Setup.Shared = map[string]string{module.SharedName: s.module.Shared}
	}
	setup := runner.Setup{
		Workspace: s.workspace, Module: s.module, Proxy: s.proxy, Schema: s.schema, ImportID: importID, Tag: tag,
		Copies: cmp.Or(s.Copies, sandboxCopies), Log: s.Log, Stored: s.stored, Progress: s.progress, Cleanup: s.Cleanup,
	}
	if s.upgrade {
		setup.NewSchema = newSchema
	}
	if !s.Sandbox && s.Copies == 0 {
		setup.Objects = safeObjects
	}
	return &runner.Runner{Setup: setup}, err
}

// install returns the binaries that stand in for providers, and the subject's schema in
// the release that is being checked.
func (s *session) install(ctx context.Context, cli, tag string) (binaries map[string]string, schema *block.Attribute, err error) {
	if s.scratch, err = os.MkdirTemp("", "providercheck-"); err != nil {
		return nil, nil, err
	}
	dir, err := s.module.Mirror(s.scratch)
	if err == nil {
		binaries, err = s.binaries()
	}
	if err != nil {
		return nil, nil, err
	}
	env, present, source := s.Env, maps.Clone(binaries), s.module.Source(s.module.ProviderName())
	if s.Serve != nil {
		more, err := s.Serve(source)
		if err != nil {
			return nil, nil, err
		}
		env, present[source] = slices.Concat(env, more), ""
	}
	s.workspace = core.New(cli, s.scratch, dir, env)
	if len(binaries) > 0 {
		err = s.workspace.Override(core.Current, binaries)
	}
	// The subject is out of the module, so something else must call for its provider.
	const caller = "providercheck_0.tf"
	defer os.Remove(filepath.Join(dir, caller))
	err = errors.Join(err, s.startProxy(tag), s.workspace.Write(caller, fmt.Sprintf("resource %q \"providercheck_0\" {\n%s}\n", s.module.Type, s.module.ProviderArgument())))
	if err != nil {
		return nil, nil, err
	}
	all, err := s.workspace.Install(ctx, s.module.Dir, s.module.CallsModules(), present)
	if err = cmp.Or(err, module.CheckDestroyable(dir, core.IsOpenTofu(cli))); err != nil {
		return nil, nil, err
	}
	s.schemas = newSchemas(all, s.module)
	schema, s.types = s.schemas.of("resource", s.module.Type), s.schemas.resources(s.types)
	if !s.upgrade {
		return binaries, schema, nil
	}
	old := maps.Clone(binaries)
	if old[source], err = runnable(s.From); err == nil {
		s.workspace.Release, err = core.Old, s.workspace.Override(core.Old, old)
	}
	if err == nil {
		all, err = s.workspace.Schemas(ctx)
	}
	if err == nil {
		s.schemas = newSchemas(all, s.module)
		s.oldTypes = s.schemas.resources(s.oldTypes)
	}
	return binaries, schema, err
}

func runnable(name string) (string, error) {
	path, err := filepath.Abs(name)
	if err == nil {
		path, err = exec.LookPath(path) // on Windows this adds .exe
	}
	if err != nil {
		return "", fmt.Errorf("cannot run the provider: %w", err)
	}
	return path, nil
}

// binaries returns the absolute path of each provider binary, by source address.
func (s *session) binaries() (map[string]string, error) {
	binaries := map[string]string{}
	for _, name := range s.Binaries {
		path, err := runnable(name)
		if err != nil {
			return nil, err
		}
		providerType := core.ProviderType(path)
		if providerType == "" && len(s.Binaries) > 1 {
			return nil, fmt.Errorf("cannot tell which provider %s is: name it terraform-provider-TYPE", name)
		}
		// A build may be named terraform-provider-cloud-new.
		if own := s.module.ProviderName(); providerType == "" || len(s.Binaries) == 1 && strings.HasPrefix(providerType, own+"-") && !s.module.Requires(providerType) {
			providerType = own
		}
		source := s.module.Source(providerType)
		if binaries[source] != "" {
			return nil, fmt.Errorf("two binaries are given for the provider %s: keep one", source)
		}
		binaries[source] = path
	}
	return binaries, nil
}

func (s *session) startProxy(tag string) (err error) {
	if s.API == "" {
		return s.writeVariables(tag, "")
	}
	if !s.module.Declares("api") {
		return errors.New(`the proxy's address is passed as var.api, which the module lacks: add variable "api" {}, and give var.api to the provider as its endpoint`)
	}
	if s.proxy, err = proxy.Start(s.API); err != nil {
		return err
	}
	return s.writeVariables(tag, s.proxy.URL)
}

// writeVariables gives the prerequisites a value of var.unique that no copy has.
func (s *session) writeVariables(tag, api string) error {
	values := map[string]string{"unique": runner.Unique(tag, 0)}
	if api != "" {
		values["api"] = api
	}
	text, _ := json.Marshal(values) // only strings
	return s.workspace.Write(core.VariablesFile, string(text))
}

func (s *session) readSubjects(newSchema *block.Attribute, rename bool) (err error) {
	m := s.module
	s.schema = s.schemas.of("resource", m.Type)
	switch {
	case s.upgrade && s.schema == nil:
		s.note("The old release lacks %s, so it has no upgrade.", m.Type)
		return errNew
	case s.schema == nil:
		return fmt.Errorf("%s: the provider has no resource type %q", m.Place(), m.Type)
	case s.upgrade:
		if *s.found = removed(s.schema, newSchema, s.ignoredOf(m.Type, s.schema)); newSchema == nil {
			return errRemoved
		}
	}
	s.ignoredOf(m.Type, s.schema)
	s.ignoredOf(m.Type, newSchema)
	for _, entry := range s.Ignore {
		if top, _, _ := strings.Cut(entry, "."); !s.several && !slices.Contains(s.ignored, entry) && (s.types[top] == nil || top == m.Type) {
			return fmt.Errorf("cannot ignore %q, since %s has no such attribute: write a nested one with dots and no indexes, as in rule.port", entry, m.Type)
		}
	}
	if s.subjects, err = m.Subjects(s.schema); err == nil && rename {
		s.subjects, err = m.Name(s.schemas.of, s.subjects, s.Sandbox)
	}
	for name, text := range m.Additions(true) {
		err = cmp.Or(err, s.workspace.Write(name, text))
	}
	for _, note := range m.Notes {
		s.note("%s", note)
	}
	return err
}

func (s *session) importID() (string, error) {
	template := s.ImportIDs[s.module.Type]
	for _, general := range []string{s.ImportIDs[""], "{id}", "{name}"} {
		lacking := slices.ContainsFunc(runner.Placeholder.FindAllStringSubmatch(general, -1), func(match []string) bool { return s.schema.Child(match[1]) == nil })
		// Of several resources, the user's template is for those that it fits.
		if template == "" && (!lacking || !s.several && general == s.ImportIDs[""]) {
			template = general
		}
	}
	for _, match := range runner.Placeholder.FindAllStringSubmatch(template, -1) {
		if s.schema.Child(match[1]) == nil {
			return "", fmt.Errorf("the import id has %s, but %s has no such attribute", match[0], s.module.Type)
		}
	}
	return template, nil
}
