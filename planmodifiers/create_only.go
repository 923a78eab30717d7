package planmodifiers

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/value"
)

// CreateOnly is for a secret that is needed only to create an object, such as a
// first password. State keeps the value that was sent, whatever the API answers.
// The attribute must be Sensitive. To keep it out of state, use
// writeonly.CreateOnly.
//
//   - Create sends it, and so does a replacement, with the value configured then.
//     Update sends it only for a new element of a list, set or map. Otherwise it is
//     null in req.Plan and req.State, even in a single nested object that the update
//     adds. An Update that signs in with it finds it in resp.State.
//   - An edit plans nothing, and the plan warns of that; see [OnEdit]. Beside
//     RequiresReplace, an edit replaces the object as [ReplaceOnChange] describes.
//   - Terraform does not let a provider hide a value that is added or removed, or
//     edited while its list element moves. That plans one update, which records
//     the value without sending it. So does import, which leaves it null.
func CreateOnly(opts ...CreateOnlyOption) Rule {
	return rule.Declaration{
		Name: "CreateOnly",
		Doc:  "This secret is used only at creation. Changing it later has no effect.",
		Bind: func(ctx context.Context, a *attribute) ([]rule.Rule, error) {
			o, err := collect(options{reaction: Warn}, CreateOnlyOption.createOnly, opts)
			if err == nil && a.Computed {
				err = errors.New("needs an attribute that is not Computed: for a secret that the server generates, use PreserveSecret")
			}
			c := createOnly{fixedness{a.Replacing(ctx)}, o.reaction}
			return []rule.Rule{{
				Subject: a, NeedsPlan: c.watches(), Claims: []rule.Claim{{Attribute: a, Unanswered: true, Replaces: true}},
				Suppress: c.suppress, Decide: c.decide, Widen: c.widen, Send: c.send, Applied: c.applied, Failed: c.failed, Refreshed: c.refreshed,
			}}, cmp.Or(err, needsSensitive(a), copyable(a))
		},
	}
}

// OnEdit sets the reaction to a [CreateOnly] value that is edited, or added to an
// object that was created without it. The default is [Warn]. Choose [Ignore] for a
// value that is expected to differ in every run, such as a short-lived credential.
//
// A provider cannot tell what kind of plan it is in, so [Fail] also stops
// -replace and destroy until the edit is undone or the resource is tainted.
func OnEdit(r Reaction) CreateOnlyOption {
	return option(func(o *options) { o.reaction = r })
}

type createOnly struct {
	fixedness
	onEdit Reaction
}

// watches reports whether the rule has to tell an edit from a first value.
func (c createOnly) watches() bool { return c.onEdit != Ignore || !c.neverReplaces() }

// edited reports whether the user has changed the value, or else whether that is in doubt.
func (createOnly) edited(ctx context.Context, in rule.Input) (edited, doubt bool) {
	switch {
	case !replaces(ctx, in) || !mayBeAnswer(in):
		return replaces(ctx, in), false
	case in.Shown == nil:
		return false, true
	}
	_, whole := withoutAnswers(in.Prior, *in.Shown)
	return whole, false
}

func (c createOnly) suppress(ctx context.Context, in rule.Input) (out rule.Outcome) {
	if replaces(ctx, in) && c.fixed(in, in.Prior, in.Plan) {
		return out
	}
	if c.onEdit != Ignore && in.Plan.IsFullyKnown() && replaces(ctx, in) {
		var edited bool
		// If state has a mask, one update records the value, so that a later edit can be told.
		if edited, out.Doubt = c.edited(ctx, in); !edited {
			return out
		}
		c.onEdit.report(&out, in.Attribute, "Create-Only Value Changed", fmt.Sprintf(
			"%s is used only at creation, so this change has no effect: the server keeps the old value. "+
				"Undo it, or taint the resource to create it anew with the new value.", in.Address()))
	}
	if in.CanKeepPrior() {
		out.Set(in.Attribute, in.Prior)
	}
	return out
}

func (c createOnly) decide(ctx context.Context, in rule.Input) (out rule.Outcome) {
	var edited bool
	if c.fixed(in, in.Prior, in.Plan) {
		edited, out.Doubt = c.edited(ctx, in)
	}
	if edited {
		out.Replace = []*attribute{in.Attribute}
		warnIfBlind(&out, in)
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

func (c createOnly) applied(_ context.Context, in rule.Input) (out rule.Outcome) {
	if c.watches() && !in.Plan.IsNull() {
		out.Record(record.Entry{Applied: holdsConfigured(in)})
	}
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
	if c.watches() {
		rememberFound(&out, in)
	}
	return out
}

func (c createOnly) refreshed(_ context.Context, in rule.Input) (out rule.Outcome) {
	out.Set(in.Attribute, in.Prior)
	if c.watches() {
		rememberFound(&out, in)
	}
	return out
}
