package providerkit

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// author is the inner resource as the engine calls it. A deadline is set here, and not
// around the engine, whose rules must still record what a call that ran out of time left.
type author struct {
	resource.Resource
	w wrapper
}

func (w wrapper) author() author { return author{w.inner, w} }

// Inner lets the engine find the plan hook of a resource from package lifecycle.
func (a author) Inner() resource.Resource { return a.Resource }

// planning returns the author with a ModifyPlan method only if the resource has one, since that costs the engine more.
func (a author) planning() resource.Resource {
	if r, ok := a.Resource.(resource.ResourceWithModifyPlan); ok {
		return planningAuthor{a, r}
	}
	return a
}

type planningAuthor struct {
	author
	planner resource.ResourceWithModifyPlan
}

func (a planningAuthor) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	a.planner.ModifyPlan(ctx, req, resp)
}

func (a author) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	limited, cancel := a.w.limit(ctx, "create", a.w.defaultTimeouts().Create, req.Plan.Schema, req.Plan.Raw)
	defer cancel()
	a.Resource.Create(limited, req, resp)
}

func (a author) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	found, known := a.w.locate(ctx, req.State, true)
	if !known {
		return // Read would look in the wrong place, and take the object for gone.
	}
	req.State.Raw, resp.State.Raw = found.into(req.State.Raw), found.into(resp.State.Raw)
	limited, cancel := a.w.limit(ctx, "read", a.w.defaultTimeouts().Read, req.State.Schema, req.State.Raw)
	defer cancel()
	a.Resource.Read(limited, req, resp)
	a.w.keepIdentity(ctx, resp.Identity, req.Identity, req.State.Raw, resp.State)
}

func (a author) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	limited, cancel := a.w.limit(ctx, "update", a.w.defaultTimeouts().Update, req.Plan.Schema, req.Plan.Raw)
	defer cancel()
	a.Resource.Update(limited, req, resp)
	a.w.keepIdentity(ctx, resp.Identity, req.Identity, req.State.Raw, resp.State)
}

func (a author) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	found, _ := a.w.locate(ctx, req.State, true)
	req.State.Raw = found.into(req.State.Raw)
	limited, cancel := a.w.limit(ctx, "delete", a.w.defaultTimeouts().Delete, req.State.Schema, req.State.Raw)
	defer cancel()
	a.Resource.Delete(limited, req, resp)
}
