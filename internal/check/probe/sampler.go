package probe

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/providerkit/providerkit/internal/check/block"
)

// A Sampler looks for values that the provider accepts for each attribute. Its
// caller asks what to try, tries it, and tells it the outcome.
type Sampler struct {
	schema *block.Attribute
	base   *block.Value
	others []*block.Value
	trials []*trial
	// guess allows values that the module does not give.
	guess bool
	// Markers maps each sample of a secret to its attribute.
	Markers map[string]*block.Attribute
}

// A trial is the search for one attribute's values.
type trial struct {
	*block.Attribute
	candidates []*candidate // best first
	empty      *candidate
	// identity says that the value tells the copies apart, so it is never left out.
	identity bool
	// free says that it may be given samples.
	free bool
	// refusal is the first message with which a value was refused.
	refusal string
	// serverRefusals counts the values that were valid, and yet refused.
	serverRefusals int
}

type candidate struct {
	trial *trial
	// build is called anew each time, since a sample object takes the best values
	// that its children have by then.
	build func() *block.Value
	// host is the block in which the value is tried, and origin the one it came from.
	host, origin *block.Value
	given        bool // by the user
	named        bool // by a message or a description, as one of those allowed
	status       status
}

type status int

const (
	untried  status = iota
	valid           // it passed validation
	accepted        // an object was made with it
	refused
	fatal // it is at the bottom of a finding that stops a copy
)

func (s status) usable() bool { return s == valid || s == accepted }

// NewSampler starts a search. The first subject is the base configuration, and the
// others supply values. Attributes within an ignored path are left as they are.
// Without guess, the only values of its own are free text.
func NewSampler(schema *block.Attribute, subjects []*block.Value, ignored []string, guess bool) *Sampler {
	s := &Sampler{schema: schema, base: subjects[0], others: subjects[1:], guess: guess, Markers: map[string]*block.Attribute{}}
	for a := range schema.All() {
		if !a.Settable() || a.VersionOf != nil || block.Within(a.Path, "timeouts") ||
			slices.ContainsFunc(ignored, func(path string) bool { return block.Within(a.Path, path) }) {
			continue
		}
		t := &trial{Attribute: a, identity: s.base.Get(a).UsesUnique() && !a.Secret()}
		// A sample needs an object to stand in, and that would be a guess too.
		t.free = guess || a.FreeText() && (a.Parent == schema || slices.ContainsFunc(subjects, func(v *block.Value) bool { return v.Holds(a) }))
		s.trials = append(s.trials, t)
		if s.addGiven(t, subjects); t.free {
			s.addSamples(t)
		} else if a.Nesting != block.Leaf {
			s.addRearranged(t)
		}
	}
	return s
}

func (s *Sampler) addGiven(t *trial, subjects []*block.Value) {
	for _, subject := range subjects {
		value := subject.Get(t.Attribute)
		switch empty := value.IsEmpty() && (!t.Required || t.isFlag()); {
		case value == nil || t.free && (empty || t.isFlag()):
		case empty && t.empty == nil:
			t.empty = &candidate{trial: t, build: func() *block.Value { return value }, host: s.base, origin: subject, given: true}
		case !empty:
			if c := s.add(t, value); c != nil {
				c.given, c.origin = true, subject
			}
		}
	}
}

// add returns nil for a value that the trial already has.
func (s *Sampler) add(t *trial, value *block.Value) *candidate {
	if slices.ContainsFunc(t.candidates, func(c *candidate) bool { return (c.given || t.Nesting == block.Leaf) && c.build().Equal(value) }) {
		return nil
	}
	c := &candidate{trial: t, build: func() *block.Value { return value }, host: s.base}
	t.candidates = append(t.candidates, c)
	return c
}

func (t *trial) isFlag() bool   { return t.Nesting == block.Leaf && t.Type == cty.Bool }
func (t *trial) canUnset() bool { return !t.Required && !t.identity }

// usable returns the values to probe with: all of the user's, and a few others.
func (t *trial) usable() []*candidate {
	return t.pick(func(c *candidate) bool { return c.status.usable() })
}

// pick takes the user's values, up to four named ones, and as many samples as
// make two values, or one more if the user gave both: it has mixed case.
func (t *trial) pick(fit func(*candidate) bool) (picked []*candidate) {
	named, samples := 0, 0
	for _, c := range t.candidates {
		switch {
		case !fit(c):
			continue
		case c.given:
		case c.named && named < 4:
			named++
		case !c.named && (len(picked) < 2 || samples == 0 && named == 0 && (t.refusal == "" || c.status == accepted)):
			samples++
		default:
			continue
		}
		picked = append(picked, c)
	}
	return picked
}

// wanted returns the values that are worth a try, of those with a status. After a
// refusal that is all of them at once, which costs fewer runs than one by one.
func (t *trial) wanted(with status) []*candidate {
	wanted := t.pick(func(c *candidate) bool { return c.status <= accepted })
	lacking := slices.ContainsFunc(wanted, func(c *candidate) bool { return c.status != accepted && !c.given && !c.named })
	if lacking && slices.ContainsFunc(t.candidates, func(c *candidate) bool { return c.status == refused }) {
		wanted = slices.Clone(t.candidates)
	}
	if t.empty != nil {
		wanted = append(wanted, t.empty)
	}
	return slices.DeleteFunc(wanted, func(c *candidate) bool { return c.status != with })
}

// ToValidate returns a probe for each value that should now be validated.
func (s *Sampler) ToValidate() (probes []Probe) {
	for _, t := range s.trials {
		for _, c := range t.wanted(untried) {
			probes = append(probes, s.create(c))
		}
	}
	return probes
}

// ToCreate returns a probe for each value with which an object should now be made.
func (s *Sampler) ToCreate() (probes []Probe) {
	for _, t := range s.trials {
		wanted := t.wanted(valid)
		if t.serverRefusals == 0 {
			// Each costs an object, and the best will probably do.
			best := append(t.usable(), t.empty)
			wanted = slices.DeleteFunc(wanted, func(c *candidate) bool { return !slices.Contains(best, c) })
		}
		for _, c := range wanted {
			if p := s.create(c); p.Steps[0].Equal(s.base) {
				c.status = accepted // the base probe has shown it
			} else {
				probes = append(probes, p)
			}
		}
	}
	return probes
}

func (s *Sampler) create(c *candidate) Probe {
	t := c.trial
	p := Probe{Title: fmt.Sprintf("%s: create with %s", t.Path, s.describe(t, c)), Attribute: t.Attribute, tries: c}
	p.Steps = []*block.Value{s.set(c.host, t, c, 1)}
	// An import cannot know that the user would write an empty value, and not none.
	if c != t.empty {
		p.Checks = Import
	}
	p.Shares = c.host == s.base && !t.Secret() && t.refusal == ""
	return s.finish(p)
}

// SkipValidation makes the values that are yet to be validated ready for ToCreate.
// An apply validates too, and a run of the CLI is saved.
func (s *Sampler) SkipValidation() {
	for _, t := range s.trials {
		for _, c := range t.wanted(untried) {
			c.status = valid
		}
	}
}

// Settle ends the search. From now on, only accepted values are used.
func (s *Sampler) Settle() {
	for _, t := range s.trials {
		for _, c := range append(slices.Clip(t.candidates), t.empty) {
			if c != nil && c.status == valid {
				c.status = untried
			}
		}
	}
}

// Validated records that a probe's value passed validation.
func (s *Sampler) Validated(p Probe) { p.tries.status = valid }

// Accepted records that an object was made with a probe's value.
func (s *Sampler) Accepted(p Probe) { p.tries.status = accepted }

// Fatal records that a probe's value brings the provider down.
func (s *Sampler) Fatal(p Probe) { p.tries.status = fatal }

// Refused records that a probe's value was refused, and learns from the message.
func (s *Sampler) Refused(p Probe, message string) {
	c := p.tries
	if c.status == valid {
		c.trial.serverRefusals++
	}
	filler := s.blamedFiller(p, message)
	if filler == nil {
		s.refuse(c, message)
		return
	}
	s.refuse(filler, message)
	if c.status = untried; !slices.ContainsFunc(filler.trial.candidates, func(other *candidate) bool { return other.status <= accepted }) {
		// Nothing is left with which to complete the object.
		c.status, c.trial.refusal = refused, cmp.Or(c.trial.refusal, message)
	}
}

func (s *Sampler) refuse(c *candidate, message string) {
	t := c.trial
	if c.given && c.host != c.origin {
		// It may be valid only beside the other values of its own block.
		c.host, c.status = c.origin, valid
		return
	}
	c.status, t.refusal = refused, cmp.Or(t.refusal, message)
	if s.guess && !t.Secret() && !t.identity && (!t.Required || t.Parent.Parent != nil || len(namedIn(message)) > 0) {
		s.addNamed(t, append(namedIn(message), boundsIn(t.Type, message)...))
	}
}

// blamedFiller returns the sample that was put in to complete an object, if the
// message is about its attribute and not about the one being tried.
func (s *Sampler) blamedFiller(p Probe, message string) *candidate {
	c, config := p.tries, p.Steps[0]
	mentions := func(t *trial) bool {
		return regexp.MustCompile(`\b` + regexp.QuoteMeta(t.Name) + `\b`).MatchString(message)
	}
	if c.trial.Nesting == block.Leaf && mentions(c.trial) {
		return nil
	}
	for _, t := range s.trials {
		if t == c.trial || t.Nesting != block.Leaf || t.Parent.Parent == nil || !mentions(t) {
			continue
		}
		for _, filler := range t.candidates {
			if !filler.given && filler.status != accepted && filler.build().Equal(config.Get(t.Attribute)) {
				return filler
			}
		}
	}
	return nil
}

// set returns the host with the attribute set to a value, or unset for nil. A
// write-only attribute's version goes with it.
func (s *Sampler) set(host *block.Value, t *trial, c *candidate, version int) *block.Value {
	var value, number *block.Value
	if c != nil {
		value, number = c.build(), block.Expr(strconv.Itoa(version))
	}
	fill := func(outer *block.Attribute) *block.Value {
		// An object that the user wrote is more likely to be valid than a sample.
		for _, other := range append(slices.Clip(s.others), s.base) {
			if given := other.Get(outer); given != nil && len(given.Items) > 0 {
				return given
			}
		}
		return s.objects(outer, 0)
	}
	config := host.With(t.Attribute, value, fill)
	if t.Version != nil && (number != nil || !t.Version.Required) {
		config = config.With(t.Version, number, fill)
	}
	return config
}

// A Gap is an attribute that was not fully probed.
type Gap struct{ Path, Reason string }

// Coverage returns the attributes that a value got through to, and the gaps.
func (s *Sampler) Coverage() (reached []string, gaps []Gap) {
	for _, t := range s.trials {
		values := 0
		for _, c := range append(slices.Clip(t.candidates), t.empty) {
			if c != nil && (c.status == accepted || c.status == fatal) && (c != t.empty || t.isFlag() || c.given) {
				values++
			}
		}
		advice := " Give a valid value in a subject_* block."
		switch {
		case values == 0 && t.refusal != "":
			gaps = append(gaps, Gap{t.Path, "No value was accepted." + advice + " The first refusal: " + t.refusal})
		case values == 0 && !t.free:
			gaps = append(gaps, Gap{t.Path, "The module gives no value, and none was guessed. Give one or two in further blocks of the type, named subject_*, or pass -sandbox."})
		case values == 0:
			gaps = append(gaps, Gap{t.Path, "No value was tried."})
		case values == 1 && !t.canUnset() && t.Nesting == block.Leaf:
			gaps = append(gaps, Gap{t.Path, "It was never changed, for want of a second value." + advice})
		default:
			reached = append(reached, t.Path)
			if t.Version != nil {
				reached = append(reached, t.Version.Path)
			}
		}
	}
	return reached, gaps
}
