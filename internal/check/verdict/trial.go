// Package verdict turns what the CLI said about each copy into findings: which
// fault it shows, of which attribute, and what would cure it. It runs nothing.
package verdict

import (
	"slices"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/probe"
)

// A Kind is a kind of finding.
type Kind string

// The kinds.
const (
	InconsistentResult Kind = "inconsistent-result"
	PerpetualDiff      Kind = "perpetual-diff"
	MissedDrift        Kind = "missed-drift"
	ImportGap          Kind = "import-gap"
	Gone               Kind = "gone"
	UnknownValue       Kind = "unknown-value"
	Orphan             Kind = "orphan"
	Crash              Kind = "crash"
	Leak               Kind = "leak"
)

// Kinds lists the kinds, the gravest first.
func Kinds() []Kind {
	return []Kind{Crash, Leak, Orphan, InconsistentResult, PerpetualDiff, UnknownValue, Gone, MissedDrift, ImportGap}
}

// A Trial is what happened to the copy that ran one probe.
type Trial struct {
	Probe probe.Probe
	// Steps has an entry for each step that was tried.
	Steps []*Step
	// AfterDestroy is the plan against the state of the destroyed object, and
	// Destroy and DestroyAgain are the outcomes of its two destroys.
	AfterDestroy          *Plan
	Destroy, DestroyAgain *Outcome
	Leaks                 []Sighting
	// Requests is how many requests its Create made through the proxy, if they were counted.
	Requests int
	// FailFrom is the request of its Create from which the proxy failed them all, or
	// 0. Unsaved is then a write that succeeded although no state was saved.
	FailFrom int
	Unsaved  string
	// Spared is how many requests succeeded between that write and the first failure.
	Spared int
}

// An Outcome is how a command ended for one copy.
type Outcome struct {
	Errors []core.Diagnostic
	Crash  string
}

// Failed reports whether there was an error or a crash.
func (o Outcome) Failed() bool { return len(o.Errors) > 0 || o.Crash != "" }

// A Step is one apply, and the plans that followed it. A plan is nil if it was not made.
type Step struct {
	Outcome
	// Action is what the apply did: "create", "update", "replace", or nothing.
	Action string
	// NewObject says that the object's id is another than before.
	NewObject bool

	Next, Import, Drift *Plan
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
	// Refreshed is what Read found to have changed.
	Refreshed []Difference
}

// A Sighting is a secret in a place where it must not be.
type Sighting struct {
	Attribute *block.Attribute
	Text      string
	Step      int
	Place     string // such as "the provider's log"
}

// Refusal returns the message with which a validator or the API turned a step
// down. It is empty for a step that succeeded or that shows a fault.
func (s *Step) Refusal() string {
	if len(s.Errors) == 0 || s.Crash != "" || slices.ContainsFunc(s.Errors, core.Diagnostic.BlamesProvider) {
		return ""
	}
	return s.Errors[0].String()
}
