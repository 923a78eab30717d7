package providerkit

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/identity"
)

// WrapList makes the objects that list resources find pass through the rules of their
// resource type, so that `terraform query` shows each as import would store it: with
// no mask for a secret, and with a Required request filled from its twin. Call it in
// the provider's ListResources method, and [Wrap] in its Resources method:
//
//	func (p *cloud) ListResources(context.Context) []func() list.ListResource {
//		return providerkit.WrapList(newDatabaseList)
//	}
//
// List stores the API's answer as Read does. If it leaves a result's identity unset, that
// is taken from the object's attributes, as for a [ResourceWithIDTemplates]. A list resource
// for an SDKv2 resource is returned as it is.
func WrapList(factories ...func() list.ListResource) []func() list.ListResource {
	return Equivalences{}.WrapList(factories...)
}

// WrapList is the package's [WrapList], for resources that these equivalences wrap.
func (e Equivalences) WrapList(factories ...func() list.ListResource) []func() list.ListResource {
	wrapped := make([]func() list.ListResource, len(factories))
	for i, factory := range factories {
		if factory == nil {
			continue // The framework meets it as it would have.
		}
		wrapped[i] = func() list.ListResource {
			switch inner := factory().(type) {
			case nil, listWrapper, list.ListResourceWithRawV5Schemas, list.ListResourceWithRawV6Schemas:
				return inner
			default:
				return listWrapper{inner, e}
			}
		}
	}
	return wrapped
}

// listWrapper has every optional method of a list resource with a framework schema.
type listWrapper struct {
	list.ListResource
	everywhere Equivalences
}

func (w listWrapper) ListResourceConfigSchema(ctx context.Context, req list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	if p := probeIn(ctx); p != nil {
		p.listed = true
	}
	w.ListResource.ListResourceConfigSchema(ctx, req, resp)
}

func (w listWrapper) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	w.ListResource.List(ctx, req, stream)
	results := stream.Results
	if results == nil {
		return
	}
	asImported := engine.Listed(ctx, req.ResourceSchema, w.everywhere.rules)
	stream.Results = func(push func(list.ListResult) bool) {
		for result := range results {
			if result.Resource != nil {
				object := *result.Resource
				object.Raw = asImported(object.Raw, &result.Diagnostics)
				result.Resource = &object
				if identity.Missing(result.Identity) {
					id := *result.Identity
					identity.Copy(ctx, &id, object.Raw)
					result.Identity = &id
				}
			}
			if !push(result) {
				return
			}
		}
	}
}

func (w listWrapper) Configure(ctx context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	if r, ok := w.ListResource.(list.ListResourceWithConfigure); ok {
		r.Configure(ctx, req, resp)
	}
}

func (w listWrapper) ListResourceConfigValidators(ctx context.Context) []list.ConfigValidator {
	if r, ok := w.ListResource.(list.ListResourceWithConfigValidators); ok {
		return r.ListResourceConfigValidators(ctx)
	}
	return nil
}

func (w listWrapper) ValidateListResourceConfig(ctx context.Context, req list.ValidateConfigRequest, resp *list.ValidateConfigResponse) {
	if r, ok := w.ListResource.(list.ListResourceWithValidateConfig); ok {
		r.ValidateListResourceConfig(ctx, req, resp)
	}
}
