package histories

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	pm "github.com/providerkit/providerkit/planmodifiers"
)

// Every secret holds one of these marks, so that one search finds any of them.
const (
	secretMark    = "hush-"         // may be in state, but in no diagnostic
	writeOnlyMark = "never-stored-" // may be in neither
)

var secretKinds = []kind{text, text, text, textList, textMap, record}

func (d *dice) secret(k kind, mark string) any { return k.of(mark + pick(d, "one", "two", `"3" & é`)) }

// A hiding is what a server answers in place of a secret.
type hiding string

const (
	omitted hiding = "omitted"
	blanked hiding = "blanked"
	masked  hiding = "masked"     // all but its end
	partly  hiding = "OnlyMasked" // one entry of a map
)

func (h hiding) hide(secret any) any {
	if h == omitted {
		return nil
	}
	if m, ok := clone(secret).(dict); ok && h == partly {
		if m["k"] != nil {
			m["k"] = "****"
		}
		return m
	}
	return transform(secret, func(leaf any) any {
		word, ok := leaf.(string)
		switch {
		case !ok:
			return leaf
		case h == blanked:
			return ""
		}
		return "****" + word[max(0, len(word)-2):]
	})
}

func sameEnding(secret, mask types.String) bool {
	return strings.HasSuffix(secret.ValueString(), strings.TrimLeft(mask.ValueString(), "*"))
}

// secret is PreserveSecret, on a value that the user sets.
type secret struct {
	ordinary
	Kind          kind
	Hiding        hiding
	OmitUnchanged bool
	Replaces      bool
	Checked       bool   // CheckAgainst its own mask
	OnlyIf        string // the flag that hides it
	Public        bool   // Preserve
	Same          sameness
}

func newSecret(d *dice, sc *scope) field {
	f := &secret{ordinary: sc.next("secret"), Kind: pick(d, secretKinds...), Hiding: pick(d, omitted, blanked, masked), OmitUnchanged: d.chance(2), Replaces: d.chance(5)}
	f.Public = d.chance(4)
	switch d.IntN(7) {
	case 2:
		f.Kind, f.Hiding, f.OmitUnchanged = textMap, partly, false
	case 3:
		f.Same.Fold = true
	case 0:
		f.Kind, f.Hiding, f.Checked = text, masked, true
	case 1:
		f.OnlyIf, f.OmitUnchanged = sc.flag(d, true), false
	}
	return f
}

func (f *secret) attributes(n naming) []attribute {
	options := slices.Concat(
		when(f.OmitUnchanged, pm.OmitUnchanged()),
		when[pm.SecretOption](f.Replaces, pm.ReplaceOnChange()),
		when(f.Checked, pm.CheckAgainst(n.of(f.id), sameEnding)),
		when(f.OnlyIf != "", pm.OnlyIf(n.of(f.OnlyIf), types.Bool.ValueBool)),
		when(f.Hiding == partly, pm.OnlyMasked(func(answer string) bool { return strings.HasPrefix(answer, "*") })),
	)
	rule := pm.PreserveSecret(options...)
	if f.Public {
		rule = pm.Preserve(options...)
	}
	return []attribute{{id: f.id, kind: f.Kind, mode: optional, sensitive: !f.Public, rules: append(f.Same.rules(f.Kind), rule)}}
}

func (f *secret) edit(d *dice, _ object) object {
	mark := secretMark
	if f.Public {
		mark = "image-"
	}
	v := f.Same.vary(d, f.Kind, d.secret(f.Kind, mark))
	if f.Hiding == partly && !d.chance(3) {
		v.(dict)["user"] = pick(d, "alice", "bobby")
	}
	return object{f.id: d.orUnset(v)}
}

func (f *secret) drift(d *dice, stored object) object {
	if f.Hiding != partly {
		return object{f.id: f.Kind.of("stolen")}
	}
	settings := entries(stored[f.id])
	settings[pick(d, "k", "user", "other")] = d.orUnset("edited")
	return object{f.id: entries(settings)}
}

func (f *secret) hidden(answer object) bool { return f.OnlyIf == "" || answer[f.OnlyIf] == true }

func (f *secret) store(w write) {
	if w.keep(f.id); f.OnlyIf != "" || f.Hiding == partly {
		f.ordinary.store(w) // A value that may be seen has to go when it is unset.
	}
}

func (f *secret) answer(stored, answer object) {
	if answer[f.id] = stored[f.id]; f.hidden(answer) {
		answer[f.id] = f.Hiding.hide(stored[f.id])
	}
}

func (f *secret) refresh(s *site) {
	kept, answer := s.prior[f.id], s.answer[f.id]
	switch {
	case !f.hidden(s.answer):
		kept = answer
	case f.Hiding == partly && answer != nil:
		settings := entries(answer)
		if settings["k"] != nil {
			settings["k"] = entries(kept)["k"]
		}
		// A map that held nothing but masks is no reason for a diff.
		if kept != nil || len(entries(settings)) > 0 || len(entries(answer)) == 0 {
			kept = entries(settings)
		}
	case f.Hiding == partly:
		kept = nil
	case f.Checked && kept != nil && answer != nil && masked.hide(kept) != answer:
		kept = nil
		s.remember(f.id, note{status: drifted})
	}
	s.state[f.id] = kept
}

// unseen reports whether all that differs is what the API hides, and state lacks.
func (f *secret) unseen(s *site) bool {
	if f.Hiding != partly || s.prior[f.id] == nil {
		return s.prior[f.id] == nil
	}
	visible := entries(s.plan[f.id])
	delete(visible, "k")
	return equal(visible, s.prior[f.id])
}

func (f *secret) propose(s *site) {
	s.plan[f.id] = f.Same.planned(s, f.id)
	switch {
	case !f.Replaces, s.fresh, s.config[f.id] == nil, !s.changes(f.id):
	case f.unseen(s) && s.adopted() && s.note(f.id).status != drifted:
		s.warn(map[bool]string{false: adoptedSecret, true: adoptedValue}[f.Public], f.id)
	default:
		s.replace = true
	}
}

func (f *secret) send(s *site) {
	if !f.OmitUnchanged || s.changes(f.id) {
		s.request[f.id] = s.plan[f.id]
	}
}

func (f *secret) applied(s *site) {
	if s.state[f.id] = s.plan[f.id]; s.plan[f.id] != nil {
		s.remember(f.id, note{})
	}
}

func (*secret) restores(string) bool { return true }

func (f *secret) failed(s *site) {
	if s.plan[f.id] != nil && s.changes(f.id) {
		s.state[f.id] = nil
	}
}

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
	return []attribute{{id: f.id, kind: f.Kind, mode: optional, sensitive: true, rules: []any{pm.CreateOnly(when(f.Warns, pm.OnEdit(pm.Warn))...)}}}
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
