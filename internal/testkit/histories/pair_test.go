package histories

import (
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	pm "github.com/providerkit/providerkit/planmodifiers"
)

// A comparison says which effective values will do for a request, besides an equal one.
type comparison string

const (
	atLeast       comparison = "SatisfiedByAtLeast"
	versionPrefix comparison = "SatisfiedByVersionPrefix"
	superset      comparison = "SatisfiedBy a superset"
)

// pair is EffectiveOf. This file has its schema and its server, and pair_model_test.go its model.
type pair struct {
	ordinary
	Kind         kind
	Mode         mode
	By           comparison
	Shared       bool // PerKey for a map, PerElement for a list or set
	OwnedWhile   string
	Same         sameness
	Declared     bool // has DependsOn
	Inputs       []ref
	Replaces     bool
	SendEdits    bool
	FillOnImport bool
	OnOverride   pm.Reaction
	Sensitive    bool
}

func newPair(d *dice, sc *scope) field {
	f := &pair{
		ordinary: sc.next("pair"), Kind: pick(d, everyKind...), Mode: pick(d, optional, optional, required, either),
		Declared: !d.chance(3), Replaces: d.chance(5), Sensitive: d.chance(8),
		OnOverride: pick(d, 0, 0, 0, 0, pm.Warn, pm.Ignore, pm.Fail),
	}
	switch d.IntN(12) {
	case 0, 1:
		f.Kind, f.By = number, atLeast
	case 2:
		f.Kind, f.By = text, versionPrefix
	case 3:
		f.Kind, f.By = textSet, superset
	case 4, 5:
		f.Kind, f.Shared = pick(d, textMap, textMap, textList, textSet), true
	case 6:
		f.Kind, f.OwnedWhile, f.Replaces = number, sc.flag(d, false), false
	case 7, 8:
		f.Same = d.sameness(f.Kind, sc)
	}
	if sc.keepsEmpty && empties[f.Kind] != nil {
		f.Same.Empty, f.Same.Inherited = true, true
	}
	if sc.singleBlock && f.Mode == required {
		f.Mode = optional // The framework would demand it even of a block that is left out.
	}
	f.SendEdits = (f.By != "" || f.OwnedWhile != "") && d.chance(3)
	f.FillOnImport = f.Mode == optional && !f.Shared && d.chance(4)
	if f.Declared {
		f.Inputs = sc.someInputs(d)
		sc.offer(f.twin())
	}
	if f.Mode != either {
		sc.offer(f.id)
	}
	return f
}

func (f *pair) twin() string { return f.id + "_effective" }

func (f *pair) attributes(n naming) []attribute {
	options := slices.Concat(
		when[pm.EffectiveOption](f.Declared, pm.DependsOn(n.paths(f.Inputs)...)),
		when[pm.EffectiveOption](n.replaceOnChange(f.Replaces), pm.ReplaceOnChange()),
		when(f.OnOverride != 0, pm.OnOverride(f.OnOverride)),
		when(f.Shared && f.Kind == textMap, pm.PerKey()),
		when(f.Shared && f.Kind != textMap, pm.PerElement()),
		when(f.OwnedWhile != "", pm.ServerOwnsWhile(n.of(f.OwnedWhile), types.Bool.ValueBool)),
		when(f.SendEdits, pm.SendEdits()),
		when(f.FillOnImport, pm.FillOnImport()),
		when(f.By == atLeast, pm.SatisfiedByAtLeast()),
		when(f.By == versionPrefix, pm.SatisfiedByVersionPrefix()),
		when(f.By == superset, pm.SatisfiedBy(func(requested, effective types.Set) bool {
			return f.satisfies(fromAttr(requested), fromAttr(effective))
		})),
	)
	return []attribute{
		{id: f.id, kind: f.Kind, mode: f.Mode, sensitive: f.Sensitive, stock: n.requiresReplace(f.Replaces, f.Kind), rules: f.Same.rules(f.Kind)},
		{id: f.twin(), kind: f.Kind, mode: computed, sensitive: f.Sensitive, helper: true, stock: n.useState(f.Kind), rules: []any{pm.EffectiveOf(n.of(f.id), options...)}},
	}
}

func (f *pair) samples() []any {
	switch {
	case f.By == atLeast:
		return []any{10, 14, 16, 30, 100}
	case f.By == versionPrefix:
		return []any{"8", "8.1", "8.1.35", "8.10", "9"}
	case f.Shared && f.Kind == textMap:
		return append([]any{dict{}, dict{"a": "1", "c": nil}}, samples[textMap]...)
	case f.Shared:
		return []any{f.join(dict{"a": "a"}), f.join(dict{"a": "a", "b": "b"}), f.join(dict{"b": "b", refused: refused}), f.join(nil)}
	case f.By == "" && (f.Kind == textList || f.Kind == textSet):
		return append(slices.Clone(samples[f.Kind]), empties[f.Kind]) // which the server answers as null
	}
	return samples[f.Kind]
}

// refused is an element that the server does not take.
const refused = "z"

// members splits a shared value into the parts that have an owner each.
func (f *pair) members(v any) dict {
	all := entries(v)
	for _, item := range items(v) {
		all[item.(string)] = item
	}
	return all
}

// join is the inverse of members.
func (f *pair) join(members dict) any {
	all := []any{}
	for _, key := range slices.Backward(sortedKeys(members)) {
		all = append(all, members[key])
	}
	return map[kind]any{textMap: entries(members), textList: list(all), textSet: set(all)}[f.Kind]
}

// entries copies a map without its null entries.
func entries(v any) dict {
	present := dict{}
	given, _ := v.(dict)
	for key, entry := range given {
		if entry != nil {
			present[key] = entry
		}
	}
	return present
}

func (f *pair) edit(d *dice, _ object) object {
	v := pick(d, f.samples()...)
	if f.By == "" && !f.Shared {
		v = f.Same.vary(d, f.Kind, v)
	}
	if f.Mode != required {
		v = d.orUnset(v)
	}
	return object{f.id: v}
}

func (f *pair) drift(d *dice, stored object) object {
	if !f.Shared {
		return object{f.twin(): f.served(pick(d, f.samples()...))}
	}
	members, key := f.members(stored[f.twin()]), pick(d, "a", "b", "foreign")
	if members[key] = pick[any](d, nil, key); f.Kind == textMap && d.chance(2) {
		members[key] = "1"
	}
	return object{f.twin(): f.join(entries(members))}
}

func (f *pair) served(v any) any {
	if v != nil && show(v) == "[]" {
		v = nil
	}
	return f.Same.served(f.Kind, v)
}

func (f *pair) store(w write) {
	v := w.request[f.id]
	if !w.fresh && (v == nil || f.Replaces) {
		return
	}
	mixed := w.mix(f.Same.canonical(v), f.Inputs)
	switch {
	case f.Shared:
		members := f.members(v)
		if delete(members, refused); w.fresh {
			members["system"] = "system"
		}
		if members["b"] == "2" {
			members["b"] = "two"
		}
		w.stored[f.twin()] = f.join(members)
		return
	case v == nil && mixed%4 == 0:
	case v == nil, f.By == "" && mixed%3 == 0:
		v = f.samples()[mixed/12%len(f.samples())]
	case f.By == atLeast:
		v = min((v.(int)+7)/8*8, 64)
	case f.By == versionPrefix:
		parts := strings.Split(strings.Replace(v.(string), "9", "8.4", 1)+".1.35", ".")
		v = strings.Join(parts[:3], ".")
	case f.By == superset && !has(items(v), "caller"):
		v = append(set{"caller"}, items(v)...)
	}
	if o, ok := f.Same.canonical(v).(object); ok && o["port"] == nil {
		v = object{"host": o["host"], "port": 80}
	}
	w.stored[f.twin()] = f.served(v)
}

func (f *pair) answer(stored, answer object) {
	answer[f.id], answer[f.twin()] = stored[f.twin()], stored[f.twin()]
}
