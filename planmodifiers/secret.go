package planmodifiers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
)

// PreserveSecret keeps a secret in state although the API omits it, blanks it or
// answers with a mask. Whatever Create, Read and Update store in the attribute
// is ignored. The attribute must be Sensitive: for any other, use [Preserve].
//
// The secret is in state in plain text, and a change made outside Terraform goes
// unseen unless [CheckAgainst] finds it. To keep it out of state, use the
// writeonly package.
//
// For a secret that the user configures:
//
//   - State holds the configured value. A changed or unknown one plans an update.
//   - An unset one is null in the plan: leave it out of the request.
//   - Import leaves it null, so if it is configured, one update sends it.
//   - After a failed Update that changed it, it is null, because the server may
//     have taken it. The next apply sends it again, even if the user has gone back
//     to the old value.
//
// For a Computed one, which the server generates and shows once:
//
//   - It is unknown on create and replace, and when an input named by [DependsOn]
//     changes or is unknown. That is Update's signal to rotate it: when the plan
//     has it unknown, store a new one. At all other times the prior value stays.
//   - Import leaves it null. An input that gets its first value then is no change.
//   - A rotation that fails is planned again. State keeps the old secret
//     meanwhile, or the new one if Update stored it before failing.
func PreserveSecret(opts ...SecretOption) Rule {
	return preserve("PreserveSecret", "The API does not return this secret, so state keeps the last known value.", needsSensitive, opts)
}

// Preserve is [PreserveSecret] for a value that is no secret, but that the API never
// returns, such as the image from which a server was made. It takes the same options.
//
// For a value that is fixed at creation, write Preserve(ReplaceOnChange()). An edit
// then replaces the object, but import does not: one update records the configured
// value, with a warning that it could not be checked.
func Preserve(opts ...SecretOption) Rule {
	return preserve("Preserve", "The API does not return this value, so state keeps the last known one.", notWriteOnly, opts)
}

func preserve(name, doc string, suits func(*attribute) error, opts []SecretOption) Rule {
	return rule.Declaration{
		Name: name, Doc: doc,
		Bind: func(ctx context.Context, a *attribute) ([]rule.Rule, error) {
			o, err := collect(options{reaction: Ignore}, SecretOption.secret, opts)
			if err != nil {
				return nil, err
			}
			p := &preserved{options: o}
			p.replace = max(p.replace, a.ReplacingAround(ctx))
			if err := cmp.Or(p.bindTriggers(a), p.bindTests(ctx, a), suits(a), copyable(a)); err != nil {
				return nil, err
			}
			return []rule.Rule{{
				Subject: a, Flag: record.Gaps, NeedsPlan: !p.neverReplaces() || a.ProviderChooses(),
				Claims: []rule.Claim{{Attribute: a, Unanswered: p.hidden.attribute == nil && !p.onlyMasked, Replaces: true}},
				Decide: p.decide, Propose: proposeIfVolatile, Widen: p.widen,
				Send: p.send, Applied: p.applied, Failed: p.failed, Refreshed: p.refreshed,
			}}, nil
		},
	}
}

func needsSensitive(a *attribute) error {
	if !a.Sensitive && !a.WriteOnly {
		return errors.New("needs a Sensitive attribute, or plans would show the secret: set Sensitive to true, or for a value that is no secret use Preserve")
	}
	return nil
}

func (p *preserved) bindTriggers(a *attribute) (err error) {
	if p.hasInputs && !a.ProviderChooses() {
		return errors.New("has DependsOn, which rotates a secret that the server generates: make the attribute Computed, or remove the option")
	}
	if p.triggers, err = a.References(p.dependsOn); err != nil {
		return err
	}
	if i := slices.IndexFunc(p.triggers, restless); i >= 0 {
		return fmt.Errorf("depends on %q, which is Computed, and would rotate the secret in every update: name an attribute that the user sets", p.dependsOn[i])
	}
	return nil
}

// restless reports whether an input is unknown in every update in which the user
// leaves it unset, because nothing plans its value.
func restless(r schematree.Reference) bool {
	return r.End.ProviderChooses() && !r.End.HasModifiers() && !slices.ContainsFunc(rule.On(r.End), func(d rule.Declaration) bool { return d.Bind != nil })
}

func (p *preserved) bindTests(ctx context.Context, a *attribute) (err error) {
	if p.onlyIf != nil {
		if p.hidden, err = p.onlyIf(ctx, a); err != nil {
			return err
		}
	}
	if p.checkAgainst != nil {
		if p.matches, err = p.checkAgainst(ctx, a); err != nil {
			return err
		}
	}
	switch {
	case !p.onlyMasked:
	case p.masked == nil:
		return errors.New("has a nil OnlyMasked function: give one")
	case !maskable(a.Type.TerraformType(ctx)):
		return errors.New("has OnlyMasked, which needs strings that are not in a set: remove the option, or use a map or a list")
	}
	return nil
}
