package ephemeral_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	expiry "github.com/providerkit/providerkit/ephemeral"
	"github.com/providerkit/providerkit/providertest"
)

// jumping shows a provider what a jump of the clock does: the CLI's timer for the
// first Renew fires at a time that is far later than was asked for.
type jumping struct {
	tfprotov6.ProviderServer
	jump func()
}

func (j jumping) RenewEphemeralResource(ctx context.Context, req *tfprotov6.RenewEphemeralResourceRequest) (*tfprotov6.RenewEphemeralResourceResponse, error) {
	j.jump()
	return j.ProviderServer.RenewEphemeralResource(ctx, req)
}

func TestForwardJumpOfTheClockDoesNotEndRenewal(t *testing.T) {
	const ttl, jump, afterwards = time.Hour, 24 * time.Hour, 5 * time.Hour
	for name, c := range map[string]struct {
		maxTTL      time.Duration
		failures    int32
		least, most int32 // calls of Renew
	}{
		"one 503":                    {0, 1, 10, 12},
		"a jump past the maximum":    {10 * time.Hour, 0, 9, 11},
		"a server that stays down":   {0, 1000, 10, 100},
		"a maximum that comes later": {2 * time.Hour, 0, 2, 2},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var calls atomic.Int32
				keeper := new(expiry.Keeper)
				open := acquiring(func(context.Context) (expiry.Lease, error) {
					return expiry.Lease{TTL: ttl, MaxTTL: c.maxTTL, Renew: func(context.Context) (time.Duration, error) {
						if calls.Add(1) <= c.failures {
							return 0, errUnavailable
						}
						return ttl, nil
					}}, nil
				})
				server := jumping{serve(func() ephemeral.EphemeralResource { return kitToken{keeper, open} }), sync.OnceFunc(func() { time.Sleep(jump) })}
				run := providertest.Simulate(t, providertest.Terraform, server, "")
				block := run.Open("kit_token", "")
				time.Sleep(jump + afterwards + ttl/2)
				block.Close()
				if n := calls.Load(); n < c.least || n > c.most {
					t.Errorf("%d renewals, want %d to %d", n, c.least, c.most)
				}
				if c.failures > 1 || c.maxTTL == 2*time.Hour {
					run.ExpectWarning(t, "Credential Expired")
				} else {
					run.ExpectNoWarning(t)
				}
			})
		})
	}
}
