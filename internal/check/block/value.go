package block

import (
	"maps"
	"slices"
)

// A Value is what a configuration gives an attribute. It is an expression, or the
// Items of a nested attribute or block, or the Fields of one such item or of the
// resource. A nil Value is unset. Values are shared, so none is ever changed.
type Value struct {
	Expr string
	// Verbatim says that Expr is whole blocks, such as dynamic ones, and not the
	// right side of an argument.
	Verbatim bool
	// Given says that the user wrote Expr.
	Given bool
	// Unique says that Expr depends on var.unique.
	Unique bool

	Items []*Value // a single nested object has one
	Keys  []string // the expression for the key of each item, in a map

	Fields map[string]*Value
}

// Expr returns the value of an expression.
func Expr(text string) *Value { return &Value{Expr: text} }

// Get returns the attribute's value in a resource. In a list, a set or a map it
// follows the first item.
func (v *Value) Get(a *Attribute) *Value {
	if item := v.holder(a); item != nil {
		return item.Fields[a.Name]
	}
	return nil
}

// Holds reports whether the resource has the object to which the attribute belongs.
func (v *Value) Holds(a *Attribute) bool { return v.holder(a) != nil }

func (v *Value) holder(a *Attribute) *Value {
	if a.Parent.Parent == nil {
		return v
	}
	if outer := v.Get(a.Parent); outer != nil && len(outer.Items) > 0 {
		return outer.Items[0]
	}
	return nil
}

// With returns the resource with another value for the attribute. If an object
// on the way there is missing, fill supplies the value that holds it.
func (v *Value) With(a *Attribute, value *Value, fill func(*Attribute) *Value) *Value {
	if a.Parent.Parent == nil {
		return v.WithField(a.Name, value)
	}
	outer := v.Get(a.Parent)
	if outer == nil || len(outer.Items) == 0 {
		outer = fill(a.Parent)
	}
	items := slices.Clone(outer.Items)
	items[0] = items[0].WithField(a.Name, value)
	return v.With(a.Parent, &Value{Items: items, Keys: outer.Keys}, fill)
}

// WithField returns the object with one field set or, for nil, removed.
func (v *Value) WithField(name string, value *Value) *Value {
	fields := map[string]*Value{}
	maps.Copy(fields, v.Fields)
	fields[name] = value
	if value == nil {
		delete(fields, name)
	}
	return &Value{Fields: fields}
}

// Equal reports whether two values are written alike.
func (v *Value) Equal(other *Value) bool {
	if v == nil || other == nil || v == other {
		return v == other
	}
	return v.Expr == other.Expr && slices.Equal(v.Keys, other.Keys) &&
		slices.EqualFunc(v.Items, other.Items, (*Value).Equal) && maps.EqualFunc(v.Fields, other.Fields, (*Value).Equal)
}

// Any reports whether the value, or any inside it, passes the test.
func (v *Value) Any(test func(*Value) bool) bool {
	if v == nil {
		return false
	}
	for _, field := range v.Fields {
		if field.Any(test) {
			return true
		}
	}
	return test(v) || slices.ContainsFunc(v.Items, func(item *Value) bool { return item.Any(test) })
}

// UsesUnique reports whether any part of the value depends on var.unique.
func (v *Value) UsesUnique() bool { return v.Any(func(v *Value) bool { return v.Unique }) }

// IsEmpty reports whether the value is written as its type's empty or zero value.
func (v *Value) IsEmpty() bool {
	if v == nil {
		return false
	}
	if v.Expr != "" {
		return slices.Contains([]string{`""`, "0", "false", "[]", "{}"}, v.Expr)
	}
	return len(v.Items) == 0 || len(v.Items) == 1 && len(v.Items[0].Fields) == 0
}
