package writeonly

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/value"
)

// KeysOf makes a Computed list or set of strings hold the keys of the sibling named
// values, a write-only map with [TrackChanges]. Null entries are left out, and a
// list is sorted. For hundreds of keys choose a list, which users pass to toset():
// the framework takes quadratic time over a set.
//
// It is known in the first plan, so it can drive for_each. Users need that,
// because filtering a map on ephemeral values makes even its keys ephemeral.
//
//   - An unknown entry counts as present. If it proves null, the apply stops with
//     "inconsistent final plan" before anything changes, and the next one works.
//   - If the whole map is unknown, so are the keys.
//   - While the map is null the keys stay as they were, which on create is none.
//   - Read may store the keys that the API lists, in any order, if those are exactly
//     the keys last sent. A key added or removed outside then sends the map again,
//     and import finds the keys. Otherwise leave the attribute alone.
func KeysOf(values string) Rule {
	return rule.Declaration{
		Name: "KeysOf", Reveals: values, Unsent: true,
		Doc: "The keys of " + values + " whose values are not null.",
		Bind: func(ctx context.Context, a *attribute) ([]rule.Rule, error) {
			source, err := a.Sibling(values)
			if err != nil {
				return nil, err
			}
			k := keys{source: source, typ: a.Type.TerraformType(ctx)}
			if a.Configurable() || a.HasDefault() || !k.typ.Equal(tftypes.Set{ElementType: tftypes.String}) && !k.typ.Equal(listOfStrings) {
				return nil, errors.New("needs a set of strings, or a list, that is only Computed, with no Default: change the attribute")
			}
			if !source.Declares(trackChanges) || !isMap(source) {
				return nil, fmt.Errorf("names %s: make that a write-only map with TrackChanges", values)
			}
			return []rule.Rule{{
				Subject: a, NeedsPlan: true,
				Claims: []rule.Claim{{Attribute: a}},
				Decide: k.decide, Propose: k.propose, Applied: k.applied, Failed: k.failed, Refreshed: k.refreshed,
			}}, nil
		},
	}
}

var listOfStrings tftypes.Type = tftypes.List{ElementType: tftypes.String}

func isMap(a *attribute) bool {
	_, ok := a.Type.(basetypes.MapTypable)
	return ok
}

type keys struct {
	source *attribute
	typ    tftypes.Type
}

// decide covers keys that state does not have yet, as when the attribute is new.
// Any other difference is a change of the map, for which its own rule asks.
func (k keys) decide(_ context.Context, in rule.Input) rule.Outcome {
	return rule.Outcome{Update: in.Prior.IsNull() && !in.Siblings.Of(k.source).Config.IsNull()}
}

func (k keys) propose(_ context.Context, in rule.Input) (out rule.Outcome) {
	if source := in.Siblings.Of(k.source); in.Added || !source.Config.IsNull() {
		out.Set(in.Attribute, sorted(k.typ, keysOf(source.Config)))
	} else {
		out.Set(in.Attribute, in.Prior)
	}
	return out
}

func (keys) applied(_ context.Context, in rule.Input) (out rule.Outcome) {
	out.Set(in.Attribute, in.Plan)
	return out
}

func (keys) failed(_ context.Context, in rule.Input) (out rule.Outcome) {
	out.Set(in.Attribute, in.Prior)
	return out
}

func (k keys) refreshed(_ context.Context, in rule.Input) (out rule.Outcome) {
	if !value.IsSet(in.Answer) {
		out.Set(in.Attribute, sorted(k.typ, in.Answer))
	}
	return out
}

// keysOf returns the set of a map's keys whose entries are not null. Its digest is
// stored, so it stays a set.
func keysOf(m tftypes.Value) tftypes.Value {
	if !m.IsKnown() {
		return value.Unknown()
	}
	names, entries := []tftypes.Value{}, value.Fields(m)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if !entries[name].IsNull() {
			names = append(names, tftypes.NewValue(tftypes.String, name))
		}
	}
	return tftypes.NewValue(tftypes.Set{ElementType: tftypes.String}, names)
}

// sorted returns a list or set of strings as a t, in order.
func sorted(t tftypes.Type, names tftypes.Value) tftypes.Value {
	if !value.Present(names) {
		return names
	}
	elements := append([]tftypes.Value{}, value.Elements(names)...)
	slices.SortFunc(elements, func(a, b tftypes.Value) int {
		x, _ := value.String(a)
		y, _ := value.String(b)
		return strings.Compare(x, y)
	})
	return tftypes.NewValue(t, elements)
}
