package faulty

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math/big"
	"net/http"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// A thing is a correct resource with an id and a name, unless a hook spoils it.
type thing struct {
	*client
	name       string
	attributes map[string]schema.Attribute
	blocks     map[string]schema.Block

	// offline has no remote object, savesLate saves no state until Create's last
	// request, and missesGone fails when its object is gone.
	offline, savesLate, missesGone bool
	// resends ends Create with a write of the plan, in place of a read.
	resends bool
	// waits has Create wait until its object is found.
	waits bool
	// writeOnly is an attribute that Create sends from the configuration, and Update does not.
	writeOnly string
	// refuses is an attribute for which Update fails.
	refuses string

	validate func(context.Context, tfsdk.Config, *diag.Diagnostics)
	// send changes a request. prior is nil on create.
	send func(ctx context.Context, request, prior Object)
	// created runs at the end of a Create that succeeded.
	created func(context.Context, resource.CreateRequest, *resource.CreateResponse)
	// read changes the answer that Read stores.
	read func(answer, prior Object)
	// shape changes each answer that is stored, also in Update. known is the plan or the prior state.
	shape func(answer, known Object, applying bool)
	// update changes an Update's request.
	update func(context.Context, resource.UpdateRequest, Object)
}

func (t thing) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "faulty_" + t.name
}

func (t thing) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{Blocks: t.blocks, Attributes: map[string]schema.Attribute{
		"id":   schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"name": schema.StringAttribute{Required: true},
	}}
	maps.Copy(resp.Schema.Attributes, t.attributes)
}

func (t thing) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if t.validate != nil {
		t.validate(ctx, req.Config, &resp.Diagnostics)
	}
}

func (t thing) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	if t.offline {
		resp.Diagnostics.AddError("Cannot Import", "There is nothing to import.")
		return
	}
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

func (t thing) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	request := object(req.Plan.Raw)
	if t.offline {
		request["id"] = "local"
		store(ctx, request, &resp.State, &resp.Diagnostics)
		return
	}
	if value := object(req.Config.Raw)[t.writeOnly]; value != nil {
		request[t.writeOnly] = value
	}
	if t.send != nil {
		t.send(ctx, request, nil)
	}
	answer, err := t.call(ctx, http.MethodPost, "", request)
	if failed(err, &resp.Diagnostics) {
		return
	}
	if !t.savesLate {
		store(ctx, t.shaped(answer, req.Plan.Raw, true), &resp.State, &resp.Diagnostics)
	}
	method, body := http.MethodGet, Object(nil)
	if t.resends {
		method, body = http.MethodPut, object(req.Plan.Raw)
	}
	id := idOf(answer)
	for answer, err = t.call(ctx, method, id, body); t.waits && errors.Is(err, errNotFound); answer, err = t.call(ctx, method, id, body) {
		time.Sleep(100 * time.Millisecond)
	}
	if failed(err, &resp.Diagnostics) {
		return
	}
	store(ctx, t.shaped(answer, req.Plan.Raw, true), &resp.State, &resp.Diagnostics)
	if t.created != nil {
		t.created(ctx, req, resp)
	}
}

func (t thing) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	if t.offline {
		return
	}
	prior := object(req.State.Raw)
	answer, err := t.call(ctx, http.MethodGet, idOf(prior), nil)
	if errors.Is(err, errNotFound) && !t.missesGone {
		resp.State.RemoveResource(ctx)
		return
	}
	if failed(err, &resp.Diagnostics) {
		return
	}
	if t.read != nil {
		t.read(answer, prior)
	}
	store(ctx, t.shaped(answer, req.State.Raw, false), &resp.State, &resp.Diagnostics)
}

func (t thing) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	request, prior := object(req.Plan.Raw), object(req.State.Raw)
	if t.update != nil {
		t.update(ctx, req, request)
	}
	if t.send != nil {
		t.send(ctx, request, prior)
	}
	if t.refuses != "" && prior[t.refuses] != request[t.refuses] {
		resp.Diagnostics.AddError("Cannot Update", "The state lacks something.")
		return
	}
	if !t.offline {
		if _, err := t.call(ctx, http.MethodPut, idOf(prior), request); failed(err, &resp.Diagnostics) {
			return
		}
	}
	if resp.State.Raw = req.Plan.Raw; t.shape != nil {
		store(ctx, t.shaped(request, req.Plan.Raw, true), &resp.State, &resp.Diagnostics)
	}
}

func (t thing) shaped(answer Object, known tftypes.Value, applying bool) Object {
	if answer = maps.Clone(answer); t.shape != nil {
		t.shape(answer, object(known), applying)
	}
	return answer
}

func (t thing) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	prior := object(req.State.Raw)
	if t.offline || prior["skip_destroy"] == true {
		return
	}
	if _, err := t.call(ctx, http.MethodDelete, idOf(prior), nil); !errors.Is(err, errNotFound) {
		failed(err, &resp.Diagnostics)
	}
}

func failed(err error, diags *diag.Diagnostics) bool {
	if err != nil {
		diags.AddError("Request Failed", err.Error())
	}
	return err != nil
}

func idOf(o Object) string {
	id, _ := o["id"].(string)
	return id
}

func store(ctx context.Context, answer Object, state *tfsdk.State, diags *diag.Diagnostics) {
	text, _ := json.Marshal(answer) // only plain values
	value, err := tfprotov6.DynamicValue{JSON: text}.Unmarshal(state.Schema.Type().TerraformType(ctx))
	if !failed(err, diags) {
		state.Raw = value
	}
}

func object(v tftypes.Value) Object {
	o, _ := plain(v).(Object)
	return o
}

// plain returns a value as JSON would decode it, and nil for an unknown one.
func plain(v tftypes.Value) any {
	var (
		text     string
		flag     bool
		number   big.Float
		elements []tftypes.Value
		fields   map[string]tftypes.Value
	)
	switch {
	case v.IsNull() || !v.IsKnown():
	case v.As(&text) == nil:
		return text
	case v.As(&flag) == nil:
		return flag
	case v.As(&number) == nil:
		return json.Number(number.Text('f', -1))
	case v.As(&elements) == nil:
		list := []any{}
		for _, element := range elements {
			list = append(list, plain(element))
		}
		return list
	case v.As(&fields) == nil:
		o := Object{}
		for name, field := range fields {
			if value := plain(field); value != nil {
				o[name] = value
			}
		}
		return o
	}
	return nil
}
