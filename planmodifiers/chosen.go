package planmodifiers

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/equivalence"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// A choice is a Computed attribute inside a request, which the user has left unset.
type choice struct {
	attribute *attribute
	planned   tftypes.Value
	other     tftypes.Value // the same attribute in another value of the request's type
	existed   bool          // That value has the object around it.
}

// withChosen returns the planned request with each choice replaced by what choose makes of it.
func (e *effective) withChosen(ctx context.Context, in rule.Input, other tftypes.Value, choose func(choice) tftypes.Value) tftypes.Value {
	if !e.mixed || in.Volatile() {
		return in.Plan
	}
	return chooser{ctx, choose}.nested(e.request, in.Relation, in.Config, in.Plan, other)
}

type chooser struct {
	ctx    context.Context
	choose func(choice) tftypes.Value
}

func (c chooser) nested(a *attribute, r *equivalence.Relation, config, planned, other tftypes.Value) tftypes.Value {
	if a.Nesting == schematree.Single {
		return c.object(a, r, config, planned, other)
	}
	var partners []int
	if r.Keys != nil || r.AnyOrder {
		partners = r.Partners(c.ctx, config, other)
	}
	return value.EditParts(planned, func(at value.Step, element tftypes.Value) tftypes.Value {
		counterpart := value.Part(other, at)
		if at.Index < len(partners) {
			counterpart = value.Element(other, partners[at.Index])
		}
		return c.object(a, r.Part(at), value.Part(config, at), element, counterpart)
	})
}

func (c chooser) object(a *attribute, r *equivalence.Relation, config, planned, other tftypes.Value) tftypes.Value {
	return value.EditParts(planned, func(at value.Step, part tftypes.Value) tftypes.Value {
		child, configured, counterpart := a.Child(at.Name), value.Part(config, at), value.Part(other, at)
		switch {
		case child.ProviderChooses() && configured.IsNull():
			return c.choose(choice{child, part, counterpart, !other.IsNull()})
		case child.Nesting != schematree.Flat:
			return c.nested(child, r.Part(at), configured, part, counterpart)
		}
		return part
	})
}

// mirror returns what to store in an attribute that the user left to the provider.
// An object with attributes that only a user can set stays null: the core would take
// their absence from the configuration for a change.
func mirror(a *attribute, remote tftypes.Value) tftypes.Value {
	usersOwn := a.Configurable() && a.Holds(func(inner *attribute) bool { return !inner.Computed })
	if a.Required || a.Computed && !usersOwn {
		return remote
	}
	return tftypes.Value{}
}
