package providertest

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/providerkit/providerkit/internal/check"
	"github.com/providerkit/providerkit/internal/check/report"
)

// Exercise makes providercheck's checks on a provider in the test's process. It
// fails the test once for each finding, or if it could not check, and logs what
// was and was not reached.
//
// dir is a root module with a resource block named subject, or a provider's repository
// with examples/resources. Blocks named subject_* supply other valid values, and all
// others are made once. The module is never written to. server stands in for the
// subject's provider; one for protocol 5 goes through tf5to6server first.
//
// Exercise makes and destroys real objects, so it skips the test unless TF_ACC is set or
// it is given [Sandbox]. It uses only the module's values and harmless text, and has at
// most ten objects at a time. It runs the CLI in TF_ACC_TERRAFORM_PATH, or else the one
// on PATH. It cleans up on Ctrl-C, and before the test's deadline.
//
// A panic in a call of the provider is a finding. Of the provider's logs, only
// tflog is searched for secrets.
func Exercise(t testing.TB, server tfprotov6.ProviderServer, dir string, opts ...ExerciseOption) {
	t.Helper()
	if server == nil {
		t.Errorf("providertest: Exercise has no server: pass the provider's, such as providerserver.NewProtocol6(New())()")
		return
	}
	e := exercise{Check: check.Check{Dirs: []string{dir}, Env: os.Environ()}}
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(&e)
		}
	}
	if e.mistake != "" {
		t.Errorf("providertest: %s", e.mistake)
		return
	}
	if !e.Sandbox && os.Getenv("TF_ACC") == "" {
		t.Skip("providertest: Exercise makes real objects: set TF_ACC, or pass providertest.Sandbox() if nothing behind the provider matters")
		return
	}
	provider := &guarded{ProviderServer: server}
	defer provider.stop()
	e.Serve, e.Log = func(source string) ([]string, error) { return provider.serve(t, source) }, provider.takeLog

	// A terminal that is closed sends SIGHUP twice.
	if slices.Contains(check.Signals(), os.Signal(syscall.SIGHUP)) {
		hangups := make(chan os.Signal, 1)
		signal.Notify(hangups, syscall.SIGHUP)
		defer signal.Stop(hangups)
	}
	ctx, stop := signal.NotifyContext(t.Context(), check.Signals()...)
	defer stop()
	// After the first signal, a second interrupt ends the process as usual.
	defer context.AfterFunc(ctx, stop)()
	if timed, ok := t.(interface{ Deadline() (time.Time, bool) }); ok {
		if deadline, ok := timed.Deadline(); ok {
			// At its deadline a test panics, so a fifth of the time is kept for cleaning up.
			limited, cancel := context.WithTimeout(ctx, time.Until(deadline)*4/5)
			defer cancel()
			ctx = limited
		}
	}

	r := e.Run(ctx)
	for _, part := range r.Parts() {
		for _, finding := range part.Findings {
			t.Errorf("%s", finding.Text())
		}
		t.Logf("%s", part.Summary())
	}
	if trouble := r.Trouble(); trouble != "" {
		t.Errorf("%s", trouble)
	}
}

type exercise struct {
	check.Check
	mistake string
}

// An ExerciseOption tunes [Exercise]. Each has a counterpart among providercheck's flags.
type ExerciseOption struct{ apply func(*exercise) }

// Sandbox says that nothing behind the provider costs money or matters, as with a fake
// or a local server. Exercise then runs without TF_ACC, guesses values for every
// attribute, tries each flag both ways, and has up to 100 copies at a time.
func Sandbox() ExerciseOption {
	return ExerciseOption{func(e *exercise) { e.Sandbox = true }}
}

// API puts a proxy in front of the API at this URL, and passes the proxy's address
// to the module as var.api. Orphans are found only with it.
func API(url string) ExerciseOption {
	return ExerciseOption{func(e *exercise) { e.API = url }}
}

// Ignore leaves attributes out of the probes and the findings. A nested one is
// written with dots and no indexes, as in "rule.port".
func Ignore(attributes ...string) ExerciseOption {
	return ExerciseOption{func(e *exercise) { e.Ignore = append(e.Ignore, attributes...) }}
}

// Accept keeps known findings from failing the test. Each is written as its
// heading is printed, as in "missed-drift tags", or "gone".
func Accept(findings ...string) ExerciseOption {
	return ExerciseOption{func(e *exercise) {
		for _, finding := range findings {
			keys, err := report.ParseAccepted(finding)
			if e.Accept = append(e.Accept, keys...); err != nil {
				e.mistake = "Accept: " + err.Error()
			}
		}
	}}
}

// ImportID says how an import id is made from the resource's attributes, as in
// "{zone}/{name}". Without it, the id is used.
func ImportID(template string) ExerciseOption {
	return ExerciseOption{func(e *exercise) { e.ImportIDs = map[string]string{"": template} }}
}

// RandomHistories adds histories with this many steps, each of which edits several
// attributes at once. One seed always gives the same histories.
func RandomHistories(steps int, seed uint64) ExerciseOption {
	return ExerciseOption{func(e *exercise) {
		if e.Steps, e.Seed = steps, seed; steps < 0 {
			e.mistake = "RandomHistories needs a number of steps that is not negative"
		}
	}}
}

// MaxCopies bounds how many copies of the resource exist at once. The default is ten
// with the prerequisites, or 100 in a [Sandbox].
func MaxCopies(n int) ExerciseOption {
	return ExerciseOption{func(e *exercise) {
		if e.Copies = n; n < 1 {
			e.mistake = "MaxCopies needs at least 1"
		}
	}}
}
