package planmodifiers

import (
	"context"

	"github.com/providerkit/providerkit/internal/rule"
)

// ProviderOnly marks an attribute that is never sent to the API: a setting that only the
// provider reads, such as force_destroy, or a Computed value that your ModifyPlan only
// derives from others. It is never in [Changed]. HashiCorp's timeouts attribute or block
// is left out of that too, with no rule.
//
// State keeps a setting as the user configured it, whatever Create, Read and Update
// store. An object that lacks it, after an import or because it is older than the
// attribute, gets its Default, so that the next plan is empty.
func ProviderOnly() Rule {
	return rule.Declaration{
		Name: "ProviderOnly", Unsent: true,
		Doc: "This value is not sent to the API.",
		Bind: func(_ context.Context, a *attribute) ([]rule.Rule, error) {
			if a.WriteOnly || !a.Configurable() && !a.HasDefault() {
				return nil, nil
			}
			return []rule.Rule{{
				Subject: a, Claims: []rule.Claim{{Attribute: a, Unanswered: !a.ProviderChooses()}},
				Applied: keepSetting, Refreshed: refreshSetting,
			}}, nil
		},
	}
}

func keepSetting(_ context.Context, in rule.Input) (out rule.Outcome) {
	if in.Plan.IsFullyKnown() {
		out.Set(in.Attribute, in.Plan)
	}
	return out
}

func refreshSetting(ctx context.Context, in rule.Input) (out rule.Outcome) {
	switch {
	case in.Prior.IsNull() && in.HasDefault():
		out.Set(in.Attribute, in.Default(ctx))
	case !in.Prior.IsNull() || !in.Computed:
		out.Set(in.Attribute, in.Prior)
	}
	return out
}
