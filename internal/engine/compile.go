package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
)

// An Engine runs the rules of one resource type. It is safe for concurrent use.
type Engine struct {
	root           *Attribute
	defaultsInSets bool // whether a keyed set holds an attribute with a Default
	extend         sync.Once
}

// Compile returns an engine for the rules in s, and a copy of s without them.
// The errors are the author's mistakes, all of them.
func Compile(ctx context.Context, s schema.Schema) (*Engine, schema.Schema, []error) {
	root := &Attribute{nesting: single}
	root.adopt(reflect.ValueOf(&s).Elem())
	problems := root.check(ctx)
	return &Engine{root: root, defaultsInSets: root.Holds(func(a *Attribute) bool {
		return a.nesting == inSet && a.keys != nil && a.Holds(func(inner *Attribute) bool { return inner.HasDefault })
	})}, s, problems
}

// Blame ends the detail of every [Mistake].
const Blame = "\n\nThis is a mistake in the provider, not in your configuration. Please report it to the provider's developers."

// Mistake reports a fault in the provider's code, as opposed to the user's.
func Mistake(at path.Path, detail string) diag.Diagnostic {
	d := diag.NewErrorDiagnostic("Invalid Provider Implementation", detail+Blame)
	if len(at.Steps()) == 0 {
		return d
	}
	return diag.WithPath(at, d)
}

// learn adds the top-level attributes that a wrapper outside ours put into the
// schema, so that the engine knows which of them are Computed or write-only.
func (e *Engine) learn(served schema.Schema) {
	e.extend.Do(func() {
		extra := schema.Schema{Attributes: maps.Clone(served.Attributes), Blocks: maps.Clone(served.Blocks)}
		for _, known := range e.root.children {
			delete(extra.Attributes, known.Name)
			delete(extra.Blocks, known.Name)
		}
		e.root.adopt(reflect.ValueOf(&extra).Elem())
	})
}

// adopt compiles the Attributes and Blocks of a struct as a's children, and
// replaces the two maps by copies that hold no rules.
//
// The framework has twenty attribute and block types with the same field names
// and no setters, so this is the one place where reflection is the short way.
func (a *Attribute) adopt(holder reflect.Value) {
	for _, kind := range []string{"Attributes", "Blocks"} {
		field := holder.FieldByName(kind)
		if !field.CanSet() || field.Kind() != reflect.Map || field.Len() == 0 {
			continue
		}
		stripped := reflect.MakeMapWithSize(field.Type(), field.Len())
		for name, definition := range field.Seq2() {
			child := &Attribute{Name: name.String(), parent: a, Sensitive: a.Sensitive}
			a.children = append(a.children, child)
			stripped.SetMapIndex(name, child.compile(definition))
		}
		field.Set(stripped)
	}
	slices.SortFunc(a.children, byName)
	a.ruled = nil
	for _, writeOnly := range []bool{false, true} {
		for _, c := range a.children {
			if c.WriteOnly == writeOnly && len(c.declarations)+len(c.ruled) > 0 {
				a.ruled = append(a.ruled, c)
			}
		}
	}
}

// compile fills a from its definition, and returns that without its rules.
func (a *Attribute) compile(definition reflect.Value) reflect.Value {
	original := reflect.Indirect(definition.Elem())
	if original.Kind() != reflect.Struct {
		a.problems = append(a.problems, fmt.Errorf("%s is nil: define it or remove it", a))
		return definition
	}
	switch d := definition.Interface().(type) {
	case schema.Attribute:
		a.Type, a.Required, a.Optional, a.Computed, a.WriteOnly = d.GetType(), d.IsRequired(), d.IsOptional(), d.IsComputed(), d.IsWriteOnly()
		a.Sensitive = a.Sensitive || d.IsSensitive()
	case schema.Block:
		a.Type, a.Block = d.Type(), true
	}

	clone := reflect.New(original.Type()).Elem()
	clone.Set(original)
	if fallback := clone.FieldByName("Default"); fallback.IsValid() {
		a.HasDefault = !fallback.IsZero()
	}
	a.modifiers, a.declarations = takeRules(clone)

	if element := clone.FieldByName("NestedObject"); element.IsValid() {
		a.nesting = collectionNesting(a.Type)
		a.adopt(element)
		if _, misplaced := takeRules(element); len(misplaced) > 0 {
			a.problems = append(a.problems, fmt.Errorf("%s is on the NestedObject of %s: move it to the PlanModifiers of %[2]s, or of an attribute inside", misplaced[0].Name, a))
		}
	} else if clone.FieldByName("Attributes").IsValid() {
		a.nesting = single
		a.adopt(clone)
	}

	if len(a.declarations)+len(a.ruled) == 0 {
		return definition
	}
	if definition.Elem().Kind() == reflect.Pointer {
		return clone.Addr()
	}
	return clone
}

func collectionNesting(t attr.Type) nesting {
	switch t.(type) {
	case basetypes.ListTypable:
		return inList
	case basetypes.SetTypable:
		return inSet
	}
	return inMap
}

// takeRules removes the rules from a struct's PlanModifiers.
func takeRules(holder reflect.Value) (others reflect.Value, rules []Declaration) {
	field := holder.FieldByName("PlanModifiers")
	if !field.CanSet() || field.Len() == 0 {
		return others, nil
	}
	others = reflect.Zero(field.Type())
	for _, modifier := range field.Seq2() {
		if d, ok := modifier.Interface().(Declaration); ok {
			rules = append(rules, d)
		} else {
			others = reflect.Append(others, modifier)
		}
	}
	field.Set(others)
	return others, rules
}

// check binds the rules on and in a, outermost first, and returns what is wrong.
func (a *Attribute) check(ctx context.Context) []error {
	for _, c := range a.children {
		c.bind(ctx)
	}
	problems := a.problems
	for _, c := range a.children {
		problems = append(problems, c.check(ctx)...)
	}
	return problems
}

func (a *Attribute) bind(ctx context.Context) {
	if a.bound {
		return
	}
	a.bound = true
	for _, d := range a.declarations {
		rule, err := d.Bind(ctx, a)
		if err == nil && rule != nil {
			a.rule, err = rule, a.surroundings()
		}
		if err != nil {
			a.problems = append(a.problems, fmt.Errorf("%s on %s %w", d.Name, a, err))
		}
	}
}

// surroundings checks that the engine can find a's prior value, and that no
// rule further out overwrites it.
func (a *Attribute) surroundings() error {
	for outer := a.parent; outer != nil; outer = outer.parent {
		switch {
		case outer.owner != nil:
			return fmt.Errorf("is inside %s, which the rule on %s sets as a whole: keep one of the two", outer, outer.owner)
		case (outer.nesting == inList || outer.nesting == inSet) && outer.keys == nil:
			return errors.New("is inside " + outer.String() + ", whose elements have no identity, so one could be given another's value: " +
				`add planmodifiers.KeyedBy("name") to the PlanModifiers of ` + outer.String() + ", naming the attribute that tells them apart")
		}
	}
	return nil
}

func byName(a, b *Attribute) int { return cmp.Compare(a.Name, b.Name) }
