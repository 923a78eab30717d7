package value

import (
	"context"
	"fmt"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Fits returns an error unless the values of t are Vs.
func Fits[V attr.Value](ctx context.Context, t attr.Type) error {
	if _, ok := t.ValueType(ctx).(V); !ok {
		return fmt.Errorf("takes a %s where the schema holds a %T: change the type of its parameter", reflect.TypeFor[V](), t.ValueType(ctx))
	}
	return nil
}

// As converts v to the framework's value for t.
func As[V attr.Value](ctx context.Context, t attr.Type, v tftypes.Value) (V, bool) {
	if v.IsNull() {
		v = tftypes.NewValue(t.TerraformType(ctx), nil)
	}
	converted, err := t.ValueFromTerraform(ctx, v)
	typed, ok := converted.(V)
	return typed, ok && err == nil
}

// Same is [Equal], widened by the semantic equality of t and of the types
// inside it. That covers custom types, and floats that went through a float32.
func Same(ctx context.Context, t attr.Type, a, b tftypes.Value) bool {
	if equal := Equal(a, b); equal || t == nil || !Present(a) || !Present(b) {
		return equal
	}
	x, okX := As[attr.Value](ctx, t, a)
	y, okY := As[attr.Value](ctx, t, b)
	if okX && okY && semanticallyEqual(ctx, x, y) {
		return true
	}
	return Alike(a, b, func(at Step, a, b tftypes.Value) bool { return Same(ctx, PartType(t, at), a, b) })
}

// PartType returns the type of a part of a t, or nil if t does not say.
func PartType(t attr.Type, at Step) attr.Type {
	switch t := t.(type) {
	case attr.TypeWithAttributeTypes:
		return t.AttributeTypes()[at.Name]
	case attr.TypeWithElementType:
		return t.ElementType()
	case attr.TypeWithElementTypes:
		if types := t.ElementTypes(); at.Index < len(types) {
			return types[at.Index]
		}
	}
	return nil
}

func semanticallyEqual(ctx context.Context, x, y attr.Value) bool {
	switch x := x.(type) {
	case basetypes.BoolValuableWithSemanticEquals:
		return ask(ctx, x.BoolSemanticEquals, y)
	case basetypes.DynamicValuableWithSemanticEquals:
		return ask(ctx, x.DynamicSemanticEquals, y)
	case basetypes.Float32ValuableWithSemanticEquals:
		return ask(ctx, x.Float32SemanticEquals, y)
	case basetypes.Float64ValuableWithSemanticEquals:
		return ask(ctx, x.Float64SemanticEquals, y)
	case basetypes.Int32ValuableWithSemanticEquals:
		return ask(ctx, x.Int32SemanticEquals, y)
	case basetypes.Int64ValuableWithSemanticEquals:
		return ask(ctx, x.Int64SemanticEquals, y)
	case basetypes.ListValuableWithSemanticEquals:
		return ask(ctx, x.ListSemanticEquals, y)
	case basetypes.MapValuableWithSemanticEquals:
		return ask(ctx, x.MapSemanticEquals, y)
	case basetypes.NumberValuableWithSemanticEquals:
		return ask(ctx, x.NumberSemanticEquals, y)
	case basetypes.ObjectValuableWithSemanticEquals:
		return ask(ctx, x.ObjectSemanticEquals, y)
	case basetypes.SetValuableWithSemanticEquals:
		return ask(ctx, x.SetSemanticEquals, y)
	case basetypes.StringValuableWithSemanticEquals:
		return ask(ctx, x.StringSemanticEquals, y)
	}
	return false
}

// ask drops the diagnostics, which may quote the values: values that a type
// cannot compare are not the same.
func ask[V attr.Value](ctx context.Context, equals func(context.Context, V) (bool, diag.Diagnostics), other attr.Value) bool {
	typed, ok := other.(V)
	if !ok {
		return false
	}
	equal, diags := equals(ctx, typed)
	return equal && !diags.HasError()
}
