package value

import (
	"context"
	"fmt"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/attr"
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
