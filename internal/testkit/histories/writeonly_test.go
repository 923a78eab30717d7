package histories

import (
	"slices"

	"github.com/providerkit/providerkit/writeonly"
)

// A status is what is known of the write-only value that the server has.
type status int

const (
	nothingRecorded status = iota
	sent
	neverSent
	overdue // the value was null when its version was applied
	inDoubt
	drifted
)

// tracked is TrackChanges, with KeysOf, MarkChanged and InUse.
type tracked struct {
	ordinary
	Kind        kind
	Version     mode
	VersionKind kind
	Replaces    bool
	AssumeSent  bool
	Supersedes  bool
	KeysOf      bool
}

func newTracked(d *dice, sc *scope) field {
	if sc.inSet || !d.writeOnly {
		return newSecret(d, sc)
	}
	f := &tracked{
		ordinary: sc.next("tracked"), Kind: pick(d, secretKinds...),
		Version: pick(d, optional, optional, either, either, computed), VersionKind: pick(d, number, text),
		Replaces: d.chance(4), AssumeSent: d.chance(4),
	}
	f.Supersedes = f.Kind == text && d.chance(2) && rewritten
	f.KeysOf = f.Kind == textMap && !d.chance(3)
	return f
}

func (f *tracked) version() string  { return f.id + "_version" }
func (f *tracked) old() string      { return f.id + "_old" }
func (f *tracked) keys() string     { return f.id + "_keys" }
func (f *tracked) tampered() string { return f.id + "_tampered" }

func (f *tracked) attributes(n naming) []attribute {
	options := slices.Concat(
		when(f.Replaces, writeonly.ReplaceOnChange()),
		when(f.AssumeSent, writeonly.AssumeSent()),
		when(f.Supersedes, writeonly.Supersedes(n.of(f.old()))),
	)
	return slices.Concat(
		[]attribute{
			{id: f.id, kind: f.Kind, mode: optional, writeOnly: true, rules: []any{writeonly.TrackChanges(n.of(f.version()), options...)}},
			{id: f.version(), kind: f.VersionKind, mode: f.Version, helper: true},
		},
		when(f.Supersedes, attribute{id: f.old(), kind: text, mode: optional, sensitive: true}),
		when(f.KeysOf, attribute{id: f.keys(), kind: textSet, mode: computed, helper: true, rules: []any{writeonly.KeysOf(n.of(f.id))}}),
	)
}

func (f *tracked) edit(d *dice, config object) object {
	values := object{f.id: d.orUnset(d.secret(f.Kind, writeOnlyMark))}
	if m, ok := values[f.id].(dict); ok && d.chance(2) {
		m["other"] = d.orUnset(writeOnlyMark + "other")
	}
	if f.Version != computed && !d.chance(3) {
		values[f.version()] = pick(d, samples[f.VersionKind]...)
		if f.Version == either && d.chance(2) {
			values[f.version()] = nil
		}
		if d.chance(4) {
			delete(values, f.id)
			return values
		}
	}
	switch {
	case !f.Supersedes:
	case config[f.old()] != nil && d.chance(2):
		values[f.id], values[f.old()] = config[f.old()], nil
	case d.chance(2):
		return object{f.id: nil, f.version(): nil, f.old(): pick(d, "open-one", "open-two")}
	default:
		values[f.old()] = nil
	}
	return values
}

func (f *tracked) drift(_ *dice, stored object) object {
	if stored[f.id] == nil {
		return nil
	}
	return object{f.id: f.Kind.of("stolen"), f.tampered(): true}
}

func (f *tracked) store(w write) {
	if v := orElse(w.request[f.id], w.request[f.old()]); v != nil {
		w.stored[f.id], w.stored[f.tampered()] = v, nil
	}
}

func (f *tracked) answer(stored, answer object) {
	if answer[f.tampered()] = stored[f.tampered()]; f.Supersedes {
		answer[f.old()] = stored[f.id]
	}
}

// stores is the author's part, as docs/write-only.md has it. Nobody answers
// with a version, so it is stored as it was planned.
func (f *tracked) stores(r reading) {
	r.state[f.version()] = orNull(r.before[f.version()])
	r.state[f.keys()] = orNull(r.before[f.keys()])
	if r.written {
		r.state[f.old()] = r.before[f.old()]
		return
	}
	if r.before == nil {
		r.state[f.old()] = nil // An element that is not in state has no path to ask about.
		return
	}
	if f.Supersedes {
		inUse, diags := writeonly.InUse(r.ctx, r.path(f.id))
		if r.diags.Append(diags...); !inUse {
			return
		}
		r.state[f.old()] = nil
	}
	if r.state[f.tampered()] == true {
		r.diags.Append(writeonly.MarkChanged(r.ctx, r.path(f.id))...)
	}
}

func (f *tracked) refresh(s *site) {
	s.state[f.version()], s.state[f.keys()] = s.prior[f.version()], s.prior[f.keys()]
	if s.absent && s != s.root {
		return
	}
	n := s.note(f.id)
	inUse := n.status != neverSent && n.status != nothingRecorded
	if n.status == nothingRecorded && s.origin == unrecorded {
		inUse = s.prior[f.old()] == nil
	}
	if f.Supersedes && !inUse {
		s.state[f.old()] = s.answer[f.old()]
	}
	if s.answer[f.tampered()] == true && (inUse || !f.Supersedes) {
		switch n.status {
		case nothingRecorded, inDoubt:
			n.status, s.state[f.version()] = inDoubt, nil
		case sent, drifted:
			n.status, s.state[f.version()] = drifted, nil
		}
		s.remember(f.id, n)
	}
}

func keysOf(v any) any {
	if _, ok := v.(dict); !ok {
		return nil
	}
	keys := set{}
	for key := range entries(v) {
		keys = append(keys, key)
	}
	return keys
}

// A verdict is what a plan makes of a write-only value.
type verdict int

const (
	unchanged verdict = iota
	changed           // is sent, or replaces the object
	doubted           // is sent, and replaces nothing
	trusted           // is recorded, and not sent
)

func (f *tracked) judge(s *site) verdict {
	v, version, n := s.config[f.id], s.config[f.version()], s.note(f.id)
	if m, ok := v.(dict); ok {
		v = entries(m)
	}
	compared := func(before any) verdict {
		if equal(v, before) {
			return unchanged
		}
		return changed
	}
	sameVersion := !f.automatic(s) && equal(version, s.prior[f.version()])
	switch {
	case v == nil:
		return unchanged
	case s.fresh:
		return changed
	case n.status == inDoubt:
		return doubted
	case n.status == drifted, n.status == overdue:
		return changed
	case s.prior[f.old()] != nil && equal(v, s.prior[f.old()]):
		return trusted
	case s.prior[f.old()] != nil, n.status == neverSent:
		return changed
	case n.status == nothingRecorded && sameVersion:
		return unchanged
	case n.status == nothingRecorded && !f.automatic(s) && s.prior[f.version()] != nil:
		return changed
	case n.status == nothingRecorded && f.AssumeSent:
		return trusted
	case n.status == nothingRecorded:
		return doubted
	case sameVersion && f.Kind == textMap && !equal(keysOf(v), n.keys):
		return changed
	case sameVersion:
		return unchanged
	case !f.automatic(s) && (s.prior[f.version()] != nil || !f.Replaces || n.sent == nil):
		return changed
	case n.sent == nil:
		return doubted
	}
	return compared(n.sent)
}

func (f *tracked) propose(s *site) {
	v, verdict := s.config[f.id], f.judge(s)
	s.plan[f.version()], s.plan[f.old()] = s.config[f.version()], s.config[f.old()]
	if f.automatic(s) {
		s.plan[f.version()] = s.prior[f.version()]
	}
	if f.KeysOf {
		s.plan[f.keys()] = orElse(keysOf(v), s.prior[f.keys()])
		if v == unknown {
			s.plan[f.keys()] = unknown
		}
		if s.absent {
			s.plan[f.keys()] = orElse(s.plan[f.keys()], set{})
		}
	}
	s.verdicts[f.id] = verdict
	// A version that the user has removed takes an update to become null.
	s.update = s.update || verdict != unchanged || f.automatic(s) && s.prior[f.version()] != nil
	s.replace = s.replace || f.Replaces && verdict == changed && !s.fresh
	if verdict == trusted && s.prior[f.old()] == nil && s.origin != imported {
		s.mayWarn(takenOnTrust, f.id)
	}
}

func (f *tracked) automatic(s *site) bool {
	return f.Version != optional && s.config[f.version()] == nil
}

func (f *tracked) widen(s *site) {
	if f.automatic(s) {
		s.makeUnknown(f.version())
	}
}

func (f *tracked) sends(s *site) bool {
	return s.verdicts[f.id] == changed || s.verdicts[f.id] == doubted
}

func (f *tracked) value(s *site) any {
	if m, ok := s.config[f.id].(dict); ok {
		return entries(m)
	}
	return s.config[f.id]
}

func (f *tracked) send(s *site) {
	if s.request[f.old()] = s.plan[f.old()]; f.sends(s) {
		s.request[f.id] = f.value(s)
	}
}

func (f *tracked) applied(s *site) {
	s.state[f.version()], s.state[f.old()], s.state[f.keys()] = orNull(s.plan[f.version()]), s.plan[f.old()], s.plan[f.keys()]
	v, n := f.value(s), s.note(f.id)
	switch {
	case v == nil && (s.fresh || s.config[f.old()] != nil):
		n = note{status: neverSent}
	case v == nil && !f.automatic(s) && s.config[f.version()] != nil && s.changes(f.version()):
		n = note{status: overdue}
	case v == nil:
	case s.verdicts[f.id] != unchanged:
		n = note{status: sent, keys: keysOf(v)}
		if f.automatic(s) || f.Replaces && f.Version == either {
			n.sent = v
		}
	}
	s.remember(f.id, n)
}

func (f *tracked) restores(id string) bool { return id != f.old() }

func (f *tracked) failed(s *site) {
	if f.sends(s) {
		s.state[f.version()] = nil
		s.remember(f.id, note{status: inDoubt})
	}
}

// usedOnce is writeonly.CreateOnly.
type usedOnce struct {
	ordinary
	Kind kind
}

func newUsedOnce(d *dice, sc *scope) field {
	if sc.inSet || !d.writeOnly {
		return newCreateOnly(d, sc)
	}
	return &usedOnce{sc.next("once"), pick(d, secretKinds...)}
}

func (f *usedOnce) attributes(naming) []attribute {
	return []attribute{{id: f.id, kind: f.Kind, mode: optional, writeOnly: true, rules: []any{writeonly.CreateOnly()}}}
}

func (f *usedOnce) edit(d *dice, _ object) object {
	return object{f.id: d.orUnset(d.secret(f.Kind, writeOnlyMark))}
}

func (f *usedOnce) store(w write)    { w.keep(f.id) }
func (*usedOnce) answer(_, _ object) {}
func (*usedOnce) propose(*site)      {}

func (f *usedOnce) send(s *site) {
	if s.fresh {
		s.request[f.id] = s.config[f.id]
	}
}
