package histories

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

func (f *tracked) inUse(s *site) bool {
	n := s.note(f.id)
	return s.prior[f.old()] == nil && n.status != neverSent && (n.status != nothingRecorded || !s.imported() || n.passed)
}

func (f *tracked) refresh(s *site) {
	s.state[f.version()], s.state[f.keys()] = s.prior[f.version()], s.prior[f.keys()]
	if s.absent && s != s.root {
		return
	}
	n, inUse := s.note(f.id), f.inUse(s)
	// A crash may have lost the update that sent a write-only value.
	lost := s.origin == unrecorded && s.reads == 0 && n.status == nothingRecorded
	mayLeak := (lost || s.indexed && !s.root.absent) && !equal(s.prior[f.old()], s.answer[f.old()])
	if f.Supersedes && !inUse && !mayLeak {
		s.state[f.old()] = s.answer[f.old()]
	}
	if s.answer[f.tampered()] == true && (inUse || !f.Supersedes) {
		switch n.status {
		case nothingRecorded:
			n.status = inDoubt
		case sent:
			n.status = drifted
		default:
			n.outside = n.status != neverSent
			s.remember(f.id, n)
			return // One report stands until the value is sent.
		}
		n.outside = true
		if !f.KeepVersion || !n.counted && !n.inherited && f.Version != computed {
			s.state[f.version()] = nil
		}
		s.remember(f.id, n)
	}
}

func keysOf(v any) any {
	if _, ok := v.(dict); !ok {
		return nil
	}
	keys := list{}
	for _, key := range sortedKeys(entries(v)) {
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
	sameVersion := !f.automatic(s) && (version == nil || equal(version, s.prior[f.version()])) // An unset one never asks for a send.
	switch {
	case v == nil:
		return unchanged
	case s.fresh, s.absent && !s.adopted():
		return changed
	case n.status == inDoubt:
		return doubted
	case n.status == drifted, n.status == overdue:
		return changed
	case s.prior[f.old()] != nil && equal(v, s.prior[f.old()]):
		return trusted
	case s.prior[f.old()] != nil, n.status == neverSent:
		return changed
	case n.status == nothingRecorded && !sameVersion && !f.automatic(s) && s.prior[f.version()] != nil:
		return changed
	case n.status == nothingRecorded && f.otherKeys(s, s.prior[f.keys()]) && (v != unknown || sameVersion):
		return doubted
	case n.status == nothingRecorded && sameVersion:
		return unchanged
	case n.status == nothingRecorded && f.AssumeSent && !s.absent && !n.passed && (s.reads == 1 || s.newly || s.imported()):
		return trusted
	case n.status == nothingRecorded:
		return doubted
	case sameVersion && !n.counted && f.otherKeys(s, n.keys) && v == unknown:
		return doubted
	case (sameVersion || v != unknown) && f.otherKeys(s, n.keys):
		return changed
	case n.counted && !f.automatic(s) && compared(n.sent) == unchanged && !sameVersion:
		return doubted // Adding a version replaces nothing by itself.
	case n.counted:
		return compared(n.sent)
	case sameVersion:
		return unchanged
	case !f.automatic(s) && s.prior[f.version()] != nil:
		return changed
	case n.sent == nil, !f.automatic(s) && !f.Replaces:
		return doubted // A first version sends the value, but does not show that it has changed.
	}
	return compared(n.sent)
}

// otherKeys reports whether the configured map lacks any of these keys, or has more.
func (f *tracked) otherKeys(s *site, keys any) bool {
	return keys != nil && (s.config[f.id] == unknown || !equal(set(items(keys)), set(items(keysOf(s.config[f.id])))))
}

func (f *tracked) propose(s *site) {
	v, verdict := s.config[f.id], f.judge(s)
	s.plan[f.version()], s.plan[f.old()] = s.config[f.version()], s.config[f.old()]
	if f.automatic(s) {
		s.plan[f.version()] = s.prior[f.version()]
	}
	switch {
	case f.KeysOf == "":
	case v == unknown:
		s.plan[f.keys()] = unknown
	case v == nil && !s.absent:
		s.plan[f.keys()] = s.prior[f.keys()]
	case f.KeysOf == textSet:
		s.plan[f.keys()] = set(items(keysOf(v)))
	default:
		s.plan[f.keys()] = list(items(keysOf(v)))
	}
	s.verdicts[f.id] = verdict
	// A version that the user has removed takes an update to become null.
	s.update = s.update || verdict != unchanged || f.automatic(s) && !f.KeepVersion && s.prior[f.version()] != nil
	s.replace = s.replace || f.Replaces && verdict == changed && !s.fresh
	if verdict == trusted && s.prior[f.old()] == nil && !s.imported() {
		s.warn(takenOnTrust, f.id)
	}
	if f.sends(s) && s.note(f.id).outside && !s.absent {
		s.warn("Secret Changed Outside Terraform", f.id)
	}
}

func (f *tracked) automatic(s *site) bool {
	return f.Version != optional && s.config[f.version()] == nil
}

func (f *tracked) widen(s *site) {
	if f.automatic(s) && (!f.KeepVersion || s.verdicts[f.id] != unchanged) {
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
	if count, _ := s.prior[f.version()].(int); f.KeepVersion && s.plan[f.version()] == unknown {
		if f.sends(s) {
			count++
		}
		s.state[f.version()] = max(count, 1)
	}
	v, n := f.value(s), s.note(f.id)
	switch {
	case s.older:
		n = note{status: sent, sent: v, inherited: f.Inherit && v != nil}
	case v == nil && s.config[f.old()] != nil:
		n = note{passed: true}
	case v == nil && n.inherited:
		n = note{status: inDoubt}
	case v == nil && s.fresh:
		n = note{status: neverSent}
	case v == nil && !f.automatic(s) && s.config[f.version()] != nil && s.changes(f.version()):
		// An overdue value replaces the object, which a version that is only added never does.
		if n.status == nothingRecorded || n.status == inDoubt || n.status == sent && s.prior[f.version()] == nil {
			n = note{status: inDoubt, outside: n.outside}
		} else if n.status == sent {
			n = note{status: overdue}
		}
	case v == nil:
	case s.verdicts[f.id] != unchanged, n.inherited:
		n = note{status: sent, keys: keysOf(v)}
		if f.automatic(s) || f.Replaces && f.Version == either {
			n.sent = v
		}
	default:
		n.passed = true
	}
	n.counted = f.KeepVersion && f.automatic(s) && !s.older
	s.remember(f.id, n)
}

func (f *tracked) restores(id string) bool { return id != f.old() }

func (f *tracked) failed(s *site) {
	if f.sends(s) {
		if !f.KeepVersion || !f.automatic(s) {
			s.state[f.version()] = nil
		}
		s.state[f.old()] = nil
		s.remember(f.id, note{status: inDoubt, counted: f.KeepVersion && f.automatic(s)})
	} else if s.plan[f.old()] != nil && !s.fresh && f.inUse(s) {
		s.state[f.old()] = nil // The server may have either secret, so Read must not store it.
		s.remember(f.id, note{status: inDoubt})
	}
}
