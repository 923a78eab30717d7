package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/equivalence"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
)

type attribute = schematree.Attribute

// Compiled is a schema with its rules bound. It never changes.
type Compiled struct {
	align.Schema
	Bindings []*Binding

	hasRules       bool                        // The schema itself declares some, so the type keeps a record.
	anchored       map[*attribute][]*Binding   // by the object in which they run
	leadTo         map[*attribute][]*attribute // an object's attributes with such objects in them
	keyed          map[*attribute]bool         // the attributes that are or hold a list or set with an identity
	claims         map[*attribute][]claim
	unsent         map[*attribute]bool // the attributes that the API is never sent
	askedAgain     map[*attribute]bool // those whose plan modifiers ask for a replacement only through the engine
	keptByKey      map[*attribute]bool // those with UseStateForUnknown in a keyed list or set
	mayBeOmitted   map[*attribute]bool // those that hold an attribute which the API does not answer
	computedInSets bool                // A keyed set holds a Computed attribute.
}

// A Binding is a rule and the declaration that it came from.
type Binding struct {
	rule.Rule
	name string
	on   *attribute
}

func (b *Binding) String() string { return b.name + " on " + b.on.String() }

type claim struct {
	rule.Claim
	by *Binding
}

// Compile binds the rules in s, and returns a copy of s without them. The errors
// are the author's mistakes.
func Compile(ctx context.Context, s schema.Schema, everywhere []rule.Declaration) (*Compiled, schema.Schema, []error) {
	root, stripped, problems := schematree.Compile(s)
	c := &Compiled{
		anchored: map[*attribute][]*Binding{}, leadTo: map[*attribute][]*attribute{},
		keyed: map[*attribute]bool{}, claims: map[*attribute][]claim{}, unsent: map[*attribute]bool{},
		askedAgain: map[*attribute]bool{}, keptByKey: map[*attribute]bool{}, mayBeOmitted: map[*attribute]bool{},
	}
	report := func(d rule.Declaration, a *attribute, err error) {
		if err != nil {
			problems = append(problems, fmt.Errorf("%s on %s %w", d.Name, a, err))
		}
	}

	terms := map[*attribute]equivalence.Terms{}
	root.Each(func(a *attribute) {
		if a.Timeouts() {
			c.unsent[a] = true
		}
		for _, d := range rule.On(a) {
			c.hasRules = true
			if d.Unsent {
				c.unsent[a] = true
			}
			report(d, a, addTerms(ctx, terms, d, a))
		}
		for _, d := range everywhere {
			_ = addTerms(ctx, terms, d, a) // An error says that it does not suit.
		}
	})
	c.Schema = align.Schema{Root: root, Relations: equivalence.Build(ctx, root, terms)}

	root.Each(func(a *attribute) {
		if identified(c.Relations[a]) {
			c.noteKeyed(a)
		}
		for _, d := range rule.On(a) {
			report(d, a, c.bind(ctx, d, a))
		}
	})
	// Only now are all the claims known, whatever the order of the attributes.
	for _, b := range c.Bindings {
		if err := c.surroundings(b); err != nil {
			problems = append(problems, fmt.Errorf("%s %w", b, err))
		}
	}
	if c.hasRules {
		root.Each(func(a *attribute) {
			if err := c.bindModifiers(ctx, a); err != nil {
				problems = append(problems, err)
			}
		})
	}
	return c, stripped, problems
}

func identified(r *equivalence.Relation) bool { return r.Keys != nil || r.ByPosition }

func addTerms(ctx context.Context, all map[*attribute]equivalence.Terms, d rule.Declaration, a *attribute) error {
	if d.Invalid != nil || d.Terms == nil {
		return d.Invalid
	}
	more, err := d.Terms(ctx, a)
	if err != nil {
		return err
	}
	if had := all[a]; (had.Keys != nil || had.ByPosition) && (more.Keys != nil || more.ByPosition) {
		return errors.New("is declared twice, or beside another way to tell the elements apart: keep one KeyedBy with all the names, or ByPosition")
	}
	all[a] = all[a].And(more)
	return nil
}

func (c *Compiled) noteKeyed(a *attribute) {
	c.computedInSets = c.computedInSets || a.Nesting == schematree.Set && a.Holds(func(inner *attribute) bool { return inner.Computed })
	for ; a != nil; a = a.Parent {
		c.keyed[a] = true
	}
}

func (c *Compiled) bind(ctx context.Context, d rule.Declaration, a *attribute) error {
	if d.Invalid != nil || d.Bind == nil {
		return nil
	}
	rules, err := d.Bind(ctx, a)
	for _, r := range rules {
		if err == nil {
			err = c.add(&Binding{r, d.Name, a})
		}
	}
	return err
}

func (c *Compiled) add(b *Binding) error {
	// The rule runs in the innermost object from which all its attributes can be reached.
	anchor := b.Subject.Parent
	for _, mine := range b.Claims {
		if err := c.refusal(b, mine); err != nil {
			return err
		}
		for !mine.Within(anchor) {
			anchor = anchor.Parent
		}
	}
	for _, mine := range b.Claims {
		c.claims[mine.Attribute] = append(c.claims[mine.Attribute], claim{mine, b})
		if mine.Unanswered {
			c.Relations.MarkUnanswered(mine.Attribute)
		}
		for outer := mine.Parent; outer.Parent != nil && (mine.Unanswered || mine.WriteOnly); outer = outer.Parent {
			c.mayBeOmitted[outer] = true
		}
	}
	c.Bindings, c.anchored[anchor] = append(c.Bindings, b), append(c.anchored[anchor], b)
	for a := anchor; a.Parent != nil && !slices.Contains(c.leadTo[a.Parent], a); a = a.Parent {
		c.leadTo[a.Parent] = append(c.leadTo[a.Parent], a)
	}
	return nil
}

// refusal says why a claim cannot be granted, if it cannot.
func (c *Compiled) refusal(b *Binding, mine rule.Claim) error {
	if slices.Contains(c.Relations[mine.Parent].Keys, mine.Name) && b.on != mine.Parent {
		return fmt.Errorf("sets %s, which is the key of its element: key the elements by an attribute that the API returns as it was sent", mine.Attribute)
	}
	for _, rival := range c.claims[mine.Attribute] {
		if mine.Kind == rule.Own && rival.Kind == rule.Own && (mine.Group == "" || mine.Group != rival.Group) {
			return fmt.Errorf("sets %s, as the rule on %s does (%s): keep one of the two%s", mine.Attribute, rival.by.on, rival.by.name, sameOptions(mine, rival))
		}
	}
	return nil
}

func sameOptions(mine rule.Claim, rival claim) string {
	if mine.Group != "" && rival.Group != "" {
		return fmt.Sprintf(", or make them agree, since one has it as %s and the other as %s", mine.Group, rival.Group)
	}
	return ""
}

// owner returns a rule that owns the attribute, or nil.
func (c *Compiled) owner(a *attribute) *Binding {
	for _, claim := range c.claims[a] {
		if claim.Kind == rule.Own {
			return claim.by
		}
	}
	return nil
}

// surroundings checks that the engine can find the prior values of a rule's
// attributes, and that no rule further out overwrites them.
func (c *Compiled) surroundings(b *Binding) error {
	for _, mine := range b.Claims {
		for outer := mine.Parent; outer != nil; outer = outer.Parent {
			// A rule that sets a whole collection also sets its keys, and one that only
			// overrules a Computed value can do so inside another's.
			harmless := b.on == mine.Parent || mine.Kind == rule.Overrule && !mine.Configurable()
			if rival := c.owner(outer); rival != nil && !harmless {
				return fmt.Errorf("is inside %s, which the rule on %s sets as a whole (%s): keep one of the two", outer, rival.on, rival.name)
			}
			if sequence := outer.Nesting == schematree.List || outer.Nesting == schematree.Set; sequence && !identified(c.Relations[outer]) {
				return unidentified(outer)
			}
		}
	}
	return nil
}

func unidentified(outer *attribute) error {
	ways := "or make it a list, and add planmodifiers.ByPosition()"
	if outer.Nesting == schematree.List {
		ways = "or add planmodifiers.ByPosition() if they keep their places, as in a block with one element"
	}
	return fmt.Errorf(`is inside %s, whose elements have no identity, so one could be given another's value: `+
		`add planmodifiers.KeyedBy("name") to the PlanModifiers of %[1]s, naming the attributes that tell them apart; %s; `+
		`or make it a nested map, which needs neither`, outer, ways)
}
