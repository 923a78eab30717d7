package providerkit

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/providerkit/providerkit/internal/mistake"
)

// wrapper has every optional method that the framework can call on a resource
// without harm, and answers for an inner resource that lacks one as the
// framework would have.
type wrapper struct {
	inner  resource.Resource
	shared *shared
}

// wrapperWithIdentity is a type apart, because the framework demands an identity
// from every resource that has an IdentitySchema method.
type wrapperWithIdentity struct {
	wrapper
	identified resource.ResourceWithIdentity
}

func (w wrapper) base() wrapper { return w }

func (w wrapper) Metadata(ctx context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	w.inner.Metadata(ctx, req, resp)
}

func (w wrapper) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	probeIn(ctx).reached(w)
	served, diags, problems := w.shared.Schema(ctx, w.inner)
	w.shared.checking.Do(func() { w.shared.unforwarded = unforwarded(w.inner, knownTypes) })
	resp.Schema = served
	resp.Diagnostics.Append(diags...)
	for _, problem := range slices.Concat(problems, w.shared.problems, w.shared.unforwarded) {
		resp.Diagnostics.Append(mistake.New("In the resource %s, %s.", typeName(ctx, w.inner, ""), problem))
	}
}

// named is a resource or a list resource.
type named interface {
	Metadata(context.Context, resource.MetadataRequest, *resource.MetadataResponse)
}

// typeName leaves out the provider's name if that is not known.
func typeName(ctx context.Context, r named, provider string) string {
	var resp resource.MetadataResponse
	r.Metadata(ctx, resource.MetadataRequest{ProviderTypeName: provider}, &resp)
	return strings.TrimPrefix(resp.TypeName, "_")
}

func (w wrapper) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	w.shared.Create(ctx, w.inner, req, resp)
}

func (w wrapper) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	w.shared.Read(ctx, w.inner, req, resp)
}

func (w wrapper) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	w.shared.Update(ctx, w.inner, req, resp)
}

func (w wrapper) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	w.shared.Delete(ctx, w.inner, req, resp)
}

func (w wrapper) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if p := probeIn(ctx); p != nil {
		p.planned = true
		return
	}
	w.shared.ModifyPlan(ctx, w.inner, req, resp)
}

func (w wrapper) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if r, ok := w.inner.(resource.ResourceWithValidateConfig); ok {
		r.ValidateConfig(ctx, req, resp)
	}
	w.shared.ValidateConfig(ctx, w.inner, req, resp)
}

func (w wrapper) Configure(ctx context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	if r, ok := w.inner.(resource.ResourceWithConfigure); ok {
		r.Configure(ctx, req, resp)
	}
}

func (w wrapper) ConfigValidators(ctx context.Context) []resource.ConfigValidator {
	if r, ok := w.inner.(resource.ResourceWithConfigValidators); ok {
		return w.shared.ConfigValidators(ctx, r)
	}
	return nil
}

func (w wrapper) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	if r, ok := w.inner.(resource.ResourceWithImportState); ok {
		w.shared.ImportState(ctx, r, req, resp)
		return
	}
	// Providers' tests match this summary, which is the framework's.
	resp.Diagnostics.AddError("Resource Import Not Implemented", "This resource does not support import. Ask the provider's developers to add it.")
}

func (w wrapper) MoveState(ctx context.Context) []resource.StateMover {
	if r, ok := w.inner.(resource.ResourceWithMoveState); ok {
		return w.shared.MoveState(ctx, r)
	}
	return nil
}

func (w wrapper) UpgradeState(ctx context.Context) map[int64]resource.StateUpgrader {
	if r, ok := w.inner.(resource.ResourceWithUpgradeState); ok {
		return w.shared.UpgradeState(ctx, r)
	}
	return nil
}

func (w wrapper) UpgradeIdentity(ctx context.Context) map[int64]resource.IdentityUpgrader {
	if r, ok := w.inner.(resource.ResourceWithUpgradeIdentity); ok {
		return r.UpgradeIdentity(ctx)
	}
	return nil
}

func (w wrapperWithIdentity) IdentitySchema(ctx context.Context, req resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	w.identified.IdentitySchema(ctx, req, resp)
}
