package equivalence

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

func hasSemanticEquality(ctx context.Context, t attr.Type) bool {
	return t != nil && semanticEquality(t.ValueType(ctx)) != nil
}

// semanticallyEqual asks the answer about the user's value, as the framework does.
// That covers custom types, and floats that went through a float32.
func (r *Relation) semanticallyEqual(ctx context.Context, users, answer tftypes.Value) bool {
	if !r.semantic || !users.IsFullyKnown() || !answer.IsFullyKnown() {
		return false
	}
	mine, okMine := value.As[attr.Value](ctx, r.typ, users)
	theirs, okTheirs := value.As[attr.Value](ctx, r.typ, answer)
	equals := semanticEquality(theirs)
	return okMine && okTheirs && equals != nil && equals(ctx, mine)
}

// semanticEquality returns v's method for it, or nil.
func semanticEquality(v attr.Value) func(context.Context, attr.Value) bool {
	switch v := v.(type) {
	case basetypes.BoolValuableWithSemanticEquals:
		return untypedMethod(v.BoolSemanticEquals)
	case basetypes.DynamicValuableWithSemanticEquals:
		return untypedMethod(v.DynamicSemanticEquals)
	case basetypes.Float32ValuableWithSemanticEquals:
		return untypedMethod(v.Float32SemanticEquals)
	case basetypes.Float64ValuableWithSemanticEquals:
		return untypedMethod(v.Float64SemanticEquals)
	case basetypes.Int32ValuableWithSemanticEquals:
		return untypedMethod(v.Int32SemanticEquals)
	case basetypes.Int64ValuableWithSemanticEquals:
		return untypedMethod(v.Int64SemanticEquals)
	case basetypes.ListValuableWithSemanticEquals:
		return untypedMethod(v.ListSemanticEquals)
	case basetypes.MapValuableWithSemanticEquals:
		return untypedMethod(v.MapSemanticEquals)
	case basetypes.NumberValuableWithSemanticEquals:
		return untypedMethod(v.NumberSemanticEquals)
	case basetypes.ObjectValuableWithSemanticEquals:
		return untypedMethod(v.ObjectSemanticEquals)
	case basetypes.SetValuableWithSemanticEquals:
		return untypedMethod(v.SetSemanticEquals)
	case basetypes.StringValuableWithSemanticEquals:
		return untypedMethod(v.StringSemanticEquals)
	}
	return nil
}

// untypedMethod drops the diagnostics, which may quote the values: values that a
// type cannot compare are not the same.
func untypedMethod[V attr.Value](equals func(context.Context, V) (bool, diag.Diagnostics)) func(context.Context, attr.Value) bool {
	return func(ctx context.Context, other attr.Value) bool {
		typed, ok := other.(V)
		if !ok {
			return false
		}
		equal, diags := equals(ctx, typed)
		return equal && !diags.HasError()
	}
}
