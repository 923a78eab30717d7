package writeonly

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/value"
)

// KeysOf makes a Computed set of strings hold the keys of the sibling named
// values, a write-only map with [TrackChanges]. Null entries are left out.
//
// It is known in the first plan, so it can drive for_each. Users need that,
// because filtering a map on ephemeral values makes even its keys ephemeral.
//
//   - An unknown entry counts as present. If it proves null, the apply stops with
//     "inconsistent final plan" before anything changes, and the next one works.
//   - If the whole map is unknown, so is the set.
//   - While the map is null the set stays as it was, which on create is empty.
//   - Read may store the keys that the API lists, if those are exactly the keys
//     last sent. A key added or removed outside then sends the map again, and
//     import finds the keys. Otherwise leave the attribute alone.
func KeysOf(values string) Rule {
	return engine.Declaration{
		Name: "KeysOf",
		Doc:  "The keys of " + values + " whose values are not null.",
		Bind: func(ctx context.Context, a *engine.Attribute) (engine.Rule, error) {
			source, err := a.Sibling(values)
			if err != nil {
				return nil, err
			}
			if a.Configurable() || a.HasDefault || !a.Type.TerraformType(ctx).Equal(setOfStrings()) {
				return nil, errors.New("needs a set of strings that is only Computed, with no Default: change the attribute")
			}
			t, isTracked := source.Rule(ctx).(*tracker)
			if _, isMap := source.Type.(basetypes.MapTypable); !isTracked || !isMap {
				return nil, fmt.Errorf("names %s: make that a write-only map with TrackChanges", values)
			}
			t.keys = a
			return keys{source: source}, a.Claim(a)
		},
	}
}

type keys struct {
	engine.Passive
	source *engine.Attribute
}

// Decide covers keys that state does not have yet, as when the attribute is new.
// Any other difference is a change that the tracker has seen.
func (k keys) Decide(s engine.Slot) {
	if s.Prior.IsNull() && !s.Beside(k.source).Config.IsNull() {
		s.WantUpdate("")
	}
}

func (k keys) Propose(s engine.Slot) {
	if source := s.Beside(k.source); s.Added() || !source.Config.IsNull() {
		s.Set(keysOf(source.Config))
	} else {
		s.Set(s.Prior)
	}
}

func (keys) Applied(s engine.Slot) { s.Set(s.Plan) }

func (keys) Failed(s engine.Slot) { s.Set(s.Prior) }

func setOfStrings() tftypes.Type { return tftypes.Set{ElementType: tftypes.String} }

// keysOf returns the set of a map's keys whose entries are not null.
func keysOf(m tftypes.Value) tftypes.Value {
	if !m.IsKnown() {
		return value.Unknown()
	}
	names := []tftypes.Value{}
	for _, name := range slices.Sorted(maps.Keys(value.Fields(m))) {
		if !value.Fields(m)[name].IsNull() {
			names = append(names, tftypes.NewValue(tftypes.String, name))
		}
	}
	return tftypes.NewValue(setOfStrings(), names)
}
