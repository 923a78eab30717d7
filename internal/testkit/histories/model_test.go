package histories

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A world is all that the model knows between two steps.
type world struct {
	fields          []field
	author          author
	config, applied object // now, and at the last apply that succeeded
	server          server
	state           object
	tainted         bool
	wasImported     bool
	origin          origin
	notes           map[string]note
	moves           int
	reads           int // since the record was lost
}

func newWorld(h history) *world {
	return &world{fields: h.fields, author: h.naming.author, config: bare(h.fields), applied: bare(h.fields), notes: map[string]note{}}
}

func (w *world) clone() *world {
	c := *w
	c.config, c.server, c.notes = clone(w.config), w.server.clone(), maps.Clone(w.notes)
	return &c
}

// A script is what a step does to the real provider, and what should come of it.
type script struct {
	config object
	server server // before the step
	fault  happening
	moves  int // how often the object has moved, which names its type

	replace, imports, move, older, savesPlan bool

	wasTainted, tainted bool // before and after the step
	wasImported         bool // in this step or an earlier one

	want outcome
	open string // why the docs do not say what happens, if so
}

// The planned actions.
const (
	noOp    = "no-op"
	create  = "create"
	update  = "update"
	replace = "replace"
)

// An outcome is what can be seen of a step.
type outcome struct {
	refreshed object // the state after Read
	action    string
	plan      object
	request   object
	warnings  warnings
	failure   string // the summary of the error
	server    object
	state     object
}

func (h history) scripts() (all []script) {
	w := newWorld(h)
	for _, s := range h.steps {
		all = append(all, w.take(s))
	}
	return all
}

// take moves the world through a step.
func (w *world) take(s step) script {
	sc := w.prepare(s)
	want := &sc.want
	want.warnings = warnings{}
	w.wasImported = w.wasImported || sc.imports
	if sc.wasTainted, sc.wasImported = w.tainted, w.wasImported; w.state != nil {
		sc.open = w.refresh()
		want.refreshed = w.state
	}

	first := w.plan(atPlan(sc.config), w.state, &sc)
	want.action = first.action()
	switch {
	case w.state == nil:
	case w.tainted, sc.replace, want.action == replace:
		// What was said of the old object no longer matters.
		for said := range first.warnings {
			want.warnings[said] = false
		}
		want.action, first = replace, w.plan(atPlan(sc.config), nil, &sc)
		w.state, w.server.object = nil, nil
	}
	want.plan = first.plan
	maps.Copy(want.warnings, first.warnings)

	if want.action != noOp {
		final := w.plan(w.config, w.state, &sc)
		if final.action() == replace || !foretells(first.plan, final.plan) {
			sc.open = "the docs name this among the causes of an inconsistent final plan"
		}
		if final.action() != noOp {
			w.apply(final, &sc)
		}
		for said, certain := range final.warnings {
			want.warnings[said] = want.warnings[said] || certain
		}
		sc.open = cmp.Or(sc.open, final.open)
	}
	if want.failure == "" {
		w.applied = clone(w.config)
	}
	sc.tainted = w.tainted
	want.server, want.state, sc.open = clone(w.server.object), w.state, cmp.Or(sc.open, first.open)
	return sc
}

// prepare lets the events happen.
func (w *world) prepare(s step) script {
	var sc script
	for _, e := range s {
		switch e.what {
		case edits:
			e.change(w.fields, w.config, func(_ []field, bare object) object { return bare })
		case reverts:
			w.config = clone(w.applied)
		case drifts:
			e.change(w.fields, w.server.object, func(fields []field, bare object) object {
				return storeAll(fields, nil, bare, w.server.object, w.server.serial)
			})
		case vanishes:
			w.server.object = nil
		case failsEarly, failsLate, crashesEarly, crashesLate:
			sc.fault = e.what
		}
	}
	sc.savesPlan = s.has(savesPlan)
	if sc.older = s.has(older) && w.server.serial == 0; sc.older {
		sc.fault = ""
	}
	switch {
	case w.server.object == nil || w.tainted:
	case s.has(imports):
		sc.imports = true
		w.state = object{}
		w.forget(imported)
	case s.has(moves):
		sc.move = true
		if w.moves++; w.origin == created {
			w.origin = moved
		}
	case s.has(replaces):
		sc.replace = true
	}

	// The deepest go first, since nothing can be reached through an unknown value.
	sc.config = clone(w.config)
	for _, e := range slices.SortedStableFunc(slices.Values(s), func(a, b event) int { return len(b.at) - len(a.at) }) {
		_, o := descend(w.fields, sc.config, e.at)
		if _, already := o[e.field].(later); e.what == delays && !sc.older && o[e.field] != nil && !already {
			o[e.field] = later{o[e.field]}
		}
	}
	sc.server, sc.moves = w.server.clone(), w.moves
	return sc
}

func (w *world) forget(o origin) { w.origin, w.notes, w.reads = o, map[string]note{}, 0 }

func newSite(c *call, prior object) *site {
	return &site{
		call: c, prior: prior, absent: len(prior) == 0, fresh: len(prior) == 0,
		plan: object{}, request: object{}, state: object{}, children: map[string][]*site{},
		verdicts: map[string]verdict{}, same: map[string]sameness{},
	}
}

func (w *world) begin(prior object) *site {
	c := &call{author: w.author, origin: w.origin, reads: w.reads, notes: maps.Clone(w.notes), warnings: warnings{}}
	if prior == nil {
		c.origin, c.notes = created, map[string]note{}
	}
	c.root = newSite(c, prior)
	return c.root
}

func (w *world) run(stage func(field, *site), s *site) {
	for _, f := range w.fields {
		stage(f, s)
	}
}

// commit stores a call's results. Nothing is remembered of an element that the state lacks.
func (w *world) commit(s *site) {
	w.state, w.origin, w.notes = s.state, s.origin, map[string]note{}
	var visit func(*site)
	visit = func(s *site) {
		for address, n := range s.notes {
			if rest, ok := strings.CutPrefix(address, s.address); ok && !strings.Contains(rest, "[") {
				w.notes[address] = n
			}
		}
		for _, children := range s.children {
			for _, child := range children {
				visit(child)
			}
		}
	}
	visit(s)
}

func (w *world) refresh() (open string) {
	if w.server.object == nil {
		w.state, w.tainted = nil, false
		return ""
	}
	s := w.begin(w.state)
	s.answer = answerAll(w.fields, w.server.object)
	w.run(field.refresh, s)
	w.commit(s)
	w.reads++
	return s.open
}

func (w *world) plan(config, prior object, sc *script) *site {
	s := w.begin(prior)
	s.config, s.older = config, sc.older
	w.run(field.propose, s)
	for s.widened = s.action() != noOp; s.widened; {
		s.widened = false
		w.run(field.widen, s)
	}
	return s
}

func (s *site) action() string {
	switch {
	case s.fresh:
		return create
	case s.replace:
		return replace
	case s.update || !equal(s.plan, s.prior):
		return update
	}
	return noOp
}

// crashed stands for the error with which a core reports that the provider is gone.
const crashed = "(crash)"

func (w *world) apply(s *site, sc *script) {
	w.run(field.send, s)
	sc.want.request = s.request
	fault := sc.fault
	if s.fresh && (fault == crashesEarly || fault == crashesLate) {
		fault = ""
	}
	if fault != failsEarly && fault != crashesEarly {
		s.answer = w.server.write(w.fields, s.request)
	}

	switch {
	case fault == crashesEarly || fault == crashesLate:
		sc.want.failure = crashed
		w.forget(unrecorded)
	case fault != "" && !s.fresh:
		if s.state = clone(s.prior); sc.savesPlan {
			s.state = s.saved(w.fields)
		}
		w.run(field.failed, s)
		sc.want.failure, w.state, w.notes = writeFailed, s.state, s.notes
	case fault == failsEarly:
		sc.want.failure, w.tainted = writeFailed, false
	default:
		said := maps.Clone(s.warnings)
		w.run(field.applied, s)
		w.commit(s)
		if fault != "" {
			sc.want.failure, s.warnings = writeFailed, said
		} else if s.refused {
			sc.want.failure = overridden
		}
		w.tainted = s.fresh && sc.want.failure != ""
	}

	if sc.older {
		w.state, w.origin, w.reads = withoutHelpers(w.fields, w.state), unrecorded, 0
		maps.DeleteFunc(w.notes, func(_ string, n note) bool { return !n.inherited })
	}
}

// saved is the state of an Update that saved its plan and failed. What has a
// rule, or is unknown, gets its prior value back.
func (s *site) saved(fields []field) object {
	state := object{}
	for _, f := range fields {
		for _, a := range f.attributes(naming{}) {
			if state[a.id] = s.plan[a.id]; s.plan[a.id] == unknown || f.restores(a.id) {
				state[a.id] = s.prior[a.id]
			}
		}
		if n, ok := f.(*nest); ok {
			var all []element
			for _, child := range s.children[n.id] {
				all = append(all, element{child.key, child.saved(n.fields)})
			}
			state[n.id] = n.collect(all, s.plan[n.id])
		}
	}
	return state
}

// withoutHelpers takes out of a state what a release without rules would not have stored.
func withoutHelpers(fields []field, state object) object {
	for _, a := range attributesOf(fields, naming{}) {
		if a.helper && a.mode == computed {
			delete(state, a.id)
		}
		if a.nest != nil {
			for _, e := range a.nest.elements(state[a.id]) {
				withoutHelpers(a.nest.fields, e.object)
			}
		}
	}
	return state
}
