package equivalence

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// This file is about maps whose keys the server respells, or whose keys say how to compare a value.

func (r *Relation) sameKey(users, answer string) bool {
	return slices.ContainsFunc(r.KeySpellings, func(same func(string, string) bool) bool { return same(users, answer) })
}

// withUsersKeys returns the answer with its keys spelled as the user's are. Keys that
// are spelled alike stay together, and no two entries become one.
func (r *Relation) withUsersKeys(users, answer tftypes.Value, mutual bool) tftypes.Value {
	if r.KeySpellings == nil {
		return answer
	}
	mine, theirs := keysOnlyIn(users, answer), keysOnlyIn(answer, users)
	if len(mine) == 0 || len(theirs) == 0 {
		return answer
	}
	entries := maps.Clone(value.Fields(answer))
	for i, j := range value.PairBy(mine, theirs, func(key string) string { return key }, func(i, j int) bool {
		return r.sameKey(mine[i], theirs[j]) && (!mutual || r.sameKey(theirs[j], mine[i]))
	}) {
		if j != value.Unpaired {
			entries[mine[i]] = entries[theirs[j]]
			delete(entries, theirs[j])
		}
	}
	return value.Rebuild(answer, entries)
}

func keysOnlyIn(m, other tftypes.Value) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(value.Fields(m))), func(key string) bool {
		_, shared := value.Fields(other)[key]
		return shared
	})
}

// entry returns the relation of the value under a key.
func (r *Relation) entry(key string) *Relation {
	entry := *r.element
	entry.Spellings, entry.declared, entry.restores = slices.Clone(entry.Spellings), true, true
	for _, same := range r.ByKey {
		entry.Spellings = append(entry.Spellings, func(users, answer string) bool { return same(key, users, answer) })
	}
	return &entry
}

// Respell returns a map in the user's spelling as far as that depends on keys, for a rule
// that looks entries up one at a time.
func (r *Relation) Respell(users, answer tftypes.Value) tftypes.Value {
	if answer = r.withUsersKeys(users, answer, false); r.ByKey == nil {
		return answer
	}
	return value.EditParts(answer, func(at value.Step, part tftypes.Value) tftypes.Value {
		mine, isSet := value.String(value.Part(users, at))
		if theirs, ok := value.String(part); ok && isSet && r.entry(at.Name).respells(mine, theirs) {
			return value.Part(users, at)
		}
		return part
	})
}

// KeyClash returns two keys of the user's map that the server takes for one, or nil.
func (r *Relation) KeyClash(users tftypes.Value) []string {
	if r.KeySpellings == nil {
		return nil
	}
	keys := slices.DeleteFunc(keysOnlyIn(users, tftypes.Value{}), func(key string) bool { return !value.Present(value.Field(users, key)) })
	for i, a := range keys {
		for _, b := range keys[:i] {
			if r.sameKey(a, b) && r.sameKey(b, a) {
				return []string{b, a}
			}
		}
	}
	return nil
}
