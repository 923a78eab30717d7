package lifecycle

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// NewList is the factory of a list resource, which lets `terraform query` find the objects
// through List. It is for the provider's ListResources method, and has been through
// [providerkit.WrapList]. The provider's Configure must put the client in ListResourceData too.
//
// Its arguments are the scope that List is given, of which a part with a default is optional.
func (r *Resource[C, M, T]) NewList() list.ListResource {
	return providerkit.WrapList(func() list.ListResource { return &query[C, M, T]{of: r} })[0]()
}

type query[C comparable, M, T any] struct {
	of       *Resource[C, M, T]
	provided provided[C]
}

func (q *query[C, M, T]) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = q.of.typeName(req.ProviderTypeName)
}

func (q *query[C, M, T]) Configure(_ context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	q.provided.take(req.ProviderData, "ListResourceData", &resp.Diagnostics)
}

func (q *query[C, M, T]) scope() []string {
	parts := q.of.scheme.Parts()
	return parts[:len(parts)-1]
}

func (q *query[C, M, T]) ListResourceConfigSchema(ctx context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	declared, ok := q.of.loadAlone(ctx, &resp.Diagnostics)
	if q.of.List == nil {
		resp.Diagnostics.Append(mistake.New("In the lifecycle.Resource %q, List is not set, which NewList needs: give it a function that fetches a page of objects.", q.of.Name))
	}
	if !ok {
		return
	}
	root, _, _ := schematree.Compile(declared)
	resp.Schema.Attributes = map[string]schema.Attribute{}
	for _, name := range q.scope() {
		optional, doc := q.of.optional(ctx, root.Child(name)), declared.Attributes[name].GetDescription()
		if _, isText := root.Child(name).Type.(basetypes.StringTypable); isText {
			resp.Schema.Attributes[name] = schema.StringAttribute{Optional: optional, Required: !optional, Description: doc}
		} else {
			resp.Schema.Attributes[name] = schema.Int64Attribute{Optional: optional, Required: !optional, Description: doc}
		}
	}
}

func (q *query[C, M, T]) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	var diags diag.Diagnostics
	c := q.of.beginWith(ctx, q.provided, req.Config.Raw, q.scope(), &diags)
	if c == nil {
		stream.Results = list.ListResultsStreamDiagnostics(diags)
		return
	}
	scope, _ := c.place()
	stream.Results = func(push func(list.ListResult) bool) {
		var sent int64
		for object, err := range c.session().list.All(ctx, scope) {
			result := req.NewListResult(ctx)
			skip := false
			if err == nil {
				err = guard(ctx, func() error {
					skip = c.phase(object) == removing
					return c.describe(ctx, req, object, &result)
				})
			}
			if err != nil {
				result = list.ListResult{}
				report(&result.Diagnostics, "the list of each "+c.noun(), err)
			} else if skip {
				continue
			}
			if sent++; !push(result) || err != nil || sent == req.Limit {
				return
			}
		}
	}
}

func (c *call[C, M, T]) describe(ctx context.Context, req list.ListRequest, object T, result *list.ListResult) error {
	stored, diags := c.over(ctx, c.known, object)
	if result.Diagnostics = diags; diags.HasError() {
		return asError(diags)
	}
	id, complete := c.id(stored)
	if !complete {
		return invalid("Store leaves out a part of the id %q; store every part that is not in the scope", c.IDs[0])
	}
	result.DisplayName = id
	result.Identity.Raw = value.Project(stored, result.Identity.Raw.Type())
	if req.IncludeResource {
		result.Resource.Raw = c.withID(stored)
	}
	return nil
}
