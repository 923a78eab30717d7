package lifecycle

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// result returns the state after a write that succeeded: the object that was read, over
// what was known once the write had been answered.
//
// Where the object contradicts the plan, and no rule says what then, the planned value is
// stored. The CLI would otherwise blame the provider, and taint a new object that works.
func (c *call[C, M, T]) result(ctx context.Context, config, plan tftypes.Value, object T) tftypes.Value {
	stored, diags := c.over(ctx, c.known, object)
	if c.diags.Append(diags...); diags.HasError() {
		return c.known
	}
	rules := c.rules(ctx)
	return value.EditParts(c.withShownOnce(ctx, stored), func(at value.Step, got tftypes.Value) tftypes.Value {
		a, planned := rules.Root.Child(at.Name), value.Field(plan, at.Name)
		if rules.Claimed(a) || !planned.IsFullyKnown() || a.WriteOnly || a.Holds(func(inner *attribute) bool { return inner.WriteOnly }) {
			return got
		}
		if chosen := a.ProviderChooses() && value.Field(config, a.Name).IsNull(); !chosen && !rules.Relations[a].Same(ctx, planned, got) {
			values := fmt.Sprintf("is set to %s, but the API shows %s", value.Show(planned), value.Show(got))
			if a.Secret() {
				values = "is set to one value, but the API shows another"
			}
			c.diags.AddAttributeWarning(path.Root(a.Name), "Requested Value Overridden", fmt.Sprintf(
				"For %s: %s %s. The next plan will ask for it again. To accept the server's choice, configure that value.", c.subject(), a.Name, values))
		}
		return planned
	})
}

// tainted returns the state after a create that failed: the last that was seen of the
// object, over what was known. That may be a partial answer, whose blanks say nothing.
func (c *call[C, M, T]) tainted(ctx context.Context, last T) tftypes.Value {
	shown := c.withShownOnce(ctx, c.answered(ctx, last))
	return taking(c.known, shown, func(name string) bool {
		got := value.Field(shown, name)
		return !slices.Contains(c.scheme.Parts(), name) && !blank(got) && (text(got) != "0" && text(got) != "false" || value.Field(c.known, name).IsNull())
	})
}

// withShownOnce keeps the secrets that the server made, and showed only in its answer to
// the write. A later read has a blank there, or a mask if the attribute has a rule.
func (c *call[C, M, T]) withShownOnce(ctx context.Context, read tftypes.Value) tftypes.Value {
	rules := c.rules(ctx)
	var keep func(a *attribute, answered, read tftypes.Value) tftypes.Value
	keep = func(a *attribute, answered, read tftypes.Value) tftypes.Value {
		switch {
		case a == nil || !a.Secret() || blank(answered):
			return read
		case a.Nesting == schematree.Flat && a.Computed && (blank(read) || a.Declares("PreserveSecret") && !value.Equal(answered, valueOf(a, c.stored))):
			return answered
		case a.Nesting != schematree.Single:
			return read
		}
		return value.EditParts(read, func(at value.Step, part tftypes.Value) tftypes.Value {
			return keep(a.Child(at.Name), value.Field(answered, at.Name), part)
		})
	}
	return keep(rules.Root, c.known, read)
}

func blank(v tftypes.Value) bool {
	text, isText := value.String(v)
	return !value.Present(v) || isText && text == "" || value.IsEmptyCollection(v)
}
