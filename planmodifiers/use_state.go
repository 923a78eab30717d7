package planmodifiers

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schemapath"
	"github.com/providerkit/providerkit/internal/schematree"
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
	return rule.Declaration{
		Name: "UseStateUnlessChanged",
		Doc:  fmt.Sprintf("The value in state does not change unless one of these does: %s.", path.Expressions(inputs)),
		Bind: func(_ context.Context, a *attribute) ([]rule.Rule, error) {
			if !a.ProviderChooses() {
				return nil, errors.New("needs a Computed attribute with no Default: remove the rule, or the Default")
			}
			references, err := a.References(inputs)
			u := useState{inputs: references}
			return []rule.Rule{{
				Subject: a, Claims: []rule.Claim{{Attribute: a}},
				Propose: proposeIfVolatile, Widen: u.widen, Applied: u.applied,
			}}, err
		},
		KeepsPrior: func(_ context.Context, req rule.Unwrapped) (bool, diag.Diagnostics) {
			if req.Prior.IsNull() || !req.Config.IsNull() || !req.Planned.IsUnknown() {
				return false, nil
			}
			return unchanged(req, inputs)
		},
	}
}

// unchanged compares the inputs in the request itself, for want of the engine.
func unchanged(req rule.Unwrapped, inputs []path.Expression) (bool, diag.Diagnostics) {
	for _, input := range inputs {
		target, err := schemapath.Resolve(req.Plan.Schema, req.Path.Expression().Steps(), input)
		if err != nil {
			return false, diag.Diagnostics{mistake.At(req.Path, "UseStateUnlessChanged on %s depends on %q, but %s: correct it.", req.Path, input, err)}
		}
		if rule.DifferAt(req.State.Raw, req.Plan.Raw, target.Steps, func(prior, planned tftypes.Value) bool { return !value.Equal(prior, planned) }) {
			return false, nil
		}
	}
	return true, nil
}

type useState struct{ inputs []schematree.Reference }

func (u useState) widen(ctx context.Context, in rule.Input) (out rule.Outcome) {
	if in.Volatile() && in.Updating && (in.Prior.IsNull() || in.Changed(ctx, u.inputs)) {
		widen(&out, in.Values)
	}
	return out
}

func (useState) applied(ctx context.Context, in rule.Input) (out rule.Outcome) {
	if in.Volatile() {
		keepPlanned(ctx, &out, in.Values, in.Siblings)
	}
	return out
}
