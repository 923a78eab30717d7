package cloudtest

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
	"github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/writeonly"
)

// thing is the plain code that the library asks of an author: send the plan, and
// store whatever the API answers, masks and all.
type thing struct{ *Cloud }

// Resource is the factory of the cloud's resource, not wrapped.
func (c *Cloud) Resource() resource.Resource { return thing{c} }

func (thing) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_thing"
}

func (r thing) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{Blocks: r.Blocks, Attributes: map[string]schema.Attribute{
		"id":          schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"etag":        schema.StringAttribute{Computed: true},
		"description": schema.StringAttribute{Optional: true},
	}}
	maps.Copy(resp.Schema.Attributes, r.Attributes)
	maps.DeleteFunc(resp.Schema.Attributes, func(_ string, a schema.Attribute) bool { return a == nil })
}

func (r thing) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if r.Cloud.ModifyPlan != nil && !req.Plan.Raw.IsNull() {
		r.Cloud.ModifyPlan(ctx, req, resp)
	}
}

func (thing) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

func (r thing) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	body := request(ctx, r, req, req.Plan, &resp.Diagnostics)
	if r.Secrets != nil {
		r.Secrets(objectOf(req.Config.Raw), nil, body)
	}
	r.send(ctx, "", body, &resp.State, resp.Private, &resp.Diagnostics)
}

func (r thing) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan := req.Plan
	if r.Style == SendsPlanToSend || r.Style == SendsChanged {
		plan = planmodifiers.PlanToSend(ctx, req)
	}
	body := request(ctx, r, req, plan, &resp.Diagnostics)
	if r.Style >= SendsDifference {
		body = r.patch(ctx, req, body)
	}
	if r.Secrets != nil {
		r.Secrets(objectOf(req.Config.Raw), objectOf(req.State.Raw), body)
	}
	if r.pendingFault()&SavedPlan != 0 {
		resp.State.Raw = plan.Raw
	}
	r.send(ctx, idOf(req.State), body, &resp.State, resp.Private, &resp.Diagnostics)
}

// patch keeps of a request what has changed.
func (r thing) patch(ctx context.Context, req resource.UpdateRequest, whole Object) Object {
	body := Object{}
	for name, planned := range value.Fields(req.Plan.Raw) {
		changed := planned.IsKnown() && !planned.Equal(value.Field(req.State.Raw, name))
		if r.Style == SendsChanged {
			changed = planmodifiers.Changed(ctx, req).Has(path.Root(name))
		}
		if changed {
			body[name] = whole[name]
		}
	}
	return body
}

func (r thing) send(ctx context.Context, id string, body Object, state *tfsdk.State, private Private, diags *diag.Diagnostics) {
	if diags.HasError() {
		return
	}
	careless := r.pendingFault()&SavedPlan != 0
	answer, err := r.write(id, body)
	if err != nil {
		diags.AddError("Write Failed", err.Error())
	} else if r.Stores != nil {
		r.Stores(ctx, body, private)
	}
	if answer != nil && (err == nil || id == "") {
		state.Raw = FromGo(state.Schema.Type().TerraformType(ctx), answer)
	}
	for name, a := range r.Attributes {
		if careless && !state.Raw.IsNull() && a != nil && a.IsWriteOnly() {
			secret, _ := a.GetType().ValueFromTerraform(ctx, FromGo(a.GetType().TerraformType(ctx), body[name]))
			diags.Append(state.SetAttribute(ctx, path.Root(name), secret)...)
		}
	}
}

func (r thing) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	answer := r.read(idOf(req.State))
	if answer == nil {
		resp.State.RemoveResource(ctx)
		return
	}
	resp.State.Raw = FromGo(resp.State.Schema.Type().TerraformType(ctx), answer)
	if r.AfterRead != nil {
		r.AfterRead(ctx, answer, resp)
	}
}

func (r thing) Delete(_ context.Context, req resource.DeleteRequest, _ *resource.DeleteResponse) {
	r.Remove(idOf(req.State))
}

func idOf(state tfsdk.State) string {
	id, _ := objectOf(state.Raw)["id"].(string)
	return id
}

func objectOf(v tftypes.Value) Object {
	o, _ := toGo(v).(Object)
	return o
}

// MoveState takes an object from any type that has the same attributes.
func (thing) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		var err error
		if resp.TargetState.Raw, err = req.SourceRawState.Unmarshal(resp.TargetState.Schema.Type().TerraformType(ctx)); err != nil {
			resp.Diagnostics.AddError("Move Failed", err.Error())
		}
	}}}
}

// former is the same resource under the name from which [Run.Move] moves it.
type former struct{ thing }

func (former) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_former"
}

// request is the plan, with each write-only value that has changed.
func request[R writeonly.Request](ctx context.Context, r thing, req R, plan tfsdk.Plan, diags *diag.Diagnostics) Object {
	var addSecrets func(body Object, attributes map[string]schema.Attribute, at path.Path)
	addSecrets = func(body Object, attributes map[string]schema.Attribute, at path.Path) {
		for name, a := range attributes {
			if a != nil && a.IsWriteOnly() {
				secret, more := writeonly.Get[attr.Value](ctx, req, at.AtName(name))
				if diags.Append(more...); secret.Changed() {
					raw, _ := secret.Reveal().ToTerraformValue(ctx)
					body[name] = toGo(raw)
				}
				continue
			}
			inner, _ := body[name].(Object)
			switch a := a.(type) {
			case schema.SingleNestedAttribute:
				if inner != nil {
					addSecrets(inner, a.Attributes, at.AtName(name))
				}
			case schema.ListNestedAttribute:
				for i, element := range Objects(body[name]) {
					addSecrets(element, a.NestedObject.Attributes, at.AtName(name).AtListIndex(i))
				}
			}
		}
	}
	body, _ := toGo(plan.Raw).(Object)
	if r.Secrets == nil {
		addSecrets(body, r.Attributes, path.Empty())
	}
	for _, name := range r.Generated {
		var planned attr.Value
		if diags.Append(plan.GetAttribute(ctx, path.Root(name), &planned)...); planned.IsUnknown() {
			body["generate_"+name] = true
		}
	}
	return body
}
