// Package trial holds what was observed of one copy of the resource. The runner
// writes it, and the checks read it.
package trial

import (
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/probe"
)

// A Trial is what happened to the copy that ran one probe.
type Trial struct {
	Probe probe.Probe
	// Steps has an entry for each step that was tried.
	Steps []*Step
	// Marked says that it had a secret which was searched for, and Leaks where that was seen.
	Marked bool
	Leaks  []Sighting

	// Destroy is a destroy that crashed each time or, after an upgrade, one that
	// failed where the old release's worked.
	Destroy Outcome
	// AfterDestroy is the plan against the state of the destroyed object, and
	// DestroyAgain a destroy with it. Only a probe with probe.Gone has them.
	AfterDestroy *Plan
	DestroyAgain Outcome
	// Late says that Read went on finding the destroyed object for a while.
	Late bool

	// Requests is how many requests its Create made through the proxy, if they were counted.
	Requests int
	// Unsaved is a write that succeeded in a Create which the proxy failed, and which
	// saved no state. Spared is how many requests succeeded after that write.
	Unsaved string
	Spared  int
}

// An Outcome is how a command ended for one copy.
type Outcome struct {
	Errors []core.Diagnostic
	Crash  string
}

// Failed reports whether there was an error or a crash.
func (o Outcome) Failed() bool { return len(o.Errors) > 0 || o.Crash != "" }

// Refusal returns the message with which a validator or the API turned a command
// down. It is empty for one that succeeded or that shows a fault.
func (o Outcome) Refusal() string {
	if len(o.Errors) == 0 || o.Crash != "" || slices.ContainsFunc(o.Errors, core.Diagnostic.BlamesProvider) {
		return ""
	}
	return o.Errors[0].String()
}

// A Step is one apply, and the plans that followed it. A plan is nil if it was not made.
type Step struct {
	Outcome
	// Action is what the apply did: "create", "update", "replace", or nothing.
	Action string
	// NewObject says that the object's id is another than before.
	NewObject bool
	// Sent has each secret that the step gave a known text, and says whether a
	// request carried that text. It needs the proxy.
	Sent map[*block.Attribute]bool

	// Next plans the same configuration. Drift plans the step before, against the
	// state that it left. Import and ByIdentity plan against an empty state.
	Next, Drift, Import, ByIdentity *Plan
	// Unrefreshed is Next without a refresh. Upgraded and UpgradedUnrefreshed are those
	// two under the new release, of an object that the old one made.
	Unrefreshed, Upgraded, UpgradedUnrefreshed *Plan
	// Answers are the API's to the plans after the step, if the copy was alone and
	// they are known to tell of it.
	Answers [][]byte
}

// A Plan is the plan for one copy.
type Plan struct {
	Outcome
	// Action is "create", "update", "replace", or empty.
	Action      string
	Differences []Difference
	// Refreshed is how the state that the plan starts from differs from the stored one.
	Refreshed []Difference
}

// OK reports whether the plan was made, and did not fail.
func (p *Plan) OK() bool { return p != nil && !p.Failed() }

// A Sighting is a secret in a place where it must not be.
type Sighting struct {
	Attribute *block.Attribute
	Text      string
	Step      int
	Place     Place
	Detail    string // such as the line that logged it
}

// A Place is where a secret was seen.
type Place string

// The places.
const (
	InLog        Place = "the provider's log"
	InDiagnostic Place = "a diagnostic"
	InState      Place = "the state, as an attribute or in private state"
)

// Many reports whether so many attributes' probes have met one crash that it is the
// whole resource's.
func Many[T any](byPath map[string]T) bool {
	tops := map[string]bool{}
	for path := range byPath {
		top, _, _ := strings.Cut(path, ".")
		tops[top] = true
	}
	delete(tops, "")
	return len(tops) >= 3
}
