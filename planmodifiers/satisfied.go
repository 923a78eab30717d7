package planmodifiers

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// A predicate says whether a present effective value will do for a present request.
type predicate struct {
	holds func(ctx context.Context, requested, effective tftypes.Value) bool
	// vague says that a weaker request only allows more, and asks for no change.
	vague bool
}

// A predicateBinder checks a predicate against the type of the request.
type predicateBinder func(context.Context, attr.Type) (predicate, error)

// SatisfiedBy says which effective values will do for a request, besides an
// equal one. Such a value is no override and no drift, and Update's plan has
// it in place of the request.
//
// So an edit that asks for less, such as 100 in place of 500, is not sent. The plan
// warns of that ("Requested Value Has No Effect"), and [SendEdits] sends it instead.
// An edit that asks for more, and is met already, is quiet.
//
// V is the request's value type, such as types.Int64, or with [PerKey] or
// [PerElement] that of its elements. The function is never given a null or unknown value.
func SatisfiedBy[V attr.Value](satisfies func(requested, effective V) bool) EffectiveOption {
	return satisfiedBy(func(ctx context.Context, t attr.Type) (predicate, error) {
		if satisfies == nil {
			return predicate{}, errors.New("has a nil SatisfiedBy function: give one")
		}
		if err := value.Fits[V](ctx, t); err != nil {
			return predicate{}, fmt.Errorf("has a SatisfiedBy function that %w", err)
		}
		return predicate{holds: func(ctx context.Context, requested, effective tftypes.Value) bool {
			want, okWant := value.As[V](ctx, t, requested)
			got, okGot := value.As[V](ctx, t, effective)
			return okWant && okGot && satisfies(want, got)
		}}, nil
	})
}

// SatisfiedByAtLeast is [SatisfiedBy] for a number that the server may round up
// or grow: 504 will do for 500.
func SatisfiedByAtLeast() EffectiveOption {
	return ready("SatisfiedByAtLeast", "number", false, value.Number, tftypes.Number, func(requested, effective *big.Float) bool {
		return effective.Cmp(requested) >= 0
	})
}

// SatisfiedByVersionPrefix is [SatisfiedBy] for a version that the server
// completes: "8.0.35" will do for "8.0", but "8.10" will not for "8.1". An edit
// from "8.0.35" to "8.0" asks for no change, so it is neither sent nor warned of.
func SatisfiedByVersionPrefix() EffectiveOption {
	return ready("SatisfiedByVersionPrefix", "string", true, value.String, tftypes.String, func(requested, effective string) bool {
		return strings.HasPrefix(effective, requested+".")
	})
}

// ready makes an option that serves every type which Terraform stores as the
// primitive, custom ones too.
func ready[P string | *big.Float](name, noun string, vague bool, read func(tftypes.Value) (P, bool), primitive tftypes.Type, satisfies func(requested, effective P) bool) EffectiveOption {
	return satisfiedBy(func(ctx context.Context, t attr.Type) (predicate, error) {
		if !t.TerraformType(ctx).Is(primitive) {
			return predicate{}, fmt.Errorf("has %s, but the request is not a %s: use SatisfiedBy with a function of your own", name, noun)
		}
		return predicate{vague: vague, holds: func(_ context.Context, requested, effective tftypes.Value) bool {
			want, _ := read(requested)
			got, _ := read(effective)
			return satisfies(want, got)
		}}, nil
	})
}

func satisfiedBy(bind predicateBinder) EffectiveOption {
	return option(func(o *options) { o.satisfiedBy = bind })
}
