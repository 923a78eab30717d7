package histories

import pm "github.com/providerkit/providerkit/planmodifiers"

// createOnly is planmodifiers.CreateOnly.
type createOnly struct {
	ordinary
	Kind   kind
	Hiding hiding
	Warns  bool
}

func newCreateOnly(d *dice, sc *scope) field {
	return &createOnly{sc.next("initial"), pick(d, secretKinds...), pick(d, omitted, blanked, masked), d.chance(2)}
}

func (f *createOnly) attributes(naming) []attribute {
	return []attribute{{id: f.id, kind: f.Kind, mode: optional, sensitive: true, rules: []any{pm.CreateOnly(when(!f.Warns, pm.OnEdit(pm.Ignore))...)}}}
}

func (f *createOnly) edit(d *dice, _ object) object {
	return object{f.id: d.orUnset(d.secret(f.Kind, secretMark))}
}

func (f *createOnly) store(w write)                { w.keep(f.id) }
func (f *createOnly) answer(stored, answer object) { answer[f.id] = f.Hiding.hide(stored[f.id]) }
func (f *createOnly) refresh(s *site)              { s.state[f.id] = s.prior[f.id] }
func (f *createOnly) applied(s *site)              { s.state[f.id] = s.plan[f.id] }

func (f *createOnly) propose(s *site) {
	config, prior := s.config[f.id], s.prior[f.id]
	if s.plan[f.id] = config; config != nil && prior != nil && !s.moved {
		s.plan[f.id] = prior
	}
	if f.Warns && !s.fresh && config != nil && known(config) && !equal(config, prior) && (prior != nil || !s.adopted()) {
		s.warn(editIgnored, f.id)
	}
}

func (f *createOnly) widen(s *site) {
	if s.config[f.id] == unknown {
		s.makeUnknown(f.id)
	}
}

func (f *createOnly) send(s *site) {
	if s.fresh {
		s.request[f.id] = s.plan[f.id]
	}
}

func (*createOnly) restores(string) bool { return true }

func (f *createOnly) failed(s *site) {
	if s.fresh {
		s.state[f.id] = s.plan[f.id] // If the element was made, it was made with this.
	}
}
