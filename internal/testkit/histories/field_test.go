package histories

import (
	"hash/crc32"
)

// A field is one rule with its options and the attributes that it covers. It
// holds all that the histories know of that rule. Its exported fields are what
// was drawn for it, and a failure prints them.
type field interface {
	name() string
	attributes(naming) []attribute

	// edit draws values that a user might write, and drift ones that somebody
	// might put on the server. Either may return nil.
	edit(d *dice, config object) object
	drift(d *dice, stored object) object

	// The server takes a request, and answers with what it has stored.
	store(w write)
	answer(stored, answer object)

	// The model, which says what the docs promise.
	refresh(s *site) // sets state, from prior and answer
	propose(s *site) // sets plan, from config and prior
	widen(s *site)   // makes planned values unknown, once the plan is an update
	send(s *site)    // sets request, from plan
	applied(s *site) // sets state, from plan and answer
	failed(s *site)  // edits state, which starts as prior or as the saved plan

	// restores reports whether a failed Update takes back what it saved in the attribute.
	restores(id string) bool
}

// ordinary is how an attribute behaves without a rule. Fields embed it.
type ordinary struct{ id string }

func (f ordinary) name() string                 { return f.id }
func (ordinary) edit(*dice, object) object      { return nil }
func (ordinary) drift(*dice, object) object     { return nil }
func (f ordinary) store(w write)                { w.stored[f.id] = w.request[f.id] }
func (f ordinary) answer(stored, answer object) { answer[f.id] = stored[f.id] }
func (f ordinary) refresh(s *site)              { s.state[f.id] = s.answer[f.id] }
func (ordinary) widen(*site)                    {}
func (f ordinary) send(s *site)                 { s.request[f.id] = orNull(s.plan[f.id]) }
func (f ordinary) applied(s *site)              { s.state[f.id] = s.answer[f.id] }
func (ordinary) failed(*site)                   {}
func (ordinary) restores(string) bool           { return false }

func orElse(v, other any) any {
	if v == nil {
		return other
	}
	return v
}

func orNull(v any) any {
	if v == unknown {
		return nil
	}
	return v
}

// A write is one object of a request, as the server handles it.
type write struct {
	request, stored, root object
	fresh                 bool // the request creates this object
	serial                int  // counts the server's writes
}

// keep stores what the request has, and leaves the rest alone.
func (w write) keep(id string) {
	if w.request[id] != nil {
		w.stored[id] = w.request[id]
	}
}

// mix is a number that depends on the value and on the stored inputs.
func (w write) mix(v any, inputs []ref) int {
	all := list{v}
	for _, r := range inputs {
		if r.root {
			all = append(all, w.root[r.id])
		} else {
			all = append(all, w.stored[r.id])
		}
	}
	return int(crc32.ChecksumIEEE([]byte(show(all))) % 1000)
}
