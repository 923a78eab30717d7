package schematree

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
)

// Compile returns the tree of s, and a copy of s without its rules. The errors are
// the author's mistakes.
func Compile(s schema.Schema) (root *Attribute, stripped schema.Schema, problems []error) {
	c := compiler{}
	root = &Attribute{Nesting: Single, schema: &s}
	c.children(root, reflect.ValueOf(&s).Elem())
	return root, s, c.problems
}

type compiler struct{ problems []error }

// children compiles the Attributes and Blocks of a struct, and replaces the two
// maps by copies that hold no rules.
//
// The framework's attribute and block types have the same field names and no
// setters, so this is the one place where reflection is the short way.
func (c *compiler) children(a *Attribute, holder reflect.Value) {
	for _, kind := range []string{"Attributes", "Blocks"} {
		field := holder.FieldByName(kind)
		if !field.CanSet() || field.Kind() != reflect.Map || field.Len() == 0 {
			continue
		}
		stripped := reflect.MakeMapWithSize(field.Type(), field.Len())
		for name, definition := range field.Seq2() {
			child := &Attribute{Name: name.String(), Parent: a, Sensitive: a.Sensitive}
			stripped.SetMapIndex(name, c.attribute(child, definition))
			if child.Type != nil {
				a.Children = append(a.Children, child)
			}
		}
		field.Set(stripped)
	}
	slices.SortFunc(a.Children, func(a, b *Attribute) int { return strings.Compare(a.Name, b.Name) })
}

// attribute fills a from its definition, and returns that without its rules.
func (c *compiler) attribute(a *Attribute, definition reflect.Value) reflect.Value {
	clone, ok := editable(definition)
	if !ok {
		c.problems = append(c.problems, fmt.Errorf("%s is nil: define it or remove it", a))
		return definition
	}
	switch d := definition.Interface().(type) {
	case schema.Attribute:
		a.Type, a.Required, a.Optional, a.Computed, a.WriteOnly = d.GetType(), d.IsRequired(), d.IsOptional(), d.IsComputed(), d.IsWriteOnly()
		a.Sensitive = a.Sensitive || d.IsSensitive()
	case schema.Block:
		a.Type, a.Block = d.Type(), true
	}
	if fallback := clone.FieldByName("Default"); fallback.IsValid() && !fallback.IsZero() {
		a.fallback = fallback
	}
	a.Modifiers, a.Declared = takeRules(clone)

	if element := clone.FieldByName("NestedObject"); element.IsValid() {
		a.Nesting = collectionNesting(a.Type)
		c.children(a, element)
		var misplaced []Declaration
		if a.onElement, misplaced = takeRules(element); len(misplaced) > 0 {
			c.problems = append(c.problems, fmt.Errorf(
				"%s is on the NestedObject of %s: move it to the PlanModifiers of %[2]s, or of an attribute inside", misplaced[0].ProviderkitRule(), a))
		}
	} else if clone.FieldByName("Attributes").IsValid() {
		a.Nesting = Single
		c.children(a, clone)
	}
	return inPlaceOf(definition, clone)
}

// editable returns a copy of the struct that an interface value holds or points to.
func editable(definition reflect.Value) (clone reflect.Value, ok bool) {
	original := reflect.Indirect(definition.Elem())
	if original.Kind() != reflect.Struct {
		return clone, false
	}
	clone = reflect.New(original.Type()).Elem()
	clone.Set(original)
	return clone, true
}

func inPlaceOf(definition, clone reflect.Value) reflect.Value {
	if definition.Elem().Kind() == reflect.Pointer {
		return clone.Addr()
	}
	return clone
}

func collectionNesting(t attr.Type) Nesting {
	switch t.(type) {
	case basetypes.ListTypable:
		return List
	case basetypes.SetTypable:
		return Set
	}
	return Map
}

// takeRules removes the rules from a struct's PlanModifiers.
func takeRules(holder reflect.Value) (others reflect.Value, rules []Declaration) {
	field := holder.FieldByName("PlanModifiers")
	if !field.CanSet() || field.Len() == 0 {
		return others, nil
	}
	others = reflect.Zero(field.Type())
	for _, modifier := range field.Seq2() {
		if isRule(modifier.Interface()) {
			rules = append(rules, modifier.Interface().(Declaration))
		} else {
			others = reflect.Append(others, modifier)
		}
	}
	field.Set(others)
	return others, rules
}

func isRule(modifier any) bool {
	d, ok := modifier.(Declaration)
	return ok && d.ProviderkitRule() != ""
}

// Attach adds a plan modifier that suits every type to one top-level attribute of
// s, whose maps it edits. [Find] gets it back from a request's schema.
func Attach(s schema.Schema, root *Attribute, modifier any) {
	// The framework converts a value for each modifier, which costs least for a flat one.
	hosts := slices.SortedStableFunc(slices.Values(root.Children), func(a, b *Attribute) int { return int(a.Nesting - b.Nesting) })
	for _, host := range hosts {
		definitions, name := reflect.ValueOf(s.Attributes), reflect.ValueOf(host.Name)
		if host.Block {
			definitions = reflect.ValueOf(s.Blocks)
		}
		clone, _ := editable(definitions.MapIndex(name))
		if field := clone.FieldByName("PlanModifiers"); field.CanSet() {
			field.Set(reflect.Append(field.Slice3(0, field.Len(), field.Len()), reflect.ValueOf(modifier)))
			definitions.SetMapIndex(name, inPlaceOf(definitions.MapIndex(name), clone))
			return
		}
	}
}
