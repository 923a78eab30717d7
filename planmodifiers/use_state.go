package planmodifiers

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/value"
)

// UseStateUnlessChanged keeps a Computed value in the plan unless one of its
// inputs changes. It is UseStateForUnknown for a value that is derived from
// others, such as an ARN from a name. An expression is absolute, or relative to
// the attribute.
//
// The value is unknown on create and replace, in a new element, when an input
// changes or is unknown, and in any update while its prior value is null. A value
// that the user configured is left alone. If the server moves the value although
// no input changed, Update stores the planned one and warns, and the next Read
// sees the move.
//
// It also works without providerkit.Wrap, outside lists and sets. There a move
// by the server is Terraform's "inconsistent result" error, and an input that is
// Computed and unset counts as unknown in every update.
func UseStateUnlessChanged(inputs ...path.Expression) Rule {
	return engine.Declaration{
		Name: "UseStateUnlessChanged",
		Doc:  fmt.Sprintf("The value in state does not change unless one of these does: %s.", path.Expressions(inputs)),
		Bind: func(_ context.Context, a *engine.Attribute) (engine.Rule, error) {
			if !a.Computed || a.HasDefault {
				return nil, errors.New("needs a Computed attribute with no Default: remove the rule, or the Default")
			}
			resolved, err := a.Inputs(inputs)
			return useState{inputs: resolved}, cmp.Or(err, a.Claim(a))
		},
		KeepsPrior: func(ctx context.Context, req engine.Unwrapped) (bool, diag.Diagnostics) {
			if req.Prior.IsNull() || !req.Config.IsNull() || !req.Planned.IsUnknown() {
				return false, nil
			}
			return unchanged(ctx, req, req.Path.Expression().MergeExpressions(inputs...)[:len(inputs)])
		},
	}
}

// unchanged compares the inputs through the framework, for want of the engine.
func unchanged(ctx context.Context, req engine.Unwrapped, inputs path.Expressions) (bool, diag.Diagnostics) {
	for _, input := range inputs {
		planned, diags := req.Plan.PathMatches(ctx, input)
		prior, _ := req.State.PathMatches(ctx, input)
		if diags.HasError() || len(planned) != len(prior) {
			return false, diags
		}
		for _, p := range planned {
			var before, after attr.Value
			if !prior.Contains(p) || req.State.GetAttribute(ctx, p, &before).HasError() ||
				req.Plan.GetAttribute(ctx, p, &after).HasError() || !after.Equal(before) {
				return false, nil
			}
		}
	}
	return true, nil
}

type useState struct {
	engine.Passive
	inputs []engine.Input
}

func (useState) Propose(s engine.Slot) {
	if s.Volatile() {
		propose(s)
	}
}

func (u useState) Widen(s engine.Slot) {
	if s.Volatile() && s.Updating() && (s.Prior.IsNull() || s.Changed(u.inputs)) {
		widen(s)
	}
}

func (useState) Applied(s engine.Slot) {
	if s.Volatile() {
		keepPlanned(s)
	}
}

// propose plans that a value stays as it is, if it exists yet.
func propose(s engine.Slot) {
	if s.Added() {
		s.SetUnknown()
	} else {
		s.Set(s.Prior)
	}
}

// widen takes back what propose planned. A value that the author's ModifyPlan
// has worked out since then stands.
func widen(s engine.Slot) {
	if value.Equal(s.Plan, s.Prior) {
		s.SetUnknown()
	}
}

// keepPlanned stores the value that was planned, if one was. The core allows no
// other, and the next Read brings the server's.
func keepPlanned(s engine.Slot) {
	if !s.Plan.IsFullyKnown() {
		return
	}
	if !value.Same(s.Context(), s.Type, s.Plan, s.Value) {
		s.Warn("Value Changed During Update", fmt.Sprintf(
			"The server changed %s, although nothing that it is known to depend on changed. "+
				"State has the planned value for now; run a plan again to see the new one.", s.Address()))
	}
	s.Set(s.Plan)
}
