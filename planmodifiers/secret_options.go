package planmodifiers

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/value"
)

// OmitUnchanged keeps the secret out of an update unless it has changed. Use it if the API
// leaves an absent secret alone, and above all if setting one has effects, such as ending
// sessions or counting against a password history. It is then null in Update's req.Plan and
// req.State. An Update that signs in with it finds it in resp.State.
func OmitUnchanged() SecretOption {
	return option(func(o *options) { o.omitUnchanged = true })
}

// OnlyIf preserves the secret only while the API hides it. Read gives hidden what
// it stored in the named sibling, which may be null; if hidden says no, the API's
// answer is kept like that of any other attribute, and drift shows.
//
// V is the sibling's value type. For a types.Bool flag, hidden is
// types.Bool.ValueBool.
func OnlyIf[V attr.Value](sibling string, hidden func(V) bool) SecretOption {
	bind := func(ctx context.Context, a *attribute) (flag, error) {
		found, err := typedSibling[V](ctx, a, sibling, "OnlyIf", hidden == nil)
		return flag{found, func(ctx context.Context, v tftypes.Value) bool {
			typed, ok := value.As[V](ctx, found.Type, v)
			return !ok || hidden(typed)
		}}, err
	}
	return option(func(o *options) { o.onlyIf = bind })
}

// OnlyMasked preserves only the strings that the API masks, as in a map of settings
// of which one is a password. Read gives masked each string that it stored. If masked
// says yes, state keeps the prior string. Any other is kept as the API answered it,
// so a change to it, or an entry that is added or removed, shows as drift.
//
// A mask is never stored. An entry that is masked and has no prior value, as after
// import, is left out, and one update sends it if it is configured. It suits a
// string, a map, an object or a list, but not a set, whose masks cannot be told apart.
func OnlyMasked(masked func(answer string) bool) SecretOption {
	return option(func(o *options) { o.masked, o.onlyMasked = masked, true })
}

// CheckAgainst finds a secret that was changed outside Terraform, from what the
// API does reveal of it, such as a hash or its last four characters. Read gives
// matches the kept secret and what it stored in the attribute named revealed,
// which is a sibling or the secret itself. If they do not match, the secret
// becomes null, so the next plan sends or rotates it.
//
// S and R are the value types of the two attributes. The function is not called
// if either value is null.
func CheckAgainst[S, R attr.Value](revealed string, matches func(secret S, revealed R) bool) SecretOption {
	bind := func(ctx context.Context, a *attribute) (test, error) {
		_, errSecret := typedSibling[S](ctx, a, a.Name, "CheckAgainst", matches == nil)
		hint, errHint := typedSibling[R](ctx, a, revealed, "CheckAgainst", false)
		return func(ctx context.Context, in rule.Input) bool {
			secret, okSecret := value.As[S](ctx, in.Type, in.Prior)
			shown, okShown := value.As[R](ctx, hint.Type, in.Siblings.Of(hint).Answer)
			return !okSecret || !okShown || secret.IsNull() || shown.IsNull() || matches(secret, shown)
		}, cmp.Or(errSecret, errHint)
	}
	return option(func(o *options) { o.checkAgainst = bind })
}

func typedSibling[V attr.Value](ctx context.Context, a *attribute, name, option string, nilFunction bool) (*attribute, error) {
	sibling, err := a.Sibling(name)
	if err != nil {
		return nil, err
	}
	return sibling, checkFunction[V](ctx, sibling, option, nilFunction)
}

// checkFunction checks the function of an option, which is to be given a's values.
func checkFunction[V attr.Value](ctx context.Context, a *attribute, option string, isNil bool) error {
	if isNil {
		return fmt.Errorf("has a nil %s function: give one", option)
	}
	if err := value.Fits[V](ctx, a.Type); err != nil {
		return fmt.Errorf("has a function in %s that %w", option, err)
	}
	return nil
}
