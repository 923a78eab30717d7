package planmodifiers

import (
	"maps"
	"regexp"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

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

var commonMask = regexp.MustCompile(`(?i)\*\*\*|•••|^xxxx|^[\W_]*(redacted|hidden|masked)[\W_]*$`)

// withoutOldMasks returns a prior value without what looks like a mask or a blank that
// a release without the rule stored, and whether there was none. own may be nil. A wrong
// guess here costs a warning, where a mask that is missed destroys the object.
func withoutOldMasks(prior tftypes.Value, own func(string) bool) (_ tftypes.Value, whole bool) {
	masked := func(s string) bool { return commonMask.MatchString(s) || own != nil && own(s) }
	switch s, isString := value.String(prior); {
	case isString && s == "":
		return tftypes.Value{}, false
	case holdsMask(prior, masked):
		return unmask(tftypes.Value{}, prior, masked)
	}
	return prior, true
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
