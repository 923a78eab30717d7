package histories

import (
	"cmp"
	"fmt"
	"slices"
)

// enter makes the site of the element that has this key and index.
func (f *nest) enter(s *site, key any, index int) *site {
	prior, was := f.find(s.prior[f.id], key)
	address := fmt.Sprintf("%s/%s[%v]", s.address, f.id, key)
	child := newSite(s.call, prior)
	child.address, child.top, child.key = address, s.topOr(f.id), key
	child.moved = s.moved || f.Layout == keyedList && was != index
	child.found, child.newly = s.notes[address].found, s.notes[address].found && s.notes[address].foundIn == s.reads
	child.late = child.found && s.notes[address].foundIn != 1
	if f.Layout == single {
		child.fresh, child.found, child.newly, child.late = s.fresh, s.found, s.newly, s.late // It is no element.
	}
	child.indexed = s.indexed || f.Layout == positional
	child.inSet = s.inSet || f.Layout == keyedSet
	child.absent = prior == nil
	child.fresh = child.fresh && child.absent
	s.children[f.id] = append(s.children[f.id], child)
	return child
}

// each runs one stage of the model in every element, and collects a result from each.
func (f *nest) each(s *site, stage func(field, *site), result func(*site) object, like any) any {
	var all []element
	for _, child := range s.children[f.id] {
		for _, inner := range f.fields {
			stage(inner, child)
		}
		all = append(all, element{child.key, result(child)})
	}
	return f.collect(all, like)
}

func stateOf(s *site) object { return s.state }

func (f *nest) refresh(s *site) {
	answered, like := f.elements(s.answer[f.id]), s.answer[f.id]
	if f.Layout == keyedList {
		rank := func(e element) uint {
			_, i := f.find(s.prior[f.id], e.key)
			return uint(i) // An element that only the server has goes last.
		}
		slices.SortStableFunc(answered, func(a, b element) int { return cmp.Compare(rank(a), rank(b)) })
	}
	if f.recognised() && len(items(s.prior[f.id])) == 0 {
		like = s.prior[f.id]
	}
	if f.Same.Empty && isEmpty(s.answer[f.id]) && f.blank(s.prior[f.id]) {
		answered, like = f.elements(s.prior[f.id]), s.prior[f.id]
	} else if _, ruleless := f.canonical(s.prior[f.id]); f.Same.Empty && f.Layout == single && s.answer[f.id] == nil && !ruleless {
		s.open = "to KeepEmpty, an object that is gone may look like one whose secrets the API leaves out"
	}
	if prior := f.elements(s.prior[f.id]); len(answered) == 0 && len(prior) > 0 && f.showsNothing(prior) {
		s.open = "an object with nothing visible in it is lost only if the API has been seen to return it"
	}
	if f.Layout == positional && f.shiftsASpelling(f.elements(s.prior[f.id]), answered) {
		s.open = "the docs do not say whether the user's spelling follows an element that shifts"
	}
	for i, e := range answered {
		child := f.enter(s, e.key, i)
		if child.answer = e.object; child.fresh && f.Layout != single {
			child.found, s.notes[child.address] = true, note{found: true, foundIn: s.reads + 1}
		}
	}
	s.state[f.id] = f.each(s, field.refresh, stateOf, like)
	if f.Same.Empty && s.prior[f.id] == nil && isEmpty(s.state[f.id]) && !f.showsAKey(s.answer[f.id]) {
		s.state[f.id] = nil // It held nothing but masks.
	}
}

// showsAKey reports whether an answer has a map under OnlyMasked that is not empty. Its keys are no masks.
func (f *nest) showsAKey(answer any) bool {
	return slices.ContainsFunc(f.elements(answer), func(e element) bool {
		return slices.ContainsFunc(f.fields, func(inner field) bool {
			if n, ok := inner.(*nest); ok {
				return n.showsAKey(e.object[n.id])
			}
			s, ok := inner.(*secret)
			return ok && s.Hiding == partly && !isEmpty(e.object[s.id])
		})
	})
}

// showsNothing reports whether an API might leave the elements out, because it hides all that is in them.
func (f *nest) showsNothing(elements []element) bool {
	return (f.Layout == single || f.Layout == positional) && !slices.ContainsFunc(elements, func(e element) bool {
		return slices.ContainsFunc(f.fields, func(inner field) bool {
			switch inner := inner.(type) {
			case *nest:
				return len(inner.elements(e.object[inner.id])) > 0 && !inner.showsNothing(inner.elements(e.object[inner.id]))
			case *equivalent:
				return !isEmpty(inner.Same.canonical(e.object[inner.id]))
			case *pair:
				return !isEmpty(inner.Same.canonical(e.object[inner.twin()]))
			case *plain, *derived, *expiry:
				return !isEmpty(e.object[inner.name()])
			}
			return false
		})
	})
}

// shiftsASpelling reports whether a value that has drifted is another element's, respelled.
func (f *nest) shiftsASpelling(prior, answered []element) bool {
	for _, inner := range f.fields {
		e, ok := inner.(*equivalent)
		for i := 0; ok && i < len(answered); i++ {
			now := answered[i].object[e.id]
			same := func(was element) bool { return e.Same.alike(was.object[e.id], now) }
			respelled := func(was element) bool { return same(was) && !equal(was.object[e.id], e.Same.keep(nil, now)) }
			if (i >= len(prior) || !same(prior[i])) && now != nil && slices.ContainsFunc(prior, respelled) {
				return true
			}
		}
	}
	return false
}

// blank is isEmpty, for which a default under KeepDefault is as good as null.
func (f *nest) blank(v any) bool {
	o, ok := v.(object)
	if !ok {
		return isEmpty(v)
	}
	o = clone(o)
	for _, inner := range f.fields {
		if e, ok := inner.(*equivalent); ok {
			o[e.id] = e.Same.canonical(o[e.id])
		} else if n, ok := inner.(*nest); ok && n.blank(o[n.id]) {
			o[n.id] = nil
		}
	}
	return isEmpty(o)
}

func (f *nest) propose(s *site) {
	if s.config[f.id] == unknown {
		s.plan[f.id] = unknown
		return
	}
	for i, e := range f.elements(s.config[f.id]) {
		f.enter(s, e.key, i).config = e.object
	}
	s.plan[f.id] = f.each(s, field.propose, func(child *site) object { return child.plan }, s.config[f.id])
	if plan, prior := s.plan[f.id], s.prior[f.id]; plan != nil && prior != nil && !equal(plan, prior) {
		if mine, ok := f.canonical(plan); ok {
			if theirs, _ := f.canonical(prior); equal(mine, theirs) {
				s.open = "the core lets a provider hide such an edit as a whole, and the docs do not promise it"
			}
		}
	}
}

// canonical is that of a sameness, for a nest that holds no other rules.
func (f *nest) canonical(v any) (_ any, ok bool) {
	all := dict{}
	for _, e := range f.elements(v) {
		o := clone(e.object)
		for _, inner := range f.fields {
			switch inner := inner.(type) {
			case *plain:
			case *equivalent:
				o[inner.id] = inner.Same.canonical(o[inner.id])
			case *nest:
				if o[inner.id], ok = inner.canonical(o[inner.id]); !ok {
					return nil, false
				}
			default:
				return nil, false
			}
		}
		all[fmt.Sprint(e.key)] = o
	}
	if len(all) == 0 || f.Same.Empty && f.Layout == single && isEmpty(all[onlyKey]) {
		return nil, true
	}
	return all, true
}

func (f *nest) widen(s *site) { f.each(s, field.widen, stateOf, nil) }

func (f *nest) send(s *site) {
	s.request[f.id] = f.each(s, field.send, func(child *site) object { return child.request }, s.plan[f.id])
}

func (f *nest) applied(s *site) {
	for _, child := range s.children[f.id] {
		if child.answer, _ = f.find(s.answer[f.id], child.key); child.fresh {
			delete(s.notes, child.address)
		}
	}
	s.state[f.id] = f.each(s, field.applied, stateOf, s.plan[f.id])
}

func (f *nest) failed(s *site) {
	if saved := f.elements(s.state[f.id]); len(saved) > 0 && len(f.elements(s.prior[f.id])) == 0 && f.showsNothing(saved) {
		s.open = "a failed Update keeps no new object that Read could not confirm"
	}
	if prior := f.elements(s.prior[f.id]); len(prior) > 0 && len(f.elements(s.state[f.id])) == 0 && f.showsNothing(prior) {
		s.open = "a failed Update keeps an old object whose removal Read could not confirm"
	}
	for _, child := range s.children[f.id] {
		if saved, _ := f.find(s.state[f.id], child.key); saved != nil {
			child.state = saved
		}
		if child.fresh && f.Layout != single {
			s.notes[child.address] = note{found: true} // The Update may have made it.
			// Its doubts are recorded under the user's spelling of the key. If Read meets
			// another spelling, the element is treated as an imported one.
			if f.keyed() && f.fields[0].(*equivalent).Same.Fold {
				s.open = "what a failed Update recorded of a new element does not follow a key that is respelled"
			}
		}
	}
	f.each(s, field.failed, stateOf, nil)
}

// tidy makes an empty list of blocks null, as the model has it. To the core the two are the same.
func tidy(fields []field, o object) {
	for _, f := range fields {
		if n, ok := f.(*nest); ok && o != nil {
			for _, e := range n.elements(o[n.id]) {
				tidy(n.fields, e.object)
			}
			if n.Block && n.elements(o[n.id]) == nil {
				o[n.id] = nil
			}
		}
	}
}
