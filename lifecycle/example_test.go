package lifecycle_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/lifecycle"
	"github.com/providerkit/providerkit/statemachine"
)

// A Queue is the API's object, and a Client stands in for its SDK. This API accepts any
// queue, and only then finds that it has no room.
type (
	Queue  struct{ ID, Name, Status, Message string }
	Client struct{ queues map[string]*Queue }
)

func (c *Client) CreateQueue(_ context.Context, name string) (*Queue, error) {
	c.queues["q-17"] = &Queue{ID: "q-17", Name: name, Status: "failed", Message: "the region is full"}
	return &Queue{ID: "q-17", Name: name, Status: "creating"}, nil
}

func (c *Client) GetQueue(_ context.Context, id string) (*Queue, error) {
	if c.queues[id] == nil {
		return nil, statemachine.ErrNotFound
	}
	return c.queues[id], nil
}

func (c *Client) DeleteQueue(_ context.Context, id string) error {
	delete(c.queues, id)
	return nil
}

type queueModel struct {
	ID   types.String `tfsdk:"id"`
	Name types.String `tfsdk:"name"`
}

var queues = lifecycle.Resource[*Client, queueModel, *Queue]{
	Name: "queue",
	Schema: func(context.Context) schema.Schema {
		return schema.Schema{Attributes: map[string]schema.Attribute{
			"id":   schema.StringAttribute{Computed: true},
			"name": schema.StringAttribute{Required: true},
		}}
	},
	IDs:       []string{"{id}"},
	Immutable: true,
	Create: func(ctx context.Context, c *Client, change lifecycle.Change[queueModel]) (*Queue, error) {
		return c.CreateQueue(ctx, change.Want.Name.ValueString())
	},
	Get: func(ctx context.Context, c *Client, m queueModel) (*Queue, error) {
		return c.GetQueue(ctx, m.ID.ValueString())
	},
	Delete: func(ctx context.Context, c *Client, m queueModel) error {
		return c.DeleteQueue(ctx, m.ID.ValueString())
	},
	Store: func(_ context.Context, q *Queue, m *queueModel) diag.Diagnostics {
		m.ID, m.Name = types.StringValue(q.ID), types.StringValue(q.Name)
		return nil
	},
	Machine: statemachine.Machine[*Queue, string]{
		Status: func(q *Queue) string { return q.Status },
		Stable: []string{"ready"},
		Failed: []string{"failed"},
	},
}

// A create that fails after the API accepted it leaves its object in state, where the CLI
// taints it. In a provider, the framework makes the calls that this function does.
func Example() {
	ctx := context.Background()
	r := queues.New().(resource.ResourceWithConfigure)
	r.Configure(ctx, resource.ConfigureRequest{ProviderData: &Client{map[string]*Queue{}}}, new(resource.ConfigureResponse))

	var served resource.SchemaResponse
	r.Schema(ctx, resource.SchemaRequest{}, &served)
	plan := tfsdk.Plan{Schema: served.Schema}
	plan.Set(ctx, queueModel{ID: types.StringUnknown(), Name: types.StringValue("orders")})

	resp := resource.CreateResponse{State: tfsdk.State{Schema: served.Schema}}
	r.Create(ctx, resource.CreateRequest{Plan: plan, Config: tfsdk.Config(plan)}, &resp)

	var stored queueModel
	resp.State.Get(ctx, &stored)
	fmt.Println("error:", resp.Diagnostics[0].Summary())
	fmt.Println("in state:", stored.ID, stored.Name)
	// Output:
	// error: Object Failed
	// in state: "q-17" "orders"
}
