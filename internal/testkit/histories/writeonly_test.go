package histories

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/providerkit/providerkit/writeonly"
)

// tracked is TrackChanges, with KeysOf, MarkChanged and InUse. Its model is in writeonly_model_test.go.
type tracked struct {
	ordinary
	Kind        kind
	Version     mode
	VersionKind kind
	Replaces    bool
	AssumeSent  bool
	Supersedes  bool
	KeysOf      kind
	Inherit     bool
	KeepVersion bool
	HighEntropy bool // common, since it spares a history the cost of hashing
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
	f.Supersedes = f.Kind == text && d.chance(2)
	if f.Kind == textMap {
		f.KeysOf = pick(d, "", textSet, textList)
	}
	f.HighEntropy = f.Version != optional && !d.chance(5)
	f.KeepVersion = f.Version != optional && f.VersionKind == number && d.chance(2)
	f.Inherit = f.Version == either && f.Kind == text && sc.parent == nil && !d.chance(3)
	return f
}

func (f *tracked) version() string  { return f.id + "_version" }
func (f *tracked) old() string      { return f.id + "_old" }
func (f *tracked) keys() string     { return f.id + "_keys" }
func (f *tracked) tampered() string { return f.id + "_tampered" }

func (f *tracked) attributes(n naming) []attribute {
	options := slices.Concat(
		when(n.replaceOnChange(f.Replaces), writeonly.ReplaceOnChange()),
		when(f.AssumeSent, writeonly.AssumeSent()),
		when(f.KeepVersion, writeonly.KeepVersion()),
		when(f.HighEntropy, writeonly.HighEntropy()),
		when(f.Inherit, writeonly.Inherit(f.id, func(stored []byte, secret string) bool { return bytes.Equal(stored, weakDigest(secret)) })),
		when(f.Supersedes, writeonly.Supersedes(n.of(f.old()))),
	)
	return slices.Concat(
		[]attribute{
			{id: f.id, kind: f.Kind, mode: optional, writeOnly: true, stock: n.requiresReplace(f.Replaces, f.Kind), rules: []any{writeonly.TrackChanges(n.of(f.version()), options...)}},
			{id: f.version(), kind: f.VersionKind, mode: f.Version, helper: true},
		},
		when(f.Supersedes, attribute{id: f.old(), kind: text, mode: optional, sensitive: true}),
		when(f.KeysOf != "", attribute{id: f.keys(), kind: f.KeysOf, mode: computed, helper: true, rules: []any{writeonly.KeysOf(n.of(f.id))}}),
	)
}

// weakDigest is what an older release kept in its private state.
func weakDigest(secret string) []byte { return fmt.Appendf(nil, `"%x"`, sha256.Sum256([]byte(secret))) }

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
