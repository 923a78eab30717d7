package histories

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// A value is nil, a string, an int, a bool or one of these. The model shares no
// code with the library, not even for comparing values.
type (
	object map[string]any // an absent attribute is null
	dict   map[string]any // a map, where a null entry differs from an absent one
	list   []any
	set    []any

	// later is a configured value that is unknown until apply.
	later        struct{ value any }
	unknownValue struct{}
)

var unknown any = unknownValue{}

// show spells a value as HCL. Equal values are spelled alike.
func show(v any) string {
	var parts []string
	switch v := v.(type) {
	case nil:
		return "null"
	case string:
		return strconv.Quote(v)
	case unknownValue:
		return "(unknown)"
	case later:
		return "[" + show(v.value) + "][local.later]"
	case object:
		present := dict(maps.Clone(v))
		maps.DeleteFunc(present, func(_ string, v any) bool { return v == nil })
		return show(present)
	case dict:
		for _, key := range sortedKeys(v) {
			parts = append(parts, key+" = "+show(v[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case list, set:
		for _, item := range items(v) {
			parts = append(parts, show(item))
		}
		if _, unordered := v.(set); unordered {
			slices.Sort(parts)
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return fmt.Sprint(v)
}

func equal(a, b any) bool { return show(a) == show(b) }

func sortedKeys[M ~map[string]V, V any](m M) []string { return slices.Sorted(maps.Keys(m)) }

func items(v any) []any {
	if s, ok := v.(set); ok {
		return s
	}
	l, _ := v.(list)
	return l
}

func has(items []any, v any) bool {
	return slices.ContainsFunc(items, func(item any) bool { return equal(item, v) })
}

// transform copies a value, with f applied to whatever is no collection.
func transform(v any, f func(any) any) any {
	entries := func(m map[string]any) map[string]any {
		copied := make(map[string]any, len(m))
		for _, key := range sortedKeys(m) { // in order, since f may throw the dice
			copied[key] = transform(m[key], f)
		}
		return copied
	}
	each := func(items []any) []any {
		copied := make([]any, len(items))
		for i, item := range items {
			copied[i] = transform(item, f)
		}
		return copied
	}
	switch v := v.(type) {
	case object:
		if v == nil {
			return v
		}
		return object(entries(v))
	case dict:
		return dict(entries(v))
	case list:
		return list(each(v))
	case set:
		return set(each(v))
	}
	return f(v)
}

// eachWord copies a value, with f applied to its strings.
func eachWord(v any, f func(string) string) any {
	return transform(v, func(leaf any) any {
		if word, ok := leaf.(string); ok {
			return f(word)
		}
		return leaf
	})
}

func clone[V any](v V) V {
	copied, _ := transform(v, func(leaf any) any { return leaf }).(V)
	return copied
}

// atPlan is a configuration as the first plan sees it.
func atPlan(config object) object {
	return transform(config, func(leaf any) any {
		if _, ok := leaf.(later); ok {
			return unknown
		}
		return leaf
	}).(object)
}

func known(v any) bool { return !strings.Contains(show(v), show(unknown)) }

// foretells reports whether a later plan may have final where the first had first.
func foretells(first, final any) bool {
	if first == unknown || known(first) {
		return first == unknown || equal(first, final)
	}
	switch first := first.(type) {
	case object:
		final, ok := final.(object)
		return ok && !slices.ContainsFunc(append(sortedKeys(first), sortedKeys(final)...), func(k string) bool { return !foretells(first[k], final[k]) })
	case dict:
		final, ok := final.(dict)
		return ok && foretells(object(first), object(final))
	case set:
		return !slices.ContainsFunc(first, func(a any) bool {
			return !slices.ContainsFunc(items(final), func(b any) bool { return foretells(a, b) })
		})
	}
	return slices.EqualFunc(items(first), items(final), foretells)
}

// decode turns the provider's value into the model's.
func decode(v tftypes.Value) any {
	if !v.IsKnown() {
		return unknown
	}
	if v.IsNull() {
		return nil
	}
	switch t := v.Type().(type) {
	case tftypes.Object, tftypes.Map:
		o, d := object{}, dict{}
		for name, part := range as[map[string]tftypes.Value](v) {
			d[name] = decode(part)
			o[idOf(name)] = d[name]
		}
		if t.Is(tftypes.Map{}) {
			return d
		}
		return o
	case tftypes.List, tftypes.Set:
		all := []any{}
		for _, item := range as[[]tftypes.Value](v) {
			all = append(all, decode(item))
		}
		if t.Is(tftypes.Set{}) {
			return set(all)
		}
		return list(all)
	}
	switch {
	case v.Type().Is(tftypes.Number):
		n := as[big.Float](v)
		whole, _ := n.Int64()
		return int(whole)
	case v.Type().Is(tftypes.Bool):
		return as[bool](v)
	}
	return as[string](v)
}

// encode is the inverse of decode.
func encode(t tftypes.Type, v any) tftypes.Value {
	parts, all := map[string]tftypes.Value{}, []tftypes.Value{}
	switch v := v.(type) {
	case unknownValue:
		return tftypes.NewValue(t, tftypes.UnknownValue)
	case object:
		for name, partType := range t.(tftypes.Object).AttributeTypes {
			parts[name] = encode(partType, v[idOf(name)])
		}
		return tftypes.NewValue(t, parts)
	case dict:
		for key, entry := range v {
			parts[key] = encode(t.(tftypes.Map).ElementType, entry)
		}
		return tftypes.NewValue(t, parts)
	case list:
		for _, item := range v {
			all = append(all, encode(t.(tftypes.List).ElementType, item))
		}
		return tftypes.NewValue(t, all)
	case set:
		for _, item := range v {
			all = append(all, encode(t.(tftypes.Set).ElementType, item))
		}
		return tftypes.NewValue(t, all)
	}
	return tftypes.NewValue(t, v)
}

func as[T any](v tftypes.Value) (result T) {
	check(v.As(&result))
	return result
}

// check and must are for what can fail only if this package is wrong.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
