package validators

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// A schemaNode is a schema, an attribute, a block, a nested object or a type.
type schemaNode = tftypes.AttributePathStepper

// attributeFlags is what the attributes of every kind of schema have in common.
type attributeFlags interface {
	IsComputed() bool
	IsOptional() bool
	IsSensitive() bool
	IsWriteOnly() bool
}

// resolve returns the steps from the root to what an expression names.
func (s subject) resolve(e path.Expression) path.ExpressionSteps {
	return s.path.Expression().Merge(e).Resolve().Steps()
}

// declared returns the schema's node for each of the steps.
func (s subject) declared(steps path.ExpressionSteps) ([]schemaNode, error) {
	if s.config.Schema == nil {
		return nil, errors.New("its request has no Config; set one, with its Schema")
	}
	if len(steps) == 0 {
		return nil, errors.New("its condition's path leads to the root of the schema or above; name an attribute")
	}
	var nodes []schemaNode
	var node schemaNode = s.config.Schema
	for _, step := range steps {
		if node = childNode(node, schemaStep(step)); node == nil {
			return nil, fmt.Errorf("its condition names %s, which is not in the schema; "+
				"a sibling is path.MatchRelative().AtParent().AtName(name), and no path leads into a dynamic attribute", nameOf(steps))
		}
		nodes = append(nodes, node)
	}
	return nodes, nil
}

func childNode(node schemaNode, step tftypes.AttributePathStep) schemaNode {
	next, err := node.ApplyTerraform5AttributePathStep(step)
	if child, ok := next.(schemaNode); ok && err == nil {
		return child
	}
	return nil
}

// schemaStep converts a step for walking a schema, where all elements are alike.
func schemaStep(step path.ExpressionStep) tftypes.AttributePathStep {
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

func typeOfNode(node schemaNode) attr.Type {
	switch node := node.(type) {
	case interface{ GetType() attr.Type }:
		return node.GetType()
	case interface{ Type() attr.Type }:
		return node.Type()
	case interface {
		Type() basetypes.ObjectTypable
	}:
		return node.Type()
	default:
		typ, _ := node.(attr.Type)
		return typ
	}
}

func isSecret(node schemaNode) bool {
	a, ok := node.(attributeFlags)
	return ok && (a.IsSensitive() || a.IsWriteOnly())
}

func isReadOnly(node schemaNode) bool {
	a, ok := node.(attributeFlags)
	return ok && a.IsComputed() && !a.IsOptional()
}

// holdsSecret reports whether the node or anything under it is secret.
func holdsSecret(ctx context.Context, node schemaNode) bool {
	if _, isType := node.(attr.Type); isType || node == nil {
		return false
	}
	steps := []tftypes.AttributePathStep{tftypes.ElementKeyInt(0), tftypes.ElementKeyString(""), tftypes.ElementKeyValue{}}
	if object, ok := typeOfNode(node).TerraformType(ctx).(tftypes.Object); ok {
		steps = nil
		for name := range object.AttributeTypes {
			steps = append(steps, tftypes.AttributeName(name))
		}
	}
	return isSecret(node) || slices.ContainsFunc(steps, func(step tftypes.AttributePathStep) bool {
		return holdsSecret(ctx, childNode(node, step))
	})
}

// exposesSecret reports whether a message with the subject's value or path in it
// could hold a secret. A path holds the whole of each set element on the way.
func (s subject) exposesSecret(ctx context.Context) bool {
	steps := s.path.Expression().Steps()
	nodes, err := s.declared(steps)
	if err != nil {
		return true
	}
	printed := slices.IndexFunc(steps, isSetElement)
	if printed < 0 {
		printed = len(steps) - 1
	}
	return slices.ContainsFunc(nodes, isSecret) || holdsSecret(ctx, nodes[printed])
}

func isSetElement(step path.ExpressionStep) bool {
	_, ok := step.(path.ExpressionStepElementKeyValueExact)
	return ok
}

func isWildcard(step path.ExpressionStep) bool {
	switch step.(type) {
	case path.ExpressionStepElementKeyIntAny, path.ExpressionStepElementKeyStringAny, path.ExpressionStepElementKeyValueAny:
		return true
	}
	return false
}

// configured returns the values that the steps lead to from v, leaving out nulls.
// An unknown parent stands for all that may be under it.
//
// Config.PathMatches would convert a path for every sibling on the way, and
// Config.GetAttribute reads the child of an unknown parent as null.
func configured(ctx context.Context, v tftypes.Value, steps path.ExpressionSteps) []tftypes.Value {
	switch {
	case v.IsNull():
		return nil
	case !v.IsKnown(), len(steps) == 0:
		return []tftypes.Value{v}
	}
	var found []tftypes.Value
	for _, child := range childValues(ctx, v, steps[0]) {
		found = append(found, configured(ctx, child, steps[1:])...)
	}
	return found
}

func childValues(ctx context.Context, parent tftypes.Value, step path.ExpressionStep) []tftypes.Value {
	// As fails for a parent of another type, which then has no such children.
	var named map[string]tftypes.Value
	var elements []tftypes.Value
	switch step := step.(type) {
	case path.ExpressionStepElementKeyStringAny:
		_ = parent.As(&named)
		return slices.Collect(maps.Values(named))
	case path.ExpressionStepElementKeyIntAny, path.ExpressionStepElementKeyValueAny:
		_ = parent.As(&elements)
		return elements
	case path.ExpressionStepElementKeyValueExact:
		_ = parent.As(&elements)
		if step.Value != nil {
			if want, err := step.ToTerraformValue(ctx); err == nil && slices.ContainsFunc(elements, want.Equal) {
				return []tftypes.Value{want}
			}
		}
		if !parent.IsFullyKnown() {
			return []tftypes.Value{tftypes.NewValue(tftypes.DynamicPseudoType, tftypes.UnknownValue)}
		}
	default:
		next, _ := parent.ApplyTerraform5AttributePathStep(schemaStep(step)) // fails if there is no such element
		if child, ok := next.(tftypes.Value); ok {
			return []tftypes.Value{child}
		}
	}
	return nil
}
