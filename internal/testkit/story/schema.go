package story

import (
	"reflect"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// Attributes are those of a resource or of a nested object.
type Attributes = map[string]schema.Attribute

// An Extra is a rule, another plan modifier or a Default.
type Extra = planmodifier.Describer

// Attr declares an attribute of any type that has no nested attributes. The flags are
// letters for Required, Optional, Computed, Sensitive and Write-only.
func Attr(t attr.Type, flags string, extras ...Extra) schema.Attribute {
	switch t := t.(type) {
	case types.ListType:
		return With(schema.ListAttribute{ElementType: t.ElemType}, flags, extras...)
	case types.SetType:
		return With(schema.SetAttribute{ElementType: t.ElemType}, flags, extras...)
	case types.MapType:
		return With(schema.MapAttribute{ElementType: t.ElemType}, flags, extras...)
	case types.ObjectType:
		return With(schema.ObjectAttribute{AttributeTypes: t.AttrTypes}, flags, extras...)
	}
	return With(map[attr.Type]schema.Attribute{
		types.StringType: schema.StringAttribute{}, types.BoolType: schema.BoolAttribute{}, types.NumberType: schema.NumberAttribute{},
		types.Int64Type: schema.Int64Attribute{}, types.Int32Type: schema.Int32Attribute{}, types.DynamicType: schema.DynamicAttribute{},
		types.Float64Type: schema.Float64Attribute{}, types.Float32Type: schema.Float32Attribute{},
	}[t], flags, extras...)
}

// Single declares a single nested attribute.
func Single(inner Attributes, flags string, extras ...Extra) schema.Attribute {
	return With(schema.SingleNestedAttribute{Attributes: inner}, flags, extras...)
}

// List declares a nested list.
func List(inner Attributes, flags string, extras ...Extra) schema.Attribute {
	return With(schema.ListNestedAttribute{NestedObject: schema.NestedAttributeObject{Attributes: inner}}, flags, extras...)
}

// Set declares a nested set.
func Set(inner Attributes, flags string, extras ...Extra) schema.Attribute {
	return With(schema.SetNestedAttribute{NestedObject: schema.NestedAttributeObject{Attributes: inner}}, flags, extras...)
}

// Map declares a nested map.
func Map(inner Attributes, flags string, extras ...Extra) schema.Attribute {
	return With(schema.MapNestedAttribute{NestedObject: schema.NestedAttributeObject{Attributes: inner}}, flags, extras...)
}

// ListBlock declares a list of blocks.
func ListBlock(inner Attributes, extras ...Extra) schema.Block {
	return With(schema.ListNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: inner}}, "", extras...)
}

// SetBlock declares a set of blocks.
func SetBlock(inner Attributes, extras ...Extra) schema.Block {
	return With(schema.SetNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: inner}}, "", extras...)
}

// With returns an attribute or block with the flags of [Attr] and the extras.
func With[D any](definition D, flags string, extras ...Extra) D {
	edited := reflect.New(reflect.TypeOf(definition)).Elem()
	edited.Set(reflect.ValueOf(definition))
	for _, name := range []string{"Required", "Optional", "Computed", "Sensitive", "WriteOnly"} {
		if strings.Contains(flags, name[:1]) {
			edited.FieldByName(name).SetBool(true)
		}
	}
	modifiers := edited.FieldByName("PlanModifiers")
	for _, extra := range extras {
		if v := reflect.ValueOf(extra); v.Type().AssignableTo(modifiers.Type().Elem()) {
			modifiers.Set(reflect.Append(modifiers, v))
		} else {
			edited.FieldByName("Default").Set(v)
		}
	}
	return edited.Interface().(D)
}
