package ephemeral_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	expiry "github.com/providerkit/providerkit/ephemeral"
	"github.com/providerkit/providerkit/providertest"
)

// A scenario is drawn from a seed. The library's own jitter is not: the
// properties hold for all of it.
type scenario struct {
	random       *rand.Rand
	core         providertest.Core
	rotated      bool
	ttl, latency time.Duration
}

// forScenarios draws TTLs from 1 s to 24 h, evenly on a log scale, and latencies
// up to a twentieth of the TTL or 4 s.
func forScenarios(t *testing.T, count uint64, test func(*testing.T, scenario)) {
	for seed := range count {
		c := scenario{random: rand.New(rand.NewPCG(seed, 6)), core: providertest.Terraform, rotated: seed%4 >= 2}
		if seed%2 == 1 {
			c.core = providertest.OpenTofu
		}
		c.ttl = time.Duration(math.Pow(86400, c.random.Float64())) * time.Second
		if seed < 4 {
			c.ttl = 24 * time.Hour
		}
		c.latency = c.upTo(min(c.ttl/20, 4*time.Second))
		t.Run(fmt.Sprintf("seed %d ttl %s", seed, c.ttl), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, c) })
		})
	}
}

func (c scenario) upTo(d time.Duration) time.Duration {
	return time.Duration(c.random.Int64N(int64(d)))
}

// hold keeps a block open for some TTLs, and checks its token all along.
func (c scenario) hold(t *testing.T, s *issuer, ttls int) {
	keeper, issue := new(expiry.Keeper), s.renewable
	if c.rotated {
		issue = s.rotating
	}
	run := simulate(t, c.core, keeper, issue)
	block := run.Open("kit_token", "")
	token := block.Text("token")
	for i := range ttls * 20 {
		time.Sleep(c.ttl / 20)
		if !s.accepts(keeper.Current(token)) {
			t.Fatalf("the lease had lapsed after %.2f TTLs", float64(i+1)/20)
		}
	}
	block.Close()
	run.ExpectNoWarning(t, "Credential Expired")
}

func TestNoLeaseLapsesInAnOutageShorterThanAFifthOfItsTTL(t *testing.T) {
	t.Parallel()
	var met int
	forScenarios(t, 400, func(t *testing.T, c scenario) {
		// Each outage is as long as may be, and the next comes a TTL or so later.
		// In one, a request is refused, or hangs until it is given up, or either.
		type outage struct{ from, to time.Time }
		var outages []outage
		for at := time.Now().Add(c.ttl/3 + c.upTo(c.ttl/4)); len(outages) < 5; at = at.Add(c.ttl/2 + c.upTo(c.ttl)) {
			outages = append(outages, outage{at, at.Add(c.ttl/5 - 1)})
			at = at.Add(c.ttl / 5)
		}
		hangs := c.random.IntN(3)
		s := &issuer{ttl: c.ttl, latency: c.latency}
		s.fault = func(ctx context.Context, action string) error {
			for _, o := range outages {
				if at := time.Now(); action == "revoke" || at.Before(o.from) || at.After(o.to) {
					continue
				}
				s.mu.Lock()
				met++
				hang := c.random.IntN(2) < hangs
				s.mu.Unlock()
				if hang {
					<-ctx.Done()
				}
				return errUnavailable
			}
			return nil
		}
		c.hold(t, s, 5)
		expectEqual(t, "late renewals", s.lapses, 0)
	})
	if met < 400 {
		t.Errorf("only %d requests met an outage", met)
	}
}

func TestHealthyLeaseTakesAtMostTwoRenewalsPerTTL(t *testing.T) {
	t.Parallel()
	forScenarios(t, 200, func(t *testing.T, c scenario) {
		s := &issuer{ttl: c.ttl, latency: c.latency}
		c.hold(t, s, 10)
		if n := s.count("renew") + s.count("issue") - 1; n > 20 {
			t.Errorf("%d renewals in ten TTLs", n)
		}
		s.expectClean(t)
	})
}

// synctest fails a test that leaves a goroutine behind.
func TestTenThousandLeasesLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	const leases = 10_000
	synctest.Test(t, func(t *testing.T) {
		s, keeper := &issuer{ttl: time.Hour, latency: time.Second}, new(expiry.Keeper)
		var opened int
		run := simulate(t, providertest.OpenTofu, keeper, func(ctx context.Context) (expiry.Lease, error) {
			s.mu.Lock()
			opened++
			issue := []issueFunc{s.fixed, s.renewable, s.rotating}[opened%3]
			s.mu.Unlock()
			return issue(ctx)
		})

		blocks := make([]*providertest.EphemeralBlock, leases)
		var working sync.WaitGroup
		for i := range blocks {
			working.Go(func() { blocks[i] = run.Open("kit_token", "") })
		}
		working.Wait()
		time.Sleep(40 * time.Minute)
		expectEqual(t, "entries while open", expiry.Entries(keeper), leases)

		for _, block := range blocks[:leases/2] {
			working.Go(block.Close)
		}
		working.Wait()
		run.Fail()
		expectEqual(t, "Shutdown took", timed(func() { expectEqual(t, "Shutdown", keeper.Shutdown(), nil) }), s.latency)
		expectEqual(t, "entries left", expiry.Entries(keeper), 0)
		expectEqual(t, "renewals", s.count("renew"), 3334)
		run.ExpectNoWarning(t)
		s.expectClean(t)
	})
}
