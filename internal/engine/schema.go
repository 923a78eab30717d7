package engine

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/providerkit/providerkit/internal/align"
)

// Tree returns the compiled schema of a request, with its relations.
func (t *Type) Tree(ctx context.Context, author resource.Resource, requestSchema any) align.Schema {
	return t.compiled(ctx, author, requestSchema).Schema
}
