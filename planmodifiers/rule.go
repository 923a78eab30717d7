package planmodifiers

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/providerkit/providerkit/internal/engine"
)

// A Rule goes into the PlanModifiers of an attribute of any type: it is a
// planmodifier.String, a planmodifier.Map, and so on for all twelve.
type Rule = engine.Modifier

// KeyedBy tells the rules inside a nested list or set how to recognise an
// element: by the named attribute, or by several together. Terraform pairs
// elements by position, so without a key, dropping the first of two users would
// give the second the first one's password.
//
// Put it on the list or set, whether attribute or block. A key is a string,
// number or bool that the user sets and the API returns unchanged. Two
// configured elements with one key are an error, as is a null element. An element
// whose key changes, or is unknown at plan time, is a new element.
//
// After Create, Read and Update a list is put back in the user's order, with
// elements that only the server has at the end, and keeps the user's choice
// between null and []. Other plan modifiers inside it still pair by position:
// write [UseStateUnlessChanged] with no inputs in place of UseStateForUnknown.
func KeyedBy(name string, more ...string) Rule {
	return engine.Declaration{
		Name: "KeyedBy",
		Doc:  "Elements are told apart by their " + name + ".",
		Bind: func(ctx context.Context, a *engine.Attribute) (engine.Rule, error) {
			return nil, a.KeyBy(ctx, append([]string{name}, more...))
		},
	}
}

// PlanToSend returns the plan from which Update should build its API request.
// It is req.Plan, except that
//
//   - a request that its effective value satisfies by a [SatisfiedBy] option is
//     that value, so that a disk which has grown is not asked to shrink;
//   - a request with [ReplaceOnChange] is its effective value, since the API
//     cannot change it in place;
//   - a [PerKey] map also holds the keys that the server added;
//   - [CreateOnly] values are null, unless their element is new;
//   - unchanged [OmitUnchanged] secrets are null.
//
// A model read from it may be saved as state: the rules put the planned values
// back. Create sends req.Plan as it is.
//
// The rules travel in the context that Update was given, so pass that or one made
// from it. With any other, as in a resource without rules, the result is req.Plan.
func PlanToSend(ctx context.Context, req resource.UpdateRequest) tfsdk.Plan {
	if toSend, ok := engine.ToSend(ctx); ok {
		req.Plan.Raw = toSend
	}
	return req.Plan
}

// claimWhole claims a value that the user writes and a rule copies as a whole.
func claimWhole(by, a *engine.Attribute) error {
	if a.WriteOnly {
		return errors.New("cannot keep " + a.Name + ", which is write-only and so never in state: use the writeonly package")
	}
	if a.Configurable() && a.Holds(func(c *engine.Attribute) bool { return c.WriteOnly || c.Computed && !c.HasDefault }) {
		return errors.New("cannot keep " + a.Name + " as a whole, because it holds Computed or write-only attributes: put rules on the attributes inside it")
	}
	return by.Claim(a)
}
