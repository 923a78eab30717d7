package align

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// A Place is one occurrence of an attribute, with its values as they were when it
// was looked up. A value that the request lacks is null.
type Place struct {
	*schematree.Attribute
	// In is the object that has the attribute. If that is a single nested object
	// which the subject may lack, it can be one further out.
	In *Object

	Config, Prior, Plan tftypes.Value
	Value               tftypes.Value // in the subject
	Added               bool          // The prior state lacks the object that has the attribute.
}

// Place looks up an attribute of o or of an object around it, or one that is
// reached from those through single nested objects. It changes nothing, so
// several goroutines may call it.
func (o *Object) Place(a *schematree.Attribute) Place {
	if a.Parent == o.Of {
		p := Place{Attribute: a, In: o, Added: o.Added(), Value: o.subject.field(a.Name)}
		p.Config, p.Prior, p.Plan = o.config.field(a.Name), o.prior.field(a.Name), o.plan.field(a.Name)
		if o.tree.planning {
			p.Plan = p.Value
		}
		if o.Unmatched && !a.Configurable() {
			p.Config = tftypes.Value{} // The plan stands in for the configuration, but no user can have set this.
		}
		return p
	}
	if !a.Within(o.Of) {
		return o.Parent.Place(a)
	}
	outer := o.Place(a.Parent)
	return Place{
		Attribute: a, In: outer.In, Added: outer.Prior.IsNull(), Value: value.Field(outer.Value, a.Name),
		Config: value.Field(outer.Config, a.Name), Prior: value.Field(outer.Prior, a.Name), Plan: value.Field(outer.Plan, a.Name),
	}
}

// Volatile reports whether the provider chooses the value: it is Computed, not
// configured, and has no Default.
func (p Place) Volatile() bool { return p.ProviderChooses() && p.Config.IsNull() }

// Objects returns the objects that the subject has in a nested attribute.
func (p Place) Objects() []*Object {
	if o := p.holder(); o != nil {
		return o.Objects(p.Attribute)
	}
	return nil
}

// holder returns the object that has the attribute, or nil if the subject lacks it.
func (p Place) holder() *Object {
	if p.Parent == p.In.Of {
		return p.In
	}
	if outer := p.In.Place(p.Parent).Objects(); len(outer) == 1 {
		return outer[0]
	}
	return nil
}

// Set changes the subject. A null or unknown v may be of any type. Nothing happens
// if the subject lacks the object that has the attribute.
func (p Place) Set(v tftypes.Value) {
	o := p.holder()
	if o == nil {
		return
	}
	now, ok := o.subject.fields[p.Name]
	if !ok || !v.IsKnown() && !now.IsKnown() || value.Identical(v, now) {
		return
	}
	if !value.Present(v) {
		v = value.Typed(p.Type.TerraformType(o.tree.ctx), v)
	}
	o.put(p.Name, v)
	delete(o.nested, p.Attribute)
	for ; o != nil && !o.stale; o = o.Parent {
		o.stale = true
	}
}

// Address names the place to the user, such as users["alice"].password.
func (p Place) Address() string {
	return p.In.address(func(o *Object) string {
		if o.Of.Sensitive {
			return ""
		}
		return o.Key
	}) + p.relativeName()
}

// Stored is the address under which the record has the place, and whether it has
// one: an element whose key is not known yet has none.
func (p Place) Stored() (string, bool) {
	return p.stored(0, func(o *Object) string { return o.PriorKey })
}

// ToStore is the address that the place has in the subject. It differs from
// [Place.Stored] if a key was respelled.
func (p Place) ToStore() (string, bool) { return p.stored(1, func(o *Object) string { return o.Key }) }

func (p Place) stored(kind int, key func(*Object) string) (string, bool) {
	for o := p.In; o != nil; o = o.Parent {
		if key(o) == "" {
			return "", false
		}
	}
	if p.In.addresses[kind] == "" {
		p.In.addresses[kind] = p.In.address(key)
	}
	return p.In.addresses[kind] + p.relativeName(), true
}

// relativeName leads from p.In to the attribute.
func (p Place) relativeName() string {
	name := p.Name
	for a := p.Parent; a != p.In.Of; a = a.Parent {
		name = a.Name + "." + name
	}
	return name
}

// address is a stored format, where key gives the true keys.
func (o *Object) address(key func(*Object) string) string {
	switch {
	case o.Parent == nil:
		return ""
	case o.Of.Nesting == schematree.Single:
		return o.Parent.address(key) + o.Of.Name + "."
	case key(o) == "":
		return o.Parent.address(key) + o.Of.Name + "[*]."
	}
	return o.Parent.address(key) + o.Of.Name + "[" + key(o) + "]."
}

// Path is where a diagnostic about the place goes. It stops at a set or a
// sensitive map, because a path into one spells out its contents.
func (p Place) Path() path.Path {
	for o := p.In; o.Parent != nil; o = o.Parent {
		if o.Of.Nesting == schematree.Set || o.Of.Nesting == schematree.Map && o.Of.Sensitive {
			p = o.Parent.Place(o.Of)
		}
	}
	return p.ExactPath()
}

// ExactPath is the framework's path to the place in the subject.
func (p Place) ExactPath() path.Path {
	o := p.In
	switch {
	case p.Parent != o.Of:
		return o.Place(p.Parent).ExactPath().AtName(p.Name)
	case o.Parent == nil:
		return path.Root(p.Name)
	}
	at := o.Parent.Place(o.Of).ExactPath()
	switch o.Of.Nesting {
	case schematree.List:
		at = at.AtListIndex(o.At.Index)
	case schematree.Map:
		at = at.AtMapKey(o.At.Name)
	case schematree.Set:
		element, _ := value.As[attr.Value](o.tree.ctx, value.PartType(o.Of.Type, o.At), o.subject.value)
		at = at.AtSetValue(element)
	}
	return at.AtName(p.Name)
}
