package schematree

import (
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
)

// MayHaveRules reports whether s is worth compiling. A provider loads every schema
// in every run, so this allocates nothing.
func MayHaveRules(s schema.Schema) bool { return inside(s.Attributes, s.Blocks, nil, isRule) }

func inside(attributes map[string]schema.Attribute, blocks map[string]schema.Block, onElement []planmodifier.Object, test func(any) bool) bool {
	for _, a := range attributes {
		if mayHave(a, test) {
			return true
		}
	}
	for _, b := range blocks {
		if mayHave(b, test) {
			return true
		}
	}
	return some(onElement, test)
}

// mayHave reports whether a plan modifier on or in a definition may pass the test.
func mayHave(definition any, test func(any) bool) bool {
	// Only Compile can see into a pointer or an author's own type, and it reports nil.
	if t := reflect.TypeOf(definition); t == nil || t.PkgPath() != reflect.TypeFor[schema.Schema]().PkgPath() {
		return true
	}
	if hasModifier(definition, test) {
		return true
	}
	switch d := definition.(type) {
	case schema.SingleNestedAttribute:
		return inside(d.Attributes, nil, nil, test)
	case schema.ListNestedAttribute:
		return inside(d.NestedObject.Attributes, nil, d.NestedObject.PlanModifiers, test)
	case schema.SetNestedAttribute:
		return inside(d.NestedObject.Attributes, nil, d.NestedObject.PlanModifiers, test)
	case schema.MapNestedAttribute:
		return inside(d.NestedObject.Attributes, nil, d.NestedObject.PlanModifiers, test)
	case schema.SingleNestedBlock:
		return inside(d.Attributes, d.Blocks, nil, test)
	case schema.ListNestedBlock:
		return inside(d.NestedObject.Attributes, d.NestedObject.Blocks, d.NestedObject.PlanModifiers, test)
	case schema.SetNestedBlock:
		return inside(d.NestedObject.Attributes, d.NestedObject.Blocks, d.NestedObject.PlanModifiers, test)
	}
	return false
}

// Find returns the plan modifier of type M that [Attach] put into a schema.
func Find[M any](of any) (found M, ok bool) {
	s, _ := of.(schema.Schema)
	is := func(modifier any) bool {
		found, ok = modifier.(M)
		return ok
	}
	for _, a := range s.Attributes {
		if hasModifier(a, is) {
			return found, true
		}
	}
	for _, b := range s.Blocks {
		if hasModifier(b, is) {
			return found, true
		}
	}
	return found, false
}

func hasModifier(definition any, test func(any) bool) bool {
	switch d := definition.(type) {
	case interface{ StringPlanModifiers() []planmodifier.String }:
		return some(d.StringPlanModifiers(), test)
	case interface{ BoolPlanModifiers() []planmodifier.Bool }:
		return some(d.BoolPlanModifiers(), test)
	case interface{ Int64PlanModifiers() []planmodifier.Int64 }:
		return some(d.Int64PlanModifiers(), test)
	case interface{ Int32PlanModifiers() []planmodifier.Int32 }:
		return some(d.Int32PlanModifiers(), test)
	case interface{ Float64PlanModifiers() []planmodifier.Float64 }:
		return some(d.Float64PlanModifiers(), test)
	case interface{ Float32PlanModifiers() []planmodifier.Float32 }:
		return some(d.Float32PlanModifiers(), test)
	case interface{ NumberPlanModifiers() []planmodifier.Number }:
		return some(d.NumberPlanModifiers(), test)
	case interface{ ListPlanModifiers() []planmodifier.List }:
		return some(d.ListPlanModifiers(), test)
	case interface{ SetPlanModifiers() []planmodifier.Set }:
		return some(d.SetPlanModifiers(), test)
	case interface{ MapPlanModifiers() []planmodifier.Map }:
		return some(d.MapPlanModifiers(), test)
	case interface{ ObjectPlanModifiers() []planmodifier.Object }:
		return some(d.ObjectPlanModifiers(), test)
	case interface{ DynamicPlanModifiers() []planmodifier.Dynamic }:
		return some(d.DynamicPlanModifiers(), test)
	}
	return false
}

func some[M any](modifiers []M, test func(any) bool) bool {
	for _, m := range modifiers {
		if test(m) {
			return true
		}
	}
	return false
}
