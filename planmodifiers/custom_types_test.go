package planmodifiers_test

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// customType is a string type whose semantic equality is E's.
type customType[E equality] struct{ basetypes.StringType }

type custom[E equality] struct{ basetypes.StringValue }

type equality interface {
	equal(answer, prior string) bool
}

type (
	foldedType   = customType[folding]   // Letter case means nothing.
	suffixedType = customType[suffixing] // An answer may add a dot, and may not drop one.

	folding   struct{}
	suffixing struct{}
)

func (folding) equal(answer, prior string) bool   { return strings.EqualFold(answer, prior) }
func (suffixing) equal(answer, prior string) bool { return answer == prior || answer == prior+"." }

func (customType[E]) ValueType(context.Context) attr.Value { return custom[E]{} }
func (customType[E]) Equal(o attr.Type) bool               { return o == customType[E]{} }
func (customType[E]) ValueFromString(_ context.Context, v basetypes.StringValue) (basetypes.StringValuable, diag.Diagnostics) {
	return custom[E]{v}, nil
}

func (t customType[E]) ValueFromTerraform(ctx context.Context, raw tftypes.Value) (attr.Value, error) {
	v, err := t.StringType.ValueFromTerraform(ctx, raw)
	s, _ := v.(basetypes.StringValue)
	return custom[E]{s}, err
}

func (custom[E]) Type(context.Context) attr.Type { return customType[E]{} }
func (c custom[E]) Equal(o attr.Value) bool      { return o == c }
func (c custom[E]) StringSemanticEquals(_ context.Context, prior basetypes.StringValuable) (bool, diag.Diagnostics) {
	var e E
	return e.equal(c.ValueString(), prior.(custom[E]).ValueString()), nil
}
