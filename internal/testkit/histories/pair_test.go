package histories

import (
	"maps"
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

// pair is EffectiveOf.
type pair struct {
	ordinary
	Kind       kind
	Mode       mode
	By         comparison
	PerKey     bool
	Declared   bool // has DependsOn
	Inputs     []ref
	Replaces   bool
	OnOverride pm.Reaction
	Sensitive  bool
}

func newPair(d *dice, sc *scope) field {
	f := &pair{
		ordinary: sc.next("pair"), Kind: pick(d, everyKind...), Mode: pick(d, optional, optional, required, either),
		Declared: !d.chance(3), Replaces: d.chance(5), Sensitive: d.chance(8),
		OnOverride: pick(d, 0, 0, 0, 0, pm.Warn, pm.Ignore, pm.Fail),
	}
	switch d.IntN(8) {
	case 0:
		f.Kind, f.By = number, atLeast
	case 1:
		f.Kind, f.By = text, versionPrefix
	case 2:
		f.Kind, f.By = textSet, superset
	case 3:
		f.Kind, f.PerKey = textMap, true
	}
	if sc.inSet && f.Kind == textSet {
		f.Kind, f.By = textList, "" // The core cannot pair an element that holds a Computed set.
	}
	if sc.singleBlock && f.Mode == required {
		f.Mode = optional // The framework would demand it even of a block that is left out.
	}
	if f.Declared {
		f.Inputs = sc.someInputs(d)
	}
	if f.Mode != either {
		sc.offer(f.id)
	}
	if f.Declared {
		sc.offer(f.twin())
	}
	return f
}

func (f *pair) twin() string { return f.id + "_effective" }

func (f *pair) attributes(n naming) []attribute {
	options := slices.Concat(
		when[pm.EffectiveOption](f.Declared, pm.DependsOn(n.paths(f.Inputs)...)),
		when[pm.EffectiveOption](f.Replaces, pm.ReplaceOnChange()),
		when(f.OnOverride != 0, pm.OnOverride(f.OnOverride)),
		when(f.PerKey, pm.PerKey()),
		when(f.By == atLeast, pm.SatisfiedByAtLeast()),
		when(f.By == versionPrefix, pm.SatisfiedByVersionPrefix()),
		when(f.By == superset, pm.SatisfiedBy(func(requested, effective types.Set) bool {
			return f.satisfies(fromAttr(requested), fromAttr(effective))
		})),
	)
	return []attribute{
		{id: f.id, kind: f.Kind, mode: f.Mode, sensitive: f.Sensitive},
		{id: f.twin(), kind: f.Kind, mode: computed, sensitive: f.Sensitive, helper: true, rules: []any{pm.EffectiveOf(n.of(f.id), options...)}},
	}
}

func (f *pair) samples() []any {
	switch {
	case f.By == atLeast:
		return []any{10, 14, 16, 30, 100}
	case f.By == versionPrefix:
		return []any{"8", "8.1", "8.1.35", "8.10", "9"}
	case f.PerKey:
		return append([]any{dict{}, dict{"a": "1", "c": nil}}, samples[textMap]...)
	}
	return samples[f.Kind]
}

func (f *pair) edit(d *dice, _ object) object {
	if f.Mode == required {
		return object{f.id: pick(d, f.samples()...)}
	}
	return object{f.id: d.orUnset(pick(d, f.samples()...))}
}

func (f *pair) drift(d *dice, stored object) object {
	if !f.PerKey {
		return object{f.twin(): pick(d, f.samples()...)}
	}
	labels := entries(stored[f.twin()])
	labels[pick(d, "a", "b", "foreign")] = d.orUnset(pick(d, "1", "edited"))
	return object{f.twin(): entries(labels)}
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

func (f *pair) store(w write) {
	v := w.request[f.id]
	if v == nil && !w.fresh || f.Replaces && !w.fresh {
		return
	}
	mixed := w.mix(v, f.Inputs)
	switch {
	case f.PerKey:
		labels := entries(v)
		if w.fresh {
			labels["system"] = "1"
		}
		if labels["b"] == "2" {
			labels["b"] = "two"
		}
		v = labels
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
	if o, ok := v.(object); ok && o["port"] == nil {
		v = object{"host": o["host"], "port": 80}
	}
	w.stored[f.twin()] = v
}

func (f *pair) answer(stored, answer object) {
	answer[f.id], answer[f.twin()] = stored[f.twin()], stored[f.twin()]
}

func (f *pair) satisfies(request, effective any) bool {
	switch {
	case request == nil:
		return true
	case !known(request):
		return false
	case f.PerKey:
		return !slices.ContainsFunc(sortedKeys(entries(request)), func(k string) bool { return request.(dict)[k] != entries(effective)[k] })
	case effective == nil:
		return false
	case f.By == atLeast:
		return effective.(int) >= request.(int)
	case f.By == versionPrefix:
		return strings.HasPrefix(effective.(string)+".", request.(string)+".")
	case f.By == superset:
		return !slices.ContainsFunc(items(request), func(item any) bool { return !has(items(effective), item) })
	case f.Kind == record:
		asked, got := request.(object), effective.(object)
		return !slices.ContainsFunc(sortedKeys(asked), func(k string) bool { return asked[k] != nil && asked[k] != got[k] })
	}
	return equal(request, effective)
}

// corrected is the request as state holds it once the server is known to have
// another value. With PerKey that goes key by key, for those that count.
func (f *pair) corrected(request, effective any, counts func(key string) bool) any {
	if !f.PerKey {
		return effective
	}
	result := maps.Clone(request.(dict))
	for key := range entries(request) {
		if !counts(key) {
			continue
		}
		if result[key] = entries(effective)[key]; result[key] == nil {
			delete(result, key)
		}
	}
	return result
}

func (f *pair) refresh(s *site) {
	request, before, now := s.prior[f.id], s.prior[f.twin()], s.answer[f.twin()]
	seen := before != nil || !s.absent && s.note(f.id).seen
	switch {
	case request == nil && before == nil && f.Mode != optional && !f.Replaces && !f.PerKey:
		request = now
	case seen && !equal(before, now) && !f.satisfies(request, now):
		request = f.corrected(request, now, func(key string) bool { return entries(before)[key] != entries(now)[key] })
	}
	s.state[f.id], s.state[f.twin()] = request, now
	s.remember(f.id, note{seen: true})
}

// follows reports whether the request is one that the user has left to the server.
func (f *pair) follows(s *site) bool { return f.Mode == either && s.config[f.id] == nil }

func (f *pair) propose(s *site) {
	request, effective := s.config[f.id], s.prior[f.twin()]
	if f.follows(s) {
		request = s.prior[f.id]
	}
	s.plan[f.id], s.plan[f.twin()] = request, effective
	if s.fresh || !s.changes(f.id) {
		return
	}
	if f.Replaces && !f.satisfies(request, effective) && (s.prior[f.id] != nil || !s.adopted()) {
		s.replace = true
	}
	if f.By != "" && request != nil && f.satisfies(request, effective) {
		s.mayWarn(noEffect, f.id)
	}
}

func (f *pair) widen(s *site) {
	if s.prior[f.twin()] == nil || !f.Declared || s.changes(f.id) || s.anyChanges(f.Inputs) {
		s.makeUnknown(f.twin())
	}
	if f.follows(s) && s.plan[f.twin()] == unknown {
		s.makeUnknown(f.id)
	}
}

func (f *pair) send(s *site) {
	request, effective := orNull(s.plan[f.id]), s.prior[f.twin()]
	switch {
	case s.absent && f.PerKey && !s.root.fresh && request != nil:
		request = entries(request)
	case s.absent:
	case f.Replaces && s.plan[f.id] != nil && effective != nil:
		request = effective
	case f.PerKey:
		labels := entries(effective)
		if s.plan[f.id] != unknown {
			maps.DeleteFunc(labels, func(key string, _ any) bool { return entries(s.prior[f.id])[key] != nil })
		}
		maps.Copy(labels, entries(request))
		request = labels
	case f.By != "" && request != nil && f.satisfies(request, effective):
		request = effective
	}
	s.request[f.id] = request
}

func (f *pair) applied(s *site) {
	request, effective := s.plan[f.id], s.answer[f.twin()]
	s.state[f.twin()] = s.kept(f.twin(), f.id)
	switch {
	case request == unknown && f.PerKey:
		request = nil
	case request == unknown:
		request = effective
	case f.follows(s), f.satisfies(request, effective), f.OnOverride == pm.Ignore, s.older:
	case f.OnOverride == pm.Fail:
		request, s.refused = f.corrected(request, effective, func(string) bool { return true }), true
	default:
		s.warn(overridden, f.id)
	}
	s.state[f.id] = request
	s.remember(f.id, note{seen: true})
}

func (*pair) restores(string) bool { return true }
