// Package value reads and compares Terraform values.
//
// The zero [tftypes.Value] counts as null throughout. Nothing here fails on a
// value of another type than expected: it reads as empty.
package value

import (
	"math/big"
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Unknown returns an unknown value of no particular type.
func Unknown() tftypes.Value {
	return tftypes.NewValue(tftypes.DynamicPseudoType, tftypes.UnknownValue)
}

// Present reports whether v is neither null nor unknown.
func Present(v tftypes.Value) bool { return v.IsKnown() && !v.IsNull() }

// Field returns one entry of a map or object. It is unknown if that is.
func Field(v tftypes.Value, name string) tftypes.Value {
	if !v.IsKnown() {
		return Unknown()
	}
	return Fields(v)[name]
}

// Element returns one element of a list, or null if there is none.
func Element(list tftypes.Value, i int) tftypes.Value {
	if elements := Elements(list); i >= 0 && i < len(elements) {
		return elements[i]
	}
	return tftypes.Value{}
}

// Fields returns the entries of a map or object, or nil. The map is v's own:
// clone it before a change.
func Fields(v tftypes.Value) (fields map[string]tftypes.Value) {
	switch v.Type().(type) {
	case tftypes.Map, tftypes.Object:
		if Present(v) {
			_ = v.As(&fields)
		}
	}
	return fields
}

// Elements returns the elements of a list, set or tuple, or nil. The slice is
// v's own: clone it before a change.
func Elements(v tftypes.Value) (elements []tftypes.Value) {
	switch v.Type().(type) {
	case tftypes.List, tftypes.Set, tftypes.Tuple:
		if Present(v) {
			_ = v.As(&elements)
		}
	}
	return elements
}

// String returns the string in v, if it holds one.
func String(v tftypes.Value) (s string, ok bool) {
	ok = Present(v) && v.Type().Is(tftypes.String) && v.As(&s) == nil
	return s, ok
}

// Number returns the number in v, if it holds one.
func Number(v tftypes.Value) (n *big.Float, ok bool) {
	ok = Present(v) && v.Type().Is(tftypes.Number) && v.As(&n) == nil
	return n, ok
}

// IsSet reports whether v is of a set type.
func IsSet(v tftypes.Value) bool {
	_, ok := v.Type().(tftypes.Set)
	return ok
}

// IsEmptyCollection reports whether v is a list, set or map with nothing in it.
func IsEmptyCollection(v tftypes.Value) bool {
	_, isObject := v.Type().(tftypes.Object)
	return Present(v) && !isObject && (isSequence(v) || isMapping(v)) && len(Elements(v))+len(Fields(v)) == 0
}

// Equal reports whether a and b are wholly known and the same, as the core
// sees it. Unlike [tftypes.Value.Equal] it takes time linear in the size of a list.
func Equal(a, b tftypes.Value) bool {
	if !Present(a) || !Present(b) {
		return a.IsNull() && b.IsNull()
	}
	return Alike(a, b, func(_ Step, a, b tftypes.Value) bool { return Equal(a, b) })
}

// Identical is [Equal] as the framework sees it, for which numbers that print
// alike may still differ in their last bits, a tuple is not a list, and one
// unknown value is like another.
func Identical(a, b tftypes.Value) bool {
	return identical(a, b) && (!Present(a) || a.Type().Equal(b.Type()))
}

func identical(a, b tftypes.Value) bool {
	if x, ok := Number(a); ok {
		y, ok := Number(b)
		return ok && x.Cmp(y) == 0
	}
	if !Present(a) || !Present(b) {
		return a.IsNull() == b.IsNull() && a.IsKnown() == b.IsKnown()
	}
	return Alike(a, b, func(_ Step, a, b tftypes.Value) bool { return identical(a, b) })
}

// Shared reports whether two objects are one in memory, and so equal at no cost.
func Shared(a, b tftypes.Value) bool {
	return reflect.ValueOf(Fields(a)).UnsafePointer() == reflect.ValueOf(Fields(b)).UnsafePointer()
}

// A Step leads from a value to one of its parts, by name or else by position.
type Step struct {
	Name  string
	Index int
}

// Alike compares the top level of two present values, and leaves their parts to
// the function. A tuple compares as a list and an object as a map, because a
// dynamic attribute may hold either.
func Alike(a, b tftypes.Value, parts func(at Step, a, b tftypes.Value) bool) bool {
	switch a.Type().(type) {
	case tftypes.Map, tftypes.Object:
		x, y := Fields(a), Fields(b)
		if y == nil && !isMapping(b) || len(x) != len(y) {
			return false
		}
		for name, part := range x {
			if other, ok := y[name]; !ok || !parts(Step{Name: name}, part, other) {
				return false
			}
		}
		return true
	case tftypes.List, tftypes.Set, tftypes.Tuple:
		x, y := Elements(a), Elements(b)
		if y == nil && !isSequence(b) || len(x) != len(y) {
			return false
		}
		return pairOff(x, y, IsSet(a) || IsSet(b), parts)
	}
	if x, ok := String(a); ok {
		y, ok := String(b)
		return ok && x == y
	}
	if x, ok := Number(a); ok {
		y, ok := Number(b)
		return ok && sameNumber(x, y)
	}
	return a.Equal(b)
}

func pairOff(x, y []tftypes.Value, anyOrder bool, parts func(Step, tftypes.Value, tftypes.Value) bool) bool {
	if anyOrder {
		return !slices.Contains(Pair(x, y, func(i, j int) bool { return parts(Step{Index: i}, x[i], y[j]) }), Unpaired)
	}
	for i, part := range x {
		if !parts(Step{Index: i}, part, y[i]) {
			return false
		}
	}
	return true
}

// sameNumber follows the core, for which the 0.1 that it parsed at 512 bits
// equals the 0.1 of a float64: both print alike.
func sameNumber(x, y *big.Float) bool {
	if x.Cmp(y) == 0 {
		return true
	}
	fx, _ := x.Float64()
	fy, _ := y.Float64()
	return fx == fy && !x.IsInt() && x.Text('g', -1) == y.Text('g', -1)
}

func isMapping(v tftypes.Value) bool {
	switch v.Type().(type) {
	case tftypes.Map, tftypes.Object:
		return true
	}
	return false
}

func isSequence(v tftypes.Value) bool {
	switch v.Type().(type) {
	case tftypes.List, tftypes.Set, tftypes.Tuple:
		return true
	}
	return false
}
