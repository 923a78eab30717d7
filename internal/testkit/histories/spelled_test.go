package histories

import (
	"slices"
	"strings"

	pm "github.com/providerkit/providerkit/planmodifiers"
)

// spelled is KeepSpelling, on a server that answers in capitals or in compact JSON.
type spelled struct {
	ordinary
	Kind kind
	JSON bool
}

func newSpelled(d *dice, sc *scope) field {
	f := &spelled{sc.next("spelled"), pick(d, text, text, textList, textSet, textMap, record), d.chance(3)}
	sc.offer(f.id)
	return f
}

func (f *spelled) attributes(naming) []attribute {
	rule := pm.KeepSpelling(strings.EqualFold)
	if f.JSON {
		rule = pm.KeepSpelling(pm.EqualJSON)
	}
	return []attribute{{id: f.id, kind: f.Kind, mode: optional, rules: []any{rule}}}
}

func (f *spelled) sample(d *dice) any {
	a, b := pick(d, "Main", "main", "Other"), pick(d, "Side", "side")
	if f.JSON {
		a, b = pick(d, `{"a": 1}`, `{ "a":1 }`, `{"a": 2}`), pick(d, `[1, 2]`, `[1,2 ]`)
	}
	return map[kind]any{text: a, textList: list{a, b}, textSet: set{a, b}, textMap: dict{"x": a, "y": b}, record: object{"host": a}}[f.Kind]
}

func (f *spelled) edit(d *dice, _ object) object  { return object{f.id: d.orUnset(f.sample(d))} }
func (f *spelled) drift(d *dice, _ object) object { return object{f.id: f.respelled(f.sample(d))} }
func (f *spelled) store(w write)                  { w.stored[f.id] = f.respelled(w.request[f.id]) }

func (f *spelled) respelled(v any) any {
	return transform(v, func(leaf any) any {
		word, ok := leaf.(string)
		switch {
		case !ok:
			return leaf
		case f.JSON:
			return strings.ReplaceAll(word, " ", "")
		}
		return strings.ToUpper(word)
	})
}

func (f *spelled) alike(a, b any) bool { return equal(f.respelled(a), f.respelled(b)) }

// keep is the answer, with each string that is equivalent to the user's spelled as theirs.
func (f *spelled) keep(users, answer any) any {
	if users == nil || f.alike(users, answer) {
		return orElse(users, answer)
	}
	switch kept := clone(answer).(type) {
	case dict:
		for key := range kept {
			kept[key] = f.keep(users.(dict)[key], kept[key])
		}
		return kept
	case list:
		for i := range kept {
			kept[i] = f.keep(users.(list)[i], kept[i])
		}
		return kept
	case set:
		for i := range kept {
			if j := slices.IndexFunc(items(users), func(item any) bool { return f.alike(item, kept[i]) }); j >= 0 {
				kept[i] = items(users)[j]
			}
		}
		return kept
	}
	return answer
}

func orElse(v, other any) any {
	if v == nil {
		return other
	}
	return v
}

func (f *spelled) refresh(s *site) { s.state[f.id] = f.keep(s.prior[f.id], s.answer[f.id]) }
func (f *spelled) applied(s *site) { s.state[f.id] = f.keep(s.plan[f.id], s.answer[f.id]) }

func (f *spelled) propose(s *site) {
	if s.plan[f.id] = s.config[f.id]; !s.moved && f.alike(s.config[f.id], s.prior[f.id]) {
		s.plan[f.id] = s.prior[f.id]
	}
}
