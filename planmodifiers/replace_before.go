package planmodifiers

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/value"
)

// ReplaceBefore replaces a managed credential, such as an API token, once it has no
// more than lead left to live. Put it on the Computed string that holds the expiry
// as an RFC 3339 time. It may stand beside another rule or UseStateForUnknown.
//
// The clock is read when state is refreshed or stored, and never in a plan. So time that
// passes before the apply cannot turn an update into a replacement. A plan with
// -refresh=false goes by the state that was stored last.
//
//   - A null or empty expiry, or the zero time, never replaces. Any other that is not
//     RFC 3339 is a warning, and does not either.
//   - An imported credential is treated like any other, since its expiry is a fact.
//   - If a new credential is already within lead of its end, every run will replace
//     it. The apply warns of that.
//   - Inside a Computed list, set or map, which is unknown in any other update, the
//     replacement waits for the first plan that has no other change.
//
// Tell users to set create_before_destroy, so that the old credential works until
// the new one exists.
func ReplaceBefore(lead time.Duration) Rule {
	return rule.Declaration{
		Name: "ReplaceBefore",
		Doc:  fmt.Sprintf("The resource is replaced when this time is %s away or less.", lead),
		Bind: func(ctx context.Context, a *attribute) ([]rule.Rule, error) {
			switch {
			case lead < 0:
				return nil, errors.New("was given a negative lead: give the time that should be left, or zero")
			case !a.ProviderChooses() || !a.Type.TerraformType(ctx).Is(tftypes.String):
				return nil, errors.New("needs a Computed string with no Default: put it on the attribute that holds the expiry")
			}
			// A Computed object is unknown in an update, and only a rule that claims it runs then.
			e, claims := expiry{lead}, []rule.Claim{{Attribute: a, Kind: rule.Overrule}}
			for outer := a.Parent; outer != a.Element() && !outer.Configurable(); outer = outer.Parent {
				claims = append(claims, rule.Claim{Attribute: outer, Kind: rule.Overrule})
			}
			return []rule.Rule{{
				Subject: a, EntryName: "#expiry", NeedsPlan: true,
				Claims: claims,
				Decide: e.decide, Widen: e.widen, Stored: e.stored,
			}}, nil
		},
	}
}

type expiry struct{ lead time.Duration }

// due reports what the last Read found. A time that the user set would only come back.
func (expiry) due(in rule.Input) bool {
	prior, _ := value.String(in.Prior)
	return in.Volatile() && prior != "" && in.Entry.Due == prior
}

func (e expiry) decide(_ context.Context, in rule.Input) (out rule.Outcome) {
	if e.due(in) {
		out.Update, out.Replace = true, []*attribute{in.Attribute}
	}
	return out
}

// widen makes the value unknown, since the core replaces only for one that changes.
func (e expiry) widen(_ context.Context, in rule.Input) (out rule.Outcome) {
	if e.due(in) {
		out.SetUnknown(in.Attribute)
	}
	return out
}

func (e expiry) stored(_ context.Context, in rule.Input) (out rule.Outcome) {
	out.Record(record.Entry{})
	text, _ := value.String(in.Answer)
	if text == "" || !in.Config.IsNull() {
		return out
	}
	at, err := time.Parse(time.RFC3339, text)
	switch {
	case err != nil:
		out.Warn(in.Attribute, "Expiry Cannot Be Read",
			"%s is not an RFC 3339 time, so the resource will not be replaced before it expires. Please report this to the provider's developers.", in.Address())
	case at.IsZero() || at.Sub(in.Now) > e.lead:
	case in.Origin.New():
		out.Warn(in.Attribute, "Credential Expires Soon",
			"%s is less than %s away already, so the next plan will replace the resource again. Give the credential a longer life.", in.Address(), e.lead)
		out.Record(record.Entry{Due: text})
	default:
		out.Record(record.Entry{Due: text})
	}
	return out
}
