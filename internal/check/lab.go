package check

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/module"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/proxy"
	"github.com/providerkit/providerkit/internal/check/report"
	"github.com/providerkit/providerkit/internal/check/verdict"
)

// A lab is a check under way.
type lab struct {
	Check
	report *report.Report

	scratch   string
	module    *module.Module
	workspace *core.Workspace
	proxy     *proxy.Proxy // nil without an API
	schemas   *tfjson.ProviderSchemas
	schema    *block.Attribute
	sampler   *probe.Sampler
	base      *block.Value

	secrets []string
	markers []marker

	// tag begins each value of var.unique, and is another in every check.
	tag    string
	copies int // how many have been named
	staged []string

	prerequisites []core.Resource
	alive         []*specimen // the copies that have state
	model         *model
	// lastReads are the exchanges of the last command that changed nothing.
	lastReads []proxy.Exchange

	trials []*verdict.Trial
	// crashes holds, for each place in the provider's code, the attributes whose probes crashed there.
	crashes map[string]map[string]bool
	// based says that the subject was not refused, and seesGone that a plan notices
	// when its object is gone.
	based, seesGone bool
	// slow says that the API takes long enough to be worth calling in parallel.
	slow bool
	// noImport is why nothing is imported, if that is so.
	noImport string
	local    bool
	skipped  int
}

func newLab(c Check) *lab {
	c.Copies = cmp.Or(c.Copies, DefaultCopies)
	if c.Progress == nil {
		c.Progress = io.Discard
	}
	return &lab{Check: c, report: &report.Report{}, tag: "pc" + strings.ToLower(rand.Text()[:4]), crashes: map[string]map[string]bool{}}
}

func (l *lab) progress(format string, args ...any) {
	_, _ = fmt.Fprintln(l.Progress, fmt.Sprintf(format, args...)) // the check goes on without it
}

func (l *lab) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(l.report.Notes, text) {
		l.report.Notes = append(l.report.Notes, text)
	}
}

// open reads the module, builds its scratch copy, and learns the schema.
func (l *lab) open(ctx context.Context) error {
	cli, err := core.Find(l.Env)
	if err != nil {
		return err
	}
	if l.module, err = module.Load(l.Dir, core.IsOpenTofu(cli)); err != nil {
		return err
	}
	l.report.Resource = l.module.Type
	// Until the schemas are known, names must tell what is secret.
	l.secrets = l.module.Secrets(l.Env, func(string, string) *block.Attribute { return nil })

	if l.scratch, err = os.MkdirTemp("", "providercheck-"); err != nil {
		return err
	}
	dir, err := l.module.Mirror(l.scratch)
	if err != nil {
		return err
	}
	env := l.Env
	binaries, err := l.binaries()
	if err != nil {
		return err
	}
	present := map[string]bool{}
	for source := range binaries {
		present[withoutHost(source)] = true
	}
	if l.Serve != nil {
		source := l.module.Source(l.module.ProviderName())
		more, err := l.Serve(source)
		if err != nil {
			return err
		}
		env, present[withoutHost(source)] = slices.Concat(env, more), true
	}
	l.workspace = core.New(cli, l.scratch, dir, env)
	if len(binaries) > 0 {
		err = l.workspace.Override(binaries)
	}
	if err := errors.Join(err, l.startProxy()); err != nil {
		return err
	}

	// The subject is out of the module, so something else must call for its provider.
	if err := l.stage([]*job{{name: copyPrefix + "0", text: fmt.Sprintf("resource %q %q {\n%s}\n", l.module.Type, copyPrefix+"0", l.module.ProviderArgument())}}); err != nil {
		return err
	}
	l.schemas, err = l.workspace.Install(ctx, l.module.Dir, l.module.CallsModules(), func(source string) bool { return present[withoutHost(source)] })
	if err != nil {
		return err
	}
	if err := l.readSubject(); err != nil {
		return err
	}
	l.report.Setup = report.Setup{Dir: l.module.Dir, Files: l.module.StandIns(), Binaries: binaries, API: l.API, ImportID: l.ImportID}
	return nil
}

func withoutHost(source string) string {
	parts := strings.Split(source, "/")
	return strings.Join(parts[max(0, len(parts)-2):], "/")
}

// binaries returns the absolute path of each provider binary, by source address.
func (l *lab) binaries() (map[string]string, error) {
	binaries := map[string]string{}
	for _, name := range l.Binaries {
		path, err := filepath.Abs(name)
		if err == nil {
			_, err = exec.LookPath(path)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot run the provider: %w", err)
		}
		providerType := core.ProviderType(path)
		if providerType == "" && len(l.Binaries) > 1 {
			return nil, fmt.Errorf("cannot tell which provider %s is: name it terraform-provider-TYPE", name)
		}
		source := l.module.Source(cmp.Or(providerType, l.module.ProviderName()))
		if binaries[source] != "" {
			return nil, fmt.Errorf("two binaries are given for the provider %s: keep one", source)
		}
		binaries[source] = path
	}
	return binaries, nil
}

const variablesFile = "providercheck.tfvars.json"

func (l *lab) startProxy() (err error) {
	if l.API == "" {
		return l.writeVariables("")
	}
	if address, err := url.Parse(l.API); err == nil {
		password, _ := address.User.Password()
		l.Env = append(slices.Clip(l.Env), "PROVIDERCHECK_API_PASSWORD="+password) // so that it counts as a secret
	}
	if !l.module.Declares("api") {
		return errors.New(`the proxy's address is passed as var.api, which the module lacks: add variable "api" {}, and give var.api to the provider as its endpoint`)
	}
	if l.proxy, err = proxy.Start(l.API); err != nil {
		return err
	}
	return l.writeVariables(l.proxy.URL)
}

// writeVariables gives the prerequisites a value of var.unique that no copy has.
func (l *lab) writeVariables(api string) error {
	values := map[string]string{}
	if l.module.Declares("unique") {
		values["unique"] = l.unique(0)
	}
	if api != "" {
		values["api"] = api
	}
	text, _ := json.Marshal(values) // only strings
	return l.workspace.Write(variablesFile, string(text))
}

// unique is of one length, so that no value is part of another.
func (l *lab) unique(n int) string { return fmt.Sprintf("%s%04x", l.tag, n) }

// schemaOf returns the schema of a block of the module, or nil.
func (l *lab) schemaOf(kind, name string) *block.Attribute {
	own := withoutHost(l.module.Source(l.module.ProviderName()))
	var found *tfjson.Schema
	for source, p := range l.schemas.Schemas {
		s := map[string]map[string]*tfjson.Schema{
			"resource": p.ResourceSchemas, "data": p.DataSourceSchemas, "ephemeral": p.EphemeralResourceSchemas,
		}[kind][name]
		if kind == "provider" && withoutHost(source) == withoutHost(l.module.Source(name)) {
			s = p.ConfigSchema
		}
		if s != nil && (found == nil || withoutHost(source) == own) {
			found = s
		}
	}
	if found == nil {
		return nil
	}
	return block.Compile(found.Block)
}

func (l *lab) readSubject() error {
	if l.schema = l.schemaOf("resource", l.module.Type); l.schema == nil {
		return fmt.Errorf("%s: the provider has no resource type %q", l.module.Place(), l.module.Type)
	}
	subjects, err := l.module.Subjects(l.schema)
	if err != nil {
		return err
	}
	l.secrets = l.module.Secrets(l.Env, l.schemaOf)
	for _, path := range l.Ignore {
		if l.schema.Nearest(path).Path != path {
			return fmt.Errorf("cannot ignore %q, since %s has no such attribute: write a nested one with dots and no indexes, as in rule.port", path, l.module.Type)
		}
	}
	if l.ImportID == "" && l.schema.Child("id") == nil && l.schema.Child("name") != nil {
		l.ImportID = "{name}"
	}
	for _, match := range placeholder.FindAllStringSubmatch(l.ImportID, -1) {
		if l.schema.Child(match[1]) == nil {
			return fmt.Errorf("the import id has %s, but %s has no such attribute", match[0], l.module.Type)
		}
	}
	l.ImportID = cmp.Or(l.ImportID, "{id}")
	l.base, l.sampler = subjects[0], probe.NewSampler(l.schema, subjects, l.Ignore)
	l.report.Notes = l.module.Notes
	l.findMarkers(subjects)
	return nil
}

// baseError shows the CLI's errors about the subject, at its place in the user's file.
func (l *lab) baseError(what string, errs []core.Diagnostic) error {
	return fmt.Errorf("the subject, at %s, %s:%s", l.module.Place(), what, describe(errs))
}

func describe(errs []core.Diagnostic) string {
	var b strings.Builder
	for _, d := range errs[:min(len(errs), 5)] {
		b.WriteString("\n\nError: " + d.Summary)
		if d.File != "" && !strings.HasPrefix(d.File, "providercheck") {
			fmt.Fprintf(&b, "\n  on %s line %d", d.File, d.Line)
		}
		if d.Detail != "" {
			b.WriteString("\n\n" + strings.TrimSpace(d.Detail))
		}
	}
	return asSubject(b.String())
}

func (l *lab) invalid(errs []core.Diagnostic) error {
	return fmt.Errorf("the module in %s is not valid:%s", l.Dir, describe(errs))
}
