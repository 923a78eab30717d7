package histories

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/writeonly"
)

// thing is the plain code that the library asks of an author: send the plan, and
// store whatever the API answers, masks and all.
type thing struct {
	*trial
	typeName string
}

func (h history) schema(withRules bool) schema.Schema {
	attributes, blocks := declare(h.fields, h.naming, withRules)
	return schema.Schema{Attributes: attributes, Blocks: blocks}
}

func (r thing) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.typeName
}

func (r thing) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.schema(!r.older)
}

func (r thing) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root(r.naming.of("id")), req, resp)
}

func (r thing) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(_ context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		resp.TargetState.Raw = must(req.SourceRawState.UnmarshalWithOpts(r.stateType, tfprotov6.UnmarshalOpts{}))
	}}}
}

// patched is a thing with a ModifyPlan, which not every resource has.
type patched struct{ thing }

func (r patched) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if state, _ := decode(req.State.Raw).(object); state["patch"] == due && !req.Plan.Raw.IsNull() {
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root(r.naming.of("patch")), types.StringUnknown())...)
	}
}

// factories makes the trial's resource, as the release under test has it.
func (tr *trial) factories() []func() resource.Resource {
	plain := func() resource.Resource {
		r := thing{tr, tr.typeName(tr.moves)}
		if named(tr.fields, "patch") != nil {
			return patched{r}
		}
		return r
	}
	if tr.older {
		return []func() resource.Resource{plain}
	}
	if tr.everywhere {
		return providerkit.Everywhere(planmodifiers.KeepEmpty()).Wrap(plain)
	}
	return providerkit.Wrap(plain)
}

func (r thing) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	if r.older {
		// How that release kept its state right is no concern of the library's.
		r.server.write(r.fields, r.want.request)
		resp.State.Raw = encode(r.stateType, r.want.state)
		for _, f := range r.fields {
			if f, ok := f.(*tracked); ok && f.Inherit && r.config[f.id] != nil {
				resp.Diagnostics.Append(resp.Private.SetKey(ctx, f.id, weakDigest(r.config[f.id].(string)))...)
			}
		}
		return
	}
	plan := decode(req.Plan.Raw).(object)
	r.write(ctx, requestOf(ctx, req, r.fields, r.naming, clone(plan), path.Empty(), &resp.Diagnostics), plan, &resp.State, &resp.Diagnostics)
}

func (r thing) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	toSend := decode(req.Plan.Raw).(object)
	switch r.naming.author {
	case careful:
		toSend = decode(planmodifiers.PlanToSend(ctx, req).Raw).(object)
	case sendsDifference:
		r.given = &difference{plan: clone(toSend), state: decode(req.State.Raw).(object), server: clone(r.server.object), config: decode(req.Config.Raw).(object)}
	}
	request := requestOf(ctx, req, r.fields, r.naming, clone(toSend), path.Empty(), &resp.Diagnostics)
	if r.savesPlan {
		for _, a := range attributesOf(r.fields, r.naming) {
			if a.writeOnly {
				toSend[a.id] = request[a.id]
			}
		}
		resp.State.Raw = encode(r.stateType, toSend)
	}
	r.write(ctx, request, decode(req.Plan.Raw).(object), &resp.State, &resp.Diagnostics)
}

func (r thing) write(ctx context.Context, request, plan object, state *tfsdk.State, diags *diag.Diagnostics) {
	if diags.HasError() {
		return
	}
	creating, fault := state.Raw.IsNull(), r.fault
	if fault == crashesEarly || fault == crashesLate {
		if r.crashed = !creating; creating {
			fault = ""
		}
	}
	if r.got.request = request; fault != failsEarly && fault != crashesEarly {
		answer := r.server.write(r.fields, request)
		if creating || fault == "" {
			r.store(reading{ctx: ctx, diags: diags, state: answer, before: plan, written: true}, state)
		}
	}
	if fault != "" {
		// Servers quote what they were sent, in every way that there is.
		quoted := show(request)
		transform(request, func(leaf any) any {
			quoted += fmt.Sprintf(" %v %s %s", leaf, must(json.Marshal(leaf)), url.QueryEscape(fmt.Sprint(leaf)))
			return leaf
		})
		diags.AddError(writeFailed, "The server refused "+quoted)
	}
}

func (r thing) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	if r.server.object == nil {
		resp.State.RemoveResource(ctx)
		return
	}
	r.store(reading{ctx: ctx, diags: &resp.Diagnostics, state: answerAll(r.fields, r.server.object), before: decode(req.State.Raw).(object)}, &resp.State)
}

func (r thing) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {
	r.server.object = nil
}

// A reading is one object of an answer, on its way into state.
type reading struct {
	ctx     context.Context
	diags   *diag.Diagnostics
	state   object
	before  object // the same object in the plan or the prior state, if it is there
	written bool   // the call is Create or Update
	at      path.Path
	naming  naming
}

func (r reading) path(id string) path.Path { return r.at.AtName(r.naming.of(id)) }

func (r thing) store(answer reading, state *tfsdk.State) {
	answer.naming = r.naming
	answer.storeAll(r.fields)
	state.Raw = encode(r.stateType, answer.state)
}

// storeAll runs the fields that need code of the author's.
func (r reading) storeAll(fields []field) {
	for _, f := range fields {
		if f, ok := f.(interface{ stores(reading) }); ok {
			f.stores(r)
		}
	}
}

func (f *nest) stores(r reading) {
	for _, e := range f.elements(r.state[f.id]) {
		inner, index := r, 0
		inner.before, index = f.find(r.before[f.id], e.key)
		inner.state, inner.at = e.object, f.pathTo(r.path(f.id), e.key, index)
		inner.storeAll(f.fields)
	}
}

// pathTo leads to an element. No write-only attribute is in a set, so none leads there.
func (f *nest) pathTo(nest path.Path, key any, index int) path.Path {
	switch f.Layout {
	case single:
		return nest
	case mapped:
		return nest.AtMapKey(key.(string))
	}
	return nest.AtListIndex(index)
}

// requestOf turns a plan into a request, with each write-only value that has changed.
func requestOf[R writeonly.Request](ctx context.Context, req R, fields []field, n naming, plan object, at path.Path, diags *diag.Diagnostics) object {
	for _, a := range attributesOf(fields, n) {
		switch p := at.AtName(n.of(a.id)); {
		case a.nest != nil:
			for i, e := range a.nest.elements(plan[a.id]) {
				requestOf(ctx, req, a.nest.fields, n, e.object, a.nest.pathTo(p, e.key, i), diags)
			}
		case a.writeOnly:
			secret, more := writeonly.Get[attr.Value](ctx, req, p)
			if diags.Append(more...); secret.Changed() {
				plan[a.id] = fromAttr(secret.Reveal())
			}
		case a.generated && plan[a.id] == unknown:
			plan[a.id] = generate
		case a.helper, a.mode == computed, plan[a.id] == unknown:
			delete(plan, a.id)
		}
	}
	return plan
}

func fromAttr(v attr.Value) any { return decode(must(v.ToTerraformValue(context.Background()))) }

func decodeWire(t tftypes.Type, v *tfprotov6.DynamicValue) object {
	if v == nil {
		return nil
	}
	o, _ := decode(must(v.Unmarshal(t))).(object)
	return o
}
