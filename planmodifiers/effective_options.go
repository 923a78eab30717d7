package planmodifiers

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/value"
)

// PerKey says that the user owns only the keys of a map that they set, as with
// labels to which the server adds its own. Each owned key is then a pair by
// itself, other keys are never drift, and Update's plan holds them too, for an
// API that replaces the whole map. A null entry is an unset key.
//
// A key that leaves the configuration is not sent, and the apply warns if the server
// keeps it all the same. If an Update adds a key and then fails, the next Read counts
// the key as the user's, so that going back to the old configuration removes it.
func PerKey() EffectiveOption {
	return option(func(o *options) { o.perKey = true })
}

// PerElement says that the user owns only the elements of a list or set that they
// wrote, as with owners to which the server adds the caller. An owned element that
// goes missing is drift, and other elements never are. Order does not count.
//
// Update's plan holds the configured elements and then the server's own, for an API that
// replaces the whole collection. An element that leaves the configuration is not sent,
// and the apply warns if the server keeps it all the same. A failed Update is treated
// as [PerKey] describes.
//
// If the elements are objects, put [KeyedBy] on the request: each is then a pair by
// itself. Without a key, an object is recognised by all the attributes that the user
// set in it. So one that is edited outside Terraform passes for the server's own, and
// the next apply sends the user's beside it.
func PerElement() EffectiveOption {
	return option(func(o *options) { o.perElement = true })
}

// OnOverride sets the reaction to an apply that leaves the request unsatisfied.
// The default is [Warn], which names both values unless they are Sensitive.
//
// With [Fail] the object stays in state, tainted if it is new, and holds the
// server's value as its request, so the next plan asks again.
func OnOverride(r Reaction) EffectiveOption {
	return option(func(o *options) { o.reaction = r })
}

// SendEdits sends a request that the user has edited, even if the effective value
// satisfies it by a [SatisfiedBy] option, or [ServerOwnsWhile] has handed it over. Use
// it where the API can shrink a value on purpose. The apply warns ("Requested Value Has
// No Effect") if the server was asked for less and kept what it had.
//
// Any other update still sends the effective value. The first request after an import
// is no edit, unless import filled the request in. With [ReplaceOnChange], an edit that
// asks for less replaces the object.
func SendEdits() EffectiveOption {
	return option(func(o *options) { o.sendEdits = true })
}

// FillOnImport stores the server's value in an Optional request at import, where it
// would be null. ImportStateVerify then passes, and an import block whose configuration
// matches the server plans nothing. One that leaves the request unset plans an update
// instead.
//
// With [ReplaceOnChange], the first edit after an import does not replace the object,
// since it cannot be told from a configuration that never matched. That edit is not
// sent, and the apply warns that the server has another value.
func FillOnImport() EffectiveOption {
	return option(func(o *options) { o.fillOnImport = true })
}

// ServerOwnsWhile hands a value to the server while a flag says so, as a node count
// is handed to an autoscaler. While owns returns true for the flag's value:
//
//   - the server may move the value either way, which is no drift and no override;
//   - Update's plan holds the effective value, even if the request is unset, so that
//     other edits do not reset it;
//   - an edit of the request is stored but not sent, and the plan warns of that
//     ("Requested Value Has No Effect"), unless the pair has [SendEdits];
//   - the twin is unknown in every update.
//
// Create sends the request, and so do the updates that turn the flag on and off.
// [Changed] always has the request in the update that turns it off. If someone turns it
// off outside Terraform, a value that does not satisfy the request is drift.
//
// The flag is looked for beside the request, and then in each object further out,
// and its name may lead through single nested objects, as "autoscaling.enabled" does.
// V is its value type, and the value may be null. For a types.Bool, owns is
// types.Bool.ValueBool.
func ServerOwnsWhile[V attr.Value](flag string, owns func(V) bool) EffectiveOption {
	return option(func(o *options) { o.ownedWhile = bindFlag(flag, owns) })
}

// A flag is an attribute that says when an option holds, such as when the server owns a request.
type flag struct {
	attribute *attribute
	says      func(context.Context, tftypes.Value) bool
}

type flagBinder func(ctx context.Context, request, twin *attribute) (flag, error)

func bindFlag[V attr.Value](name string, owns func(V) bool) flagBinder {
	return func(ctx context.Context, request, twin *attribute) (flag, error) {
		a, err := request.Nearest(name)
		if err != nil {
			return flag{}, fmt.Errorf("has ServerOwnsWhile, which %w", err)
		}
		if a.WriteOnly || a == twin {
			return flag{}, fmt.Errorf("has ServerOwnsWhile, which names %s, whose value a plan does not have: name an ordinary attribute", name)
		}
		return flag{a, func(ctx context.Context, v tftypes.Value) bool {
			typed, ok := value.As[V](ctx, a.Type, v)
			return ok && owns(typed)
		}}, checkFunction[V](ctx, a, "ServerOwnsWhile", owns == nil)
	}
}

// before reports whether the flag was up in the prior state.
func (f flag) before(ctx context.Context, in rule.Input) bool {
	return f.attribute != nil && !in.Origin.New() && f.says(ctx, in.Siblings.Of(f.attribute).Prior)
}

// planned reports whether it may be up after the plan.
func (f flag) planned(ctx context.Context, in rule.Input) bool {
	if f.attribute == nil {
		return false
	}
	switch v := in.Siblings.Of(f.attribute); {
	case v.Plan.IsFullyKnown():
		return f.says(ctx, v.Plan)
	case !v.Config.IsFullyKnown():
		return true
	case v.Plan.IsKnown():
		return f.says(ctx, value.WithoutUnknowns(v.Plan))
	default: // The user leaves it to the provider, which has no reason to change it.
		return f.says(ctx, v.Prior)
	}
}

// now reports whether it is up by what Read stored.
func (f flag) now(ctx context.Context, in rule.Input) bool {
	return f.attribute != nil && f.says(ctx, answered(in.Siblings.Of(f.attribute)))
}

// answered returns what Read stored in a flag. If a rule supplies the flag's value,
// Read need not store it, and then it is the prior one.
func answered(v rule.Values) tftypes.Value {
	if v.Answer.IsNull() && v.Relation.Unanswered() {
		return v.Prior
	}
	return v.Answer
}
