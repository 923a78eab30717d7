package providerkit

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// author is the inner resource as the engine calls it. A deadline is set here, and not
// around the engine, whose rules must still record what a call that ran out of time left.
type author struct{ wrapper }

func (a author) Schema(ctx context.Context, req resource.SchemaRequest, resp *resource.SchemaResponse) {
	a.inner.Schema(ctx, req, resp)
}

func (a author) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	limited, cancel := a.limit(ctx, "create", a.defaultTimeouts().Create, req.Plan.Schema, req.Plan.Raw)
	defer cancel()
	a.inner.Create(limited, req, resp)
}

func (a author) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	limited, cancel := a.limit(ctx, "read", a.defaultTimeouts().Read, req.State.Schema, req.State.Raw)
	defer cancel()
	a.inner.Read(limited, req, resp)
	a.keepIdentity(ctx, resp.Identity, req.Identity, req.State.Raw, resp.State)
}

func (a author) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	limited, cancel := a.limit(ctx, "update", a.defaultTimeouts().Update, req.Plan.Schema, req.Plan.Raw)
	defer cancel()
	a.inner.Update(limited, req, resp)
	a.keepIdentity(ctx, resp.Identity, req.Identity, req.State.Raw, resp.State)
}

func (a author) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	limited, cancel := a.limit(ctx, "delete", a.defaultTimeouts().Delete, req.State.Schema, req.State.Raw)
	defer cancel()
	a.inner.Delete(limited, req, resp)
}
