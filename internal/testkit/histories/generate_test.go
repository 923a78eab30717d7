package histories

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// makers draw the fields. One that is listed twice is drawn twice as often.
func makers() []func(*dice, *scope) field {
	return []func(*dice, *scope) field{
		newPlain, newPatch, newPair, newPair, newPair, newDerived, newEquivalent, newEquivalent, newExpiry,
		newSecret, newSecret, newGenerated, newCreateOnly, newTracked, newTracked, newUsedOnce,
	}
}

// features says what the CLI under test can do.
type features struct{ writeOnly, moves bool }

type dice struct {
	*rand.Rand
	features
}

func (d *dice) chance(in int) bool { return d.IntN(in) == 0 }

func (d *dice) orUnset(v any) any {
	if d.chance(5) {
		return nil
	}
	return v
}

func pick[T any](d *dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// A scope is one object of a schema that is being drawn.
type scope struct {
	parent             *scope
	inSet, inAttribute bool
	keepsEmpty         bool // KeepEmpty holds for all that is in it
	singleBlock        bool
	drawn              []field
	count              int
	inputs             []string
}

// next names a field. Each object counts from one, so names recur at other depths.
func (sc *scope) next(stem string) ordinary {
	sc.count++
	return ordinary{fmt.Sprint(stem, sc.count)}
}

// offer lets later fields depend on an attribute.
func (sc *scope) offer(id string) { sc.inputs = append(sc.inputs, id) }

func (sc *scope) someInputs(d *dice) (inputs []ref) {
	root := sc
	for root.parent != nil {
		root = root.parent
	}
	for range d.IntN(3) {
		from := pick(d, sc, sc, root)
		if len(from.inputs) == 0 {
			from.add(newPlain(d, from))
		}
		if len(from.inputs) > 0 {
			if r := (ref{pick(d, from.inputs...), from != sc}); !slices.Contains(inputs, r) {
				inputs = append(inputs, r)
			}
		}
	}
	return inputs
}

// flag adds a bool for a rule to look at. It may have a rule of its own.
func (sc *scope) flag(d *dice, mayHaveRule bool) string {
	var f field = &plain{ordinary: sc.next("flag"), Kind: boolean}
	if mayHaveRule && d.chance(2) {
		f = &pair{ordinary: ordinary{f.name()}, Kind: boolean, Mode: optional}
	}
	sc.add(f)
	return f.name()
}

func (sc *scope) add(f field) { sc.drawn = append(sc.drawn, f) }

func (sc *scope) fields(d *dice, count int) []field {
	for range count {
		if sc.parent == nil && d.chance(4) || sc.parent != nil && sc.parent.parent == nil && d.chance(8) {
			sc.add(newNest(d, sc))
		} else {
			sc.add(pick(d, makers()...)(d, sc))
		}
	}
	return sc.drawn
}

// basicFields are those with which every schema begins.
func basicFields() []field {
	return []field{&identifier{output{ordinary{"id"}}}, &etag{output{ordinary{"etag"}}}, &plain{ordinary: ordinary{"note"}, Kind: text}}
}

// draw makes the history that has this number under this seed.
func draw(seed uint64, number, steps int, can features) history {
	d := &dice{rand.New(rand.NewPCG(seed, uint64(number))), can}
	root := &scope{drawn: basicFields()}
	root.keepsEmpty = d.chance(6)
	h := history{number: number, everywhere: root.keepsEmpty, naming: naming{author: authors[number%len(authors)], salt: d.Uint32()}, fields: root.fields(d, 2+d.IntN(3))}
	for w := newWorld(h); len(h.steps) < steps; {
		s := d.step(w, len(h.steps) == 0)
		if next := w.clone(); next.take(s).open == "" {
			w, h.steps = next, append(h.steps, s)
		}
	}
	return h
}

// step draws some events. One step in eight has none, and shows that the last one converged.
func (d *dice) step(w *world, first bool) (s step) {
	w = w.clone()
	add := func(events ...event) {
		s = append(s, events...)
		w.prepare(events)
	}
	if first {
		add(d.fill(w.fields, nil)...)
		add(when(d.chance(5), event{what: older})...)
		add(when(d.chance(6), d.delay(w)...)...)
		return s
	}
	if d.chance(8) {
		return nil
	}
	if !equal(w.config, w.applied) && d.chance(2) {
		return step{{what: reverts}}
	}
	for range 1 + d.IntN(3) {
		switch n := d.IntN(20); {
		case n < 10:
			add(d.edit(w)...)
		case n < 12:
			add(d.delay(w)...)
		case n < 15:
			add(d.drift(w)...)
		case n < 18:
			add(d.edit(w)...)
			add(event{what: pick(d, failsEarly, failsLate, failsLate, failsLate, crashesEarly, crashesLate)})
			add(when(d.chance(3), event{what: savesPlan})...)
		default:
			add(event{what: pick(d, append([]happening{imports, imports, imports, imports, replaces, vanishes}, when(d.moves, moves, moves)...)...)})
		}
	}
	return s
}

// fill sets most attributes of a new object.
func (d *dice) fill(fields []field, at []hop) (events []event) {
	for _, f := range fields {
		config := bare(fields)
		for range pick(d, 0, 1, 1, 1, 2, 2) {
			more := d.editOf(f, config, at)
			for _, e := range more {
				e.at = e.at[len(at):]
				e.change(fields, config, func(_ []field, bare object) object { return bare })
			}
			events = append(events, more...)
		}
	}
	return events
}

func (d *dice) editOf(f field, config object, at []hop) []event {
	values := f.edit(d, config)
	events := when(values != nil, event{edits, at, f.name(), values})
	if keys, ok := values[f.name()].(arrangement); ok {
		for _, key := range keys {
			if had, _ := f.(*nest).find(config[f.name()], key); had == nil {
				events = append(events, d.fill(f.(*nest).fields, append(slices.Clone(at), hop{f.name(), key}))...)
			}
		}
	}
	return events
}

// somewhere picks a field of the object, or of one that is nested in it.
func (d *dice) somewhere(fields []field, o object) (f field, in object, at []hop) {
	for {
		f = pick(d, fields...)
		n, ok := f.(*nest)
		if !ok || len(n.elements(o[n.id])) == 0 || d.chance(3) {
			return f, o, at
		}
		e := pick(d, n.elements(o[n.id])...)
		fields, o, at = n.fields, e.object, append(at, hop{n.id, e.key.(string)})
	}
}

func (d *dice) edit(w *world) (events []event) {
	for events == nil {
		events = d.editOf(d.somewhere(w.fields, w.config))
	}
	return events
}

func (d *dice) delay(w *world) []event {
	for range 8 {
		f, config, at := d.somewhere(w.fields, w.config)
		if a := pick(d, f.attributes(naming{})...); config[a.id] != nil && (a.nest == nil || !a.nest.Block) {
			return []event{{what: delays, at: at, field: a.id}}
		}
	}
	return nil
}

func (d *dice) drift(w *world) []event {
	for try := 0; try < 8 && w.server.object != nil; try++ {
		f, stored, at := d.somewhere(w.fields, w.server.object)
		if values := f.drift(d, stored); values != nil {
			return []event{{drifts, at, f.name(), values}}
		}
	}
	return nil
}
