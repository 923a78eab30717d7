package equivalence

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// KeepPlanned returns what Create or Update answered, written as it was planned
// wherever the two mean the same.
func (r *Relation) KeepPlanned(ctx context.Context, planned, answer tftypes.Value) tftypes.Value {
	return keeper{comparison: comparison{ctx: ctx, unknown: true, unanswered: true}}.keep(r, planned, answer)
}

// KeepPrior returns what Read answered, written as it is in state wherever the two
// mean the same. So drift in one part does not show as drift in all.
func (r *Relation) KeepPrior(ctx context.Context, prior, answer tftypes.Value) tftypes.Value {
	return keeper{comparison: comparison{ctx: ctx, unknown: true, unanswered: true}, reading: true}.keep(r, prior, answer)
}

type keeper struct {
	comparison
	reading bool
}

func (k keeper) keep(r *Relation, users, answer tftypes.Value) tftypes.Value {
	switch {
	case !users.IsKnown() || !answer.IsKnown():
		return answer
	case users.IsNull() && k.asNull(r, answer):
		return k.nothing(r, answer)
	case users.IsNull() && !r.nested:
		return answer
	case answer.IsNull() && k.asNull(r, users):
		return value.WithoutUnknowns(users)
	case answer.IsNull():
		return answer
	case r.Same(k.ctx, users, answer):
		return users
	}

	if len(value.Elements(answer)) > 0 {
		return k.elements(r, users, answer)
	}
	kept := value.EditParts(r.withUsersKeys(users, answer, false), func(at value.Step, theirs tftypes.Value) tftypes.Value {
		part := r.Part(at)
		mine, has := value.Fields(users)[at.Name]
		switch {
		case part.unanswered:
			return theirs
		case !has && r.fields == nil: // A map's entry that the user lacks is drift, even if it is empty.
			return k.fresh(part, theirs)
		}
		return k.keep(part, mine, theirs)
	})
	return r.withNullEntries(users, kept)
}

// nothing returns what to store for an answer that is as good as null, where the
// user's value is null. After import that is so for every attribute, and the best
// guess at the configuration is whatever the user need not write.
func (k keeper) nothing(r *Relation, answer tftypes.Value) tftypes.Value {
	a := r.attribute
	switch {
	case !k.reading || a == nil || !r.declared:
	case a.HasDefault() && k.asNull(r, r.fallback):
		return r.fallback
	case a.Computed, a.Required && !answer.IsNull():
		return answer
	case a.Required && len(r.Defaults) > 0:
		return r.Defaults[0]
	case a.Required && r.Empty:
		return emptyOf(a.Type.TerraformType(k.ctx))
	}
	return tftypes.Value{}
}

func emptyOf(t tftypes.Type) tftypes.Value {
	switch t.(type) {
	case tftypes.List, tftypes.Set:
		return tftypes.NewValue(t, []tftypes.Value{})
	case tftypes.Map:
		return tftypes.NewValue(t, map[string]tftypes.Value{})
	}
	if t.Is(tftypes.String) {
		return tftypes.NewValue(t, "")
	}
	return tftypes.Value{}
}

// fresh tidies an element that the user does not have, but never makes it null.
func (k keeper) fresh(r *Relation, answer tftypes.Value) tftypes.Value {
	if !r.nested {
		return answer
	}
	return value.EditParts(answer, func(at value.Step, theirs tftypes.Value) tftypes.Value {
		if part := r.Part(at); !part.unanswered {
			return k.keep(part, tftypes.Value{}, theirs)
		}
		return theirs
	})
}

func (k keeper) elements(r *Relation, users, answer tftypes.Value) tftypes.Value {
	mine, theirs := value.Elements(users), value.Elements(answer)
	partners := k.partners(r, users, answer)
	owners := value.Invert(partners, len(theirs))

	kept := make([]tftypes.Value, 0, len(theirs))
	add := func(j int) {
		part := r.Part(value.Step{Index: j})
		if i := owners[j]; i == value.Unpaired {
			kept = append(kept, k.fresh(part, theirs[j]))
		} else {
			kept = append(kept, value.Typed(theirs[j].Type(), k.keep(part, mine[i], theirs[j])))
		}
	}
	for _, j := range partners {
		if r.AnyOrder && j != value.Unpaired {
			add(j)
		}
	}
	for j, i := range owners {
		if !r.AnyOrder || i == value.Unpaired {
			add(j)
		}
	}
	return value.Rebuild(answer, kept)
}

// withNullEntries puts back the null entries of the user's map, which no API keeps.
func (r *Relation) withNullEntries(users, answer tftypes.Value) tftypes.Value {
	if _, isMap := answer.Type().(tftypes.Map); !isMap || !r.Empty {
		return answer
	}
	entries := map[string]tftypes.Value{}
	for key, mine := range value.Fields(users) {
		if mine.IsNull() {
			entries[key] = mine
		}
	}
	maps.Copy(entries, value.Fields(answer))
	return value.Rebuild(answer, entries)
}

// Restores reports whether KeepPlanned and KeepPrior have anything to do.
func (r *Relation) Restores() bool { return r.restores }

// KeepUnedited returns a plan with the prior value in place of each part that is
// interchangeable with it. The result is for comparing, since the core may refuse it.
func (r *Relation) KeepUnedited(ctx context.Context, prior, planned tftypes.Value) tftypes.Value {
	if r.Interchangeable(ctx, prior, planned) {
		return prior
	}
	if prior.IsNull() || value.IsSet(planned) {
		return planned
	}
	return value.EditParts(r.withUsersKeys(prior, planned, true), func(at value.Step, part tftypes.Value) tftypes.Value {
		return r.Part(at).KeepUnedited(ctx, value.Part(prior, at), part)
	})
}
