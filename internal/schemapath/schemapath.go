// Package schemapath resolves the path expressions that authors give to rules and
// validators, against a schema of any kind.
package schemapath

import (
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// A Node is a schema, an attribute, a block, a nested object or a type.
type Node = tftypes.AttributePathStepper

// The ways in which an expression can name nothing.
var (
	ErrAboveRoot   = errors.New("the path leads to the root of the schema or above")
	ErrNotInSchema = errors.New("the path is not in the schema")
)

// A Target is what an expression names.
type Target struct {
	// Steps lead to it from the root.
	Steps path.ExpressionSteps
	// Nodes has the schema's node for each of the steps.
	Nodes []Node
	// Own is the number of leading steps that come from the attribute with the
	// expression. They stand for its own elements, wherever those have moved.
	Own int
}

// Resolve resolves an expression that is absolute, or relative to the attribute
// that the steps in from lead to. With an error, the target has only its steps.
func Resolve(schema Node, from path.ExpressionSteps, e path.Expression) (Target, error) {
	var t Target
	// The framework does not say whether an expression is relative, but merges only one that is.
	if relative := len(path.MatchRoot("_").Merge(e).Steps()) > len(e.Steps()); relative {
		t.Steps, t.Own = slices.Clone(from), len(from)
	}
	for _, step := range e.Steps() {
		switch _, up := step.(path.ExpressionStepParent); {
		case !up:
			t.Steps = append(t.Steps, step)
		case len(t.Steps) == 0:
			return Target{}, ErrAboveRoot
		default:
			t.Steps = t.Steps[:len(t.Steps)-1]
			t.Own = min(t.Own, len(t.Steps))
		}
	}
	if len(t.Steps) == 0 {
		return t, ErrAboveRoot
	}
	for _, step := range t.Steps {
		if schema = Child(schema, Step(step)); schema == nil {
			return Target{Steps: t.Steps}, ErrNotInSchema
		}
		t.Nodes = append(t.Nodes, schema)
	}
	return t, nil
}

// Child returns the node that a step leads to, or nil.
func Child(node Node, step tftypes.AttributePathStep) Node {
	next, err := node.ApplyTerraform5AttributePathStep(step)
	if child, ok := next.(Node); ok && err == nil {
		return child
	}
	return nil
}

// Step converts a step for walking a schema, where all elements are alike.
func Step(step path.ExpressionStep) tftypes.AttributePathStep {
	switch step := step.(type) {
	case path.ExpressionStepAttributeNameExact:
		return tftypes.AttributeName(step)
	case path.ExpressionStepElementKeyIntExact:
		return tftypes.ElementKeyInt(step)
	case path.ExpressionStepElementKeyIntAny:
		return tftypes.ElementKeyInt(0)
	case path.ExpressionStepElementKeyStringExact:
		return tftypes.ElementKeyString(step)
	case path.ExpressionStepElementKeyStringAny:
		return tftypes.ElementKeyString("")
	default:
		return tftypes.ElementKeyValue{}
	}
}
