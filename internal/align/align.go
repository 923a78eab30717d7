// Package align lines up the configured, prior, planned and answered values of
// every object in a resource: by key in a keyed list, a set or a map, and otherwise
// by position.
//
// One of the values is the subject, which the engine edits: the plan while it is
// made or sent, and afterwards what the author's code stored.
package align

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/equivalence"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// A Schema is what alignment needs to know of a resource type.
type Schema struct {
	Root      *schematree.Attribute
	Relations equivalence.Relations
}

// Plan lines up a plan, as the subject, with the configuration and the prior state.
func (s Schema) Plan(ctx context.Context, config, prior, plan tftypes.Value) *Object {
	return s.root(&tree{ctx, s.Relations, true}, config, prior, tftypes.Value{}, plan)
}

// Answer lines up what the author's code stored, as the subject, with the rest.
// Read has no configuration and no plan.
func (s Schema) Answer(ctx context.Context, config, prior, plan, answer tftypes.Value) *Object {
	return s.root(&tree{ctx, s.Relations, false}, config, prior, plan, answer)
}

func (s Schema) root(t *tree, config, prior, plan, subject tftypes.Value) *Object {
	o := &Object{tree: t, Of: s.Root, New: prior.IsNull(), Key: ".", PriorKey: "."}
	o.fill(config, prior, plan, subject)
	return o
}

type tree struct {
	ctx       context.Context
	relations equivalence.Relations
	planning  bool
}

// An Object is the resource, or one object in the value of a nested attribute.
type Object struct {
	Of     *schematree.Attribute
	Parent *Object
	At     value.Step
	// Key is the element's identity among the others, or empty if that cannot be
	// told. PriorKey is its spelling in the prior state, if it was there.
	Key, PriorKey string

	// Each of these holds if it does for an object further out.
	New        bool // It is an element that the prior state lacks, or the resource is new.
	Shifted    bool // It is a list element whose index changed.
	Positional bool // It is in a list whose elements are declared to be known by their index.
	Guessed    bool // It is in a list or set whose elements have no declared identity.
	Unmatched  bool // Its configuration could not be found.

	tree                *tree
	config, prior, plan holder
	subject             holder
	owned               bool // subject.fields is a copy
	stale               bool // subject.value lacks an edit made here or further in
	nested              map[*schematree.Attribute][]*Object
	addresses           [2]string
}

// A holder is an object's value in one of the four, with its fields to hand.
type holder struct {
	value  tftypes.Value
	fields map[string]tftypes.Value
}

func hold(v tftypes.Value) holder { return holder{v, value.Fields(v)} }

func (h holder) field(name string) tftypes.Value {
	if !h.value.IsKnown() {
		return value.Unknown()
	}
	return h.fields[name]
}

func (o *Object) fill(config, prior, plan, subject tftypes.Value) {
	o.config, o.prior, o.plan, o.subject = hold(config), hold(prior), hold(plan), hold(subject)
}

// Present reports whether the subject has the object, neither null nor unknown.
func (o *Object) Present() bool { return value.Present(o.subject.value) }

// Added reports whether the prior state lacks the object.
func (o *Object) Added() bool { return o.prior.value.IsNull() }

// Planning reports whether the subject is the plan.
func (o *Object) Planning() bool { return o.tree.planning }

// Settle brings the value of each nested attribute up to date with the edits made
// inside it, and reports whether there were any edits. It is for the root.
func (o *Object) Settle() bool {
	edited := o.stale
	o.Value()
	return edited
}

// Value settles the root, and returns the subject.
func (o *Object) Value() tftypes.Value {
	if !o.stale {
		return o.subject.value
	}
	for a, objects := range o.nested {
		if joined, edited := join(a, o.subject.fields[a.Name], objects); edited {
			o.put(a.Name, joined)
		}
	}
	o.subject.value, o.stale, o.owned = tftypes.NewValue(o.subject.value.Type(), o.subject.fields), false, false
	return o.subject.value
}

func (o *Object) put(name string, v tftypes.Value) {
	if !o.owned {
		o.subject.fields, o.owned = maps.Clone(o.subject.fields), true
	}
	o.subject.fields[name] = v
}

// Walk visits the attributes of the subject, outermost first, and goes into those
// for which visit returns true. It reports whether any was edited.
func (o *Object) Walk(visit func(Place) (descend bool)) bool {
	o.walk(visit)
	return o.Settle()
}

func (o *Object) walk(visit func(Place) bool) {
	if !o.Present() {
		return
	}
	for _, a := range o.Of.Children {
		if visit(o.Place(a)) && a.Nesting != schematree.Flat {
			for _, inner := range o.Objects(a) {
				inner.walk(visit)
			}
		}
	}
}

// StaysNull reports whether the object is an element that is null, as it was before.
func (o *Object) StaysNull() bool { return o.subject.value.IsNull() && o.Added() }
