package engine

import (
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/digest"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// A stage picks one of a rule's steps.
type stage struct {
	step   func(*rule.Rule) rule.Step
	costly bool // A rule's step may take long.
}

var (
	suppress  = stage{step: func(r *rule.Rule) rule.Step { return r.Suppress }}
	decide    = stage{step: func(r *rule.Rule) rule.Step { return r.Decide }, costly: true}
	propose   = stage{step: func(r *rule.Rule) rule.Step { return r.Propose }}
	widen     = stage{step: func(r *rule.Rule) rule.Step { return r.Widen }}
	offer     = stage{step: func(r *rule.Rule) rule.Step { return r.Offer }}
	send      = stage{step: func(r *rule.Rule) rule.Step { return r.Send }}
	applied   = stage{step: func(r *rule.Rule) rule.Step { return r.Applied }, costly: true}
	failed    = stage{step: func(r *rule.Rule) rule.Step { return r.Failed }, costly: true}
	refreshed = stage{step: func(r *rule.Rule) rule.Step { return r.Refreshed }}
	stored    = stage{step: func(r *rule.Rule) rule.Step { return r.Stored }}
)

// A site is a rule in one of the objects where it runs, and the rule's snapshot.
type site struct {
	*Binding
	object *align.Object
	call   *call
}

// A result is a step's outcome, not yet committed.
type result struct {
	*site
	rule.Outcome
}

// sites visits every rule in every object of the tree.
func (c *call) sites(o *align.Object, visit func(site)) {
	if !o.Present() {
		return
	}
	for _, b := range c.anchored[o.Of] {
		visit(site{b, o, c})
	}
	for _, a := range c.leadTo[o.Of] {
		for _, inner := range o.Objects(a) {
			c.sites(inner, visit)
		}
	}
}

// run takes the value being edited through one stage of rules. It reports whether
// that changed the value.
func (c *call) run(st stage) (results []result, edited bool) {
	results = c.collect(c.tree, st)
	return results, c.commit(results)
}

// collect runs the steps. Nothing changes meanwhile, so all see one snapshot.
func (c *call) collect(tree *align.Object, st stage) (results []result) {
	if !slices.ContainsFunc(c.Bindings, func(b *Binding) bool { return st.step(&b.Rule) != nil }) {
		return nil
	}
	var slow []func()
	current := new(site)
	c.sites(tree, func(s site) {
		step := st.step(&s.Rule)
		if step == nil {
			return
		}
		*current = s
		if in, i := current.input(), len(results); st.costly && s.Costly {
			results = append(results, result{site: current})
			slow = append(slow, later(&results, i, step, in))
		} else if out := current.try(step, in); !empty(out) {
			results = append(results, result{current, out})
		} else {
			return // Nothing refers to the site, so it can be used again.
		}
		current = new(site)
	})

	var workers sync.WaitGroup
	for worker := range min(digest.AtOnce, len(slow)) {
		workers.Go(func() {
			for i := worker; i < len(slow); i += digest.AtOnce {
				slow[i]()
			}
		})
	}
	workers.Wait()
	return results
}

func later(results *[]result, i int, step rule.Step, in rule.Input) func() {
	return func() { (*results)[i].Outcome = (*results)[i].try(step, in) }
}

func empty(o rule.Outcome) bool {
	return len(o.Writes)+len(o.Replace)+len(o.Diagnostics) == 0 && o.Entry == nil && !o.Update && !o.ForDefault && !o.Doubt && o.Follows == nil
}

// try turns a panic in a function that the author gave to a rule into an error.
func (s *site) try(step rule.Step, in rule.Input) (out rule.Outcome) {
	defer func() {
		if recover() == nil {
			return
		}
		s.call.logPanic(s.on.String())
		out.Mistake(s.on, "A function given to the rule on %s panicked. TF_LOG=ERROR shows where.", s.on)
		if !in.Answer.IsNull() && s.Subject.Sensitive && s.claimed(s.Subject) != nil {
			out.Set(s.Subject, in.Prior) // The answer may be a mask.
		}
	}()
	return step(s.call.ctx, in)
}

func (s *site) input() rule.Input {
	c, place := s.call, s.object.Place(s.Subject)
	in := rule.Input{Values: s.values(place), Siblings: s, Updating: c.updating, Pinned: c.pinned, Now: c.now, Provider: c.provider, SentAll: c.tookPlan && !c.tookChanges}
	if len(c.record.Entries)+len(c.marked)+len(c.shown) > 0 {
		if address, ok := place.Stored(); ok {
			in.Entry, in.Marked = c.record.Entries[address+s.EntryName].Resolved(s.Flag), c.marked[address]
			in.Shown = c.shown[address]
		}
	}
	if s.Inherits != "" {
		in.Inherited = c.inherited[s.Inherits]
	}
	if len(c.asked) > 0 && s.Subject.WriteOnly {
		in.Asked = c.asked[place.ExactPath().String()]
	}
	in.Origin = rule.History{
		Creating: c.prior.IsNull(), Absent: s.object.New, Reading: c.reading, Damaged: c.damaged, Later: c.addedLater(s.Binding),
		Record: c.record, Entry: in.Entry,
	}.Origin()
	return in
}

// Of implements [rule.Snapshot].
func (s *site) Of(a *attribute) rule.Values { return s.values(s.object.Place(a)) }

// Address implements [rule.Snapshot].
func (s *site) Address(a *attribute) string { return s.object.Place(a).Address() }

func (s *site) values(p align.Place) rule.Values {
	v := rule.Values{
		Attribute: p.Attribute, Relation: s.call.Relations[p.Attribute],
		Config: p.Config, Prior: p.Prior, Plan: p.Plan, Added: p.Added, Shifted: p.In.Shifted, Positional: p.In.Positional,
	}
	if !p.In.Planning() {
		v.Answer = p.Value
	}
	return v
}

func (b *Binding) claimed(a *attribute) *rule.Claim {
	for i := range b.Claims {
		if b.Claims[i].Attribute == a {
			return &b.Claims[i]
		}
	}
	return nil
}

// A spot identifies an occurrence of an attribute, from whichever object it was looked up.
type spot struct {
	element *align.Object
	*attribute
}

func spotOf(p align.Place) spot {
	o := p.In
	for o.Parent != nil && o.Of.Nesting == schematree.Single {
		o = o.Parent
	}
	return spot{o, p.Attribute}
}

// A bid is one of several rules' writes to an attribute.
type bid struct {
	place align.Place
	value tftypes.Value
	rank  int
}

// commit makes the outcomes of a stage take effect, and reports whether the value changed.
func (c *call) commit(results []result) bool {
	for _, r := range results { // Paths into a set spell its elements, so these come before any write.
		c.note(r)
	}
	contested := map[spot]bid{}
	for _, r := range results {
		for _, w := range r.Writes {
			claim, place := r.claimed(w.To), r.object.Place(w.To)
			switch {
			case claim == nil:
				c.diags.AddError("Rule Wrote Without a Claim", "This is a bug in providerkit: "+r.String()+" wrote "+w.To.String()+". Please report it.")
			case len(c.claims[w.To]) == 1:
				place.Set(w.Value)
			default:
				mine := bid{place, w.Value, rank(claim.Kind, place.Prior, w.Value)}
				if mine.rank > contested[spotOf(place)].rank {
					contested[spotOf(place)] = mine
				}
			}
		}
	}
	for _, winner := range contested {
		winner.place.Set(winner.value)
	}
	return c.tree.Settle()
}

// rank orders the writes to one attribute, as [rule.ClaimKind] describes.
func rank(kind rule.ClaimKind, prior, written tftypes.Value) int {
	base := 4 * int(kind)
	switch {
	case !written.IsKnown():
		return base + 4
	case value.Equal(prior, written):
		return base + 1
	case written.IsNull():
		return base + 3
	}
	return base + 2
}

// note commits the parts of an outcome that leave the value alone.
func (c *call) note(r result) {
	for _, d := range r.Diagnostics {
		c.diags.Append(diag.WithPath(r.object.Place(d.About).Path(), d.Diagnostic))
	}
	if r.Entry == nil {
		return
	}
	if address, ok := r.object.Place(r.Subject).Stored(); ok {
		c.setEntry(address+r.EntryName, *r.Entry)
	}
}
