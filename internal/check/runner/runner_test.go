package runner

import (
	"bytes"
	"fmt"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/ledger"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/proxy"
	"github.com/providerkit/providerkit/internal/check/trial"
)

func TestAnswersAboutACopyLeaveOutThePrerequisites(t *testing.T) {
	s := &specimen{Object: &ledger.Object{Unique: Unique("pc", 1)}}
	mount := "/mounts/" + Unique("pc", 0)
	reads := []proxy.Exchange{{Path: mount, Answer: []byte("mount")}, {Path: "/settings", Answer: []byte("settings")}}
	if got := s.answers(reads, Unique("pc", 0)); got != nil {
		t.Errorf("the copy was not read, yet its answers are %q", got)
	}
	reads = append(reads, proxy.Exchange{Path: mount + "/" + s.Unique, Answer: []byte("copy")})
	if got := string(bytes.Join(s.answers(reads, Unique("pc", 0)), []byte(" "))); got != "settings copy" {
		t.Errorf("got the answers %q", got)
	}
}

// wide returns a runner for n attributes, and an edit of each that may share a copy.
func wide(n int) (*Runner, []probe.Probe) {
	attributes := map[string]*tfjson.SchemaAttribute{}
	for i := range n {
		attributes[fmt.Sprint("a", i)] = &tfjson.SchemaAttribute{AttributeType: cty.Number, Optional: true}
	}
	r := &Runner{Setup: Setup{Schema: block.Compile(&tfjson.SchemaBlock{Attributes: attributes})}}
	var probes []probe.Probe
	for _, a := range r.Schema.Children {
		none := &block.Value{}
		probes = append(probes, probe.Probe{Attribute: a, Shares: true, Checks: probe.Drift, Steps: []*block.Value{none.WithField(a.Name, block.Expr("1")), none}})
	}
	return r, probes
}

func TestCopiesDoNotGrowWithTheWidthOfASchema(t *testing.T) {
	for _, n := range []int{12, 120, 600} {
		r, probes := wide(n)
		queue, set := r.bundle(probes), 0
		for _, a := range queue {
			set += len(a.Steps[0].Fields) - len(a.Steps[1].Fields)
		}
		if len(queue) != 12 || set != n {
			t.Errorf("%d attributes take %d copies, which edit %d", n, len(queue), set)
		}
	}
}

func TestSharedCopyVouchesOnlyForWhatWasUneventful(t *testing.T) {
	r, probes := wide(24)
	a := r.bundle(probes)[0]
	sees := func(parts ...probe.Probe) *trial.Plan {
		plan := &trial.Plan{Action: "update"}
		for _, p := range parts {
			plan.Differences = append(plan.Differences, trial.Difference{Attribute: p.Attribute})
		}
		return plan
	}
	for name, c := range map[string]struct {
		last  trial.Step
		again int
	}{
		"all is well":         {trial.Step{Action: "update", Next: &trial.Plan{}, Drift: sees(a.parts...)}, 0},
		"one drift is missed": {trial.Step{Action: "update", Next: &trial.Plan{}, Drift: sees(a.parts[0])}, 1},
		"it is replaced":      {trial.Step{Action: "replace", Next: &trial.Plan{}}, 2},
		"a diff is left":      {trial.Step{Action: "update", Next: sees(a.parts[0]), Drift: sees(a.parts...)}, 2},
		"it is refused":       {trial.Step{Outcome: trial.Outcome{Errors: []core.Diagnostic{{Summary: "No"}}}}, 2},
	} {
		s := &specimen{attempt: a, trial: &trial.Trial{Steps: []*trial.Step{{Action: "create"}, &c.last}}}
		if done, again := s.unbundle(); len(again) != c.again || len(done) != 2-c.again {
			t.Errorf("%s: %d are done, and %d are run again", name, len(done), len(again))
		}
	}
}
