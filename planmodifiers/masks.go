package planmodifiers

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/value"
)

// maskable reports whether a t holds a string that can be found again by its place.
func maskable(t tftypes.Type) bool {
	switch t := t.(type) {
	case tftypes.List:
		return maskable(t.ElementType)
	case tftypes.Map:
		return maskable(t.ElementType)
	case tftypes.Object:
		return slices.ContainsFunc(slices.Collect(maps.Values(t.AttributeTypes)), maskable)
	}
	return t.Is(tftypes.String) || t.Is(tftypes.DynamicPseudoType)
}

// unmask returns the answer with the prior string in place of each mask, and
// whether there was one for all of them.
func unmask(prior, answer tftypes.Value, masked func(string) bool) (_ tftypes.Value, whole bool) {
	if s, ok := value.String(answer); ok && masked(s) {
		return prior, !prior.IsNull()
	}
	if value.IsSet(answer) && holdsMask(answer, masked) {
		return prior, !prior.IsNull()
	}
	whole = true
	kept := value.EditParts(answer, func(at value.Step, part tftypes.Value) tftypes.Value {
		part, found := unmask(value.Part(prior, at), part, masked)
		whole = whole && found
		return part
	})
	if _, isMap := kept.Type().(tftypes.Map); !isMap || !value.Present(kept) {
		return kept, whole
	}
	// A map's null entries are those that the user wrote, and no others.
	entries := map[string]tftypes.Value{}
	for key, entry := range value.Fields(prior) {
		if entry.IsNull() {
			entries[key] = entry
		}
	}
	for key, entry := range value.Fields(kept) {
		if !entry.IsNull() {
			entries[key] = entry
		}
	}
	if prior.IsNull() && len(entries) == 0 && !whole {
		return prior, whole // An empty map would differ from an unset one.
	}
	return value.Rebuild(kept, entries), whole
}

// mayBeAnswer reports whether the prior value may be what the API answers in its place,
// because a release without the rule stored that.
func mayBeAnswer(in rule.Input) bool {
	return in.Origin.Adopted() && !in.Prior.IsNull() && !in.Entry.Applied
}

// holdsConfigured reports, after an apply, whether that needs to be ruled out from now on.
func holdsConfigured(in rule.Input) bool {
	return in.Origin.Adopted() && (in.Entry.Applied || value.Equal(in.Config, in.Plan))
}

// warnIfBlind is for a replacement over a prior value that Read has given nothing to compare with.
func warnIfBlind(out *rule.Outcome, in rule.Input) {
	if in.Shown != nil && in.Shown.IsNull() {
		out.Warn(in.Attribute, "Replacing Over an Unchecked Value",
			"%s differs from the value in state, which the API cannot confirm. If you have not edited it, an earlier release of the provider "+
				"stored a placeholder there. To keep the object then, remove it from state and import it.", in.Address())
	}
}

// withoutMasks returns a prior value without what the author calls a mask, and whether there was none.
func withoutMasks(prior tftypes.Value, masked func(string) bool) (_ tftypes.Value, whole bool) {
	if holdsMask(prior, masked) {
		return unmask(tftypes.Value{}, prior, masked)
	}
	return withoutAnswers(prior, tftypes.Value{})
}

// withoutAnswers returns a prior value without the parts that the API shows just so, and whether
// there were none. A blank is no value either, since that is how an absent string is often stored.
func withoutAnswers(prior, shown tftypes.Value) (_ tftypes.Value, whole bool) {
	if s, isString := value.String(prior); isString && s == "" {
		return tftypes.Value{}, false
	}
	return withoutShown(prior, shown)
}

func withoutShown(prior, shown tftypes.Value) (_ tftypes.Value, whole bool) {
	if value.Equal(prior, shown) {
		return tftypes.Value{}, false
	}
	if value.IsSet(prior) {
		return prior, true
	}
	whole = true
	kept := value.EditParts(prior, func(at value.Step, part tftypes.Value) tftypes.Value {
		if part.IsNull() {
			return part
		}
		part, all := withoutShown(part, value.Part(shown, at))
		whole = whole && all
		return part
	})
	return kept, whole
}

func holdsMask(v tftypes.Value, masked func(string) bool) bool {
	if s, ok := value.String(v); ok {
		return masked(s)
	}
	return slices.ContainsFunc(slices.AppendSeq(slices.Clone(value.Elements(v)), maps.Values(value.Fields(v))), func(part tftypes.Value) bool {
		return holdsMask(part, masked)
	})
}

// onlyKnownTo returns a plan without the parts that the prior value lacks.
func onlyKnownTo(prior, planned tftypes.Value) tftypes.Value {
	if prior.IsNull() {
		return prior
	}
	kept := value.EditParts(planned, func(at value.Step, part tftypes.Value) tftypes.Value { return onlyKnownTo(value.Part(prior, at), part) })
	if _, isMap := kept.Type().(tftypes.Map); !isMap || !value.Present(kept) {
		return kept
	}
	entries := maps.Clone(value.Fields(kept))
	maps.DeleteFunc(entries, func(key string, _ tftypes.Value) bool {
		_, had := value.Fields(prior)[key]
		return !had
	})
	return value.Rebuild(kept, entries)
}
