package fake

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
)

// Resource is a managed resource made of functions. Without them it stores its
// plan and calls nothing.
type Resource struct {
	Type       string // follows "kit_"; "thing" if empty
	Attributes map[string]schema.Attribute
	Blocks     map[string]schema.Block
	OnCreate   func(context.Context, resource.CreateRequest, *resource.CreateResponse)
	OnRead     func(context.Context, resource.ReadRequest, *resource.ReadResponse)
	OnUpdate   func(context.Context, resource.UpdateRequest, *resource.UpdateResponse)
	OnDelete   func(context.Context, resource.DeleteRequest, *resource.DeleteResponse)
}

// New is the resource's factory.
func (r Resource) New() resource.Resource { return r }

// Metadata implements [resource.Resource].
func (r Resource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = Name + "_" + cmp.Or(r.Type, "thing")
}

// Schema implements [resource.Resource].
func (r Resource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{Attributes: r.Attributes, Blocks: r.Blocks}
}

// Create implements [resource.Resource].
func (r Resource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	if r.OnCreate == nil {
		resp.State.Raw = req.Plan.Raw
		return
	}
	r.OnCreate(ctx, req, resp)
}

// Read implements [resource.Resource].
func (r Resource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	if r.OnRead != nil {
		r.OnRead(ctx, req, resp)
	}
}

// Update implements [resource.Resource].
func (r Resource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	if r.OnUpdate == nil {
		resp.State.Raw = req.Plan.Raw
		return
	}
	r.OnUpdate(ctx, req, resp)
}

// Delete implements [resource.Resource].
func (r Resource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	if r.OnDelete != nil {
		r.OnDelete(ctx, req, resp)
	}
}
