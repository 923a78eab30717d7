package ephemeral_test

import (
	"context"
	"crypto/rand"
	"log"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	expiry "github.com/providerkit/providerkit/ephemeral"
)

// A whole provider, with one ephemeral resource whose token is renewed while it
// is in use and revoked however the run ends. This function is its main.
func Example() {
	keeper := new(expiry.Keeper)
	newProvider := func() provider.Provider { return &cloudProvider{keeper: keeper, client: new(cloudClient)} }

	err := keeper.Run(context.Background(), func(ctx context.Context) error {
		return providerserver.Serve(ctx, newProvider, providerserver.ServeOpts{Address: "example.com/acme/cloud"})
	})
	if err != nil {
		log.Fatal(err)
	}
}

type tokenResource struct {
	*expiry.Keeper // supplies Renew and Close
	client         *cloudClient
}

type tokenModel struct {
	Token     types.String `tfsdk:"token"`
	ExpiresAt types.String `tfsdk:"expires_at"`
}

func (r *tokenResource) Open(ctx context.Context, _ ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	var model tokenModel
	model.ExpiresAt = r.Acquire(ctx, resp, "cloud_token", func(ctx context.Context) (expiry.Lease, error) {
		token, ttl, err := r.client.Issue(ctx)
		if err != nil {
			return expiry.Lease{}, err
		}
		model.Token = types.StringValue(token)
		return expiry.Lease{
			Token:  token,
			TTL:    ttl,
			Renew:  func(ctx context.Context) (time.Duration, error) { return r.client.Extend(ctx, token) },
			Revoke: func(ctx context.Context) error { return r.client.Revoke(ctx, token) },
		}, nil
	})
	resp.Diagnostics.Append(resp.Result.Set(ctx, model)...)
}

func (*tokenResource) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = "cloud_token"
}

func (*tokenResource) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"token":      schema.StringAttribute{Computed: true, Sensitive: true},
		"expires_at": schema.StringAttribute{Computed: true},
	}
}

type cloudProvider struct {
	keeper *expiry.Keeper
	client *cloudClient
}

func (p *cloudProvider) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{
		func() ephemeral.EphemeralResource { return &tokenResource{Keeper: p.keeper, client: p.client} },
	}
}

func (*cloudProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "cloud"
}

func (*cloudProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (*cloudProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (*cloudProvider) Resources(context.Context) []func() resource.Resource { return nil }

func (*cloudProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

// cloudClient stands in for your API's SDK.
type cloudClient struct{ expiries sync.Map }

func (c *cloudClient) Issue(ctx context.Context) (token string, ttl time.Duration, err error) {
	token = rand.Text()
	ttl, err = c.Extend(ctx, token)
	return token, ttl, err
}

func (c *cloudClient) Extend(ctx context.Context, token string) (time.Duration, error) {
	c.expiries.Store(token, time.Now().Add(time.Hour))
	return time.Hour, ctx.Err()
}

func (c *cloudClient) Revoke(ctx context.Context, token string) error {
	c.expiries.Delete(token)
	return ctx.Err()
}

func (c *cloudClient) Accepts(token string) bool {
	end, ok := c.expiries.Load(token)
	return ok && time.Now().Before(end.(time.Time))
}
