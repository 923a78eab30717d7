package histories

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"

	pm "github.com/providerkit/providerkit/planmodifiers"
)

// samples are a few values of each kind, so that a history often returns to an earlier one.
var samples = map[kind][]any{
	text:     {"low", "mid", "high"},
	number:   {1, 2, 3},
	boolean:  {true, false},
	textList: {list{"a"}, list{"b", "a"}, list{"a", "b"}},
	textSet:  {set{"a"}, set{"a", "b"}, set{"c"}},
	textMap:  {dict{"a": "1"}, dict{"a": "2", "b": "2"}, dict{"b": "1"}},
	record:   {object{"host": "a"}, object{"host": "a", "port": 443}, object{"host": "b", "port": 80}},
}

var everyKind = []kind{text, text, text, number, boolean, textList, textSet, textMap, record}

// plain is an attribute with no rule, which the rules must not upset.
type plain struct {
	ordinary
	Kind     kind
	Default  bool
	Filled   bool // Optional and Computed: the server picks a value
	Replaces bool // RequiresReplace
}

func newPlain(d *dice, sc *scope) field {
	f := &plain{ordinary: sc.next("plain"), Kind: pick(d, everyKind...)}
	switch d.IntN(6) {
	case 0:
		f.Kind, f.Default = pick(d, text, number), true
	case 1:
		// In a set the framework leaves such a value known, whatever the rules do.
		f.Filled = !sc.inSet
	case 2:
		f.Kind, f.Replaces = text, sc.parent == nil
	}
	if !f.Filled {
		sc.offer(f.id)
	}
	return f
}

func (f *plain) attributes(naming) []attribute {
	a := attribute{id: f.id, kind: f.Kind, mode: optional, stock: when[any](f.Replaces, stringplanmodifier.RequiresReplace())}
	if f.Default {
		a.fallback = samples[f.Kind][0]
	}
	if f.Default || f.Filled {
		a.mode = either
	}
	return []attribute{a}
}

func (f *plain) edit(d *dice, _ object) object {
	return object{f.id: d.orUnset(pick(d, samples[f.Kind]...))}
}

func (f *plain) drift(d *dice, _ object) object { return object{f.id: pick(d, samples[f.Kind]...)} }

func (f *plain) store(w write) {
	if !f.Filled {
		f.ordinary.store(w)
		return
	}
	if w.fresh {
		w.stored[f.id] = samples[f.Kind][0]
	}
	w.keep(f.id)
}

func (f *plain) propose(s *site) {
	switch {
	case s.config[f.id] != nil:
		s.plan[f.id] = s.config[f.id]
	case f.Default:
		s.plan[f.id] = samples[f.Kind][0]
	case f.Filled:
		s.plan[f.id] = s.prior[f.id]
	}
	if f.Default && s.inSet && s.older {
		s.open = "without KeyedBy the framework gets a Default in a set wrong"
	}
	s.replace = s.replace || f.Replaces && s.changes(f.id)
}

func (f *plain) widen(s *site) {
	if f.Filled && s.config[f.id] == nil {
		s.makeUnknown(f.id)
	}
}

// output is an attribute that only the server sets. Fields embed it.
type output struct{ ordinary }

func (f output) propose(s *site) { s.plan[f.id] = s.prior[f.id] }
func (output) send(*site)        {}

// etag changes with every write, so a plan that leaves it known is inconsistent.
type etag struct{ output }

func (f *etag) attributes(naming) []attribute {
	return []attribute{{id: f.id, kind: number, mode: computed}}
}

func (f *etag) store(w write) { w.stored[f.id] = w.serial }
func (f *etag) widen(s *site) { s.makeUnknown(f.id) }

// identifier tells one object from its replacement.
type identifier struct{ output }

func (f *identifier) attributes(naming) []attribute {
	return []attribute{{id: f.id, kind: text, mode: computed, stock: []any{stringplanmodifier.UseStateForUnknown()}}}
}

func (f *identifier) store(w write) {
	if w.fresh {
		w.stored[f.id] = fmt.Sprint("object-", w.serial)
	}
}

func (f *identifier) widen(s *site) {
	if s.fresh {
		s.makeUnknown(f.id)
	}
}

// derived is UseStateUnlessChanged.
type derived struct {
	output
	Kind   kind
	Inputs []ref
}

func newDerived(d *dice, sc *scope) field {
	f := &derived{output{sc.next("derived")}, pick(d, everyKind...), sc.someInputs(d)}
	sc.offer(f.id)
	return f
}

func (f *derived) attributes(n naming) []attribute {
	return []attribute{{id: f.id, kind: f.Kind, mode: computed, stock: n.useState(f.Kind), rules: []any{pm.UseStateUnlessChanged(n.paths(f.Inputs)...)}}}
}

func (f *derived) drift(d *dice, _ object) object {
	return object{f.id: d.orUnset(f.Kind.of("edited"))}
}

func (f *derived) store(w write) {
	w.stored[f.id] = f.Kind.of(fmt.Sprint("from-", w.mix(nil, f.Inputs)))
}

func (f *derived) widen(s *site) {
	if s.prior[f.id] == nil || s.anyChanges(f.Inputs) {
		s.makeUnknown(f.id)
	}
}

func (f *derived) applied(s *site) { s.state[f.id] = s.kept(f.id, f.id) }

// patch is what the author's own ModifyPlan plans, which can be the only change.
type patch struct {
	output
	ByModifyPlan bool
}

const due = "due"

func newPatch(d *dice, sc *scope) field {
	if sc.parent != nil || named(sc.drawn, "patch") != nil {
		return newPlain(d, sc)
	}
	return &patch{output{ordinary{"patch"}}, true}
}

func (f *patch) attributes(naming) []attribute {
	return []attribute{{id: f.id, kind: text, mode: computed, rules: []any{pm.ProviderOnly()}}} // So the resource has a rule.
}

func (f *patch) drift(*dice, object) object { return object{f.id: due} }
func (f *patch) store(w write)              { w.stored[f.id] = "done" }
func (f *patch) widen(s *site)              { s.makeUnknown(f.id) }

func (f *patch) propose(s *site) {
	s.plan[f.id], s.update = s.prior[f.id], s.update || s.prior[f.id] == due
}
