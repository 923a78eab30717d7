package planmodifiers

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/value"
)

// CreateOnly is for a secret that is needed only to create an object, such as a
// first password. State keeps the value that was sent, whatever the API answers.
// The attribute must be Sensitive. To keep it out of state, use
// writeonly.CreateOnly.
//
//   - Create sends it, and so does a replacement, with the value configured then.
//     Update sends it only for a new element of a list, set or map. Otherwise it
//     is null in [PlanToSend], even in a single nested object that the update adds.
//   - An edited or unknown value plans nothing by itself; see [OnEdit].
//   - Terraform does not let a provider hide a value that is added or removed, or
//     edited while its list element moves. That plans one update, which records
//     the value without sending it. So does import, which leaves it null.
func CreateOnly(opts ...CreateOnlyOption) Rule {
	return rule.Declaration{
		Name: "CreateOnly",
		Doc:  "This secret is used only at creation. Changing it later has no effect.",
		Bind: func(_ context.Context, a *attribute) ([]rule.Rule, error) {
			o, err := collect(options{reaction: Ignore}, CreateOnlyOption.createOnly, opts)
			if err == nil && a.Computed {
				err = errors.New("needs an attribute that is not Computed: for a secret that the server generates, use PreserveSecret")
			}
			c := createOnly{onEdit: o.reaction}
			return []rule.Rule{{
				Subject: a, NeedsPlan: c.onEdit != Ignore,
				Claims: []rule.Claim{{
					Attribute: a, Unanswered: true,
					ForReplace: "it would destroy an imported object, whose state lacks the value, so use PreserveSecret(ReplaceOnChange()) in place of both",
				}},
				Suppress: c.suppress, Widen: c.widen, Send: c.send, Applied: c.applied, Failed: c.failed, Refreshed: c.refreshed,
			}}, cmp.Or(err, needsSensitive(a), copyable(a))
		},
	}
}

// OnEdit sets the reaction to a [CreateOnly] value that is edited, or added to an
// object that was created without it. The default is [Ignore].
//
// A provider cannot tell what kind of plan it is in, so [Fail] also stops
// -replace and destroy until the edit is undone or the resource is tainted.
func OnEdit(r Reaction) CreateOnlyOption {
	return option(func(o *options) { o.reaction = r })
}

type createOnly struct{ onEdit Reaction }

func (c createOnly) suppress(ctx context.Context, in rule.Input) (out rule.Outcome) {
	if in.Plan.IsFullyKnown() && replaces(ctx, in) {
		c.onEdit.report(&out, in.Attribute, "Create-Only Value Changed", fmt.Sprintf(
			"%s is used only at creation, so this change does not reach the server. "+
				"Undo it, or taint the resource to create it anew with the new value.", in.Address()))
	}
	if in.CanKeepPrior() {
		out.Set(in.Attribute, in.Prior)
	}
	return out
}

// widen leaves room for an unknown value to prove null, when it could not be
// hidden. That matters only if there is an update, for which the core plans again.
func (createOnly) widen(_ context.Context, in rule.Input) (out rule.Outcome) {
	if in.Updating && !in.Config.IsKnown() {
		out.SetUnknown(in.Attribute)
	}
	return out
}

func (createOnly) send(_ context.Context, in rule.Input) (out rule.Outcome) {
	if !in.Origin.New() {
		out.SetNull(in.Attribute)
	}
	return out
}

func (createOnly) applied(_ context.Context, in rule.Input) (out rule.Outcome) {
	if in.Plan.IsKnown() {
		out.Set(in.Attribute, in.Plan)
	} else {
		out.Set(in.Attribute, in.Prior)
	}
	return out
}

func (c createOnly) failed(_ context.Context, in rule.Input) (out rule.Outcome) {
	if in.Origin.New() && value.Present(in.Plan) {
		out.Set(in.Attribute, in.Plan)
	} else {
		out.Set(in.Attribute, in.Prior)
	}
	if c.onEdit != Ignore {
		rememberFound(&out, in)
	}
	return out
}

func (c createOnly) refreshed(_ context.Context, in rule.Input) (out rule.Outcome) {
	out.Set(in.Attribute, in.Prior)
	if c.onEdit != Ignore {
		rememberFound(&out, in)
	}
	return out
}
