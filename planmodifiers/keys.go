package planmodifiers

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/equivalence"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
)

// KeyedBy tells the rules inside a nested list or set how to recognise an
// element: by the named attribute, or by several together. Terraform pairs
// elements by position, so without a key, dropping the first of two users would
// give the second the first one's password. For a list with no such attribute, use
// [ByPosition].
//
// Put it on the list or set, whether attribute or block. A key is a string, number
// or bool that the user can set. The API must return it unchanged, or the same by
// an equivalence such as [KeepSpelling] or by its custom type. Two configured
// elements with one key are an error, as is a null element. An element whose key
// changes, or is unknown at plan time, is a new element.
//
// A key may be Optional and Computed. If the user leaves it unset, it is its
// Default. If it has none, the element is recognised by its other attributes, or
// as the only one that it can be, and the plan keeps the key that the server gave it.
//
// After Create, Read and Update a list is put back in the user's order, and a list or
// set keeps the user's choice between null and []. An element that only the server has is
// drift: Read puts it last, and the next plan removes it. Terraform allows no such
// element in the result of an apply, so there it is left out, with a warning. If the
// server always adds some, give the list a twin with [EffectiveOf] and [PerElement].
//
// UseStateForUnknown inside the list goes by the key too. Other plan modifiers still pair by position.
func KeyedBy(name string, more ...string) Rule {
	names := append([]string{name}, more...)
	return rule.Declaration{
		Name: "KeyedBy",
		Doc:  "Elements are told apart by their " + name + ".",
		Terms: func(ctx context.Context, a *attribute) (equivalence.Terms, error) {
			return equivalence.Terms{Keys: names}, checkKeys(ctx, a, names)
		},
		Bind: func(ctx context.Context, a *attribute) (rules []rule.Rule, _ error) {
			if checkKeys(ctx, a, names) != nil || !a.Configurable() {
				return nil, nil
			}
			// An element that is taken for an old one must be sent as that one.
			for _, name := range names {
				if key := a.Child(name); key.ProviderChooses() {
					rules = append(rules, rule.Rule{Subject: key, Claims: []rule.Claim{{Attribute: key}}, Propose: proposeIfVolatile})
				}
			}
			return rules, nil
		},
	}
}

func checkKeys(ctx context.Context, a *attribute, names []string) error {
	if a.Nesting != schematree.List && a.Nesting != schematree.Set {
		return errors.New("needs a nested list or set: move it to one, or remove it")
	}
	for _, name := range names {
		key := a.Child(name)
		if key == nil {
			return fmt.Errorf("names %q, which the elements do not have: name one of their attributes", name)
		}
		switch t := key.Type.TerraformType(ctx); {
		case !t.Is(tftypes.String) && !t.Is(tftypes.Number) && !t.Is(tftypes.Bool):
			return fmt.Errorf("names %q, which is not a string, number or bool: choose another key", name)
		case key.WriteOnly || key.Sensitive && !a.Sensitive:
			return fmt.Errorf("names %q, which is secret: choose another key", name)
		case !key.Configurable() && a.Configurable():
			return fmt.Errorf("names %q, which is only Computed and so is never in the configuration: choose a key that the user sets, or use ByPosition", name)
		}
	}
	return nil
}

// ByPosition lets rules into a nested list that has no key, such as a block with at
// most one element, or shards that are known by their number. The first element is
// always the same one, whatever the user changes in it.
//
// Put it on the list, in place of [KeyedBy]. The API must keep the order. Where
// users remove elements from the middle, prefer a key: the later ones would move up
// and take over the kept values of the ones before them.
func ByPosition() Rule {
	return rule.Declaration{
		Name: "ByPosition",
		Doc:  "Elements are told apart by their position.",
		Terms: func(_ context.Context, a *attribute) (_ equivalence.Terms, err error) {
			if a.Nesting != schematree.List {
				err = errors.New("needs a nested list, since nothing else has positions: for a set, use KeyedBy")
			}
			return equivalence.Terms{ByPosition: true}, err
		},
	}
}
