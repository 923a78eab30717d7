// Package equivalence says which values of an attribute are the same to the server.
//
// KeepSpelling, KeepEmpty, the other equivalences and a custom type's semantic
// equality all add to one [Relation] for each attribute, and every comparison
// that the engine or a rule makes goes through that. A relation need not be
// symmetric, so its methods take the user's value first and the server's second.
package equivalence

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// Terms are what the declarations on one attribute say about its values.
type Terms struct {
	// Empty, Spellings and Tolerance also hold for everything inside the value.
	Empty     bool
	Spellings []func(users, answer string) bool
	Tolerance float64
	// KeySpellings and ByKey hold for a map's own keys and values.
	KeySpellings []func(users, answer string) bool
	ByKey        []func(key, users, answer string) bool
	// AnyOrder holds for the outermost lists in the value.
	AnyOrder bool
	// Defaults are the same as null, for the value as a whole.
	Defaults []tftypes.Value

	// Keys or ByPosition tell the elements of a nested list or set apart.
	Keys       []string
	ByPosition bool
}

// And returns the terms of both t and more.
func (t Terms) And(more Terms) Terms {
	return Terms{
		Empty: t.Empty || more.Empty, AnyOrder: t.AnyOrder || more.AnyOrder, ByPosition: t.ByPosition || more.ByPosition,
		Spellings: slices.Concat(t.Spellings, more.Spellings), Defaults: slices.Concat(t.Defaults, more.Defaults), Keys: slices.Concat(t.Keys, more.Keys),
		Tolerance: max(t.Tolerance, more.Tolerance), KeySpellings: slices.Concat(t.KeySpellings, more.KeySpellings), ByKey: slices.Concat(t.ByKey, more.ByKey),
	}
}

func (t Terms) widen() bool {
	return t.Empty || t.AnyOrder || t.Tolerance > 0 || len(t.Spellings)+len(t.Defaults)+len(t.KeySpellings)+len(t.ByKey) > 0
}

// A Relation compares the values of one attribute, or of one part of its value.
type Relation struct {
	Terms
	attribute *schematree.Attribute // nil for a part that is no attribute
	typ       attr.Type             // nil inside a dynamic value
	fallback  tftypes.Value         // the attribute's Default

	fields  map[string]*Relation // of an object
	element *Relation            // of any other collection, and of a dynamic value
	items   []*Relation          // of a tuple

	nested     bool // Its parts, or theirs, are attributes.
	semantic   bool // Its type has semantic equality.
	declared   bool // It or a part of it has terms that widen equality.
	restores   bool // Keep may change a value of it.
	unanswered bool // A rule supplies the value, so what the API answered means nothing.
}

// Relations has the relation of each attribute in a schema.
type Relations map[*schematree.Attribute]*Relation

// Build makes the relations from the terms that were declared on each attribute.
func Build(ctx context.Context, root *schematree.Attribute, terms map[*schematree.Attribute]Terms) Relations {
	b := builder{ctx, terms, Relations{}}
	b.all[root] = b.object(root, nil, Terms{})
	return b.all
}

// MarkUnanswered says that a rule supplies the attribute's value, so that it counts
// for nothing when the object around it is compared with an answer. It is for use
// while a schema is compiled.
func (all Relations) MarkUnanswered(a *schematree.Attribute) { all[a].unanswered = true }

type builder struct {
	ctx   context.Context
	terms map[*schematree.Attribute]Terms
	all   Relations
}

func (b builder) attribute(a *schematree.Attribute, inherited Terms) *Relation {
	terms := inherited.into(a.Type).And(b.terms[a])
	var r *Relation
	switch a.Nesting {
	case schematree.Flat:
		r = b.flat(a.Type, terms)
	case schematree.Single:
		r = b.object(a, a.Type, terms)
	default:
		r = b.start(a.Type, terms)
		r.nested = true
		r.element = r.adopt(b.object(a, value.PartType(a.Type, value.Step{}), terms.inner()))
		r.restores = r.restores || r.looseKeys()
	}
	r.attribute, r.unanswered, b.all[a] = a, a.WriteOnly, r
	if r.declared || slices.Contains(b.terms[a.Parent].Keys, a.Name) {
		r.fallback = a.Default(b.ctx)
	}
	return r
}

func (b builder) object(a *schematree.Attribute, t attr.Type, terms Terms) *Relation {
	r := b.start(t, terms)
	r.nested, r.fields = true, make(map[string]*Relation, len(a.Children))
	for _, c := range a.Children {
		r.fields[c.Name] = r.adopt(b.attribute(c, terms.inner()))
	}
	return r
}

func (b builder) flat(t attr.Type, terms Terms) *Relation {
	r, inner := b.start(t, terms), terms.inner()
	switch t := t.(type) {
	case attr.TypeWithAttributeTypes:
		inner.AnyOrder, r.fields = terms.AnyOrder, map[string]*Relation{}
		for name, field := range t.AttributeTypes() {
			r.fields[name] = b.flat(field, inner.into(field))
		}
	case attr.TypeWithElementTypes:
		for _, item := range t.ElementTypes() {
			r.items = append(r.items, b.flat(item, inner))
		}
	case attr.TypeWithElementType:
		_, isList := t.TerraformType(b.ctx).(tftypes.List)
		inner.AnyOrder = terms.AnyOrder && !isList
		r.element = b.flat(t.ElementType(), inner)
	default:
		r.element = untyped(inner)
	}
	return r
}

// untyped returns the relation of whatever a dynamic value holds.
func untyped(terms Terms) *Relation {
	r := &Relation{Terms: terms, declared: terms.widen(), restores: terms.widen()}
	r.element = r
	return r
}

func (b builder) start(t attr.Type, terms Terms) *Relation {
	return &Relation{Terms: terms, typ: t, semantic: hasSemanticEquality(b.ctx, t), declared: terms.widen(), restores: terms.widen()}
}

func (r *Relation) adopt(part *Relation) *Relation {
	r.declared, r.restores = r.declared || part.declared, r.restores || part.restores
	return part
}

// inner returns the terms that pass on to the parts of a value.
func (t Terms) inner() Terms {
	return Terms{Empty: t.Empty, Spellings: t.Spellings, Tolerance: t.Tolerance}
}

// Declared reports whether an author declared an equivalence on or in the attribute.
func (r *Relation) Declared() bool { return r.declared }

// Unanswered reports whether a rule supplies the attribute's value.
func (r *Relation) Unanswered() bool { return r.unanswered }

// Part returns the relation of an element, entry or attribute of r's values.
func (r *Relation) Part(at value.Step) *Relation {
	switch {
	case r.fields[at.Name] != nil:
		return r.fields[at.Name]
	case at.Index < len(r.items):
		return r.items[at.Index]
	case r.ByKey != nil && at.Name != "":
		return r.entry(at.Name)
	case r.element != nil:
		return r.element
	}
	// An outer wrapper added the attribute after the schema was compiled.
	return untyped(Terms{})
}
