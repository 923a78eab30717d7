package equivalence

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// A comparison says which parts of the user's value any answer will do for.
type comparison struct {
	ctx        context.Context
	unknown    bool // those that are not known yet
	unanswered bool // those that a rule supplies
	unset      bool // attributes that the user left null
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

// Unedited is [Relation.Interchangeable] for a plan, in which whatever is unknown
// is the provider's to choose, and so no edit.
func (r *Relation) Unedited(ctx context.Context, prior, planned tftypes.Value) bool {
	if planned.IsFullyKnown() {
		return r.Interchangeable(ctx, prior, planned)
	}
	return comparison{ctx: ctx, unknown: true}.alike(r, planned, prior)
}

// Covers reports whether the answer has all that the user asked for. An attribute
// that the user left unset is the server's to choose, and an empty collection may
// be left out.
func (r *Relation) Covers(ctx context.Context, users, answer tftypes.Value) bool {
	return comparison{ctx: ctx, unset: true}.alike(r, users, answer)
}

func (c comparison) alike(r *Relation, users, answer tftypes.Value) bool {
	switch {
	case !users.IsKnown():
		return c.unknown
	case !answer.IsKnown():
		return false
	case c.asNull(r, users) && c.asNull(r, answer):
		return true
	case users.IsNull():
		return false
	case answer.IsNull():
		return c.unset && value.IsEmptyCollection(users)
	}
	return c.presentAlike(r, users, answer)
}

func (c comparison) presentAlike(r *Relation, users, answer tftypes.Value) bool {
	return c.partsAlike(r, users, answer) || r.semanticallyEqual(c.ctx, users, answer)
}

func (c comparison) partsAlike(r *Relation, users, answer tftypes.Value) bool {
	if mine, ok := value.String(users); ok {
		theirs, ok := value.String(answer)
		return ok && (mine == theirs || slices.ContainsFunc(r.Spellings, func(same func(string, string) bool) bool { return same(mine, theirs) }))
	}
	anyOrder := r.AnyOrder || c.unset && r.Keys != nil
	if mine, theirs := value.Elements(users), value.Elements(answer); anyOrder && len(mine) > 0 {
		return len(mine) == len(theirs) && !slices.Contains(c.pair(r, mine, theirs), value.Unpaired)
	}
	if r.Empty {
		users, answer = withoutNullEntries(users), withoutNullEntries(answer)
	}
	return value.Alike(users, answer, func(at value.Step, users, answer tftypes.Value) bool {
		part := r.Part(at)
		return c.unanswered && part.unanswered || c.unset && r.fields != nil && users.IsNull() || c.alike(part, users, answer)
	})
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
		return isString && s == "" || value.IsEmptyCollection(withoutNullEntries(v))
	}
	for name, field := range value.Fields(v) {
		part := r.Part(value.Step{Name: name})
		if ignored := c.unanswered && part.unanswered; !ignored && !c.asNull(part, field) {
			return false
		}
	}
	return true
}

// withoutNullEntries leaves a map's empty strings: a label with no text is still a label.
func withoutNullEntries(v tftypes.Value) tftypes.Value {
	if _, isMap := v.Type().(tftypes.Map); !isMap {
		return v
	}
	for _, entry := range value.Fields(v) {
		if entry.IsNull() {
			entries := maps.Clone(value.Fields(v))
			maps.DeleteFunc(entries, func(_ string, entry tftypes.Value) bool { return entry.IsNull() })
			return value.Rebuild(v, entries)
		}
	}
	return v
}
