package equivalence

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// A comparison says which parts of the user's value any answer will do for.
type comparison struct {
	ctx        context.Context
	unknown    bool // those that are not known yet
	unanswered bool // those that a rule supplies
	unset      bool // attributes that the user left null
	mutual     bool // Both values are the user's, so spellings must hold both ways round.
	nullsCount bool // Null is the same only as null.

	passesOver func(*schematree.Attribute) bool // any others; may be nil
}

// Same reports whether the answer means what the user's value does. An unknown
// value is the same as nothing.
func (r *Relation) Same(ctx context.Context, users, answer tftypes.Value) bool {
	return comparison{ctx: ctx}.alike(r, users, answer)
}

// Interchangeable is [Relation.Same] both ways round, which is the test for two
// values that are both the user's. One way is not enough: if the server may add
// keys to a document, so may an edit.
func (r *Relation) Interchangeable(ctx context.Context, a, b tftypes.Value) bool {
	return value.Equal(a, b) || r.Same(ctx, a, b) && r.Same(ctx, b, a)
}

// Hides reports whether a plan may have the prior value in place of the configured one.
// They must be interchangeable, and null in the same places. The core lets a plan hide
// an edit from null to [] only by keeping a whole object, and that is not allowed while
// another part of it is unknown. The plan made during apply would then contradict the first.
func (r *Relation) Hides(ctx context.Context, prior, configured tftypes.Value) bool {
	return comparison{ctx: ctx, mutual: true, nullsCount: true}.alike(r, configured, prior)
}

// Unedited is [Relation.Interchangeable] for a plan, in which whatever is unknown
// is the provider's to choose, and so no edit.
func (r *Relation) Unedited(ctx context.Context, prior, planned tftypes.Value) bool {
	if planned.IsFullyKnown() {
		return r.Interchangeable(ctx, prior, planned)
	}
	return comparison{ctx: ctx, unknown: true, mutual: true}.alike(r, planned, prior)
}

// Covers reports whether the answer has all that the user asked for. An attribute
// that the user left unset is the server's to choose, and an empty collection or
// object may be left out.
func (r *Relation) Covers(ctx context.Context, users, answer tftypes.Value) bool {
	return comparison{ctx: ctx, unset: true}.alike(r, users, answer)
}

func (c comparison) alike(r *Relation, users, answer tftypes.Value) bool {
	switch {
	case !users.IsKnown():
		return c.unknown
	case !answer.IsKnown():
		return false
	case c.nullsCount && users.IsNull() != answer.IsNull():
		return false
	case c.nullsCount && len(value.Fields(users))+len(value.Fields(answer)) > 0:
	case c.asNull(r, users) && c.asNull(r, answer):
		return true
	case users.IsNull():
		return false
	case answer.IsNull():
		return c.unset && asksNothing(users)
	}
	return c.presentAlike(r, users, answer)
}

func (c comparison) presentAlike(r *Relation, users, answer tftypes.Value) bool {
	return c.partsAlike(r, users, answer) ||
		r.semanticallyEqual(c.ctx, users, answer) && (!c.mutual || r.semanticallyEqual(c.ctx, answer, users))
}

func (c comparison) partsAlike(r *Relation, users, answer tftypes.Value) bool {
	if mine, ok := value.String(users); ok {
		theirs, ok := value.String(answer)
		return ok && (mine == theirs || r.respells(mine, theirs) && (!c.mutual || r.respells(theirs, mine)))
	}
	if r.rounds(users, answer) {
		return true
	}
	answer = r.withUsersKeys(users, answer, c.mutual)
	anyOrder := r.AnyOrder || c.unset && r.Keys != nil
	if mine, theirs := value.Elements(users), value.Elements(answer); anyOrder && len(mine) > 0 {
		return len(mine) == len(theirs) && !slices.Contains(c.pair(r, mine, theirs), value.Unpaired)
	}
	if r.Empty && !c.nullsCount || c.unset {
		users, answer = withoutNullEntries(users, answer), withoutNullEntries(answer, users)
	}
	return value.Alike(users, answer, func(at value.Step, users, answer tftypes.Value) bool {
		part := r.Part(at)
		return c.ignores(part) || c.unset && r.fields != nil && users.IsNull() || c.alike(part, users, answer)
	})
}

func (r *Relation) respells(users, answer string) bool {
	return slices.ContainsFunc(r.Spellings, func(same func(string, string) bool) bool { return same(users, answer) })
}

// ignores reports whether a part of an object counts for nothing.
func (c comparison) ignores(part *Relation) bool {
	return c.unanswered && part.unanswered || c.passesOver != nil && part.attribute != nil && c.passesOver(part.attribute)
}

// pair finds each of the user's elements one in the answer that is alike.
func (c comparison) pair(r *Relation, mine, theirs []tftypes.Value) []int {
	return value.Pair(mine, theirs, func(i, j int) bool { return c.alike(r.Part(value.Step{Index: i}), mine[i], theirs[j]) })
}

// asNull reports whether the server takes v for null.
func (c comparison) asNull(r *Relation, v tftypes.Value) bool {
	switch {
	case !v.IsKnown():
		return c.unknown
	case v.IsNull(), r.Empty && c.empty(r, v):
		return true
	}
	return slices.ContainsFunc(r.Defaults, func(d tftypes.Value) bool { return comparison{ctx: c.ctx}.presentAlike(r, d, v) })
}

func (c comparison) empty(r *Relation, v tftypes.Value) bool {
	if _, isObject := v.Type().(tftypes.Object); !isObject {
		s, isString := value.String(v)
		return isString && s == "" || value.IsEmptyCollection(withoutNullEntries(v, tftypes.Value{}))
	}
	for name, field := range value.Fields(v) {
		if part := r.Part(value.Step{Name: name}); !c.ignores(part) && !c.asNull(part, field) {
			return false
		}
	}
	return true
}

// asksNothing reports whether v is null, an empty collection, or an object of only such values.
func asksNothing(v tftypes.Value) bool {
	if _, isObject := v.Type().(tftypes.Object); !isObject || !value.Present(v) {
		return v.IsNull() || value.IsEmptyCollection(withoutNullEntries(v, tftypes.Value{}))
	}
	for _, field := range value.Fields(v) {
		if !asksNothing(field) {
			return false
		}
	}
	return true
}

// withoutNullEntries drops those null entries of a map that the other map lacks. It
// leaves empty strings: a label with no text is still a label.
func withoutNullEntries(v, other tftypes.Value) tftypes.Value {
	if _, isMap := v.Type().(tftypes.Map); !isMap {
		return v
	}
	dropped := func(key string, entry tftypes.Value) bool {
		if !entry.IsNull() {
			return false
		}
		_, shared := value.Fields(other)[key]
		return !shared
	}
	for key, entry := range value.Fields(v) {
		if dropped(key, entry) {
			entries := maps.Clone(value.Fields(v))
			maps.DeleteFunc(entries, dropped)
			return value.Rebuild(v, entries)
		}
	}
	return v
}
