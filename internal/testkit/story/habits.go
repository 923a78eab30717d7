package story

import (
	"maps"
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
)

// A Habit is what an API does to an object before it answers.
type Habit = func(cloudtest.Object)

// All has each of the habits, in order.
func All(habits ...Habit) Habit {
	return func(o cloudtest.Object) {
		for _, habit := range habits {
			habit(o)
		}
	}
}

// Deep has the habit in every object and map, innermost first.
func Deep(habit Habit) Habit {
	return func(o cloudtest.Object) {
		for _, field := range o {
			for _, inner := range objectsIn(field) {
				Deep(habit)(inner)
			}
		}
		habit(o)
	}
}

func objectsIn(field any) []cloudtest.Object {
	if o, ok := field.(cloudtest.Object); ok {
		return []cloudtest.Object{o}
	}
	return cloudtest.Objects(field)
}

// In has the habit in the named object, or in each one of the named list or set.
func In(name string, habit Habit) Habit {
	return func(o cloudtest.Object) {
		for _, inner := range objectsIn(o[name]) {
			habit(inner)
		}
	}
}

// OmitsEmpty leaves out each field that is "", [] or {}.
func OmitsEmpty(o cloudtest.Object) {
	maps.DeleteFunc(o, func(_ string, field any) bool {
		return slices.Contains([]string{`""`, "[]", "{}", "null"}, show(field))
	})
}

// Omits leaves out the named fields.
func Omits(names ...string) Habit {
	return func(o cloudtest.Object) {
		maps.DeleteFunc(o, func(name string, _ any) bool { return slices.Contains(names, name) })
	}
}

// OmitsDefaults leaves out each field that has the given value.
func OmitsDefaults(defaults string) Habit {
	return func(o cloudtest.Object) {
		for name, v := range Parse(defaults) {
			if show(o[name]) == show(v) {
				delete(o, name)
			}
		}
	}
}

// Fills gives each absent field the given value.
func Fills(defaults string) Habit {
	return func(o cloudtest.Object) {
		for name, v := range Parse(defaults) {
			if o[name] == nil {
				o[name] = v
			}
		}
	}
}

// Sorts sorts the named lists.
func Sorts(names ...string) Habit {
	return func(o cloudtest.Object) {
		for _, name := range names {
			list, _ := o[name].([]any)
			slices.SortStableFunc(list, func(a, b any) int { return strings.Compare(show(a), show(b)) })
		}
	}
}

// Respells edits each string in the named fields, or directly in their lists.
func Respells(edit func(string) string, names ...string) Habit {
	respell := func(v any) any {
		if s, ok := v.(string); ok {
			return edit(s)
		}
		return v
	}
	return func(o cloudtest.Object) {
		for _, name := range names {
			list, _ := o[name].([]any)
			for i, element := range list {
				list[i] = respell(element)
			}
			if o[name] != nil {
				o[name] = respell(o[name])
			}
		}
	}
}

// Mask is what [Masks] answers.
const Mask = "****"

// Masks hides the named strings.
func Masks(names ...string) Habit { return Respells(func(string) string { return Mask }, names...) }

// Twins copies each named field to the one with the prefix "effective_".
func Twins(names ...string) Habit {
	return func(o cloudtest.Object) {
		for _, name := range names {
			o["effective_"+name] = o[name]
		}
	}
}
