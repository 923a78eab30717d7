package providertest_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	expiry "github.com/providerkit/providerkit/ephemeral"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/providertest"
)

// This test is the one to copy. It is not an Example, because virtual time needs
// a testing.T.
func TestEightHourLease(t *testing.T) {
	for _, core := range []providertest.Core{providertest.Terraform, providertest.OpenTofu} {
		synctest.Test(t, func(t *testing.T) {
			api, keeper := new(leaseAPI), new(expiry.Keeper)
			run := providertest.Simulate(t, core, providerserver.NewProtocol6(newLeaseProvider(api, keeper))(), "")

			block := run.Open("kit_lease", `{"ttl": "1h"}`)
			time.Sleep(8 * time.Hour)
			if !api.alive() {
				t.Error("the lease lapsed")
			}
			block.Close()
			run.ExpectNoWarning(t)

			run.Open("kit_lease", `{"ttl": "1h"}`)
			run.Fail() // Close is skipped, so only main can revoke.
			if err := keeper.Shutdown(); err != nil || api.alive() {
				t.Errorf("the lease was left alive: %v", err)
			}
		})
	}
}

// leaseAPI is a server, in memory, that has one lease at a time.
type leaseAPI struct {
	mu  sync.Mutex
	end time.Time
}

func (a *leaseAPI) extend(ttl time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.end = time.Now().Add(ttl)
}

func (a *leaseAPI) alive() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return time.Now().Before(a.end)
}

func newLeaseProvider(api *leaseAPI, keeper *expiry.Keeper) provider.Provider {
	return fake.Provider{Ephemeral: []func() ephemeral.EphemeralResource{
		func() ephemeral.EphemeralResource { return leaseResource{keeper, api} },
	}}
}

type leaseResource struct {
	*expiry.Keeper
	api *leaseAPI
}

func (leaseResource) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = "kit_lease"
}

func (leaseResource) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{"ttl": schema.StringAttribute{Required: true}}
}

func (r leaseResource) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	var text string
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("ttl"), &text)...)
	r.Acquire(ctx, resp, "kit_lease", func(context.Context) (expiry.Lease, error) {
		ttl, err := time.ParseDuration(text)
		r.api.extend(ttl)
		return expiry.Lease{
			TTL:    ttl,
			Renew:  func(context.Context) (time.Duration, error) { r.api.extend(ttl); return ttl, nil },
			Revoke: func(context.Context) error { r.api.extend(0); return nil },
		}, err
	})
}
