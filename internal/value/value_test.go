package value_test

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

func parsed(s string) tftypes.Value {
	n, _, _ := big.ParseFloat(s, 10, 512, big.ToNearestEven)
	return tftypes.NewValue(tftypes.Number, n)
}

func TestNumbers(t *testing.T) {
	float := func(f float64) tftypes.Value { return tftypes.NewValue(tftypes.Number, f) }
	for name, tc := range map[string]struct {
		a, b             tftypes.Value
		identical, equal bool
	}{
		"exact":                {parsed("0.5"), float(0.5), true, true},
		"through a float64":    {parsed("0.1"), float(0.1), false, true},
		"through a float32":    {parsed("0.1"), float(float64(float32(0.1))), false, false},
		"beyond a float64":     {parsed("9007199254740993"), parsed("9007199254740992"), false, false},
		"unknown":              {value.Unknown(), value.Unknown(), true, false},
		"null, typed or not":   {tftypes.Value{}, tftypes.NewValue(tftypes.Number, nil), true, true},
		"a string is no match": {parsed("1"), tftypes.NewValue(tftypes.String, "1"), false, false},
	} {
		got := [2]bool{value.Identical(tc.a, tc.b), value.Equal(tc.a, tc.b)}
		if want := [2]bool{tc.identical, tc.equal}; got != want {
			t.Errorf("%s: Identical and Equal are %v, want %v", name, got, want)
		}
	}
}

func TestEqualAgreesWithPluginGo(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var draw func(tftypes.Type) tftypes.Value
	draw = func(t tftypes.Type) tftypes.Value {
		if random.IntN(8) == 0 {
			return tftypes.NewValue(t, nil)
		}
		switch t := t.(type) {
		case tftypes.List:
			return tftypes.NewValue(t, []tftypes.Value{draw(t.ElementType), draw(t.ElementType)}[:random.IntN(3)])
		case tftypes.Set:
			pair := []tftypes.Value{tftypes.NewValue(tftypes.Bool, true), tftypes.NewValue(tftypes.Bool, false)}
			random.Shuffle(2, func(i, j int) { pair[i], pair[j] = pair[j], pair[i] })
			return tftypes.NewValue(t, pair[:random.IntN(3)])
		case tftypes.Map:
			return tftypes.NewValue(t, map[string]tftypes.Value{string(rune('a' + random.IntN(2))): draw(t.ElementType)})
		}
		return tftypes.NewValue(t, string(rune('x'+random.IntN(2))))
	}
	equal := 0
	for range 3000 {
		for _, kind := range []tftypes.Type{tftypes.List{ElementType: tftypes.String}, tftypes.Map{ElementType: tftypes.Set{ElementType: tftypes.Bool}}} {
			a, b := draw(kind), draw(kind)
			if value.Equal(a, b) != a.Equal(b) {
				t.Fatalf("Equal(%s, %s) = %t", value.Show(a), value.Show(b), !a.Equal(b))
			}
			if a.Equal(b) {
				equal++
			}
		}
	}
	if equal < 100 {
		t.Errorf("only %d pairs were equal", equal)
	}
}

func TestShow(t *testing.T) {
	tuple := tftypes.Tuple{ElementTypes: []tftypes.Type{tftypes.Number, tftypes.Bool, tftypes.String, tftypes.String, tftypes.String}}
	v := tftypes.NewValue(tftypes.Map{ElementType: tuple}, map[string]tftypes.Value{"k": tftypes.NewValue(tuple, []tftypes.Value{
		parsed("8080"), tftypes.NewValue(tftypes.Bool, true), tftypes.NewValue(tftypes.String, `a"é`),
		tftypes.NewValue(tftypes.String, nil), tftypes.NewValue(tftypes.String, tftypes.UnknownValue),
	})})
	if got, want := value.Show(v), `{"k" = [8080, true, "a\"é", null, (known after apply)]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
