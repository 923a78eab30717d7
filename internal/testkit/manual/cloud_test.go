package manual_test

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/writeonly"
)

// This file has the rest of the resources that the pages show, and their API.

type rest struct {
	fake.Resource
	client *cloud
}

type (
	queueResource     struct{ rest }
	databaseResource  struct{ rest }
	connectorResource struct{ rest }
	userResource      struct{ rest }
	bundleResource    struct{ rest }
)

type queueModel struct {
	Description types.String `tfsdk:"description"`
	MaxAge      types.Int64  `tfsdk:"max_age"`
	Topics      []string     `tfsdk:"topics"`
	Policy      types.String `tfsdk:"policy"`
}

// cloud keeps a list of the writes that it was sent.
type cloud struct {
	mu     sync.Mutex
	writes []string
}

func (c *cloud) write(what string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.writes = append(c.writes, what)
	return nil
}

// takeWrites returns the writes since the last call, sorted.
func (c *cloud) takeWrites() (writes []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	writes, c.writes = c.writes, nil
	slices.Sort(writes)
	return writes
}

func (c *cloud) PatchQueue(_ context.Context, _ queueModel, mask []string) error {
	return c.write("patch " + strings.Join(mask, ","))
}

func (c *cloud) SetPassword(_ context.Context, password string) error {
	return c.write("password " + password)
}

// PutDatabase overrides every request.
func (c *cloud) PutDatabase(_ context.Context, _, performance string) (struct{ Performance string }, error) {
	return struct{ Performance string }{"high"}, c.write("performance " + performance)
}

func (c *cloud) provider() fake.Provider {
	queue := fake.Resource{Type: "queue", OnRead: func(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
		var m queueModel
		resp.Diagnostics.Append(req.State.Get(ctx, &m)...)
		m.Description = types.StringValue(m.Description.ValueString())
		m.MaxAge, m.Topics, m.Policy = types.Int64Value(60), []string{"a", "z"}, types.StringValue("[1,2]")
		resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	}}
	database := fake.Resource{Type: "database", OnCreate: func(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
		resp.State.Raw = req.Plan.Raw
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("effective_performance"), "high")...)
	}}
	connector := fake.Resource{Type: "connector", OnRead: func(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
		for _, secret := range []path.Path{path.Root("api_key"), path.Root("first_password"), path.Root("users").AtListIndex(0).AtName("password")} {
			resp.Diagnostics.Append(resp.State.SetAttribute(ctx, secret, "****")...)
		}
	}}
	user := fake.Resource{Type: "user", OnCreate: asking[string]("password_wo")}
	bundle := fake.Resource{Type: "bundle", OnCreate: asking[map[string]string]("values_wo")}

	return fake.Provider{Managed: providerkit.Wrap(
		func() resource.Resource { return &queueResource{rest{queue, c}} },
		func() resource.Resource { return &databaseResource{rest{database, c}} },
		func() resource.Resource { return &connectorResource{rest{connector, c}} },
		func() resource.Resource { return &userResource{rest{user, c}} },
		func() resource.Resource { return &bundleResource{rest{bundle, c}} },
	)}
}

// asking returns a Create that asks for a write-only value, and stores its plan.
func asking[T any](name string) func(context.Context, resource.CreateRequest, *resource.CreateResponse) {
	return func(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
		_, resp.Diagnostics = writeonly.Get[T](ctx, req, path.Root(name))
		resp.State.Raw = req.Plan.Raw
	}
}
