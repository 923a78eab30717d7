package lifecycle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// The arguments of a data source, and of a list resource, are parts of the id.

// optional reports whether a user may leave a part of the id out.
func (r *Resource[C, M, T]) optional(ctx context.Context, a *attribute) bool {
	_, declared, _ := rule.ProviderDefault(ctx, a, nil)
	return declared || a.HasDefault() || slices.ContainsFunc(r.IDs, func(form string) bool {
		return !strings.Contains(form, "{"+a.Name+"}") && !strings.Contains(form, "{"+a.Name+"...}")
	})
}

// beginWith starts a call about an object of which only these arguments are known, as if
// it were being imported. It returns nil if it has reported that there can be none.
func (r *Resource[C, M, T]) beginWith(ctx context.Context, p provided[C], config tftypes.Value, arguments []string, diags *diag.Diagnostics) *call[C, M, T] {
	declared, _ := r.load(ctx)
	root, _, _ := schematree.Compile(declared)
	known := value.EditParts(blankObject(declared.Type().TerraformType(ctx)), func(at value.Step, null tftypes.Value) tftypes.Value {
		if !slices.Contains(arguments, at.Name) {
			return null
		}
		a, given := root.Child(at.Name), value.Field(config, at.Name)
		if !given.IsNull() {
			if given.IsKnown() && text(given) == "" {
				diags.AddAttributeError(path.Root(a.Name), "Invalid Attribute Value", fmt.Sprintf("%s is empty, so it names nothing. Give it a value.", a))
			}
			return given
		}
		fallback, declared, err := rule.ProviderDefault(ctx, a, p.data())
		switch {
		case err != nil:
			diags.Append(mistake.New("ProviderDefault on %s %s.", a, err))
		case !declared:
			return a.Default(ctx)
		case fallback.IsNull():
			diags.AddAttributeError(path.Root(a.Name), "Missing Argument", fmt.Sprintf("%s is not set, and the provider has no default for it. Set it here, or in the provider block.", a))
		}
		return fallback
	})
	if !p.ok {
		report(diags, "this "+r.noun(), errNoClient)
	} else if !known.IsFullyKnown() {
		report(diags, "this "+r.noun(), ErrUnknownSettings)
	}
	if diags.HasError() {
		return nil
	}
	return r.begin(ctx, p, tfsdk.State{Schema: declared, Raw: known}, diags)
}
