package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// An Input is a path expression, resolved against the schema. It starts from an
// object around the attribute, so that a relative one stays with its element
// when that moves.
type Input struct {
	from  *Attribute
	steps path.ExpressionSteps
	to    *Attribute // the innermost attribute that the steps reach
}

// Restless reports whether the input is unknown in every update in which the user
// leaves it unset, because nothing plans its value.
func (in Input) Restless() bool {
	return in.to.Computed && !in.to.HasDefault && !in.to.HasModifiers() && len(in.to.declarations) == 0
}

// Inputs resolves expressions that are absolute, or relative to a.
func (a *Attribute) Inputs(expressions []path.Expression) ([]Input, error) {
	inputs := make([]Input, len(expressions))
	for i, e := range expressions {
		inputs[i] = a.resolve(e)
		if err := inputs[i].check(); err != nil {
			return nil, fmt.Errorf("depends on %q, which %w", e, err)
		}
	}
	return inputs, nil
}

func (a *Attribute) resolve(e path.Expression) Input {
	in := Input{from: a.parent, steps: path.ExpressionSteps{path.ExpressionStepAttributeNameExact(a.Name)}}
	if absolute := len(path.MatchRoot(a.Name).Merge(e).Steps()) == len(e.Steps()); absolute {
		for in.steps = nil; in.from.parent != nil; {
			in.from = in.from.parent
		}
	}
	for _, step := range e.Steps() {
		switch _, up := step.(path.ExpressionStepParent); {
		case !up:
			in.steps = append(in.steps, step)
		case len(in.steps) > 0:
			in.steps = in.steps[:len(in.steps)-1]
		case in.from.parent == nil:
			return Input{}
		case in.from.nesting == single:
			in.from = in.from.parent
		default: // from an element to its collection
			in.from, in.steps = in.from.parent, path.ExpressionSteps{path.ExpressionStepAttributeNameExact(in.from.Name)}
		}
	}
	return in
}

func (in *Input) check() error {
	nothing := errors.New("matches no attribute: correct the path")
	if len(in.steps) == 0 {
		return nothing
	}
	a, t := in.from, attr.Type(nil) // a is the innermost attribute reached so far
	for i, step := range in.steps {
		var fits bool
		var at value.Step
		switch step := step.(type) {
		case path.ExpressionStepAttributeNameExact:
			at.Name = string(step)
			if _, fits = t.(attr.TypeWithAttributeTypes); (fits || i == 0) && a.Child(at.Name) != nil {
				a = a.Child(at.Name)
				t = a.Type
				continue
			}
		case path.ExpressionStepElementKeyIntAny, path.ExpressionStepElementKeyIntExact:
			_, fits = t.(basetypes.ListTypable)
		case path.ExpressionStepElementKeyStringAny, path.ExpressionStepElementKeyStringExact:
			_, fits = t.(basetypes.MapTypable)
		case path.ExpressionStepElementKeyValueAny:
			_, fits = t.(basetypes.SetTypable)
		case path.ExpressionStepElementKeyValueExact:
			return errors.New("picks a set element by its value: name the whole set, or use AtAnySetValue")
		}
		if t = value.PartType(t, at); !fits || t == nil {
			return nothing
		}
	}
	if in.to = a; a.WriteOnly {
		return errors.New("is write-only, and so null in every plan: name an ordinary attribute, such as a version that the user sets")
	}
	return nil
}

// Changed reports whether any input is unknown in the plan, or differs from its
// prior value.
func (s Slot) Changed(inputs []Input) bool {
	return s.anyInput(inputs, func(prior, planned tftypes.Value) bool { return !value.Equal(prior, planned) })
}

// Edited is [Slot.Changed], but passes over inputs that had no prior value.
func (s Slot) Edited(inputs []Input) bool {
	return s.anyInput(inputs, func(prior, planned tftypes.Value) bool { return !prior.IsNull() && !value.Equal(prior, planned) })
}

func (s Slot) anyInput(inputs []Input, differ func(prior, planned tftypes.Value) bool) bool {
	return slices.ContainsFunc(inputs, func(in Input) bool {
		o := s.object
		for o.of != in.from {
			o = o.parent
		}
		name, _ := in.steps[0].(path.ExpressionStepAttributeNameExact)
		start := o.slot(o.of.Child(string(name)))
		return differAt(start.Prior, start.Plan, in.steps[1:], differ)
	})
}

func differAt(prior, planned tftypes.Value, steps path.ExpressionSteps, differ func(prior, planned tftypes.Value) bool) bool {
	if len(steps) == 0 || !planned.IsKnown() {
		return differ(prior, planned)
	}
	below := func(prior, planned tftypes.Value) bool { return differAt(prior, planned, steps[1:], differ) }
	switch step := steps[0].(type) {
	case path.ExpressionStepAttributeNameExact:
		return below(field(prior, string(step)), field(planned, string(step)))
	case path.ExpressionStepElementKeyStringExact:
		return below(field(prior, string(step)), field(planned, string(step)))
	case path.ExpressionStepElementKeyIntExact:
		return below(elementAt(prior, int(step)), elementAt(planned, int(step)))
	}
	if prior.IsNull() || planned.IsNull() {
		return differ(prior, planned)
	}
	return !value.Alike(prior, planned, func(_ value.Step, prior, planned tftypes.Value) bool { return !below(prior, planned) })
}

func elementAt(list tftypes.Value, i int) tftypes.Value {
	if elements := value.Elements(list); i >= 0 && i < len(elements) {
		return elements[i]
	}
	return tftypes.Value{}
}
