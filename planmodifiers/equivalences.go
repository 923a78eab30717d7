package planmodifiers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/equivalence"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// KeepEmpty is for a server that does not tell null from "", [], {} or an object that
// holds only such values. State keeps whichever the user wrote, and any other answer is
// drift. Like [KeepDefault], [KeepOrder] and [KeepSpelling], it is an equivalence: a
// rule that says which values are the same to the server, and combines with any other.
//
// It also holds for everything inside the attribute, at any depth, and a list needs
// no key for it. To give it to a whole provider, use providerkit.Everywhere.
//
// False and 0 are not empty: for those, use [KeepDefault]. Nor is a list of one
// empty string, or a map with a key whose value is one.
//
// Import stores null for an empty answer, unless the attribute is Required or Computed,
// or has an empty Default. Terraform lets no provider hide an edit from or to null, so
// a user who then writes the empty value gets one update. [Changed] has nothing for
// that edit, and RequiresReplace does not fire for it.
func KeepEmpty() Rule {
	return equivalent("KeepEmpty", "The server does not tell an empty value from none.", nil,
		func(_ context.Context, _ *attribute, t tftypes.Type) (_ equivalence.Terms, err error) {
			if t.Is(tftypes.Number) || t.Is(tftypes.Bool) {
				err = errors.New("needs an attribute that can be empty: for 0 or false, use KeepDefault")
			}
			return equivalence.Terms{Empty: true}, err
		})
}

// KeepDefault is for a server that fills in v when it is given null, or that leaves v
// out of its answer, as many do with 0 and false. State keeps whichever the user wrote.
// Unlike a Default in the schema, it sends nothing that the user did not write, and the
// attribute need not be Computed.
//
// v has the attribute's type, as types.Int64Value(60) has. Import stores null for
// it, as [KeepEmpty] does for an empty value.
func KeepDefault(v attr.Value) Rule {
	var invalid error
	if v == nil || v.IsNull() || v.IsUnknown() {
		invalid = errors.New("was given no value: give the server's default, such as types.Int64Value(60)")
	}
	return equivalent("KeepDefault", fmt.Sprintf("The server takes no value to mean %v.", v), invalid,
		func(ctx context.Context, a *attribute, t tftypes.Type) (equivalence.Terms, error) {
			raw, err := v.ToTerraformValue(ctx)
			if err != nil || !raw.IsFullyKnown() {
				return equivalence.Terms{}, errors.New("was given a value that is not wholly known: give the server's default")
			}
			if !raw.Type().UsableAs(t) {
				difference := cmp.Or(differs(t, raw.Type(), a.Name, "the default"), differs(raw.Type(), t, "the default", a.Name))
				return equivalence.Terms{}, fmt.Errorf("was given a value of another type, since %s: give one of the attribute's type", difference)
			}
			return equivalence.Terms{Defaults: []tftypes.Value{raw}}, nil
		})
}

// KeepOrder is for a list that the server returns in another order, such as sorted.
// State keeps the user's order. Repeats count, so ["a", "a"] is not ["a"]. An element
// that only the server has goes last, and is drift.
//
// A user who reorders the list sees no change. If the elements have Computed values or
// other rules, or are blocks with different attributes set, that may plan one update.
//
// A reordered list with an element that is unknown at plan time cannot be hidden. If that
// element proves unchanged, the apply stops with "inconsistent final plan" before it
// touches the object, and the next run works.
//
// On a MapAttribute or ObjectAttribute it holds for the lists directly inside. It does
// not hold for the lists in a list's elements, whose order may matter. [KeyedBy]
// restores the order too, so a keyed list does not need it.
func KeepOrder() Rule {
	return equivalent("KeepOrder", "The server may return the elements in another order.", nil,
		func(_ context.Context, a *attribute, t tftypes.Type) (_ equivalence.Terms, err error) {
			if a.Nesting != schematree.List && (a.Nesting != schematree.Flat || !holdsList(t)) {
				err = errors.New("needs a list: move it to one, or remove it")
			}
			return equivalence.Terms{AnyOrder: true}, err
		})
}

func holdsList(t tftypes.Type) bool {
	switch t := t.(type) {
	case tftypes.Map:
		return holdsList(t.ElementType)
	case tftypes.Set:
		return holdsList(t.ElementType)
	case tftypes.Object:
		return slices.ContainsFunc(slices.Collect(maps.Values(t.AttributeTypes)), holdsList)
	}
	return t.Is(tftypes.List{}) || t.Is(tftypes.DynamicPseudoType)
}

// KeepSpelling is for a string that the server writes in another way, with no need for
// a custom type. Give it [strings.EqualFold], [EqualTime], [EqualDuration], [EqualJSON],
// the Equal method of a [JSON], or a function of your own. On a list, set, map or object
// it compares each string inside, but no key: see [KeepKeySpelling]. If the server may
// choose a different value, and not only respell it, use [EffectiveOf].
//
// The function is given the user's string first, and the server's answer second. It
// need not be symmetric: it may allow for what the server adds. An edit in the
// configuration is hidden only if the function accepts it both ways round. Import
// stores the server's string, so one that has such additions then plans a change.
func KeepSpelling(same func(configured, answer string) bool) Rule {
	var invalid error
	if same == nil {
		invalid = errors.New("has a nil function: give strings.EqualFold, planmodifiers.EqualJSON or your own")
	}
	return equivalent("KeepSpelling", "The configured spelling is kept when the server's is equivalent.", invalid,
		func(_ context.Context, _ *attribute, t tftypes.Type) (_ equivalence.Terms, err error) {
			if !value.HoldsStrings(t) {
				err = errors.New("needs an attribute that holds strings: remove the rule")
			}
			return equivalence.Terms{Spellings: []func(string, string) bool{same}}, err
		})
}

func equivalent(name, doc string, invalid error, terms func(context.Context, *attribute, tftypes.Type) (equivalence.Terms, error)) Rule {
	return rule.Declaration{
		Name: name, Doc: doc, Invalid: invalid, Equivalence: true,
		Terms: func(ctx context.Context, a *attribute) (equivalence.Terms, error) {
			if err := notWriteOnly(a); err != nil {
				return equivalence.Terms{}, err
			}
			return terms(ctx, a, a.Type.TerraformType(ctx))
		},
	}
}
