// Package report holds the outcome of a check, and merges its findings by cause, and
// writes it as text, as JSON, as JUnit XML and as acceptance tests.
package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/providerkit/providerkit/internal/check/checks"
)

// A Report is all that a check has to say of one module, or the sum of several.
type Report struct {
	Resource string    `json:"resource"`
	Dir      string    `json:"dir,omitempty"`
	Findings []Finding `json:"findings"`
	// Doubts are what the evidence cannot tell from intended behaviour.
	Doubts []Finding `json:"doubts"`
	// Accepted are the findings that the user has listed as known.
	Accepted []Finding `json:"accepted,omitempty"`
	// Planned are the titles of the probes, in a dry run.
	Planned []string `json:"planned,omitempty"`

	Probes  int `json:"probes"`
	Steps   int `json:"steps"`
	Refused int `json:"refused"`
	Runs    int `json:"runs"`

	// Reached and Unreached are about attributes, and Unchecked about kinds of finding.
	Reached   []string `json:"reached,omitempty"`
	Unreached []Gap    `json:"unreached,omitempty"`
	Unchecked []Gap    `json:"unchecked,omitempty"`
	Notes     []string `json:"notes,omitempty"`

	// Strays are the copies whose objects may be on the server and in no state.
	Strays []string `json:"strays,omitempty"`
	Kept   *Kept    `json:"kept,omitempty"`
	// Error is why the check could not be finished.
	Error string `json:"error,omitempty"`

	// Resources are the parts of a sum, and WithoutModule the provider's other types.
	Resources     []*Report `json:"resources,omitempty"`
	WithoutModule []string  `json:"without_module,omitempty"`

	Setup Setup `json:"-"`
}

// A Key tells one finding from another.
type Key struct {
	Kind string `json:"kind"`
	// Attribute is dotted, with no indexes, and empty for the whole resource.
	Attribute string `json:"attribute"`
}

// String gives the key as a line of an accept file has it.
func (k Key) String() string {
	if k.Attribute == "" {
		return k.Kind
	}
	return k.Kind + " " + k.Attribute
}

// A Finding is one fault.
type Finding struct {
	Resource string `json:"resource"`
	Key
	// Steps are the configurations to apply, as HCL.
	Steps    []string `json:"steps"`
	Expected string   `json:"expected"`
	Happened string   `json:"happened"`
	// Cure says, of a doubt, what would settle it.
	Cure string `json:"cure"`

	// Doubt says that it is one, and Firm that no doubt accounts for it.
	Doubt, Firm bool `json:"-"`
	// Also are the findings that have the same cause.
	Also   []Key  `json:"-"`
	Replay Replay `json:"-"`
}

// Replay is what a test needs to show a finding, besides its steps.
type Replay struct {
	Stage checks.Stage
	// Fails says that the API must fail Create, after its first write and Spared more requests.
	Fails  bool
	Spared int
	// Secret is the value to search for, in a leak or a lost write.
	Secret    string
	WriteOnly bool
}

// Setup is what a test needs to stand in for the check.
type Setup struct {
	Dir string
	// Shared are the paths of files from outside the module, by name.
	Shared map[string]string
	// LeftOut are the blocks to take out of each file, and Additions further files.
	LeftOut   map[string][]string
	Additions map[string]string
	// Binaries are the providers' paths, by source address.
	Binaries      map[string]string
	API, ImportID string
}

// A Gap is something that was not checked, and why.
type Gap struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Kept is the state that is left when objects could not be destroyed.
type Kept struct {
	Objects int    `json:"objects"`
	Dir     string `json:"dir"`
	Command string `json:"command"`
}

// Scrub passes each text that may quote the user or the provider through clean.
// Names of kinds and attributes are left, even if a secret is spelled like one.
func (r *Report) Scrub(clean func(string) string) {
	all := func(texts []string) {
		for i := range texts {
			texts[i] = clean(texts[i])
		}
	}
	for _, findings := range [][]Finding{r.Findings, r.Doubts, r.Accepted} {
		for i := range findings {
			f := &findings[i]
			f.Happened, f.Cure, f.Replay.Secret = clean(f.Happened), clean(f.Cure), clean(f.Replay.Secret)
			all(f.Steps)
		}
	}
	for _, gaps := range [][]Gap{r.Unreached, r.Unchecked} {
		for i := range gaps {
			gaps[i].Reason = clean(gaps[i].Reason)
		}
	}
	for name, text := range r.Setup.Additions {
		r.Setup.Additions[name] = clean(text)
	}
	all(r.Planned)
	all(r.Notes)
	all(r.Strays)
	r.Error, r.Setup.API = clean(r.Error), clean(r.Setup.API)
}

// Sum returns the report of several modules.
func Sum(parts []*Report) *Report {
	sum := &Report{Resources: parts}
	var failed []string
	for _, r := range parts {
		sum.Findings, sum.Doubts, sum.Accepted = append(sum.Findings, r.Findings...), append(sum.Doubts, r.Doubts...), append(sum.Accepted, r.Accepted...)
		sum.Probes, sum.Steps, sum.Refused, sum.Runs = sum.Probes+r.Probes, sum.Steps+r.Steps, sum.Refused+r.Refused, sum.Runs+r.Runs
		sum.Strays, sum.Kept = append(sum.Strays, r.Strays...), cmp.Or(sum.Kept, r.Kept)
		if r.Error != "" {
			failed = append(failed, r.name()+": "+r.Error)
		}
	}
	sum.Error = strings.Join(failed, "\n")
	return sum
}

// Parts returns the reports of single modules.
func (r *Report) Parts() []*Report {
	if r.Resources == nil {
		return []*Report{r}
	}
	return r.Resources
}

func (r *Report) name() string { return cmp.Or(r.Resource, r.Dir, "providercheck") }

// WriteJSON writes the report as one object, whose findings and doubts are never null.
func (r *Report) WriteJSON(w io.Writer) error {
	for _, part := range append(r.Parts(), r) {
		part.Findings, part.Doubts = append([]Finding{}, part.Findings...), append([]Finding{}, part.Doubts...)
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// Count writes a number with its noun, which must take an s in the plural.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
