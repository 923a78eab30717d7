package providerkit

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/identity"
	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/internal/value"
)

// ResourceWithIDTemplates is a resource that says how its objects are named. [Wrap] then
// gives it import by id and by identity, the identity schema, and its id.
//
// A template is text with attributes in braces, such as "{project}/{name}". Each of these
// parts is a top-level string or whole number that is Required or Computed, and no secret.
// The first template's parts are the identity. Import accepts every template, and stores
// the parts for Read to start from. A part that a later template leaves out takes its
// planmodifiers.ProviderDefault or its Default, or is left to Read if it is only Computed.
//
// An id that can be read in two ways is refused. Write a part that may hold separators, as
// a file's path does, as "{path...}".
//
// A Computed string named id is spelled by the first template, unless a template has {id}
// or your own code stores another value in it. Plans keep it until a part changes. They
// also keep a part that the server chooses, unless that has a plan modifier.
//
// The identity always follows state, so leave resp.Identity alone. An object that has none
// yet gains one with no diff. If the resource has an ImportState method, that takes the
// place of the templates' import, and is given an identity as an id. An IdentitySchema
// method, for a version or descriptions, has just the first template's parts.
type ResourceWithIDTemplates interface {
	resource.Resource
	// IDTemplates is called before Configure. If it returns none, Wrap adds nothing.
	IDTemplates() []string
}

func templatesOf(r resource.Resource) []string {
	if r, ok := r.(ResourceWithIDTemplates); ok {
		return r.IDTemplates()
	}
	return nil
}

// templated serves the author's schema with the rules that its templates imply.
type templated struct{ wrapper }

func (t templated) Schema(ctx context.Context, req resource.SchemaRequest, resp *resource.SchemaResponse) {
	t.inner.Schema(ctx, req, resp)
	s := t.shared
	if s.scheme, s.badTemplates = identity.Compile(ctx, resp.Schema, templatesOf(t.inner)); s.scheme == nil {
		return
	}
	resp.Schema = s.scheme.Declare(resp.Schema)
	if r, ok := t.inner.(resource.ResourceWithIdentity); ok {
		var own resource.IdentitySchemaResponse
		r.IdentitySchema(ctx, resource.IdentitySchemaRequest{}, &own)
		if err := s.scheme.Fits(ctx, own.IdentitySchema); err != nil {
			s.badTemplates = append(s.badTemplates, err)
		}
	}
}

// wrapperWithIdentity is a type apart, because the framework demands an identity
// from every resource that has an IdentitySchema method.
type wrapperWithIdentity struct{ wrapper }

func (w wrapperWithIdentity) IdentitySchema(ctx context.Context, req resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	if r, ok := w.inner.(resource.ResourceWithIdentity); ok {
		r.IdentitySchema(ctx, req, resp)
	} else if w.enter(ctx); w.shared.scheme != nil { // Otherwise Schema reports why.
		resp.IdentitySchema = w.shared.scheme.Schema()
	}
}

// ImportState imports by the templates, or by the author's own method.
func (a author) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	scheme := a.w.shared.scheme
	own, hasOwn := a.Resource.(resource.ResourceWithImportState)
	if scheme != nil && (!hasOwn || identity.ByIdentity(req)) {
		scheme.Import(ctx, a.w.providerData(), req, resp)
		req.ID, _ = scheme.ID(resp.State.Raw)
	} else if scheme != nil {
		req.ID = identity.Trim(req.ID)
	}
	if hasOwn && !resp.Diagnostics.HasError() {
		own.ImportState(ctx, req, resp)
	}
	a.w.identify(ctx, resp.Identity, resp.State.Raw)
}

// identify makes the identity of a resource with templates follow its state.
func (w wrapper) identify(ctx context.Context, id *tfsdk.ResourceIdentity, state tftypes.Value) {
	if w.shared.scheme != nil {
		identity.Copy(ctx, id, state)
	}
}

func (w wrapper) identifyCreated(ctx context.Context, resp *resource.CreateResponse) {
	if scheme := w.shared.scheme; scheme != nil && value.Present(resp.State.Raw) && !resp.Diagnostics.HasError() {
		if _, complete := scheme.ID(resp.State.Raw); !complete {
			resp.Diagnostics.Append(mistake.New("Create left a part of the object's id without a value: store all of %s.", strings.Join(scheme.Parts(), ", ")))
		}
	}
	if resp.Diagnostics.HasError() {
		identity.DropIfPartial(ctx, resp.Identity)
	}
	w.identify(ctx, resp.Identity, resp.State.Raw)
}

func (w wrapper) identifyRead(ctx context.Context, resp *resource.ReadResponse) {
	w.identify(ctx, resp.Identity, resp.State.Raw)
	// An object whose failed Create left it without a part must not block its own replacement.
	if !resp.Diagnostics.HasError() && (resp.State.Raw.IsNull() || w.shared.scheme != nil) {
		identity.Excuse(ctx, resp.Identity)
	}
}

// identifyUpdated sees to an object that has no identity yet, and was not refreshed.
func (w wrapper) identifyUpdated(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	w.identify(ctx, resp.Identity, resp.State.Raw)
	switch {
	case resp.Diagnostics.HasError() || !identity.Missing(resp.Identity):
	case w.shared.scheme != nil:
		identity.Excuse(ctx, resp.Identity)
	default:
		// Only Read knows a hand-written identity, and a wrong guess could never be corrected.
		// If it finds none either, the framework says that it is missing.
		read := resource.ReadResponse{State: resp.State, Identity: resp.Identity, Private: resp.Private}
		none := *resp.Identity
		w.author().Read(ctx, resource.ReadRequest{State: resp.State, Identity: &none, Private: resp.Private, ProviderMeta: req.ProviderMeta}, &read)
	}
}

// keepIdentity keeps a hand-written identity as it was stored, where the author's code
// has only spelled it as the server does.
func (w wrapper) keepIdentity(ctx context.Context, id, stored *tfsdk.ResourceIdentity, prior tftypes.Value, answer tfsdk.State) {
	if id != nil && w.shared.scheme == nil {
		tree := w.shared.Tree(ctx, w.inner, answer.Schema)
		identity.KeepSpelling(ctx, id, stored, tree.Relations[tree.Root], prior, answer.Raw)
	}
}
