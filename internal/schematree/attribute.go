// Package schematree is a resource's schema in one shape, where the framework has
// twenty types. A tree never changes once [Compile] has returned it.
package schematree

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Nesting says how an attribute holds other attributes.
type Nesting int

// The kinds of nesting.
const (
	Flat Nesting = iota // It holds none, though its value may be a collection.
	Single
	List
	Set
	Map
)

// An Attribute is an attribute or a block. The resource itself is the one with no parent.
type Attribute struct {
	Name                         string
	Type                         attr.Type
	Required, Optional, Computed bool
	WriteOnly, Block             bool
	Sensitive                    bool // itself, or through an attribute around it
	Nesting                      Nesting
	Parent                       *Attribute
	Children                     []*Attribute // sorted by name

	// Declared has the rules in its PlanModifiers, and Modifiers the rest: a
	// []planmodifier.String or the like, which is not valid if there are none.
	Declared  []Declaration
	Modifiers reflect.Value

	onElement reflect.Value  // the plan modifiers of its NestedObject
	fallback  reflect.Value  // its Default
	schema    *schema.Schema // only in the root
}

// A Declaration is a rule as an author wrote it.
type Declaration interface {
	// ProviderkitRule returns the rule's name. Without one, it is left in the schema.
	ProviderkitRule() string
}

// String gives the attribute's place in the schema, such as users.password.
func (a *Attribute) String() string {
	if a.Parent == nil || a.Parent.Parent == nil {
		return a.Name
	}
	return a.Parent.String() + "." + a.Name
}

// Configurable reports whether a user can set the attribute.
func (a *Attribute) Configurable() bool { return a.Required || a.Optional || a.Block }

// HasDefault reports whether the schema gives the attribute a Default.
func (a *Attribute) HasDefault() bool { return a.fallback.IsValid() }

// HasModifiers reports whether the author gave it plan modifiers that are not rules.
func (a *Attribute) HasModifiers() bool { return a.Modifiers.IsValid() && a.Modifiers.Len() > 0 }

// ProviderChooses reports whether the provider chooses the value when the user sets none.
func (a *Attribute) ProviderChooses() bool { return a.Computed && !a.HasDefault() }

// Timeouts reports whether a is the attribute or block of terraform-plugin-framework-timeouts.
// It goes by the type, since some APIs have a field of that name.
func (a *Attribute) Timeouts() bool {
	_, is := a.Type.(timeouts.Type)
	return is
}

// Secret reports whether any part of the attribute's value must not be shown.
func (a *Attribute) Secret() bool {
	return a.Sensitive || a.WriteOnly || a.Holds((*Attribute).Secret)
}

// Holds reports whether any attribute nested in a, at any depth, passes the test.
func (a *Attribute) Holds(test func(*Attribute) bool) bool {
	return slices.ContainsFunc(a.Children, func(c *Attribute) bool { return test(c) || c.Holds(test) })
}

// Within reports whether a is nested in outer, at any depth.
func (a *Attribute) Within(outer *Attribute) bool {
	return a.Parent != nil && (a.Parent == outer || a.Parent.Within(outer))
}

// Each calls visit for every attribute nested in a, outermost first.
func (a *Attribute) Each(visit func(*Attribute)) {
	for _, c := range a.Children {
		visit(c)
		c.Each(visit)
	}
}

// Child returns the attribute of that name directly inside a, or nil.
func (a *Attribute) Child(name string) *Attribute {
	i, ok := slices.BinarySearchFunc(a.Children, name, func(c *Attribute, name string) int { return strings.Compare(c.Name, name) })
	if !ok {
		return nil
	}
	return a.Children[i]
}

// Declares reports whether the rule of that name is declared on a.
func (a *Attribute) Declares(rule string) bool {
	return slices.ContainsFunc(a.Declared, func(d Declaration) bool { return d.ProviderkitRule() == rule })
}

// Default returns the value of the attribute's Default, or null.
func (a *Attribute) Default(ctx context.Context) tftypes.Value {
	if !a.HasDefault() {
		return tftypes.Value{}
	}
	// The twelve kinds of Default differ only in their types: defaults.String has DefaultString.
	method := a.fallback.MethodByName("Default" + a.fallback.Type().Name())
	if !method.IsValid() {
		return tftypes.Value{}
	}
	resp := reflect.New(method.Type().In(2).Elem())
	method.Call([]reflect.Value{reflect.ValueOf(ctx), reflect.Zero(method.Type().In(1)), resp})
	planned, _ := reflect.TypeAssert[attr.Value](resp.Elem().FieldByName("PlanValue"))
	raw, _ := planned.ToTerraformValue(ctx) // The framework reports a Default that fails.
	return raw
}
