package histories

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"

	pm "github.com/providerkit/providerkit/planmodifiers"
)

// A layout is the way in which a nest holds its objects.
type layout string

const (
	single     layout = "single"
	keyedList  layout = "keyed list"
	keyedSet   layout = "keyed set"
	mapped     layout = "map"
	positional layout = "list by position"
)

// nest is a nested attribute or block. It passes every call on to the fields of its
// elements. Its model is in nest_model_test.go.
type nest struct {
	ordinary
	Layout layout
	Block  bool
	Same   sameness // only KeepEmpty
	fields []field
}

func newNest(d *dice, sc *scope) field {
	f := &nest{ordinary: sc.next("nest"), Layout: pick(d, single, keyedList, keyedList, keyedSet, mapped, positional)}
	f.Same = sameness{Empty: sc.keepsEmpty || d.chance(8), Inherited: sc.keepsEmpty}
	f.Block = f.Layout != mapped && !sc.inAttribute && d.chance(2)
	inner := &scope{
		parent: sc, keepsEmpty: f.Same.Empty, inSet: sc.inSet || f.Layout == keyedSet, inAttribute: sc.inAttribute || !f.Block,
		singleBlock: f.Block && f.Layout == single,
	}
	key := &equivalent{ordinary{keyID}, text, required, sameness{Fold: d.chance(4)}}
	f.fields = append(when[field](f.keyed(), key), inner.fields(d, 1+d.IntN(3))...)
	return f
}

// keyID is the attribute that KeyedBy names.
const keyID = "key"

func (f *nest) keyed() bool { return f.Layout == keyedList || f.Layout == keyedSet }

// recognised reports whether a rule tells the elements apart, which also keeps the choice between null and [].
func (f *nest) recognised() bool { return f.keyed() || f.Layout == positional }

func (f *nest) attributes(n naming) []attribute {
	rules := slices.Concat(when[any](f.keyed(), pm.KeyedBy(n.of(keyID))), when[any](f.Layout == positional, pm.ByPosition()), f.Same.rules(""))
	return []attribute{{id: f.id, mode: optional, nest: f, rules: rules}}
}

func (f *nest) attribute(n naming, withRules bool, m []any) schema.Attribute {
	attributes, _ := declare(f.fields, n, withRules)
	inner := schema.NestedAttributeObject{Attributes: attributes}
	switch f.Layout {
	case single:
		return schema.SingleNestedAttribute{Optional: true, Attributes: attributes, PlanModifiers: cast[planmodifier.Object](m)}
	case keyedSet:
		return schema.SetNestedAttribute{Optional: true, NestedObject: inner, PlanModifiers: cast[planmodifier.Set](m)}
	case mapped:
		return schema.MapNestedAttribute{Optional: true, NestedObject: inner, PlanModifiers: cast[planmodifier.Map](m)}
	}
	return schema.ListNestedAttribute{Optional: true, NestedObject: inner, PlanModifiers: cast[planmodifier.List](m)}
}

func (f *nest) block(n naming, withRules bool, m []any) schema.Block {
	attributes, blocks := declare(f.fields, n, withRules)
	inner := schema.NestedBlockObject{Attributes: attributes, Blocks: blocks}
	switch f.Layout {
	case single:
		return schema.SingleNestedBlock{Attributes: attributes, Blocks: blocks, PlanModifiers: cast[planmodifier.Object](m)}
	case keyedSet:
		return schema.SetNestedBlock{NestedObject: inner, PlanModifiers: cast[planmodifier.Set](m)}
	}
	return schema.ListNestedBlock{NestedObject: inner, PlanModifiers: cast[planmodifier.List](m)}
}

func (f *nest) hcl(n naming, v any, indent string) string {
	opening, closing := "", ""
	if l, ok := v.(later); ok {
		opening, v, closing = "[", l.value, "][local.later]"
	}
	var all strings.Builder
	for _, e := range f.elements(v) {
		switch {
		case f.Block:
			fmt.Fprintf(&all, "%s%s {\n%s%[1]s}\n", indent, n.of(f.id), hcl(f.fields, n, e.object, indent+"  "))
		case f.Layout == single:
			all.WriteString(hcl(f.fields, n, e.object, indent+"  "))
		case f.Layout == mapped:
			fmt.Fprintf(&all, "%s  %s = {\n%s%[1]s  }\n", indent, e.key, hcl(f.fields, n, e.object, indent+"    "))
		default:
			fmt.Fprintf(&all, "%s  {\n%s%[1]s  },\n", indent, hcl(f.fields, n, e.object, indent+"    "))
		}
	}
	switch {
	case f.Block:
		return all.String()
	case f.Layout == single || f.Layout == mapped:
		opening, closing = opening+"{", "}"+closing
	default:
		opening, closing = opening+"[", "]"+closing
	}
	return fmt.Sprintf("%s%s = %s\n%s%[1]s%[5]s\n", indent, n.of(f.id), opening, all.String(), closing)
}

// An element is one object of a nest, with the key by which it is recognised.
type element struct {
	key    any
	object object
}

const onlyKey = "it"

func (f *nest) elements(v any) (all []element) {
	switch v := v.(type) {
	case object:
		return []element{{onlyKey, v}}
	case dict:
		for _, key := range sortedKeys(v) {
			all = append(all, element{key, v[key].(object)})
		}
	}
	for i, item := range items(v) {
		key := item.(object)[keyID]
		if word, ok := key.(string); ok {
			key = strings.ToLower(word) // A server may answer with a key in capitals.
		} else if f.Layout == positional {
			key = strconv.Itoa(i)
		}
		all = append(all, element{key, item.(object)})
	}
	return all
}

// find returns the object with this key and its index, or nil and -1.
func (f *nest) find(v, key any) (object, int) {
	for i, e := range f.elements(v) {
		if e.key == key {
			return e.object, i
		}
	}
	return nil, -1
}

// collect is the inverse of elements. With none, the result is null if like is.
func (f *nest) collect(all []element, like any) any {
	byKey, objects := dict{}, []any{}
	for _, e := range all {
		byKey[fmt.Sprint(e.key)], objects = e.object, append(objects, e.object)
	}
	switch {
	case f.Layout == single:
		return byKey[onlyKey]
	case len(all) == 0 && (like == nil || f.Block):
		return nil
	case f.Layout == mapped:
		return byKey
	case f.Layout == keyedSet:
		return set(objects)
	}
	return list(objects)
}

// An arrangement is an edit or a drift that says which elements a nest has, in order.
type arrangement []string

func (f *nest) edit(d *dice, config object) object {
	var keys arrangement
	for _, e := range f.elements(config[f.id]) {
		keys = append(keys, e.key.(string))
	}
	key := pick(d, "a", "b", "c")
	if f.Layout == positional {
		key = strconv.Itoa(min(d.IntN(3), len(keys)))
	}
	switch {
	case len(keys) > 0 && d.chance(6):
		return object{f.id: nil}
	case f.Layout == single:
		keys = arrangement{onlyKey}
	case !slices.Contains(keys, key) && f.Layout == positional:
		keys = append(keys, key)
	case !slices.Contains(keys, key):
		keys = slices.Insert(keys, d.IntN(len(keys)+1), key)
	case d.chance(2):
		slices.Reverse(keys)
	default:
		keys = slices.DeleteFunc(keys, func(other string) bool { return other == key })
	}
	return object{f.id: keys}
}

func (f *nest) drift(d *dice, stored object) object { return f.edit(d, stored) }

// arrange keeps the elements that the arrangement names, and makes the missing ones.
func (f *nest) arrange(v, to any, made func(bare object) object) any {
	keys, _ := to.(arrangement)
	var all []element
	for _, key := range keys {
		o, _ := f.find(v, key)
		if o == nil {
			if o = bare(f.fields); f.keyed() {
				o[keyID] = key
			}
			o = made(o)
		}
		all = append(all, element{key, o})
	}
	return f.collect(all, to)
}

func (f *nest) store(w write) {
	var all []element
	for _, e := range f.elements(w.request[f.id]) {
		stored, _ := f.find(w.stored[f.id], e.key)
		all = append(all, element{e.key, storeAll(f.fields, stored, e.object, w.root, w.serial)})
	}
	if f.keyed() {
		// The server has an order of its own.
		slices.SortFunc(all, func(a, b element) int { return strings.Compare(show(b.key), show(a.key)) })
	}
	w.stored[f.id] = f.collect(all, w.request[f.id])
}

func (f *nest) answer(stored, answer object) {
	all := f.elements(stored[f.id])
	for i, e := range all {
		all[i].object = answerAll(f.fields, e.object)
	}
	if answer[f.id] = f.collect(all, stored[f.id]); (f.recognised() || f.Same.Empty) && isEmpty(stored[f.id]) {
		answer[f.id] = nil // A rule has to mend this.
	}
}
