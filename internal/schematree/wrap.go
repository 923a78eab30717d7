package schematree

import (
	"maps"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
)

// A Wrapper puts other plan modifiers in the place of the author's.
type Wrapper struct {
	// StandIn returns one that suits every type.
	StandIn func(planmodifier.Describer) planmodifier.Describer
	// Computed includes the attributes that a user cannot set.
	Computed bool
}

// WrapModifiers returns s with the author's plan modifiers wrapped.
// It costs far less than [Compile], since it copies only the definitions that have any.
func WrapModifiers(s schema.Schema, wrap Wrapper) schema.Schema {
	s.Attributes, s.Blocks = wrapEach(s.Attributes, wrap), wrapEach(s.Blocks, wrap)
	return s
}

func wrapEach[D any](definitions map[string]D, wrap Wrapper) map[string]D {
	wrapped, copied := definitions, false
	for name, d := range definitions {
		if !mayHave(d, func(any) bool { return true }) {
			continue
		}
		original := reflect.ValueOf(&d).Elem()
		clone, ok := editable(original)
		if a, isAttribute := any(d).(schema.Attribute); !ok || isAttribute && !wrap.Computed && !a.IsRequired() && !a.IsOptional() {
			continue
		}
		if !copied {
			wrapped, copied = maps.Clone(definitions), true
		}
		wrap.in(clone)
		wrapped[name], _ = reflect.TypeAssert[D](inPlaceOf(original, clone))
	}
	return wrapped
}

// in edits the copy of an attribute, a block or a NestedObject.
func (wrap Wrapper) in(holder reflect.Value) {
	if field := holder.FieldByName("PlanModifiers"); field.CanSet() && field.Len() > 0 {
		field.Set(reflect.AppendSlice(reflect.Zero(field.Type()), field))
		for _, modifier := range field.Seq2() {
			_, ours := reflect.TypeAssert[Declaration](modifier)
			if inner, ok := reflect.TypeAssert[planmodifier.Describer](modifier); ok && !ours {
				modifier.Set(reflect.ValueOf(wrap.StandIn(inner)))
			}
		}
	}
	wrapField[schema.Attribute](holder.FieldByName("Attributes"), wrap)
	wrapField[schema.Block](holder.FieldByName("Blocks"), wrap)
	if element := holder.FieldByName("NestedObject"); element.IsValid() {
		wrap.in(element)
	}
}

func wrapField[D any](field reflect.Value, wrap Wrapper) {
	if !field.CanSet() {
		return
	}
	if definitions, ok := reflect.TypeAssert[map[string]D](field); ok {
		field.Set(reflect.ValueOf(wrapEach(definitions, wrap)))
	}
}
