package providertest

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// A Core is a CLI whose handling of ephemeral resources [Simulate] imitates.
type Core string

const (
	// Terraform 1.10 to 1.15 drops every diagnostic from Renew, stops
	// renewing after an error, and gives Close the private state from Open.
	Terraform Core = "Terraform"

	// OpenTofu 1.11 goes on renewing after an error, shows Renew's diagnostics if
	// it reaches Close, and gives Close the latest private state. It rejects an
	// unknown result, and crashes if a running Renew plus Close take 10 s.
	OpenTofu Core = "OpenTofu"
)

// A Simulation is one plan or apply, as its ephemeral resources experience it.
// The test plays the consumers: it opens a block, sleeps while they would work,
// and then closes the block or fails the run. It is safe for concurrent use.
type Simulation struct {
	t       testing.TB
	core    Core
	server  tfprotov6.ProviderServer
	schemas map[string]*tfprotov6.Schema

	running  context.Context
	end      context.CancelFunc
	renewing sync.WaitGroup

	mu    sync.Mutex
	shown []*shown
}

// shown is a diagnostic that reached the user.
type shown struct {
	tfprotov6.Diagnostic
	expected bool
}

// Simulate configures the provider and starts a run, with no CLI. The provider's
// configuration is a JSON object, or empty; what it leaves out is null, blocks
// included. To count calls or look for leaks, pass a [Recorder] as the server.
//
// Call it inside [testing/synctest.Test], where hours pass in microseconds. Time
// stands still there while a goroutine waits on a socket, so give the provider
// an in-memory client or [net/http.RoundTripper].
//
// As under a CLI, the context of each call ends when the call returns. The test
// fails if the user is shown an error that [Simulation.ExpectError] does not
// claim, or if Renew asks to be called again at once.
func Simulate(t testing.TB, core Core, server tfprotov6.ProviderServer, providerConfig string) *Simulation {
	t.Helper()
	if core != Terraform && core != OpenTofu {
		t.Fatalf("there is no core %q: pass providertest.Terraform or providertest.OpenTofu", core)
	}
	if server == nil {
		t.Fatal("there is no server to simulate a run of: pass providerserver.NewProtocol6(yourProvider)()")
	}
	s := &Simulation{t: t, core: core, server: server}
	s.running, s.end = context.WithCancel(context.Background())
	t.Cleanup(s.finish)

	schema, err := ask(s, server.GetProviderSchema, &tfprotov6.GetProviderSchemaRequest{})
	s.must(err)
	s.require(schema.Diagnostics)
	s.schemas = schema.EphemeralResourceSchemas

	config := s.encode("the provider", schema.Provider, providerConfig)
	valid, err := ask(s, server.ValidateProviderConfig, &tfprotov6.ValidateProviderConfigRequest{Config: config})
	s.must(err)
	s.require(valid.Diagnostics)
	configured, err := ask(s, server.ConfigureProvider, &tfprotov6.ConfigureProviderRequest{Config: config})
	s.must(err)
	s.require(configured.Diagnostics)
	return s
}

// Fail ends the run as a failed consumer or Ctrl-C does: renewal stops, and no
// open block is ever closed. A CLI would now stop the provider, so follow it with
// whatever the provider's main function does on the way out.
func (s *Simulation) Fail() {
	s.end()
	s.renewing.Wait()
}

// ExpectWarning fails the test unless the user has been shown a warning that
// holds all the texts, each in its summary or its detail. Unlike
// [Recorder.ExpectWarning], it does not see what the core drops.
func (s *Simulation) ExpectWarning(t testing.TB, texts ...string) {
	t.Helper()
	if found, all := s.claim(tfprotov6.DiagnosticSeverityWarning, texts); found == "" {
		t.Errorf("expected a warning with %q, but %s showed:%s", texts, s.core, all)
	}
}

// ExpectNoWarning fails the test if the user has been shown a warning that
// [Simulation.ExpectWarning] would accept: with no text, any warning.
func (s *Simulation) ExpectNoWarning(t testing.TB, texts ...string) {
	t.Helper()
	if found, _ := s.claim(tfprotov6.DiagnosticSeverityWarning, texts); found != "" {
		t.Errorf("%s showed an unexpected warning:%s", s.core, found)
	}
}

// ExpectError is [Simulation.ExpectWarning] for an error. The errors that it
// accepts no longer fail the test.
func (s *Simulation) ExpectError(t testing.TB, texts ...string) {
	t.Helper()
	if found, all := s.claim(tfprotov6.DiagnosticSeverityError, texts); found == "" {
		t.Errorf("expected an error with %q, but %s showed:%s", texts, s.core, all)
	}
}

// claim marks the diagnostics that match as expected, and lists them, and all.
func (s *Simulation) claim(severity tfprotov6.DiagnosticSeverity, texts []string) (found, all string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.shown {
		all += d.line()
		lacks := func(text string) bool { return !strings.Contains(d.Summary, text) && !strings.Contains(d.Detail, text) }
		if d.Severity == severity && !slices.ContainsFunc(texts, lacks) {
			d.expected = true
			found += d.line()
		}
	}
	return found, cmp.Or(all, " nothing")
}

func (d *shown) line() string {
	return "\n  " + d.Severity.String() + " " + d.Summary + ": " + d.Detail
}

func (s *Simulation) finish() {
	s.Fail()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.shown {
		if d.Severity == tfprotov6.DiagnosticSeverityError && !d.expected {
			s.t.Errorf("%s showed an unexpected error:%s", s.core, d.line())
		}
	}
}

// show passes diagnostics to the user, and reports whether the run can go on.
func (s *Simulation) show(diags []*tfprotov6.Diagnostic) (ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range diags {
		s.shown = append(s.shown, &shown{Diagnostic: *d})
	}
	return !slices.ContainsFunc(diags, isError)
}

func isError(d *tfprotov6.Diagnostic) bool { return d.Severity == tfprotov6.DiagnosticSeverityError }

// require stops the test at an error, which finish then prints.
func (s *Simulation) require(diags []*tfprotov6.Diagnostic) {
	s.t.Helper()
	if !s.show(diags) {
		s.t.Fatal("the provider could not be set up")
	}
}

func (s *Simulation) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatalf("calling the provider: %v", err)
	}
}

func (s *Simulation) encode(owner string, schema *tfprotov6.Schema, config string) *tfprotov6.DynamicValue {
	s.t.Helper()
	value, err := tftypes.ValueFromJSONWithOpts([]byte(cmp.Or(config, "{}")), schema.ValueType(), tftypes.ValueFromJSONOpts{})
	if err != nil {
		s.t.Fatalf("the configuration of %s must be a JSON object that fits its schema: %v", owner, err)
	}
	encoded, err := tfprotov6.NewDynamicValue(schema.ValueType(), value)
	s.must(err)
	return &encoded
}

// ask makes one call, with a context that lasts no longer than the call or the run.
func ask[Req, Resp any](s *Simulation, method func(context.Context, Req) (Resp, error), req Req) (Resp, error) {
	ctx, cancel := context.WithCancel(s.running)
	defer cancel()
	return method(ctx, req)
}
