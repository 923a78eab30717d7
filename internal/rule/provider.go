package rule

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/schematree"
)

// A Setting takes one of the provider's settings from what its Configure gave to
// resources, as a t. An error is the author's mistake, and completes a sentence as Bind's does.
type Setting func(ctx context.Context, provider any, t attr.Type) (tftypes.Value, error)

// ProviderDefault returns the provider's default for an attribute, if one is declared.
// It may be null or unknown.
func ProviderDefault(ctx context.Context, a *schematree.Attribute, provider any) (v tftypes.Value, declared bool, err error) {
	for _, d := range On(a) {
		if d.Default != nil {
			v, err = d.Default(ctx, provider, a.Type)
			return v, true, err
		}
	}
	return v, false, nil
}
