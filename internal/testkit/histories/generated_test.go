package histories

import (
	"fmt"
	"slices"

	pm "github.com/providerkit/providerkit/planmodifiers"
)

// generated is PreserveSecret, on a value that the server makes and shows once.
type generated struct {
	output
	Triggers []ref
}

// generate stands in a request for a secret that the server is to make.
const generate = "(generate)"

func newGenerated(d *dice, sc *scope) field {
	return &generated{output{sc.next("generated")}, sc.someInputs(d)}
}

func (f *generated) attributes(n naming) []attribute {
	rule := pm.PreserveSecret(when[pm.SecretOption](f.Triggers != nil, pm.DependsOn(n.paths(f.Triggers)...))...)
	return []attribute{{id: f.id, kind: text, mode: computed, sensitive: true, generated: true, rules: []any{rule}}}
}

func (f *generated) store(w write) {
	if w.request[f.id] == generate {
		w.stored[f.id] = shownOnce(fmt.Sprint(secretMark, w.serial))
	}
}

// shownOnce is a stored secret that the next answer reveals.
type shownOnce string

func (f *generated) answer(stored, answer object) {
	answer[f.id] = "****"
	if made, ok := stored[f.id].(shownOnce); ok {
		answer[f.id], stored[f.id] = string(made), string(made)
	}
}

func (f *generated) refresh(s *site) { s.state[f.id] = s.prior[f.id] }

func (f *generated) propose(s *site) {
	s.plan[f.id] = s.prior[f.id]
	s.update = s.update || !s.fresh && s.note(f.id).owed
}

func (f *generated) widen(s *site) {
	fires := func(r ref) bool {
		firstValue := s.adopted() && s.prior[f.id] == nil && s.at(r).prior[r.id] == nil
		return s.at(r).changes(r.id) && !firstValue
	}
	if s.absent || s.note(f.id).owed || slices.ContainsFunc(f.Triggers, fires) {
		s.makeUnknown(f.id)
	}
}

func (f *generated) send(s *site) {
	if s.plan[f.id] == unknown {
		s.request[f.id] = generate
	}
}

func (f *generated) applied(s *site) {
	if s.state[f.id] = s.plan[f.id]; s.plan[f.id] == unknown {
		s.state[f.id] = s.answer[f.id]
	}
	s.remember(f.id, note{})
}

func (f *generated) failed(s *site) { s.remember(f.id, note{owed: s.plan[f.id] == unknown}) }
