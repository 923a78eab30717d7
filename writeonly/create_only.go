package writeonly

import (
	"context"

	"github.com/providerkit/providerkit/internal/rule"
)

// CreateOnly is for a write-only secret that is needed only to create an object,
// such as a token with which a machine joins a cluster. It is never tracked and
// never stored, so no change to it plans anything, and when a resource's count
// grows only the new instances get it.
//
// [Get] gives it in Create, and so on replace, and in Update only for a new
// element of a list or map. If the resource does not ask for it then, the user is
// warned. If you call Get in Create alone, you need no rule.
func CreateOnly() Rule {
	return rule.Declaration{
		Name: "CreateOnly",
		Doc:  "This value is used only at creation, and is not stored.",
		Bind: func(_ context.Context, a *attribute) ([]rule.Rule, error) {
			if !a.WriteOnly {
				return nil, errNotWriteOnly
			}
			return []rule.Rule{{Subject: a, Claims: []rule.Claim{{Attribute: a}}, Send: sendIfNew, Applied: warnIfUnasked}}, nil
		},
	}
}

func sendIfNew(_ context.Context, in rule.Input) rule.Outcome {
	return rule.Outcome{Update: in.Origin.New() && !in.Config.IsNull()}
}

func warnIfUnasked(ctx context.Context, in rule.Input) (out rule.Outcome) {
	if sendIfNew(ctx, in).Update && !in.Asked {
		warnNeverAsked(&out, in)
	}
	return out
}

// warnNeverAsked is no error, since the resource may have read the configuration itself.
func warnNeverAsked(out *rule.Outcome, in rule.Input) {
	out.Warn(in.Attribute, "Secret May Not Have Been Sent",
		"%s is set, but the provider did not ask for it with writeonly.Get when it made the object, so the server may not have it. "+
			"Check that it does, and report this to the provider's developers.", in.Address())
}
