package schematree

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/providerkit/providerkit/internal/schemapath"
)

// Sibling returns the attribute of that name beside a, or a itself.
func (a *Attribute) Sibling(name string) (*Attribute, error) {
	s := a.Parent.Child(name)
	if s == nil || s.Block {
		return nil, fmt.Errorf("names %q, but there is no such attribute beside it: give the name of a sibling", name)
	}
	return s, nil
}

// Nearest returns the attribute or block with a name such as "size" or "spec.size".
// It looks beside a, and then in each object further out, and never finds a itself.
func (a *Attribute) Nearest(name string) (*Attribute, error) {
	for scope := a.Parent; scope != nil; scope = scope.Parent {
		found := scope
		for part := range strings.SplitSeq(name, ".") {
			if found != scope && found.Nesting != Single {
				return nil, fmt.Errorf("names %q, but %s is not a single nested object: name %[2]s as a whole, or move the rule into it", name, found)
			}
			if found = found.Child(part); found == nil {
				break
			}
		}
		if found != nil && found != a {
			return found, nil
		}
	}
	return nil, fmt.Errorf(`names %q, but there is no such attribute beside it or further out: give a name such as "size" or "spec.size"`, name)
}

// Element returns the innermost list, set or map around a, or else the root.
func (a *Attribute) Element() *Attribute {
	outer := a.Parent
	for outer.Parent != nil && outer.Nesting == Single {
		outer = outer.Parent
	}
	return outer
}

// A Reference is a path expression, resolved against the schema. It starts at an
// attribute in an object around the one with the rule, so that a relative
// expression stays with its element when that moves.
type Reference struct {
	Start *Attribute
	Steps path.ExpressionSteps // from Start
	End   *Attribute           // the innermost attribute that the steps reach
	Whole bool                 // They end at End, and not inside its value.
}

// References resolves expressions that are absolute, or relative to a.
func (a *Attribute) References(expressions []path.Expression) ([]Reference, error) {
	references := make([]Reference, len(expressions))
	for i, e := range expressions {
		var err error
		if references[i], err = a.reference(e); err != nil {
			return nil, fmt.Errorf("depends on %q, which %w", e, err)
		}
	}
	return references, nil
}

func (a *Attribute) reference(e path.Expression) (r Reference, _ error) {
	root, own := a.steps()
	target, err := schemapath.Resolve(root.schema, own, e)
	// The attribute's own object or element always differs, since it holds the attribute.
	ownObject := target.Own == len(target.Steps) && target.Own < len(own) && isName(own[target.Own])
	switch {
	case slices.ContainsFunc(target.Steps, byValue):
		return r, errors.New("picks a set element by its value: name the whole set, or use AtAnySetValue")
	case err != nil || ownObject:
		return r, errors.New("matches no attribute: correct the path")
	}
	start := target.Own
	if start == len(target.Steps) || !isName(target.Steps[start]) {
		start--
	}

	r.End = root
	for i, step := range target.Steps {
		name, _ := step.(path.ExpressionStepAttributeNameExact)
		child := r.End.Child(string(name))
		if r.Whole = child != nil; r.Whole {
			r.End = child
		}
		if i == start {
			r.Start, r.Steps = r.End, target.Steps[i+1:]
		}
	}
	if r.End.WriteOnly {
		return r, errors.New("is write-only, and so null in every plan: name an ordinary attribute, such as a version that the user sets")
	}
	return r, nil
}

// steps returns the root, and the way from there to a.
func (a *Attribute) steps() (root *Attribute, steps path.ExpressionSteps) {
	for root = a; root.Parent != nil; root = root.Parent {
		steps = append(steps, path.ExpressionStepAttributeNameExact(root.Name))
		switch root.Parent.Nesting {
		case List:
			steps = append(steps, path.ExpressionStepElementKeyIntAny{})
		case Set:
			steps = append(steps, path.ExpressionStepElementKeyValueAny{})
		case Map:
			steps = append(steps, path.ExpressionStepElementKeyStringAny{})
		}
	}
	slices.Reverse(steps)
	return root, steps
}

func byValue(step path.ExpressionStep) bool {
	_, ok := step.(path.ExpressionStepElementKeyValueExact)
	return ok
}

func isName(step path.ExpressionStep) bool {
	_, ok := step.(path.ExpressionStepAttributeNameExact)
	return ok
}
