package validators

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/schemapath"
	"github.com/providerkit/providerkit/internal/schematree"
)

// attributeFlags is what the attributes of every kind of schema have in common.
type attributeFlags interface {
	IsComputed() bool
	IsOptional() bool
	IsSensitive() bool
	IsWriteOnly() bool
}

// resolve returns what an expression names. With an error, the target has at most its steps.
func (s subject) resolve(e path.Expression) (schemapath.Target, error) {
	if s.config.Schema == nil {
		return schemapath.Target{}, errors.New("its request has no Config; set one, with its Schema")
	}
	target, err := schemapath.Resolve(s.config.Schema, s.path.Expression().Steps(), e)
	switch {
	case errors.Is(err, schemapath.ErrAboveRoot):
		err = errors.New("its condition's path leads to the root of the schema or above; name an attribute")
	case err != nil:
		err = fmt.Errorf("its condition names %s, which is not in the schema; "+
			"a sibling is path.MatchRelative().AtParent().AtName(name), and no path leads into a dynamic attribute", nameOf(target.Steps))
	}
	return target, err
}

func typeOfNode(node schemapath.Node) attr.Type {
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

func isSecret(node schemapath.Node) bool {
	a, ok := node.(attributeFlags)
	return ok && (a.IsSensitive() || a.IsWriteOnly())
}

func isReadOnly(node schemapath.Node) bool {
	a, ok := node.(attributeFlags)
	return ok && a.IsComputed() && !a.IsOptional()
}

// holdsSecret reports whether the node or anything under it is secret.
func holdsSecret(ctx context.Context, node schemapath.Node) bool {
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
		return holdsSecret(ctx, schemapath.Child(node, step))
	})
}

// exposesSecret reports whether a message with the subject's value or path in it
// could hold a secret. A path holds the whole of each set element on the way.
func (s subject) exposesSecret(ctx context.Context) bool {
	own, err := s.resolve(s.path.Expression())
	if err != nil {
		return true
	}
	printed := slices.IndexFunc(own.Steps, isSetElement)
	if printed < 0 {
		printed = len(own.Steps) - 1
	}
	return slices.ContainsFunc(own.Nodes, isSecret) || holdsSecret(ctx, own.Nodes[printed])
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
// An unknown parent stands for all that may be under it. If there is a node for each
// step, an attribute that is null has its Default.
//
// Config.PathMatches would convert a path for every sibling on the way, and
// Config.GetAttribute reads the child of an unknown parent as null.
func configured(ctx context.Context, v tftypes.Value, steps path.ExpressionSteps, nodes []schemapath.Node) []tftypes.Value {
	switch {
	case v.IsNull():
		return nil
	case !v.IsKnown(), len(steps) == 0:
		return []tftypes.Value{v}
	}
	var found []tftypes.Value
	for _, child := range childValues(ctx, v, steps[0]) {
		if child.IsNull() && len(nodes) > 0 {
			child = defaultOf(ctx, nodes[0])
		}
		found = append(found, configured(ctx, child, steps[1:], nodes[min(1, len(nodes)):])...)
	}
	return found
}

// defaultOf returns the Default of a resource's attribute, or null.
func defaultOf(ctx context.Context, node schemapath.Node) tftypes.Value {
	a, ok := node.(schema.Attribute)
	if !ok || !a.IsComputed() {
		return tftypes.Value{}
	}
	root, _, _ := schematree.Compile(schema.Schema{Attributes: map[string]schema.Attribute{"a": a}})
	if len(root.Children) == 0 {
		return tftypes.Value{}
	}
	return root.Children[0].Default(ctx)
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
		next, _ := parent.ApplyTerraform5AttributePathStep(schemapath.Step(step)) // fails if there is no such element
		if child, ok := next.(tftypes.Value); ok {
			return []tftypes.Value{child}
		}
	}
	return nil
}
