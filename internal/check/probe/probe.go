// Package probe decides what to try: sample values for each attribute, and the
// short histories that take a copy of the resource from one to another. It runs nothing.
package probe

import (
	"fmt"
	"slices"

	"github.com/providerkit/providerkit/internal/check/block"
)

// A Probe is the history of one copy of the resource.
type Probe struct {
	// Title says what the probe does, for the user.
	Title string
	// Attribute is the one that the probe varies, or nil if it varies none or many.
	Attribute *block.Attribute
	// Steps are the configurations to apply, of which the first creates the copy.
	Steps []*block.Value
	// Checks are made after the last step.
	Checks Checks
	// Unknown passes Attribute's value through terraform_data.
	Unknown bool
	// Alone is for a copy that might have the same name as another.
	Alone bool
	// FailFrom is the request of its Create from which the proxy fails them all, or 0.
	FailFrom int
	// Shares says that the probe differs from the subject only in Attribute, and may
	// share a copy with such probes of other attributes.
	Shares bool

	tries *candidate // for a probe that finds out whether a value is accepted
}

// Checks is a set of checks beyond the apply and the plan that follows it.
type Checks uint

// The checks.
const (
	// EveryStep plans after each step, and not only after the last.
	EveryStep Checks = 1 << iota
	// Import imports the object into an empty state.
	Import
	// Drift plans the step before the last against the state that it left.
	Drift
	// Gone destroys the object, and then plans and destroys with its state.
	Gone
	// Upgrade hands the copy from the old release to the new one after its first step.
	Upgrade
)

// Has reports whether any of the checks is in the set.
func (c Checks) Has(checks Checks) bool { return c&checks != 0 }

// Path is the path of the probe's attribute, or empty.
func (p Probe) Path() string {
	if p.Attribute == nil {
		return ""
	}
	return p.Attribute.Path
}

// Base is the probe of the subject as the user wrote it.
func (s *Sampler) Base() Probe {
	return s.finish(Probe{Title: "the subject: create, import, destroy", Steps: []*block.Value{s.base}, Checks: Import | Gone})
}

// finish marks a probe as Alone unless var.unique is wherever the subject has it.
func (s *Sampler) finish(p Probe) Probe {
	p.Alone = !s.base.UsesUnique()
	for name, value := range s.base.Fields {
		if value.UsesUnique() && s.schema.Child(name) != nil && !s.schema.Child(name).Secret() {
			p.Alone = p.Alone || slices.ContainsFunc(p.Steps, func(step *block.Value) bool {
				return !step.UsesUnique() || s.schema.Child(name).Required && !step.Fields[name].UsesUnique()
			})
		}
	}
	return p
}

// Edits returns the probes that take each attribute from one value to another,
// to its empty value and to none, through values that are not known to be refused.
func (s *Sampler) Edits() []Probe {
	var probes []Probe
	for _, t := range s.trials {
		probes = append(probes, slices.DeleteFunc(s.edits(t), func(p Probe) bool { return p.Unknown })...)
	}
	everything := s.base
	for _, t := range s.trials {
		if values := t.usable(); len(values) > 0 && values[0].host == s.base && everything.Get(t.Attribute) == nil {
			everything = s.set(everything, t, values[0], 1)
		}
	}
	if len(everything.Fields) > len(s.base.Fields)+1 {
		probes = append(probes, s.finish(Probe{Title: "every attribute at once: create", Steps: []*block.Value{everything}}))
	}
	for i, other := range s.others {
		title := fmt.Sprintf("subject_* block %d: ", i+1)
		probes = append(probes,
			s.finish(Probe{Title: title + "create", Steps: []*block.Value{other}, Checks: Import}),
			s.finish(Probe{Title: title + "from the subject", Steps: []*block.Value{s.base, other}}),
			s.finish(Probe{Title: title + "to the subject", Steps: []*block.Value{other, s.base}}))
	}
	return probes
}

// Unknowns returns a probe for each attribute whose value is unknown at plan time.
func (s *Sampler) Unknowns() (probes []Probe) {
	for _, t := range s.trials {
		probes = append(probes, slices.DeleteFunc(s.edits(t), func(p Probe) bool { return !p.Unknown })...)
	}
	return probes
}

// FirstEdits returns one edit of each attribute.
func (s *Sampler) FirstEdits() (probes []Probe) {
	for _, t := range s.trials {
		if edits := s.edits(t); len(edits) > 0 && !edits[0].Unknown {
			probes = append(probes, edits[0])
		}
	}
	return probes
}

func (s *Sampler) edits(t *trial) (probes []Probe) {
	values := t.usable()
	var empty *candidate
	if t.empty != nil && t.empty.status.usable() {
		empty = t.empty
	}
	// Both steps of an edit share a host, so that nothing else differs.
	edit := func(from, to *candidate, checks Checks, unknown bool) {
		host := s.base
		for _, c := range []*candidate{from, to} {
			if c != nil && c.host != s.base {
				host = c.host
			}
		}
		p := Probe{Attribute: t.Attribute, Checks: checks, Unknown: unknown, Steps: []*block.Value{s.set(host, t, from, 1)}}
		// The first edit has a copy to itself: an Update may send a change only beside another.
		p.Shares = len(probes) > 0 && host == s.base && !t.Secret()
		p.Title = fmt.Sprintf("%s: %s", t.Path, s.describe(t, from))
		if from != to {
			p.Steps = append(p.Steps, s.set(host, t, to, 2))
			p.Title += " to " + s.describe(t, to)
		}
		if unknown {
			p.Title += ", unknown at plan time"
		}
		probes = append(probes, s.finish(p))
	}
	var drift, cleared Checks
	if !t.Unreadable() {
		// An import tells whether the server took a removal: see the check for missed drift.
		drift, cleared = Drift, Drift|Import
	}

	if len(values) == 0 {
		values, empty = []*candidate{empty}, nil
	}
	a := values[0]
	if a == nil {
		return nil
	}
	for _, b := range values[1:] {
		edit(a, b, drift, false)
	}
	b := values[min(1, len(values)-1)]
	if a != b {
		edit(b, a, drift, false)
	}
	if empty != nil {
		edit(a, empty, cleared, false)
		if t.isFlag() {
			edit(empty, a, drift, false)
		}
	}
	if t.canUnset() {
		edit(nil, a, 0, false)
		if t.Computed {
			cleared = 0 // unset means that the server decides
		}
		edit(b, nil, cleared, false)
		if empty != nil {
			edit(empty, nil, 0, false)
		}
	}
	if !t.IsBlock {
		// terraform_data would refuse an ephemeral value, which a user's secret may be.
		if t.WriteOnly {
			a = values[len(values)-1]
			b = a
		}
		edit(a, b, EveryStep, true)
	}
	return probes
}

// describe names a value in a title.
func (s *Sampler) describe(t *trial, c *candidate) string {
	if c == nil {
		return "unset"
	}
	switch value := c.build(); {
	case value.Expr == "" && len(value.Items) == 1:
		return "1 object"
	case value.Expr == "":
		return fmt.Sprintf("%d objects", len(value.Items))
	case c.given && (t.Secret() || t.Nesting != block.Leaf || len(value.Expr) > 40 || slices.Contains([]byte(value.Expr), '\n')):
		return "the module's value"
	default:
		return value.Expr
	}
}
