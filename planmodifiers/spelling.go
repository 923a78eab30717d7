package planmodifiers

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/value"
)

// KeepSpelling keeps the user's string when the server answers with an
// equivalent one, with no need for a custom type. Give it [strings.EqualFold],
// [EqualJSON] or a function of your own. On a list, set, map or object it
// compares each string inside.
//
// Use it when the server only respells a value, and [EffectiveOf] when it may
// choose a different one.
//
//   - Create, Update and Read keep the planned or prior string if the answer is
//     equivalent. Any other answer is stored as it is, and so shows as drift.
//   - A configured string that is equivalent to the one in state plans nothing,
//     so an imported object is not updated or replaced over its spelling.
//   - Null is equivalent only to null, and an unknown value to nothing. If one
//     element is respelled while another is unknown, and that proves unchanged,
//     the apply stops harmlessly with "inconsistent final plan".
func KeepSpelling(equivalent func(a, b string) bool) Rule {
	return engine.Declaration{
		Name: "KeepSpelling",
		Doc:  "The configured spelling is kept when the server's is equivalent.",
		Bind: func(ctx context.Context, a *engine.Attribute) (engine.Rule, error) {
			switch {
			case equivalent == nil:
				return nil, errors.New("has a nil function: give strings.EqualFold, planmodifiers.EqualJSON or your own")
			case !holdsStrings(a.Type.TerraformType(ctx)):
				return nil, errors.New("needs an attribute that holds strings: remove the rule")
			}
			return spelling{equivalent: equivalent}, claimWhole(a, a)
		},
	}
}

func holdsStrings(t tftypes.Type) bool {
	switch t := t.(type) {
	case tftypes.List:
		return holdsStrings(t.ElementType)
	case tftypes.Set:
		return holdsStrings(t.ElementType)
	case tftypes.Map:
		return holdsStrings(t.ElementType)
	}
	return !t.Is(tftypes.Number) && !t.Is(tftypes.Bool)
}

type spelling struct {
	engine.Passive
	equivalent func(a, b string) bool
}

func (k spelling) Suppress(s engine.Slot) {
	if s.CanKeepPrior() && k.alike(s.Prior, s.Plan) {
		s.Set(s.Prior)
	}
}

func (k spelling) Applied(s engine.Slot)   { s.Set(k.respell(s.Plan, s.Value)) }
func (k spelling) Refreshed(s engine.Slot) { s.Set(k.respell(s.Prior, s.Value)) }

func (k spelling) alike(a, b tftypes.Value) bool {
	if !value.Present(a) || !value.Present(b) {
		return value.Equal(a, b)
	}
	x, okX := value.String(a)
	if y, okY := value.String(b); okX && okY {
		return x == y || k.equivalent(x, y)
	}
	return value.Alike(a, b, func(_ value.Step, a, b tftypes.Value) bool { return k.alike(a, b) })
}

// respell returns the answer, in the user's spelling wherever that is
// equivalent, so that drift in one element does not show as drift in all.
func (k spelling) respell(users, answer tftypes.Value) tftypes.Value {
	switch {
	case k.alike(users, answer):
		return users
	case !value.Present(users) || !value.Present(answer) || !users.Type().Equal(answer.Type()):
		return answer
	}
	if fields := maps.Clone(value.Fields(answer)); len(fields) > 0 {
		for name, part := range fields {
			if mine, ok := value.Fields(users)[name]; ok {
				fields[name] = k.respell(mine, part)
			}
		}
		return tftypes.NewValue(answer.Type(), fields)
	}
	if elements, mine := slices.Clone(value.Elements(answer)), slices.Clone(value.Elements(users)); len(elements) > 0 {
		for i, part := range elements {
			if j := slices.IndexFunc(mine, func(m tftypes.Value) bool { return k.alike(m, part) }); j >= 0 {
				elements[i] = mine[j]
				mine = slices.Delete(mine, j, j+1)
			}
		}
		return tftypes.NewValue(answer.Type(), elements)
	}
	return answer
}

// EqualJSON reports whether a and b are the same JSON value, whatever their
// white space, key order, escapes and way of writing a number. Text that is not
// JSON equals only itself.
func EqualJSON(a, b string) bool {
	x, okX := decodeJSON(a)
	y, okY := decodeJSON(b)
	return a == b || okX && okY && sameJSON(x, y)
}

func decodeJSON(text string) (v any, ok bool) {
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber() // A float64 would confuse large ids that differ in their last digits.
	ok = json.Valid([]byte(text)) && d.Decode(&v) == nil
	return v, ok
}

func sameJSON(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, sameJSON)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, sameJSON)
	case json.Number:
		b, _ := b.(json.Number)
		precision := uint(64 + 4*max(len(a), len(b))) // Enough for every digit.
		x, _, errX := big.ParseFloat(string(a), 10, precision, big.ToNearestEven)
		y, _, errY := big.ParseFloat(string(b), 10, precision, big.ToNearestEven)
		return a == b || errX == nil && errY == nil && !x.IsInf() && x.Cmp(y) == 0
	}
	return a == b
}
