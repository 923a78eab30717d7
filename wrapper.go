package providerkit

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/mistake"
)

// wrapper has every optional method that the framework can call on a resource
// without harm, and answers for an inner resource that lacks one as the
// framework would have.
type wrapper struct {
	inner    resource.Resource
	shared   *shared
	provider *atomic.Pointer[any] // what Configure was given
}

func (w wrapper) base() wrapper { return w }

// enter comes before any call of the engine, which loads the schema from the first that it gets.
func (w wrapper) enter(ctx context.Context) context.Context {
	w.shared.declaring.Do(func() {
		if len(templatesOf(w.inner)) > 0 {
			_, _, _ = w.shared.Schema(ctx, templated{w}) // It keeps them for Schema to report.
		}
	})
	if data := w.providerData(); data != nil {
		return engine.WithProviderData(ctx, data)
	}
	return ctx
}

func (w wrapper) providerData() any {
	if data := w.provider.Load(); data != nil {
		return *data
	}
	return nil
}

func (w wrapper) Metadata(ctx context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	w.inner.Metadata(ctx, req, resp)
	// An identity that follows state changes with it, as when an object is renamed in place.
	if len(templatesOf(w.inner)) > 0 {
		resp.ResourceBehavior.MutableIdentity = true
	}
}

func (w wrapper) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	probeIn(ctx).reached(w)
	served, diags, problems := w.shared.Schema(w.enter(ctx), w.inner)
	w.shared.checking.Do(func() { w.shared.unforwarded = unforwarded(w.inner, knownTypes) })
	resp.Schema = served
	resp.Diagnostics.Append(diags...)
	for _, problem := range slices.Concat(problems, w.shared.problems, w.shared.badTemplates, w.shared.unforwarded) {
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
	ctx = w.enter(ctx)
	w.shared.Create(ctx, w.author(), req, resp)
	w.identifyCreated(ctx, resp)
}

func (w wrapper) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	ctx = w.enter(ctx)
	w.shared.Read(ctx, w.author(), req, resp)
	w.identifyRead(ctx, resp)
}

func (w wrapper) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	ctx = w.enter(ctx)
	found, _ := w.locate(ctx, req.State, false)
	planned := req.Plan.Raw
	req.State.Raw, req.Plan.Raw, resp.State.Raw = found.into(req.State.Raw), found.into(planned), found.into(resp.State.Raw)
	w.shared.Update(ctx, w.author(), req, resp)
	w.identifyUpdated(ctx, req, resp)
	resp.State.Raw = found.outOf(resp.State.Raw, planned)
}

func (w wrapper) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	w.shared.Delete(w.enter(ctx), w.author(), req, resp)
}

func (w wrapper) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if p := probeIn(ctx); p != nil {
		p.planned = true
		return
	}
	w.shared.ModifyPlan(w.enter(ctx), w.author().planning(), req, resp)
}

func (w wrapper) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if r, ok := w.inner.(resource.ResourceWithValidateConfig); ok {
		r.ValidateConfig(ctx, req, resp)
	}
	w.shared.ValidateConfig(w.enter(ctx), w.inner, req, resp)
}

func (w wrapper) Configure(ctx context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	w.provider.Store(&req.ProviderData)
	if r, ok := w.inner.(resource.ResourceWithConfigure); ok {
		r.Configure(ctx, req, resp)
	}
}

func (w wrapper) ConfigValidators(ctx context.Context) []resource.ConfigValidator {
	if r, ok := w.inner.(resource.ResourceWithConfigValidators); ok {
		return w.shared.ConfigValidators(w.enter(ctx), r)
	}
	return nil
}

func (w wrapper) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	ctx = w.enter(ctx)
	if _, ok := w.inner.(resource.ResourceWithImportState); ok || w.shared.scheme != nil {
		w.shared.ImportState(ctx, w.author(), req, resp)
		return
	}
	// Providers' tests match this summary, which is the framework's.
	resp.Diagnostics.AddError("Resource Import Not Implemented", "This resource does not support import. Ask the provider's developers to add it.")
}

func (w wrapper) MoveState(ctx context.Context) []resource.StateMover {
	if r, ok := w.inner.(resource.ResourceWithMoveState); ok {
		return w.shared.MoveState(w.enter(ctx), r)
	}
	return nil
}

func (w wrapper) UpgradeState(ctx context.Context) map[int64]resource.StateUpgrader {
	if r, ok := w.inner.(resource.ResourceWithUpgradeState); ok {
		return w.shared.UpgradeState(w.enter(ctx), r)
	}
	return nil
}

func (w wrapper) UpgradeIdentity(ctx context.Context) map[int64]resource.IdentityUpgrader {
	if r, ok := w.inner.(resource.ResourceWithUpgradeIdentity); ok {
		return r.UpgradeIdentity(ctx)
	}
	return nil
}
