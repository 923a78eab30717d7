package equivalence

import (
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// rounds reports whether two numbers differ by no more than the tolerance's share of the larger.
func (r *Relation) rounds(a, b tftypes.Value) bool {
	if r.Tolerance == 0 {
		return false
	}
	x, isNumber := value.Number(a)
	y, ok := value.Number(b)
	if !isNumber || !ok || x.IsInf() || y.IsInf() {
		return false
	}
	gap := new(big.Float).Sub(x, y)
	within := func(n *big.Float) bool {
		allowed := new(big.Float).Mul(n, big.NewFloat(r.Tolerance))
		return gap.Abs(gap).Cmp(allowed.Abs(allowed)) <= 0
	}
	return within(x) || within(y)
}

// Integers reports whether t is an integer type, or a collection of one. Ids and counts
// are exact, so a tolerance from further out does not reach them.
func Integers(t attr.Type) bool {
	switch t := t.(type) {
	case basetypes.Int64Typable, basetypes.Int32Typable:
		return true
	case attr.TypeWithElementType:
		return Integers(t.ElementType())
	}
	return false
}

// into returns the terms that pass on to an attribute of an object.
func (t Terms) into(field attr.Type) Terms {
	if t.Tolerance > 0 && Integers(field) {
		t.Tolerance = 0
	}
	return t
}
