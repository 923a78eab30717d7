package providertest

import (
	"context"
	"os"
	"os/signal"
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
// dir is a root module with a resource block named subject, which should have
// var.unique in its name. Blocks named subject_* supply other valid values, and
// all others are made once. The module is never written to. server stands in for
// the subject's provider; one for protocol 5 goes through tf5to6server first.
//
// Exercise makes and destroys real objects, about nine for each attribute, and
// does not ask first or look at TF_ACC. It runs the CLI in TF_ACC_TERRAFORM_PATH,
// or else the one on PATH. It cleans up on Ctrl-C, and before the test's deadline.
//
// A panic in a call of the provider is a finding. Of the provider's logs, only
// tflog is searched for secrets.
func Exercise(t testing.TB, server tfprotov6.ProviderServer, dir string, opts ...ExerciseOption) {
	t.Helper()
	if server == nil {
		t.Errorf("providertest: Exercise has no server: pass the provider's, such as providerserver.NewProtocol6(New())()")
		return
	}
	e := exercise{Check: check.Check{Dir: dir, Env: os.Environ()}}
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(&e)
		}
	}
	if e.mistake != "" {
		t.Errorf("providertest: %s", e.mistake)
		return
	}
	provider := &guarded{ProviderServer: server}
	defer provider.stop()
	e.Serve, e.Log = func(source string) ([]string, error) { return provider.serve(t, source) }, provider.takeLog

	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// After the first signal, a second one ends the process as usual.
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
	for _, finding := range r.Findings {
		t.Errorf("%s", finding.Text())
	}
	t.Logf("%s", r.Summary())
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
	return ExerciseOption{func(e *exercise) { e.ImportID = template }}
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

// MaxCopies bounds how many copies of the resource exist at once. The default is 100.
func MaxCopies(n int) ExerciseOption {
	return ExerciseOption{func(e *exercise) {
		if e.Copies = n; n < 1 {
			e.mistake = "MaxCopies needs at least 1"
		}
	}}
}
