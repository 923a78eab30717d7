package validators

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// Scalar is the Go types that a [Condition] can compare an attribute with. An
// API client's enumerations are among them.
type Scalar interface {
	~string | ~bool | ~int | ~int32 | ~int64 | ~float32 | ~float64
}

// A literal is a Scalar of the author's.
type literal struct {
	typ    tftypes.Type
	text   string // as a user would write it
	equals func(known tftypes.Value) bool
}

func literalOf[T Scalar](scalar T) literal {
	switch v := reflect.ValueOf(scalar); v.Kind() {
	case reflect.String:
		return literal{tftypes.String, strconv.Quote(v.String()), tftypes.NewValue(tftypes.String, v.String()).Equal}
	case reflect.Bool:
		return literal{tftypes.Bool, strconv.FormatBool(v.Bool()), tftypes.NewValue(tftypes.Bool, v.Bool()).Equal}
	case reflect.Float32, reflect.Float64:
		// The CLI holds 0.1 to 512 bits, so both sides go through the nearest float64.
		text := strconv.FormatFloat(v.Float(), 'f', -1, v.Type().Bits())
		want, _ := strconv.ParseFloat(text, 64) // it reads all that FormatFloat writes
		return literal{tftypes.Number, text, func(known tftypes.Value) bool {
			var number big.Float
			if known.As(&number) != nil {
				return false
			}
			got, _ := number.Float64()
			return got == want
		}}
	default:
		return literal{tftypes.Number, strconv.FormatInt(v.Int(), 10), tftypes.NewValue(tftypes.Number, v.Int()).Equal}
	}
}

// means reports whether a custom string type takes a known value for the literal.
func (l literal) means(ctx context.Context, typ attr.Type, known tftypes.Value) bool {
	text, err := strconv.Unquote(l.text)
	if _, isString := typ.(basetypes.StringTypable); !isString || err != nil {
		return false
	}
	configured, _ := value.As[basetypes.StringValuable](ctx, typ, known)
	wanted, ok := value.As[basetypes.StringValuableWithSemanticEquals](ctx, typ, tftypes.NewValue(tftypes.String, text))
	if !ok || configured == nil {
		return false
	}
	same, diags := wanted.StringSemanticEquals(ctx, configured)
	return same && !diags.HasError()
}

// suits says why no value of the type can equal the literal, without printing it.
func (l literal) suits(typ attr.Type) error {
	raw := typ.TerraformType(context.Background())
	if !raw.Is(tftypes.DynamicPseudoType) && !raw.Is(l.typ) {
		return fmt.Errorf("it compares a %s with a %s; give a value of the attribute's type, or extend the path to an element", raw, l.typ)
	}
	if !l.typ.Is(tftypes.Number) {
		return nil
	}
	number, err := strconv.ParseFloat(l.text, 64)
	switch typ.(type) {
	case basetypes.Int32Typable:
		_, err = strconv.ParseInt(l.text, 10, 32)
	case basetypes.Int64Typable:
		_, err = strconv.ParseInt(l.text, 10, 64)
	case basetypes.Float32Typable:
		_, err = strconv.ParseFloat(l.text, 32)
	}
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return errors.New("the attribute's type cannot hold the number that it is compared with; give one that it can")
	}
	return nil
}
