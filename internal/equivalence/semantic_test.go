package equivalence

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	bt "github.com/hashicorp/terraform-plugin-framework/types/basetypes"
)

// Each of these custom values takes itself to equal any other of its kind.
type (
	anyBool    struct{ bt.BoolValue }
	anyDynamic struct{ bt.DynamicValue }
	anyInt32   struct{ bt.Int32Value }
	anyInt64   struct{ bt.Int64Value }
	anyList    struct{ bt.ListValue }
	anyMap     struct{ bt.MapValue }
	anyNumber  struct{ bt.NumberValue }
	anyObject  struct{ bt.ObjectValue }
	anySet     struct{ bt.SetValue }
)

func (anyBool) BoolSemanticEquals(context.Context, bt.BoolValuable) (bool, diag.Diagnostics) {
	return true, nil
}

func (anyDynamic) DynamicSemanticEquals(context.Context, bt.DynamicValuable) (bool, diag.Diagnostics) {
	return true, nil
}

func (anyInt32) Int32SemanticEquals(context.Context, bt.Int32Valuable) (bool, diag.Diagnostics) {
	return true, nil
}

func (anyInt64) Int64SemanticEquals(context.Context, bt.Int64Valuable) (bool, diag.Diagnostics) {
	return true, nil
}

func (anyList) ListSemanticEquals(context.Context, bt.ListValuable) (bool, diag.Diagnostics) {
	return true, nil
}

func (anyMap) MapSemanticEquals(context.Context, bt.MapValuable) (bool, diag.Diagnostics) {
	return true, nil
}

func (anyNumber) NumberSemanticEquals(context.Context, bt.NumberValuable) (bool, diag.Diagnostics) {
	return true, nil
}

func (anyObject) ObjectSemanticEquals(context.Context, bt.ObjectValuable) (bool, diag.Diagnostics) {
	return true, nil
}

func (anySet) SetSemanticEquals(context.Context, bt.SetValuable) (bool, diag.Diagnostics) {
	return true, nil
}

// Strings and floats are tested under a CLI, in planmodifiers.
func TestSemanticEqualityOfTheOtherKindsIsAsked(t *testing.T) {
	for _, v := range []attr.Value{anyBool{}, anyDynamic{}, anyInt32{}, anyInt64{}, anyList{}, anyMap{}, anyNumber{}, anyObject{}, anySet{}} {
		if equals := semanticEquality(v); !equals(t.Context(), v) || equals(t.Context(), bt.StringValue{}) {
			t.Errorf("%T is not asked, or equals a string", v)
		}
	}
}
