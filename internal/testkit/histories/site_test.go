package histories

import (
	"fmt"
	"slices"
)

// An origin is how the library came to know an object.
type origin int

const (
	created    origin = iota
	imported          // by the user
	moved             // from another type, with its record
	unrecorded        // made by an older release, or its record was lost in a crash
)

// A note is what the docs say that the library remembers of an attribute or an element.
type note struct {
	found     bool // an element that Read found
	foundIn   int  // in which Read, counting from 1
	seen      bool // a twin that the rule has seen
	masked    bool // the API masks an entry that state lacks
	filled    bool // a request that FillOnImport stored
	owed      bool // a rotation that failed, or a request that moved during an update
	unsure    dict // the shared members that a failed Update tried to add
	passed    bool // an apply has gone by with a write-only value that it did not record
	counted   bool // the version in state is KeepVersion's, and not the user's
	status    status
	outside   bool // Read has reported a change made outside Terraform
	inherited bool // the digest is an older release's own
	sent      any  // the write-only value whose digest is kept
	keys      any  // its keys, if it is a map
}

// A call is one Read, or one plan with its apply, as the model sees it.
type call struct {
	author author
	origin origin
	notes  map[string]note // by address
	reads  int             // since the record was lost
	root   *site
	older  bool // a release without rules makes the call

	update, replace bool // a rule asks for it
	widened         bool
	warnings        warnings
	refused         bool   // a rule fails the apply
	open            string // why the docs do not say what happens
}

// A site is one object in a call: the resource, or something nested in it.
type site struct {
	*call
	address string
	top     string // the field at the root that holds it
	absent  bool   // it has no prior state
	fresh   bool   // it is, or is part of, a new resource or a new element
	moved   bool   // it, or an object around it, has another index than in state
	found   bool   // Read found it, and no apply made it
	newly   bool   // it was the last Read that found it
	late    bool   // it was not the first Read that found it
	inSet   bool
	indexed bool // it, or an object around it, is known only by its position

	config, prior, plan, request, answer, state object

	children map[string][]*site
	key      any
	same     map[string]sameness
	verdicts map[string]verdict
}

func (s *site) note(id string) note { return s.notes[s.address+"/"+id] }

func (s *site) remember(id string, n note) { s.notes[s.address+"/"+id] = n }

// adopted reports whether a null in state may stand for a value that the server has.
func (s *site) adopted() bool { return !s.fresh && (s.origin != created || s.found) }

// imported reports whether it came with an import, and not to an imported object afterwards.
func (s *site) imported() bool { return s.origin == imported && !s.late }

func (s *site) at(r ref) *site {
	if r.root {
		return s.root
	}
	return s
}

func (s *site) changes(id string) bool {
	plain := func(v any) any {
		if m, ok := v.(dict); ok && s.same[id].Empty {
			return entries(m) // To KeepEmpty a null entry is none.
		}
		return v
	}
	return !s.same[id].unedited(plain(s.plan[id]), plain(s.prior[id]))
}

func (s *site) anyChanges(inputs []ref) bool {
	return slices.ContainsFunc(inputs, func(r ref) bool { return s.at(r).changes(r.id) })
}

func (s *site) makeUnknown(id string) {
	if s.plan[id] != unknown {
		s.plan[id], s.widened = unknown, true
	}
}

// The summaries of diagnostics.
const (
	overridden    = "Requested Value Overridden"
	noEffect      = "Requested Value Has No Effect"
	movedAnyway   = "Value Changed During Update"
	editIgnored   = "Create-Only Value Changed"
	takenOnTrust  = "Secret Taken On Trust"
	adoptedSecret = "Secret Adopted Unchecked"
	adoptedValue  = "Value Adopted Unchecked"
	replacedBlind = "Replacing Over an Unchecked Value"
	writeFailed   = "Write Failed"
)

// warnings holds each warning's summary and field, and whether it must appear or only may.
type warnings map[string]bool

func warning(summary, field string) string { return fmt.Sprintf("%s (%s)", summary, field) }

func (s *site) warn(summary, id string) { s.warnings[warning(summary, s.topOr(id))] = true }

func (s *site) topOr(id string) string {
	if s.top == "" {
		return id
	}
	return s.top
}

// kept is the state of a Computed value after an apply: the planned one, if there was one.
func (s *site) kept(id, field string) any {
	if s.plan[id] == unknown {
		return s.answer[id]
	}
	if !equal(s.plan[id], s.answer[id]) {
		s.warn(movedAnyway, field)
	}
	return s.plan[id]
}
