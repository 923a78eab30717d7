package schematree

import (
	"maps"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
)

// WrapNearSecrets returns s with the validators and plan modifiers wrapped wherever they
// are given a secret: on, in or around a Sensitive or write-only attribute. The stand-in
// must be both, for every type. A schema with no secret costs no allocation.
func WrapNearSecrets(s schema.Schema, standIn func(planmodifier.Describer) planmodifier.Describer) schema.Schema {
	wrap := Wrapper{StandIn: standIn}
	s.Attributes, s.Blocks = nearSecrets(s.Attributes, wrap, false), nearSecrets(s.Blocks, wrap, false)
	return s
}

func nearSecrets[D any](definitions map[string]D, wrap Wrapper, within bool) map[string]D {
	wrapped, copied := definitions, false
	for name, d := range definitions {
		if any(d) == nil || !within && !holdsSecret(d) {
			continue
		}
		original := reflect.ValueOf(new(D)).Elem()
		original.Set(reflect.ValueOf(d))
		clone, ok := editable(original)
		if !ok {
			continue
		}
		if !copied {
			wrapped, copied = maps.Clone(definitions), true
		}
		wrap.near(clone, within || isSecret(d))
		wrapped[name], _ = reflect.TypeAssert[D](inPlaceOf(original, clone))
	}
	return wrapped
}

// near edits the copy of an attribute, a block or a NestedObject.
func (wrap Wrapper) near(holder reflect.Value, within bool) {
	for _, name := range []string{"Validators", "PlanModifiers"} {
		field := holder.FieldByName(name)
		if !field.CanSet() || field.Len() == 0 {
			continue
		}
		field.Set(reflect.AppendSlice(reflect.Zero(field.Type()), field))
		for _, element := range field.Seq2() {
			_, ours := reflect.TypeAssert[Declaration](element)
			if inner, ok := reflect.TypeAssert[planmodifier.Describer](element); ok && !ours {
				element.Set(reflect.ValueOf(wrap.StandIn(inner)))
			}
		}
	}
	nearField[schema.Attribute](holder.FieldByName("Attributes"), wrap, within)
	nearField[schema.Block](holder.FieldByName("Blocks"), wrap, within)
	if element := holder.FieldByName("NestedObject"); element.IsValid() {
		wrap.near(element, within)
	}
}

func nearField[D any](field reflect.Value, wrap Wrapper, within bool) {
	if !field.CanSet() {
		return
	}
	if definitions, ok := reflect.TypeAssert[map[string]D](field); ok {
		field.Set(reflect.ValueOf(nearSecrets(definitions, wrap, within)))
	}
}

func isSecret(definition any) bool {
	a, ok := definition.(schema.Attribute)
	if v := reflect.ValueOf(definition); !ok || v.Kind() == reflect.Pointer && v.IsNil() {
		return false
	}
	return a.IsSensitive() || a.IsWriteOnly()
}

func holdsSecret(definition any) bool {
	if isSecret(definition) {
		return true
	}
	switch d := definition.(type) {
	case schema.SingleNestedAttribute:
		return anySecret(d.Attributes)
	case schema.ListNestedAttribute:
		return anySecret(d.NestedObject.Attributes)
	case schema.SetNestedAttribute:
		return anySecret(d.NestedObject.Attributes)
	case schema.MapNestedAttribute:
		return anySecret(d.NestedObject.Attributes)
	case schema.SingleNestedBlock:
		return anySecret(d.Attributes) || anySecret(d.Blocks)
	case schema.ListNestedBlock:
		return anySecret(d.NestedObject.Attributes) || anySecret(d.NestedObject.Blocks)
	case schema.SetNestedBlock:
		return anySecret(d.NestedObject.Attributes) || anySecret(d.NestedObject.Blocks)
	case schema.NestedAttribute, schema.Block:
		return true // Only reflection can see into a pointer or an author's own type.
	}
	return false
}

func anySecret[D any](definitions map[string]D) bool {
	for _, d := range definitions {
		if holdsSecret(d) {
			return true
		}
	}
	return false
}
