package engine

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

type nesting int

const (
	flat nesting = iota // no attributes inside
	single
	inList
	inSet
	inMap
)

// An Attribute is an attribute or block of a compiled schema. The resource
// itself is the one without a parent.
type Attribute struct {
	Name                         string
	Type                         attr.Type
	Required, Optional, Computed bool
	WriteOnly, HasDefault, Block bool
	Sensitive                    bool // itself, or through an attribute around it

	parent   *Attribute
	nesting  nesting
	children []*Attribute // by name
	ruled    []*Attribute // those with a declaration on or in them; write-only ones last, to have the last word on what they supersede
	keys     []*Attribute // the children that identify an element

	modifiers    reflect.Value // the author's own: a []planmodifier.String or the like
	declarations []Declaration
	bound        bool
	problems     []error
	rule         Rule
	owner        *Attribute // where the rule that writes this attribute is declared
}

// String gives the attribute's place in the schema, such as users.password.
func (a *Attribute) String() string {
	if a.parent == nil || a.parent.parent == nil {
		return a.Name
	}
	return a.parent.String() + "." + a.Name
}

// Configurable reports whether a user can set the attribute.
func (a *Attribute) Configurable() bool { return a.Required || a.Optional || a.Block }

// HasModifiers reports whether the author gave it plan modifiers that are not rules.
func (a *Attribute) HasModifiers() bool { return a.modifiers.IsValid() && a.modifiers.Len() > 0 }

// Children returns the attributes nested in a.
func (a *Attribute) Children() []*Attribute { return a.children }

// Holds reports whether any attribute nested in a, at any depth, passes the test.
func (a *Attribute) Holds(test func(*Attribute) bool) bool {
	return slices.ContainsFunc(a.children, func(c *Attribute) bool { return test(c) || c.Holds(test) })
}

// Secret reports whether any part of the attribute's value must not be shown.
func (a *Attribute) Secret() bool {
	return a.Sensitive || a.WriteOnly || a.Holds((*Attribute).Secret)
}

// Child returns the attribute of that name nested in a, or nil.
func (a *Attribute) Child(name string) *Attribute {
	i, ok := slices.BinarySearchFunc(a.children, &Attribute{Name: name}, byName)
	if !ok {
		return nil
	}
	return a.children[i]
}

// Sibling returns the attribute of that name beside a, or a itself.
func (a *Attribute) Sibling(name string) (*Attribute, error) {
	s := a.parent.Child(name)
	if s == nil || s.Block {
		return nil, fmt.Errorf("names %q, but there is no such attribute beside it: give the name of a sibling", name)
	}
	return s, nil
}

// Rule returns the rule on a, or nil.
func (a *Attribute) Rule(ctx context.Context) Rule {
	a.bind(ctx)
	return a.rule
}

// Claim makes the rule being bound on a the only one that writes the attributes.
func (a *Attribute) Claim(attributes ...*Attribute) error {
	for _, c := range attributes {
		switch {
		case c.owner != nil:
			return fmt.Errorf("sets %s, as the rule on %s does: keep one of the two", c, c.owner)
		case slices.Contains(c.parent.keys, c):
			return fmt.Errorf("sets %s, which is the key of its element: key the elements by an attribute that the API returns as it was sent", c)
		}
		c.owner = a
	}
	return nil
}

// KeyBy makes the named attributes the identity of each element of a.
func (a *Attribute) KeyBy(ctx context.Context, names []string) error {
	if a.nesting != inList && a.nesting != inSet {
		return errors.New("needs a nested list or set: move it to one, or remove it")
	}
	if a.keys != nil {
		return errors.New("is declared twice: give all the names to one KeyedBy")
	}
	for _, name := range names {
		key := a.Child(name)
		if key == nil {
			return fmt.Errorf("names %q, which the elements do not have: name one of their attributes", name)
		}
		switch t := key.Type.TerraformType(ctx); {
		case !t.Is(tftypes.String) && !t.Is(tftypes.Number) && !t.Is(tftypes.Bool):
			return fmt.Errorf("names %q, which is not a string, number or bool: choose another key", name)
		case key.WriteOnly || key.Sensitive && !a.Sensitive:
			return fmt.Errorf("names %q, which is secret: choose another key", name)
		case key.Computed && a.Configurable():
			return fmt.Errorf("names %q, which is Computed and so may be missing from the configuration: choose a key that the user sets", name)
		}
		a.keys = append(a.keys, key)
	}
	return nil
}
