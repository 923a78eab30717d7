package planmodifiers

import (
	"encoding/json"
	"math/big"
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/value"
)

// EqualJSON reports whether a and b are the same JSON value, whatever their
// white space, key order, escapes and way of writing a number. Text that is not
// JSON equals only itself. For a server that takes more liberties, use [JSON].
func EqualJSON(a, b string) bool { return JSON{}.Equal(a, b) }

// JSON compares documents that a server rewrites, such as access policies. Give
// its Equal method to [KeepSpelling]. Each field holds at every depth.
type JSON struct {
	// AnyOrder ignores the order of an array's elements. Repeats count.
	AnyOrder bool
	// OneAsArray takes an array of one element, such as ["a"], for that element.
	OneAsArray bool
	// ServerKeys ignores the keys of an object that only the answer has. A key that
	// someone adds outside Terraform is then no drift.
	ServerKeys bool
}

// Equal is [EqualJSON], with the liberties that j allows.
func (j JSON) Equal(configured, answer string) bool {
	if configured == answer {
		return true
	}
	mine, okMine := decodeJSON(configured)
	theirs, okTheirs := decodeJSON(answer)
	return okMine && okTheirs && j.same(mine, theirs)
}

func decodeJSON(text string) (v any, ok bool) {
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber() // A float64 would confuse large ids that differ in their last digits.
	ok = json.Valid([]byte(text)) && d.Decode(&v) == nil
	return v, ok
}

func (j JSON) same(mine, theirs any) bool {
	theirs = j.unwrap(theirs)
	switch mine := j.unwrap(mine).(type) {
	case map[string]any:
		theirs, ok := theirs.(map[string]any)
		return ok && j.sameObjects(mine, theirs)
	case []any:
		theirs, ok := theirs.([]any)
		if !ok || !j.AnyOrder || len(mine) != len(theirs) {
			return ok && slices.EqualFunc(mine, theirs, j.same)
		}
		text := func(v any) string { encoded, _ := json.Marshal(v); return string(encoded) }
		return !slices.Contains(value.PairBy(mine, theirs, text, func(a, b int) bool { return j.same(mine[a], theirs[b]) }), value.Unpaired)
	case json.Number:
		theirs, _ := theirs.(json.Number)
		return sameNumber(mine, theirs)
	default:
		return mine == theirs
	}
}

func (j JSON) unwrap(v any) any {
	if array, ok := v.([]any); ok && j.OneAsArray && len(array) == 1 {
		return j.unwrap(array[0])
	}
	return v
}

func (j JSON) sameObjects(mine, theirs map[string]any) bool {
	for key, v := range mine {
		if other, ok := theirs[key]; !ok || !j.same(v, other) {
			return false
		}
	}
	return j.ServerKeys || len(mine) == len(theirs)
}

func sameNumber(a, b json.Number) bool {
	precision := uint(64 + 4*max(len(a), len(b))) // Enough for every digit.
	x, _, errX := big.ParseFloat(string(a), 10, precision, big.ToNearestEven)
	y, _, errY := big.ParseFloat(string(b), 10, precision, big.ToNearestEven)
	return a == b || errX == nil && errY == nil && !x.IsInf() && x.Cmp(y) == 0
}
