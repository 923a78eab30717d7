package planmodifiers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/value"
)

// PreserveSecret keeps a secret in state although the API omits it, blanks it or
// answers with a mask. Whatever Create, Read and Update store in the attribute
// is ignored. The attribute must be Sensitive.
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
	return engine.Declaration{
		Name: "PreserveSecret",
		Doc:  "The API does not return this secret, so state keeps the last known value.",
		Bind: func(ctx context.Context, a *engine.Attribute) (engine.Rule, error) {
			o, err := collect(options{reaction: Ignore}, SecretOption.secret, opts)
			if err != nil {
				return nil, err
			}
			return bindSecret(ctx, a, o)
		},
	}
}

// OmitUnchanged makes the secret null in [PlanToSend] unless it has changed. Use
// it if the API leaves an absent secret alone, and above all if setting one has
// effects, such as ending sessions or counting against a password history.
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
	bind := func(ctx context.Context, a *engine.Attribute) (func(engine.Slot) bool, error) {
		flag, err := typedSibling[V](ctx, a, sibling, "OnlyIf", hidden == nil)
		return func(s engine.Slot) bool {
			v, ok := value.As[V](s.Context(), flag.Type, s.Beside(flag).Value)
			return !ok || hidden(v)
		}, err
	}
	return option(func(o *options) { o.onlyIf = bind })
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
	bind := func(ctx context.Context, a *engine.Attribute) (func(engine.Slot) bool, error) {
		_, errSecret := typedSibling[S](ctx, a, a.Name, "CheckAgainst", matches == nil)
		hint, errHint := typedSibling[R](ctx, a, revealed, "CheckAgainst", false)
		return func(s engine.Slot) bool {
			secret, okSecret := value.As[S](s.Context(), s.Type, s.Prior)
			shown, okShown := value.As[R](s.Context(), hint.Type, s.Beside(hint).Value)
			return !okSecret || !okShown || secret.IsNull() || shown.IsNull() || matches(secret, shown)
		}, cmp.Or(errSecret, errHint)
	}
	return option(func(o *options) { o.checkAgainst = bind })
}

func typedSibling[V attr.Value](ctx context.Context, a *engine.Attribute, name, option string, nilFunction bool) (*engine.Attribute, error) {
	if nilFunction {
		return nil, fmt.Errorf("has a nil %s function: give one", option)
	}
	sibling, err := a.Sibling(name)
	if err != nil {
		return nil, err
	}
	if err := value.Fits[V](ctx, sibling.Type); err != nil {
		return nil, fmt.Errorf("has a function in %s that %w", option, err)
	}
	return sibling, nil
}

type secret struct {
	engine.Passive
	options
	triggers        []engine.Input
	hidden, matches func(engine.Slot) bool // may be nil
}

func bindSecret(ctx context.Context, a *engine.Attribute, o options) (_ engine.Rule, err error) {
	p := &secret{options: o}
	if o.hasInputs && (!a.Computed || a.HasDefault) {
		return nil, errors.New("has DependsOn, which rotates a secret that the server generates: make the attribute Computed, or remove the option")
	}
	if p.triggers, err = a.Inputs(o.dependsOn); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(p.triggers, engine.Input.Restless); i >= 0 {
		return nil, fmt.Errorf("depends on %q, which is Computed, and would rotate the secret in every update: name an attribute that the user sets", o.dependsOn[i])
	}
	if o.onlyIf != nil {
		if p.hidden, err = o.onlyIf(ctx, a); err != nil {
			return nil, err
		}
	}
	if o.checkAgainst != nil {
		if p.matches, err = o.checkAgainst(ctx, a); err != nil {
			return nil, err
		}
	}
	return p, claimSecret(a)
}

func claimSecret(a *engine.Attribute) error {
	if !a.Sensitive && !a.WriteOnly {
		return errors.New("needs a Sensitive attribute, or plans would show the secret: set Sensitive to true")
	}
	return claimWhole(a, a)
}

// due reports whether a generated secret is to be made anew.
func (p *secret) due(s engine.Slot) bool {
	switch {
	case !s.Volatile():
		return false
	case s.Added() || s.Entry().Status != "":
		return true
	case s.Prior.IsNull() && s.Adopted():
		return s.Edited(p.triggers)
	}
	return s.Changed(p.triggers)
}

func (p *secret) Decide(s engine.Slot) {
	drifted := s.Entry().Status == record.Drifted
	switch {
	case s.Volatile():
		if s.Entry().Status != "" {
			s.WantUpdate("")
		}
	case !p.replace || s.New() || s.Plan.IsNull():
	case replaces(s) || drifted:
		s.Replace()
	case s.Prior.IsNull():
		s.Warn("Secret Adopted Unchecked", fmt.Sprintf(
			"%s cannot be read from the API or changed in place, so the configured value is taken to be the one that the object has. "+
				"If it is not, apply with -replace.", s.Address()))
	}
}

func (p *secret) Propose(s engine.Slot) {
	if s.Volatile() {
		propose(s)
	}
}

func (p *secret) Widen(s engine.Slot) {
	if s.Updating() && p.due(s) {
		if s.SetUnknown(); p.replace && !s.New() {
			s.Replace()
		}
	}
}

func (p *secret) Send(s engine.Slot) {
	if p.omitUnchanged && value.Equal(s.Plan, s.Prior) {
		s.SetNull()
	}
}

func (p *secret) Applied(s engine.Slot) {
	switch {
	case s.Plan.IsKnown():
		s.Set(s.Plan)
	case !p.due(s):
		// It is unknown only because an attribute around it is.
		s.Set(s.Prior)
	}
	if !s.Plan.IsNull() {
		s.SetEntry(record.Entry{})
	}
}

func (p *secret) Failed(s engine.Slot) {
	if p.replace {
		defer s.AdoptIfNew()
	}
	switch rotated := value.Present(s.Value) && !value.Equal(s.Value, s.Prior); {
	case !s.Plan.IsKnown() && p.due(s) && rotated:
		s.SetEntry(record.Entry{})
	case !s.Plan.IsKnown() && p.due(s):
		s.Set(s.Prior)
		s.SetEntry(record.Entry{Status: record.InDoubt})
	case s.Creating():
		s.Set(s.Plan)
	case value.Present(s.Plan) && !value.Equal(s.Plan, s.Prior):
		s.SetNull()
	default:
		s.Set(s.Prior)
	}
}

func (p *secret) Refreshed(s engine.Slot) {
	if p.replace || s.Computed {
		s.AdoptIfNew()
	}
	kept := s.Prior
	defer func() { s.Set(kept) }() // Even if the author's function panics, no mask is stored.
	switch {
	case p.hidden != nil && !p.hidden(s):
		kept = s.Value
	case p.matches != nil && !p.matches(s):
		kept = tftypes.Value{}
		s.SetEntry(record.Entry{Status: record.Drifted})
	}
}
