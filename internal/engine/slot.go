package engine

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/value"
)

// A Slot is one occurrence of an attribute, with its values as they were when
// the slot was made. A value that the request lacks is null.
type Slot struct {
	*Attribute
	Config, Prior, Plan tftypes.Value
	// Value is the one being edited: the plan while planning or sending, and
	// afterwards what the author's code stored.
	Value tftypes.Value

	object *object
}

func (o *object) slot(a *Attribute) Slot {
	s := Slot{Attribute: a, object: o, Value: o.fields[a.Name]}
	s.Config, s.Prior, s.Plan = field(o.config, a.Name), field(o.prior, a.Name), field(o.plan, a.Name)
	if o.call.planning {
		s.Plan = s.Value
	}
	return s
}

func field(object tftypes.Value, name string) tftypes.Value {
	if !object.IsKnown() {
		return value.Unknown()
	}
	return value.Fields(object)[name]
}

// Beside returns the slot of a sibling.
func (s Slot) Beside(sibling *Attribute) Slot { return s.object.slot(sibling) }

// Context returns the request's context.
func (s Slot) Context() context.Context { return s.object.call.ctx }

// Set changes the value being edited. A null or unknown v may be of any type.
func (s Slot) Set(v tftypes.Value) {
	switch now := s.object.fields[s.Name]; {
	case !v.IsKnown() && !now.IsKnown(), value.Identical(v, now):
	case !v.IsKnown():
		s.replace(tftypes.NewValue(s.Type.TerraformType(s.Context()), tftypes.UnknownValue))
	case v.IsNull():
		s.replace(tftypes.NewValue(s.Type.TerraformType(s.Context()), nil))
	default:
		s.replace(v)
	}
}

func (s Slot) replace(v tftypes.Value) {
	o := s.object
	if !o.edited {
		o.fields, o.edited = maps.Clone(o.fields), true
	}
	o.fields[s.Name] = v
}

// SetNull sets the value being edited to null.
func (s Slot) SetNull() { s.Set(tftypes.Value{}) }

// SetUnknown sets the value being edited to unknown.
func (s Slot) SetUnknown() { s.Set(value.Unknown()) }

// Creating reports whether the whole resource is being created.
func (s Slot) Creating() bool { return s.object.call.prior.IsNull() }

// New reports whether the resource is being created, or the element of a list,
// set or map that holds the attribute.
func (s Slot) New() bool { return s.object.isNew }

// Added is [Slot.New], and also true in a single nested object that was null.
func (s Slot) Added() bool { return s.object.prior.IsNull() }

// Adopted reports whether the object, or the element that holds the attribute,
// was made by something other than a wrapped resource, so that a null prior value
// may stand for one that is not known.
func (s Slot) Adopted() bool {
	return !s.Creating() && (!s.object.call.record.Created || s.Entry().Found)
}

// AdoptIfNew makes [Slot.Adopted] true from now on in an element that Read has
// found, or that a failed Update may have made.
func (s Slot) AdoptIfNew() {
	if s.New() && !s.Creating() && !s.Adopted() {
		entry := s.Entry()
		entry.Found = true
		s.SetEntry(entry)
	}
}

// Updating reports, to Widen, whether the plan changes the resource.
func (s Slot) Updating() bool { return s.object.call.updating }

// Volatile reports whether the provider chooses the value: it is Computed, not
// configured, and has no Default.
func (s Slot) Volatile() bool { return s.Computed && !s.HasDefault && s.Config.IsNull() }

// CanKeepPrior reports whether the core accepts the prior value in the plan, in
// place of the configured one or a Default. It needs both to be set, and compares
// lists by index.
func (s Slot) CanKeepPrior() bool {
	if s.Config.IsNull() {
		return s.Computed && !s.Prior.IsNull()
	}
	return !s.Prior.IsNull() && !s.object.moved
}

// WantUpdate asks for an update although no argument changed. If nothing in the
// plan can show one, the user is warned with the remedy.
func (s Slot) WantUpdate(remedy string) {
	c := s.object.call
	c.wishes = append(c.wishes, wish{s, remedy})
}

// MayWantUpdate says that the rule might ask for an update when the core plans
// again during apply, which the first plan must leave room for.
func (s Slot) MayWantUpdate() { s.object.call.wary = true }

// Replace asks for the resource to be replaced because of this attribute.
func (s Slot) Replace() {
	c := s.object.call
	c.replace.Append(s.Path())
	if s.object.moved {
		// The core ignores a path whose value is unchanged at the same index.
		outermost := s.Attribute
		for outermost.parent.parent != nil {
			outermost = outermost.parent
		}
		c.replace.Append(path.Root(outermost.Name))
	}
}

// Warn adds a warning on the attribute.
func (s Slot) Warn(summary, detail string) {
	s.object.call.diags.AddAttributeWarning(s.Path(), summary, detail)
}

// Fail adds an error on the attribute.
func (s Slot) Fail(summary, detail string) {
	s.object.call.diags.AddAttributeError(s.Path(), summary, detail)
}

// Mistake adds an error on the attribute that is the provider's fault.
func (s Slot) Mistake(detail string) { s.object.call.diags.Append(Mistake(s.Path(), detail)) }

// Entry returns what private state holds for the attribute.
func (s Slot) Entry() record.Entry {
	if entries := s.object.call.record.Entries; len(entries) > 0 {
		return entries[s.address(false)]
	}
	return record.Entry{}
}

// RecordLost reports whether private state was damaged, so that an empty
// [Slot.Entry] proves nothing.
func (s Slot) RecordLost() bool { return s.object.call.damaged }

// SetEntry changes what private state holds for the attribute.
func (s Slot) SetEntry(e record.Entry) {
	if e != s.Entry() {
		s.object.call.setEntry(s.address(false), e)
	}
}
