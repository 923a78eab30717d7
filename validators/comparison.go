package validators

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// IsSet is true when the attribute or block is in the configuration and not null.
// An empty string or collection is set, and so is false. An unknown value may yet
// prove null, so the condition is unknown with it.
func IsSet(attribute path.Expression) Condition {
	return comparison{attribute: attribute, anyValue: true}
}

// Equals is true when the attribute is configured with the value, or is left to a
// Default that is. It is false when the attribute has neither, and unknown while the
// attribute is.
//
// Strings are compared exactly, or by a custom type's semantic equality. A number of
// any Go type suits an attribute of any numeric type that can hold it.
func Equals[T Scalar](attribute path.Expression, value T) Condition {
	return OneOf(attribute, value)
}

// OneOf is true when the attribute [Equals] one of the values.
func OneOf[T Scalar](attribute path.Expression, values ...T) Condition {
	c := comparison{attribute: attribute}
	for _, value := range values {
		c.literals = append(c.literals, literalOf(value))
	}
	return c
}

// A comparison is true when a value at its path is one of its literals.
type comparison struct {
	attribute path.Expression
	literals  []literal
	anyValue  bool
}

func (c comparison) check(s subject) error {
	target, err := s.resolve(c.attribute)
	steps, nodes := target.Steps, target.Nodes
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(nodes, isReadOnly):
		return fmt.Errorf("its condition names %s, which is only Computed and so never in the configuration; name an argument", nameOf(steps))
	case !c.anyValue && len(c.literals) == 0:
		return fmt.Errorf("its condition compares %s with no value; give OneOf at least one", nameOf(steps))
	}
	for _, l := range c.literals {
		if err := l.suits(typeOfNode(nodes[len(nodes)-1])); err != nil {
			return fmt.Errorf("its condition can never match %s: %w", nameOf(steps), err)
		}
	}
	return nil
}

func (c comparison) evaluate(ctx context.Context, s subject) truth {
	target, _ := s.resolve(c.attribute) // check has passed.
	result := isFalse
	defaults := target.Nodes
	if c.anyValue {
		defaults = nil
	}
	for _, v := range configured(ctx, s.config.Raw, target.Steps, defaults) {
		switch {
		case !v.IsKnown():
			result = isUnknown
		case c.matches(ctx, typeOfNode(target.Nodes[len(target.Nodes)-1]), v):
			return isTrue
		}
	}
	return result
}

func (c comparison) matches(ctx context.Context, t attr.Type, v tftypes.Value) bool {
	return c.anyValue || slices.ContainsFunc(c.literals, func(l literal) bool { return l.equals(v) || l.means(ctx, t, v) })
}

func (c comparison) phrase(w wording, negated bool) string {
	steps, values := c.attribute.Steps(), w.values
	if w.subject != nil {
		target, err := w.subject.resolve(c.attribute)
		// To say that a secret equals a value is to print it.
		steps, values = target.Steps, err == nil && !slices.ContainsFunc(target.Nodes, isSecret)
	}

	name, verb := cmp.Or(nameOf(steps), "this attribute"), " is "
	switch several := slices.ContainsFunc(steps, isWildcard); {
	case several && negated:
		name = "no " + name
	case several:
		name = "any " + name
	case negated:
		verb = " is not "
	}

	var texts []string
	for _, l := range c.literals {
		texts = append(texts, l.text)
	}
	switch {
	case c.anyValue:
		return name + verb + "set"
	case !values:
		return name + verb + "set to a particular value"
	case len(texts) == 1:
		return name + verb + texts[0]
	default:
		return name + verb + "one of [" + strings.Join(texts, ", ") + "]"
	}
}
