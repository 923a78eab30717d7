package trial

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/providerkit/providerkit/internal/check/block"
)

// A Difference is an attribute that a plan would change.
type Difference struct {
	Attribute *block.Attribute
	// Before and After are as JSON decodes them.
	Before, After any
	// Unknown says that After is known only after the apply.
	Unknown bool
	// Hidden says that the CLI marks one of the values as sensitive.
	Hidden bool
	// Replaces says that the provider asks for a replacement on its account.
	Replaces bool
}

// Differences returns the attributes that a change alters, each at its deepest.
func Differences(schema *block.Attribute, change *tfjson.Change) []Difference {
	d := differ{}
	d.object(schema, side{change.Before, change.BeforeSensitive, nil}, side{change.After, change.AfterSensitive, change.AfterUnknown})
	for _, raw := range change.ReplacePaths {
		steps, _ := raw.([]any)
		at := schema
		for _, step := range steps {
			if name, ok := step.(string); ok && at.Child(name) != nil {
				at = at.Child(name)
			}
		}
		for i := range d.found {
			d.found[i].Replaces = d.found[i].Replaces || block.Related(d.found[i].Attribute.Path, at.Path)
		}
	}
	return d.found
}

// A side is a value with the two trees of marks that a plan has for it.
type side struct{ value, sensitive, unknown any }

func (s side) at(key any) side {
	step := func(tree any) any {
		switch tree := tree.(type) {
		case map[string]any:
			return tree[fmt.Sprint(key)]
		case []any:
			if i, ok := key.(int); ok && i < len(tree) {
				return tree[i]
			}
		case bool:
			return tree // a mark covers all that is below it
		}
		return nil
	}
	return side{step(s.value), step(s.sensitive), step(s.unknown)}
}

func marked(tree any) bool {
	switch tree := tree.(type) {
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(tree)), marked)
	case []any:
		return slices.ContainsFunc(tree, marked)
	}
	return tree == true
}

type differ struct{ found []Difference }

func (d *differ) object(schema *block.Attribute, before, after side) {
	for _, a := range schema.Children {
		d.attribute(a, before.at(a.Name), after.at(a.Name))
	}
}

func (d *differ) attribute(a *block.Attribute, before, after side) {
	if reflect.DeepEqual(before.value, after.value) && !marked(after.unknown) {
		return
	}
	if pairs, ok := lineUp(a, before, after); ok {
		for _, pair := range pairs {
			d.object(a, pair[0], pair[1])
		}
		return
	}
	if !slices.ContainsFunc(d.found, func(known Difference) bool { return known.Attribute == a }) {
		d.found = append(d.found, Difference{
			Attribute: a, Before: before.value, After: after.value, Unknown: marked(after.unknown) && (after.value == nil || a.Nesting == block.Leaf),
			Hidden: a.Secret() || marked(before.sensitive) || marked(after.sensitive),
		})
	}
}

// lineUp pairs the objects of a nested attribute, if both sides have the same ones.
func lineUp(a *block.Attribute, before, after side) (pairs [][2]side, ok bool) {
	if a.Nesting == block.Leaf || before.value == nil || after.value == nil {
		return nil, false
	}
	switch a.Nesting {
	case block.Single:
		return [][2]side{{before, after}}, true
	case block.Map:
		was, _ := before.value.(map[string]any)
		now, _ := after.value.(map[string]any)
		keys := slices.Sorted(maps.Keys(was))
		for _, key := range keys {
			pairs = append(pairs, [2]side{before.at(key), after.at(key)})
		}
		return pairs, slices.Equal(keys, slices.Sorted(maps.Keys(now)))
	}
	was, _ := before.value.([]any)
	now, _ := after.value.([]any)
	if len(was) != len(now) {
		return nil, false
	}
	// Each object goes with the one most like it, the surest pairs first.
	type match struct{ i, j, distance int }
	var matches []match
	for i := range was {
		for j := range now {
			inner := differ{}
			inner.object(a, before.at(i), after.at(j))
			known := slices.DeleteFunc(inner.found, func(d Difference) bool { return d.Unknown })
			matches = append(matches, match{i, j, 2*len(known) + min(1, max(i-j, j-i))})
		}
	}
	slices.SortStableFunc(matches, func(x, y match) int { return x.distance - y.distance })
	left, right := map[int]bool{}, map[int]bool{}
	for _, m := range matches {
		if left[m.i] || right[m.j] {
			continue
		}
		if a.Nesting == block.List && m.i != m.j {
			return nil, false // the order differs, which is no child's doing
		}
		left[m.i], right[m.j] = true, true
		pairs = append(pairs, [2]side{before.at(m.i), after.at(m.j)})
	}
	return pairs, true
}

// String shows the difference as a plan would.
func (d Difference) String() string {
	show := func(value any) string {
		if d.Hidden && value != nil {
			return "(sensitive value)"
		}
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(value) // it came from JSON
		return strings.TrimSpace(text.String())
	}
	after := show(d.After)
	if d.Unknown {
		after = "(known after apply)"
	}
	text := fmt.Sprintf("%s = %s -> %s", d.Attribute.Path, show(d.Before), after)
	if d.Replaces {
		text += " # forces replacement"
	}
	return text
}
