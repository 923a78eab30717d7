package histories

import (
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
	KeepsEmpty    bool // from further out
}

func newSecret(d *dice, sc *scope) field {
	f := &secret{ordinary: sc.next("secret"), Kind: pick(d, secretKinds...), Hiding: pick(d, omitted, blanked, masked), OmitUnchanged: d.chance(2), Replaces: d.chance(5)}
	f.Public, f.KeepsEmpty = d.chance(4), sc.keepsEmpty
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
		when[pm.SecretOption](n.replaceOnChange(f.Replaces), pm.ReplaceOnChange()),
		when(f.Checked, pm.CheckAgainst(n.of(f.id), sameEnding)),
		when(f.OnlyIf != "", pm.OnlyIf(n.of(f.OnlyIf), types.Bool.ValueBool)),
		when(f.Hiding == partly, pm.OnlyMasked(func(answer string) bool { return strings.HasPrefix(answer, "*") })),
	)
	rule := pm.PreserveSecret(options...)
	if f.Public {
		rule = pm.Preserve(options...)
	}
	return []attribute{{id: f.id, kind: f.Kind, mode: optional, sensitive: !f.Public, stock: n.requiresReplace(f.Replaces, f.Kind), rules: append(f.Same.rules(f.Kind), rule)}}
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
	case f.Hiding == partly && f.KeepsEmpty && isEmpty(answer) && isEmpty(kept):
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
	if n := s.note(f.id); f.Hiding == partly {
		n.masked = entries(answer)["k"] != nil && entries(kept)["k"] == nil
		s.remember(f.id, n)
	}
	s.state[f.id] = kept
}

// unseen reports whether all that differs is what the API hides, and state lacks.
func (f *secret) unseen(s *site) bool {
	if f.Hiding != partly || s.prior[f.id] == nil {
		return s.prior[f.id] == nil || s.prior[f.id] == ""
	}
	visible := entries(s.plan[f.id])
	delete(visible, "k")
	return equal(visible, s.prior[f.id])
}

func (f *secret) propose(s *site) {
	s.plan[f.id] = f.Same.planned(s, f.id)
	// A map under OnlyMasked shows its keys, so one that it lacks is a change even after an import.
	mayHaveIt := s.note(f.id).masked || s.adopted() && (f.Hiding != partly || s.prior[f.id] == nil)
	switch {
	case !f.Replaces, s.fresh, s.config[f.id] == nil, !s.changes(f.id):
	case f.unseen(s) && mayHaveIt && s.note(f.id).status != drifted:
		s.warn(map[bool]string{false: adoptedSecret, true: adoptedValue}[f.Public], f.id)
	default:
		if s.replace = true; s.adopted() {
			s.warn(replacedBlind, f.id) // It may be said, as may all else of an object that is replaced.
		}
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
