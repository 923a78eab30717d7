package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/examples/internal/sandbox"
)

type connector struct {
	rules
	endpoint string
}

type model struct {
	ID     types.String `tfsdk:"id"`
	Name   types.String `tfsdk:"name"`
	APIKey *string      `tfsdk:"api_key"`
	Users  []string     `tfsdk:"users"`
}

func (*connector) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "naive_connector"
}

func (c *connector) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":      schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"name":    schema.StringAttribute{Required: true},
		"api_key": schema.StringAttribute{Required: true, Sensitive: true, PlanModifiers: c.apiKey},
		"users":   schema.ListAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: c.users, Validators: []validator.List{listvalidator.SizeAtLeast(1)}},
	}
}

func (c *connector) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.Diagnostics = c.exchange(ctx, http.MethodPost, tfsdk.State(req.Plan), &resp.State)
}

func (c *connector) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	resp.Diagnostics = c.exchange(ctx, http.MethodGet, req.State, &resp.State)
}

func (c *connector) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.Diagnostics = c.exchange(ctx, http.MethodPut, tfsdk.State(req.Plan), &resp.State)
}

func (c *connector) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	resp.Diagnostics = c.exchange(ctx, http.MethodDelete, req.State, &resp.State)
}

func (*connector) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

// exchange sends the object, and stores the answer as it is.
func (c *connector) exchange(ctx context.Context, method string, from tfsdk.State, to *tfsdk.State) diag.Diagnostics {
	var m model
	if diags := from.Get(ctx, &m); diags.HasError() {
		return diags
	}
	request, url := sandbox.Connector{Name: m.Name.ValueString(), APIKey: m.APIKey}, c.endpoint+"/v1/connectors"
	for _, name := range m.Users {
		request.Users = append(request.Users, sandbox.ConnectorUser{Name: name})
	}
	if method != http.MethodPost {
		url += "/" + m.ID.ValueString()
	}
	answer, err := call(ctx, method, url, request)
	switch {
	case err != nil:
		return diag.Diagnostics{diag.NewErrorDiagnostic("Request Failed", err.Error())}
	case answer == nil:
		to.RemoveResource(ctx)
		return nil
	}
	m = model{ID: types.StringValue(answer.ID), Name: types.StringValue(answer.Name), APIKey: answer.APIKey}
	for _, user := range answer.Users {
		m.Users = append(m.Users, user.Name)
	}
	return to.Set(ctx, m)
}

// call returns nil if the object does not exist, or no longer does.
func call(ctx context.Context, method, url string, request sandbox.Connector) (answer *sandbox.Connector, err error) {
	body, _ := json.Marshal(request) // only strings
	req, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	switch resp.StatusCode {
	case http.StatusOK:
		err = json.NewDecoder(resp.Body).Decode(&answer)
	case http.StatusNoContent, http.StatusNotFound:
	default:
		err = fmt.Errorf("%s %s: %s", method, url, resp.Status)
	}
	return answer, err
}
