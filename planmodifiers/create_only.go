package planmodifiers

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/value"
)

// CreateOnly is for a secret that is needed only to create an object, such as a
// first password. State keeps the value that was sent, whatever the API answers.
// The attribute must be Sensitive. To keep it out of state, use
// writeonly.CreateOnly.
//
//   - Create sends it, and so does a replacement, with the value configured then.
//     Update sends it only for a new element of a list, set or map: otherwise it
//     is null in [PlanToSend].
//   - An edited or unknown value plans nothing at all; see [OnEdit].
//   - Terraform does not let a provider hide a value that is added or removed, or
//     edited while its list element moves. That plans one update, which records
//     the value without sending it. So does import, which leaves it null.
func CreateOnly(opts ...CreateOnlyOption) Rule {
	return engine.Declaration{
		Name: "CreateOnly",
		Doc:  "This secret is used only at creation. Changing it later has no effect.",
		Bind: func(_ context.Context, a *engine.Attribute) (engine.Rule, error) {
			o, err := collect(options{reaction: Ignore}, CreateOnlyOption.createOnly, opts)
			if err == nil && a.Computed {
				err = errors.New("needs an attribute that is not Computed: for a secret that the server generates, use PreserveSecret")
			}
			return createOnly{onEdit: o.reaction}, cmp.Or(err, claimSecret(a))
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

type createOnly struct {
	engine.Passive
	onEdit Reaction
}

func (c createOnly) Suppress(s engine.Slot) {
	if s.Plan.IsFullyKnown() && replaces(s) {
		c.onEdit.report(s, "Create-Only Value Changed", fmt.Sprintf(
			"%s is used only at creation, so this change does not reach the server. "+
				"Undo it, or taint the resource to create it anew with the new value.", s.Address()))
	}
	if s.CanKeepPrior() {
		s.Set(s.Prior)
	}
}

// Widen leaves room for an unknown value to prove null, when it could not be
// hidden. That matters only if there is an update, for which the core plans again.
func (createOnly) Widen(s engine.Slot) {
	if s.Updating() && !s.Config.IsKnown() {
		s.SetUnknown()
	}
}

func (createOnly) Send(s engine.Slot) {
	if !s.New() {
		s.SetNull()
	}
}

func (createOnly) Applied(s engine.Slot) {
	if s.Plan.IsKnown() {
		s.Set(s.Plan)
	} else {
		s.Set(s.Prior)
	}
}

func (c createOnly) Failed(s engine.Slot) {
	if s.New() && value.Present(s.Plan) {
		s.Set(s.Plan)
	} else {
		s.Set(s.Prior)
	}
}

func (createOnly) Refreshed(s engine.Slot) { s.Set(s.Prior) }
