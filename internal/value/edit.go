package value

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Part returns the part of v that a step leads to, or null.
func Part(v tftypes.Value, at Step) tftypes.Value {
	if isSequence(v) {
		return Element(v, at.Index)
	}
	return Field(v, at.Name)
}

// EditParts returns v with each entry or element replaced by what edit makes of
// it. A null or unknown result need not have a type. A value with no parts is
// returned as it is, and so is one whose type cannot hold the new parts.
func EditParts(v tftypes.Value, edit func(at Step, part tftypes.Value) tftypes.Value) tftypes.Value {
	if fields := Fields(v); len(fields) > 0 {
		edited := make(map[string]tftypes.Value, len(fields))
		for name, part := range fields {
			edited[name] = Typed(part.Type(), edit(Step{Name: name}, part))
		}
		return Rebuild(v, edited)
	}
	if elements := Elements(v); len(elements) > 0 {
		edited := make([]tftypes.Value, len(elements))
		for i, part := range elements {
			edited[i] = Typed(part.Type(), edit(Step{Index: i}, part))
		}
		return Rebuild(v, edited)
	}
	return v
}

// Rebuild returns a value of v's type with other parts, or v if that type cannot
// hold them, which happens only inside dynamic values.
func Rebuild[P map[string]tftypes.Value | []tftypes.Value](v tftypes.Value, parts P) (rebuilt tftypes.Value) {
	// NewValue panics where ValidateValue would fail, and checking first doubles the cost.
	defer func() {
		if recover() != nil {
			rebuilt = v
		}
	}()
	return tftypes.NewValue(v.Type(), parts)
}

// Typed gives a null or unknown v the type t.
func Typed(t tftypes.Type, v tftypes.Value) tftypes.Value {
	switch {
	case !v.IsKnown():
		return tftypes.NewValue(t, tftypes.UnknownValue)
	case v.IsNull():
		return tftypes.NewValue(t, nil)
	}
	return v
}

// WithoutUnknowns returns v with null in place of each unknown value.
func WithoutUnknowns(v tftypes.Value) tftypes.Value {
	switch {
	case !v.IsKnown():
		return tftypes.NewValue(v.Type(), nil)
	case v.IsFullyKnown():
		return v
	}
	return EditParts(v, func(_ Step, part tftypes.Value) tftypes.Value { return WithoutUnknowns(part) })
}

// Project returns v as a t, which is v's type less some attributes of its objects.
func Project(v tftypes.Value, t tftypes.Type) tftypes.Value {
	if !Present(v) {
		return Typed(t, v)
	}
	var element tftypes.Type
	switch t := t.(type) {
	case tftypes.Object:
		fields := make(map[string]tftypes.Value, len(t.AttributeTypes))
		for name, fieldType := range t.AttributeTypes {
			fields[name] = Project(Field(v, name), fieldType)
		}
		return tftypes.NewValue(t, fields)
	case tftypes.Map:
		entries := map[string]tftypes.Value{}
		for key, entry := range Fields(v) {
			entries[key] = Project(entry, t.ElementType)
		}
		return tftypes.NewValue(t, entries)
	case tftypes.List:
		element = t.ElementType
	case tftypes.Set:
		element = t.ElementType
	default:
		return v
	}
	elements, seen := []tftypes.Value{}, map[string]bool{}
	for _, e := range Elements(v) {
		e = Project(e, element)
		if IsSet(v) { // Elements that differed only in what was left out are now one.
			text := Show(e)
			if seen[text] {
				continue
			}
			seen[text] = true
		}
		elements = append(elements, e)
	}
	return tftypes.NewValue(t, elements)
}

// HoldsStrings reports whether a value of type t can hold a string.
func HoldsStrings(t tftypes.Type) bool {
	switch t := t.(type) {
	case tftypes.List:
		return HoldsStrings(t.ElementType)
	case tftypes.Set:
		return HoldsStrings(t.ElementType)
	case tftypes.Map:
		return HoldsStrings(t.ElementType)
	}
	return !t.Is(tftypes.Number) && !t.Is(tftypes.Bool)
}

// Rebase makes in base the edits that turn from into to. The three are versions of one
// value. A set is taken whole, since its elements cannot be lined up.
func Rebase(base, from, to tftypes.Value) tftypes.Value {
	switch {
	case Identical(from, to):
		return base
	case IsSet(to) || !sameShape(from, to) || !sameShape(base, to):
		return to
	}
	return EditParts(to, func(at Step, part tftypes.Value) tftypes.Value { return Rebase(Part(base, at), Part(from, at), part) })
}

func sameShape(a, b tftypes.Value) bool {
	return Present(a) && Present(b) && Alike(a, b, func(Step, tftypes.Value, tftypes.Value) bool { return true })
}
