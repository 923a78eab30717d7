package lifecycle

import (
	"context"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/mistake"
)

// A Base is the framework's resource that a [Resource] declares. To write a method by
// hand, embed the Base that [Resource.Extend] is given:
//
//	type cacheResource struct{ *lifecycle.Base[*client] }
//
// Your method may call the one that it replaces, with the context that it was given.
type Base[C comparable] struct {
	hooks
	declared *declaration[C]
	provided provided[C]
}

type hooks = engine.Hooks

// declaration is a Resource without the types that an author should not have to spell.
type declaration[C comparable] struct {
	typeName  func(provider string) string
	load      func(context.Context) (schema.Schema, diag.Diagnostics)
	templates []string
	timeouts  providerkit.Timeouts

	create func(context.Context, provided[C], resource.CreateRequest, *resource.CreateResponse)
	read   func(context.Context, provided[C], resource.ReadRequest, *resource.ReadResponse)
	update func(context.Context, provided[C], resource.UpdateRequest, *resource.UpdateResponse)
	delete func(context.Context, provided[C], resource.DeleteRequest, *resource.DeleteResponse)
}

// provided is what the provider's Configure handed over, if it handed anything.
type provided[C comparable] struct {
	client C
	ok     bool
}

// take reads the provider's data, which is in the field of its response that is named.
func (p *provided[C]) take(data any, field string, diags *diag.Diagnostics) {
	var none C
	p.client, p.ok = data.(C)
	switch {
	case data == nil:
	case !p.ok:
		diags.Append(mistake.New("The provider's Configure put a %T in %s, but the lifecycle.Resource takes a %s: make them the same type.",
			data, field, reflect.TypeFor[C]()))
	case !reflect.ValueOf(data).Comparable():
		p.ok = false
		diags.Append(mistake.New("The provider's Configure put a %T in %s, which cannot be compared: put a pointer to it there.", data, field))
	case reflect.TypeOf(data).Kind() == reflect.Pointer:
		p.ok = p.client != none
	}
}

// data is the client as the framework passes it, for a rule to read its defaults from.
func (p provided[C]) data() any {
	if !p.ok {
		return nil
	}
	return p.client
}

// Client returns what the provider's Configure put in ResourceData, and whether it put
// anything there. It may not have while its settings are unknown.
func (b *Base[C]) Client() (C, bool) { return b.provided.client, b.provided.ok }

// Metadata implements [resource.Resource].
func (b *Base[C]) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = b.declared.typeName(req.ProviderTypeName)
}

// Schema implements [resource.Resource].
func (b *Base[C]) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema, resp.Diagnostics = b.declared.load(ctx)
}

// Configure implements [resource.ResourceWithConfigure].
func (b *Base[C]) Configure(_ context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	b.provided.take(req.ProviderData, "ResourceData", &resp.Diagnostics)
}

// IDTemplates implements [providerkit.ResourceWithIDTemplates].
func (b *Base[C]) IDTemplates() []string { return b.declared.templates }

// DefaultTimeouts implements [providerkit.ResourceWithDefaultTimeouts].
func (b *Base[C]) DefaultTimeouts() providerkit.Timeouts { return b.declared.timeouts }

// Create implements [resource.Resource].
func (b *Base[C]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	defer survive(ctx, &resp.Diagnostics)
	b.declared.create(ctx, b.provided, req, resp)
}

// Read implements [resource.Resource].
func (b *Base[C]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	defer survive(ctx, &resp.Diagnostics)
	b.declared.read(ctx, b.provided, req, resp)
}

// Update implements [resource.Resource].
func (b *Base[C]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	defer survive(ctx, &resp.Diagnostics)
	b.declared.update(ctx, b.provided, req, resp)
}

// Delete implements [resource.Resource].
func (b *Base[C]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	defer survive(ctx, &resp.Diagnostics)
	b.declared.delete(ctx, b.provided, req, resp)
}
