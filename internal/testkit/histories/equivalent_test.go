package histories

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	pm "github.com/providerkit/providerkit/planmodifiers"
)

// A sameness says which values of an attribute are the same to the server. It
// stands for the equivalences, alone on an attribute or beside another rule.
type sameness struct {
	Fold, JSON bool      // KeepSpelling
	Takes      liberties // with JSON
	Empty      bool      // KeepEmpty
	Inherited  bool      // KeepEmpty comes from Everywhere, or from a nest further out
	Order      bool      // KeepOrder
	Default    any       // KeepDefault
	Fills      bool      // the server answers null with the empty or default value, and not the reverse
}

var empties = map[kind]any{text: "", textList: list{}, textSet: set{}, textMap: dict{}, record: object{"host": ""}}

func (d *dice) sameness(k kind, sc *scope) sameness {
	e := sameness{Fills: d.chance(2), Order: k == textList && d.chance(2), Inherited: sc.keepsEmpty}
	if empties[k] != nil {
		e.Fold, e.Empty = d.chance(2), sc.keepsEmpty || d.chance(3)
	}
	return e
}

func (e sameness) rules(k kind) (rules []any) {
	if e.Default != nil {
		rules = append(rules, pm.KeepDefault(k.attrValue(e.Default)))
	}
	return slices.Concat(rules,
		when[any](e.Fold, pm.KeepSpelling(strings.EqualFold)),
		when[any](e.JSON && e.Takes == liberties{}, pm.KeepSpelling(pm.EqualJSON)),
		when[any](e.Takes != liberties{}, pm.KeepSpelling(pm.JSON(e.Takes).Equal)),
		when[any](e.Empty && !e.Inherited, pm.KeepEmpty()),
		when[any](e.Order, pm.KeepOrder()),
	)
}

func isEmpty(v any) bool {
	if o, ok := v.(object); ok {
		return !slices.ContainsFunc(sortedKeys(o), func(name string) bool { return !isEmpty(o[name]) })
	}
	return v == nil || slices.Contains([]string{`""`, "[]", "{}"}, show(v))
}

// canonical picks one of the values that are the same as v.
func (e sameness) canonical(v any) any {
	v = eachWord(v, func(word string) string {
		switch {
		case e.JSON:
			return e.Takes.rewrite(word, false)
		case e.Fold:
			return strings.ToUpper(word)
		}
		return word
	})
	if l, ok := v.(list); ok && e.Order {
		slices.SortFunc(l, func(a, b any) int { return cmp.Compare(show(a), show(b)) })
	}
	if o, ok := v.(object); ok && e.Empty && o["host"] == "" {
		delete(o, "host")
	}
	if e.Empty && isEmpty(v) || e.Default != nil && equal(v, e.withoutDefault().canonical(e.Default)) {
		return nil
	}
	return v
}

func (e sameness) withoutDefault() sameness {
	e.Default = nil
	return e
}

func (e sameness) alike(a, b any) bool { return equal(e.canonical(a), e.canonical(b)) }

// unedited is alike both ways round, which a document with the server's key and one without it are not.
func (e sameness) unedited(a, b any) bool { return e.alike(a, b) && signatures(a) == signatures(b) }

// served is the value as the server answers with it.
func (e sameness) served(k kind, v any) any {
	switch v = e.canonical(v); {
	case v != nil && e.JSON:
		return e.Takes.sign(v)
	case v != nil || !e.Fills:
	case e.Default != nil:
		return e.withoutDefault().canonical(e.Default)
	case e.Empty:
		return clone(empties[k])
	}
	return v
}

// vary is how a user might write a sample.
func (e sameness) vary(d *dice, k kind, v any) any {
	if e.Empty && d.chance(4) {
		return empties[k]
	}
	return transform(v, func(leaf any) any {
		if word, ok := leaf.(string); ok && e.Fold && d.chance(2) {
			_, size := utf8.DecodeLastRuneInString(word)
			return word[:len(word)-size] + strings.ToUpper(word[len(word)-size:])
		}
		return leaf
	})
}

// planned hides an edit that changes nothing, where the core allows that.
func (e sameness) planned(s *site, id string) any {
	s.same[id] = e
	if config, prior := s.config[id], s.prior[id]; config != nil && prior != nil && !s.moved && e.unedited(config, prior) {
		return prior
	}
	return s.config[id]
}

// keep is the answer, with each part that is the same as the user's written as theirs.
func (e sameness) keep(users, answer any) any {
	if e.alike(users, answer) {
		return users
	}
	e = e.withoutDefault()
	switch kept := clone(answer).(type) {
	case object:
		theirs, _ := users.(object)
		kept["host"] = e.keep(theirs["host"], kept["host"])
		return kept
	case dict:
		for key := range kept {
			kept[key] = e.keep(entries(users)[key], kept[key])
		}
		return kept
	case set:
		return set(e.respell(items(users), kept))
	case list:
		return list(e.respell(items(users), kept))
	}
	return answer
}

// respell writes each answered item as the user wrote it. With KeepOrder it also
// puts them in the user's order, and last those that only the server has.
func (e sameness) respell(users, answered []any) []any {
	owner := slices.Repeat([]int{len(users)}, len(answered))
	// Of several that would do, the one at the same index stays, or else the exact one.
	for _, prefer := range []func(i, j int) bool{
		func(i, j int) bool { return i == j },
		func(i, j int) bool { return equal(users[i], answered[j]) },
		func(int, int) bool { return true },
	} {
		for i := range users {
			for j := range answered {
				if owner[j] == len(users) && !slices.Contains(owner, i) && prefer(i, j) && e.alike(users[i], answered[j]) {
					owner[j], answered[j] = i, users[i]
				}
			}
		}
	}
	if !e.Order {
		return answered
	}
	ordered := []any{}
	for i := range len(users) + 1 {
		for j, item := range answered {
			ordered = append(ordered, when(owner[j] == i, item)...)
		}
	}
	return ordered
}

// equivalent is an attribute that has only equivalences.
type equivalent struct {
	ordinary
	Kind kind
	Mode mode
	Same sameness
}

func newEquivalent(d *dice, sc *scope) field {
	f := &equivalent{ordinary: sc.next("same"), Kind: pick(d, append(everyKind, textList, textList)...), Mode: optional}
	f.Same = d.sameness(f.Kind, sc)
	switch {
	case empties[f.Kind] == nil, !f.Same.Empty && d.chance(4):
		f.Same.Default = samples[f.Kind][1]
	case !f.Same.Fold && d.chance(2):
		f.Same.JSON, f.Same.Takes = true, liberties{d.chance(2), d.chance(2), d.chance(2)}
	}
	sc.offer(f.id)
	return f
}

func (f *equivalent) attributes(naming) []attribute {
	return []attribute{{id: f.id, kind: f.Kind, mode: f.Mode, rules: f.Same.rules(f.Kind)}}
}

func (f *equivalent) sample(d *dice) any {
	v := pick(d, samples[f.Kind]...)
	if f.Kind == textList && d.chance(4) {
		v = list{"b", "a", "b"}
	}
	if f.Same.JSON {
		v = eachWord(v, d.document)
	}
	return f.Same.vary(d, f.Kind, v)
}

func (f *equivalent) edit(d *dice, _ object) object {
	if f.id == keyID {
		return nil
	}
	return object{f.id: d.orUnset(f.sample(d))}
}

func (f *equivalent) drift(d *dice, _ object) object {
	if f.id == keyID {
		return nil
	}
	return object{f.id: f.Same.served(f.Kind, d.orUnset(f.sample(d)))}
}

func (f *equivalent) store(w write)   { w.stored[f.id] = f.Same.served(f.Kind, w.request[f.id]) }
func (f *equivalent) refresh(s *site) { s.state[f.id] = f.Same.keep(s.prior[f.id], s.answer[f.id]) }
func (f *equivalent) propose(s *site) { s.plan[f.id] = f.Same.planned(s, f.id) }
func (f *equivalent) applied(s *site) { s.state[f.id] = f.Same.keep(s.plan[f.id], s.answer[f.id]) }
