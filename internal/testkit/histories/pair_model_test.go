package histories

import (
	"maps"
	"slices"
	"strings"

	pm "github.com/providerkit/providerkit/planmodifiers"
)

func (f *pair) satisfies(request, effective any) bool {
	switch {
	case request == nil:
		return true
	case !known(request):
		return false
	case f.Shared:
		return f.unmet(request, effective) == nil
	case f.Same.alike(request, effective):
		return true
	case effective == nil:
		return show(request) == "[]"
	case f.By == atLeast:
		return effective.(int) >= request.(int)
	case f.By == versionPrefix:
		return strings.HasPrefix(effective.(string)+".", request.(string)+".")
	case f.By == superset:
		return !slices.ContainsFunc(items(request), func(item any) bool { return !has(items(effective), item) })
	case f.Kind == record:
		asked, got := request.(object), effective.(object)
		return !slices.ContainsFunc(sortedKeys(asked), func(k string) bool { return asked[k] != nil && !f.Same.alike(asked[k], got[k]) })
	}
	return false
}

// unmet lists the members that the user owns and the server does not have as asked.
func (f *pair) unmet(request, effective any) (keys []string) {
	for key, asked := range f.members(request) {
		if f.members(effective)[key] != asked {
			keys = append(keys, key)
		}
	}
	return keys
}

// corrected is the request as state holds it once the server is known to have
// another value. A shared one changes only in the members that are named.
func (f *pair) corrected(request, effective any, members []string) any {
	gone := func(item any) bool { return slices.Contains(members, item.(string)) }
	switch result := clone(request).(type) {
	case dict:
		for _, key := range members {
			if result[key] = entries(effective)[key]; result[key] == nil {
				delete(result, key)
			}
		}
		if f.Shared {
			return result
		}
	case list:
		if f.Shared {
			return slices.DeleteFunc(result, gone)
		}
	case set:
		if f.Shared {
			return slices.DeleteFunc(result, gone)
		}
	}
	return f.Same.keep(request, effective)
}

func (f *pair) refresh(s *site) {
	request, before, now := s.prior[f.id], s.prior[f.twin()], s.answer[f.twin()]
	seen := before != nil || !s.absent && s.note(f.id).seen
	seen = seen || request != nil && !f.Replaces && f.satisfies(request, nil) // A null twin is what an empty request leaves.
	if f.Same.Inherited && !s.absent && before == nil && now != nil && isEmpty(now) {
		s.open = "to KeepEmpty a null twin and an empty one are the same, and no user has chosen between them"
	}
	switch {
	case s.root.absent && f.FillOnImport:
		request = f.Same.keep(nil, now)
		s.remember(f.id, note{filled: true})
	case request == nil && before == nil && f.Mode != optional && !f.Replaces && !f.Shared:
		request = now
	case !seen, f.owned(s.answer), f.satisfies(request, now):
	case s.note(f.id).owed:
		request = f.corrected(request, now, f.unmet(request, now))
	case f.Same.alike(before, now) && !f.owned(s.prior):
	case f.Shared:
		moved := slices.DeleteFunc(f.unmet(request, now), func(key string) bool { return f.members(before)[key] == f.members(now)[key] })
		request = f.corrected(request, now, moved)
	default:
		request = f.Same.keep(request, now)
	}
	if request == nil && !seen && f.Mode == required && f.Same.Empty && !f.Replaces && f.Kind != record {
		request = empties[f.Kind]
	}
	n := s.note(f.id)
	s.state[f.id], s.state[f.twin()] = f.claimed(request, now, n.unsure), now
	n.seen, n.unsure, n.owed = true, nil, false
	s.remember(f.id, n)
}

// claimed is the request with the members that a failed Update did add. They are the user's.
func (f *pair) claimed(request, effective any, tried dict) any {
	taken := f.members(effective)
	maps.DeleteFunc(taken, func(key string, _ any) bool { return tried[key] == nil || f.members(request)[key] != nil })
	if len(taken) == 0 {
		return request
	}
	if m, ok := request.(dict); ok {
		request = maps.Clone(m)
		maps.Copy(request.(dict), taken)
		return request
	}
	return f.joined(request, taken)
}

func (f *pair) owned(o object) bool { return f.OwnedWhile != "" && o[f.OwnedWhile] == true }

// handedOver reports whether the server owns the value both before and after the update.
func (f *pair) handedOver(s *site) bool { return f.owned(s.prior) && f.owned(s.plan) }

// follows reports whether the request is one that the user has left to the server.
func (f *pair) follows(s *site) bool { return f.Mode == either && s.config[f.id] == nil }

// edited reports whether the user has changed the request. The first one that an adopted object gets is no edit.
func (f *pair) edited(s *site) bool {
	return s.config[f.id] != nil && (s.prior[f.id] != nil || !s.adopted()) && known(s.plan[f.id]) && s.changes(f.id)
}

// asksLess reports whether the user has given up some of the request, and the effective value has more than the rest.
func (f *pair) asksLess(s *site, effective any) bool {
	request := s.plan[f.id]
	return f.edited(s) && (f.By == atLeast || f.By == superset) && s.prior[f.id] != nil &&
		f.satisfies(request, effective) && !f.satisfies(s.prior[f.id], request) && !equal(request, effective)
}

// drops reports whether the user has taken a member that the server has out of a shared request.
func (f *pair) drops(s *site) bool {
	return f.Shared && f.edited(s) && slices.ContainsFunc(sortedKeys(f.members(s.prior[f.id])), func(key string) bool {
		return f.members(s.plan[f.id])[key] == nil && f.members(s.prior[f.twin()])[key] != nil
	})
}

func (f *pair) propose(s *site) {
	request, effective := f.Same.planned(s, f.id), s.prior[f.twin()]
	if f.follows(s) {
		request = s.prior[f.id]
	}
	s.plan[f.id], s.plan[f.twin()] = request, effective
	if s.fresh || !s.changes(f.id) {
		return
	}
	met := f.satisfies(request, effective)
	asksLess := f.asksLess(s, effective)
	spared := s.prior[f.id] == nil && s.adopted() || s.note(f.id).filled
	s.replace = s.replace || f.Replaces && !spared && (!met || asksLess && f.SendEdits)
	if f.Replaces && spared && asksLess || !f.SendEdits && (asksLess || f.Replaces && met && f.drops(s) || f.edited(s) && f.handedOver(s) && effective != nil && !met) {
		s.warn(noEffect, f.id)
	}
}

func (f *pair) widen(s *site) {
	owned := f.owned(s.prior) || f.owned(s.plan) || s.plan[f.OwnedWhile] == unknown
	if s.prior[f.twin()] == nil || !f.Declared || owned || !equal(s.plan[f.id], s.prior[f.id]) || s.anyChanges(f.Inputs) {
		s.makeUnknown(f.twin())
	}
	if f.follows(s) && s.plan[f.twin()] == unknown {
		s.makeUnknown(f.id)
	}
}

func (f *pair) send(s *site) {
	request, effective := orNull(s.plan[f.id]), s.prior[f.twin()]
	if (f.SendEdits || f.handedOver(s)) && s.found && s.prior[f.id] == nil && request != nil && !equal(request, effective) {
		s.open = "the docs do not say whether the first request for an element that Read found is an edit"
	}
	switch {
	case s.root.fresh:
	case f.Replaces && s.plan[f.id] != nil && effective != nil:
		request = effective
	case f.Shared:
		request = f.merged(s, request, effective)
	case request == nil && !f.handedOver(s), effective == nil, f.SendEdits && f.edited(s):
	case f.handedOver(s), f.By != "" && f.satisfies(request, effective):
		request = effective
	}
	s.request[f.id] = request
}

// merged is what the user asks for, and then the server's own members.
func (f *pair) merged(s *site, request, effective any) any {
	if request == nil && effective == nil {
		return nil
	}
	others := f.members(effective)
	maps.DeleteFunc(others, func(key string, _ any) bool {
		return f.members(request)[key] != nil || s.plan[f.id] != unknown && f.members(s.prior[f.id])[key] != nil
	})
	return f.joined(request, others)
}

// joined is a request, and after it some other members.
func (f *pair) joined(request any, others dict) any {
	if f.Kind == textList {
		return append(append(list{}, items(request)...), items(f.join(others))...)
	}
	maps.Copy(others, f.members(request))
	return f.join(others)
}

func (f *pair) applied(s *site) {
	request, effective, owed := s.plan[f.id], s.answer[f.twin()], false
	s.state[f.twin()] = s.kept(f.twin(), f.id)
	switch {
	case request == unknown && f.Shared:
		request = nil
	case request == unknown:
		request = effective
	case f.follows(s), f.satisfies(request, effective), f.owned(s.plan), s.older:
	case f.movedUnasked(s):
		s.warn(movedAnyway, f.id)
		owed = true
	case f.OnOverride == pm.Ignore:
	case f.OnOverride == pm.Fail:
		request, s.refused = f.corrected(request, effective, f.unmet(request, effective)), true
	default:
		s.warn(overridden, f.id)
	}
	if f.SendEdits && !f.Replaces && f.asksLess(s, effective) && equal(effective, s.prior[f.twin()]) {
		s.warn(noEffect, f.id)
	}
	s.state[f.id] = request
	s.remember(f.id, note{seen: true, owed: owed})
}

// has reports whether a server that is sent the request is told nothing new.
func (f *pair) has(request, effective any) bool {
	return f.Same.alike(request, effective) || f.Shared && equal(f.members(request), f.members(effective))
}

// movedUnasked reports whether an update that need not have sent the request finds that it is no longer met.
func (f *pair) movedUnasked(s *site) bool {
	before, now := s.prior[f.twin()], s.answer[f.twin()]
	sent := s.changes(f.id) && !f.has(s.request[f.id], before) || f.owned(s.prior)
	if s.author == careful || s.fresh || sent || s.anyChanges(f.Inputs) || before == nil && !s.note(f.id).seen {
		return false
	}
	if before == nil && s.prior[f.id] == nil {
		s.open = "a null twin beside an unset request may never have been read"
	}
	if f.Shared {
		return slices.ContainsFunc(f.unmet(s.plan[f.id], now), func(key string) bool { return f.members(before)[key] != f.members(now)[key] })
	}
	return !f.Same.alike(before, now)
}

func (f *pair) failed(s *site) {
	if n := s.note(f.id); f.Shared && !f.Replaces {
		n.unsure = f.members(s.plan[f.id])
		maps.DeleteFunc(n.unsure, func(key string, _ any) bool { return f.members(s.prior[f.twin()])[key] != nil })
		s.remember(f.id, n)
	}
}

func (*pair) restores(string) bool { return true }
