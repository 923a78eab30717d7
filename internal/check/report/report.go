// Package report holds the outcome of a check, and writes it as text, as JSON and
// as acceptance tests.
package report

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/providerkit/providerkit/internal/check/verdict"
)

// A Report is all that a check has to say.
type Report struct {
	Resource string    `json:"resource"`
	Findings []Finding `json:"findings"`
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
	Key
	// Steps are the configurations to apply, as HCL.
	Steps    []string `json:"steps"`
	Expected string   `json:"expected"`
	Happened string   `json:"happened"`
	Cure     string   `json:"cure"`

	Replay Replay `json:"-"`
}

// Replay is what a test needs to show a finding, besides its steps.
type Replay struct {
	Stage verdict.Stage
	// Fails says that the API must fail Create, after its first write and Spared more requests.
	Fails  bool
	Spared int
	// Secret is the value to search for, in a leak.
	Secret    string
	WriteOnly bool
}

// Setup is what a test needs to stand in for the check.
type Setup struct {
	Dir string
	// Files stand in for those of the module that have the subject or the backend.
	Files map[string]string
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
	for _, findings := range [][]Finding{r.Findings, r.Accepted} {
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
	for name, text := range r.Setup.Files {
		r.Setup.Files[name] = clean(text)
	}
	all(r.Planned)
	all(r.Notes)
	all(r.Strays)
	r.Error, r.Setup.API = clean(r.Error), clean(r.Setup.API)
}

// WriteJSON writes the report as one object, whose findings are never null.
func (r Report) WriteJSON(w io.Writer) error {
	r.Findings = append([]Finding{}, r.Findings...)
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
