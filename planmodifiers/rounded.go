package planmodifiers

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/equivalence"
)

// KeepRounded is for a number that the server stores with less precision, as when it keeps
// 0.003 in 32 bits and answers 0.003000000026. State keeps the user's number if the two
// differ by no more than tolerance times the larger, so zero is the same only as zero.
// For 32 bits, give 1e-6.
//
// An edit that is as small plans nothing, which is what lets an import end in an empty
// plan. So give no more than the server loses.
//
// On a list, set, map or object it compares each number inside. An Int64 or Int32
// attribute, such as an id, is compared exactly unless it has the rule itself.
func KeepRounded(tolerance float64) Rule {
	const name = "KeepRounded"
	var invalid error
	if usable := tolerance > 0 && tolerance < 1; !usable {
		invalid = errors.New("needs a tolerance above 0 and below 1: give the share of a number that the server may lose, such as 1e-6")
	}
	return equivalent(name, "The configured number is kept when the server has rounded it.", invalid,
		func(_ context.Context, a *attribute, t tftypes.Type) (_ equivalence.Terms, err error) {
			if !holdsNumber(t) || equivalence.Integers(a.Type) && !a.Declares(name) {
				err = errors.New("needs an attribute that holds numbers: for a number in a string, use KeepSpelling")
			}
			return equivalence.Terms{Tolerance: tolerance}, err
		})
}

func holdsNumber(t tftypes.Type) bool {
	switch t := t.(type) {
	case tftypes.List:
		return holdsNumber(t.ElementType)
	case tftypes.Set:
		return holdsNumber(t.ElementType)
	case tftypes.Map:
		return holdsNumber(t.ElementType)
	case tftypes.Tuple:
		return slices.ContainsFunc(t.ElementTypes, holdsNumber)
	case tftypes.Object:
		return slices.ContainsFunc(slices.Collect(maps.Values(t.AttributeTypes)), holdsNumber)
	}
	return t.Is(tftypes.Number) || t.Is(tftypes.DynamicPseudoType)
}
