package ephemeral_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	expiry "github.com/providerkit/providerkit/ephemeral"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/providertest"
)

// secret begins every token of an issuer.
const secret = "s3cr3t-Zq7w-"

var errUnavailable = errors.New("503 Service Unavailable")

// An issuer is a token server in memory. It acts half way through a request.
type issuer struct {
	ttl, max time.Duration // max is zero for no limit
	latency  time.Duration
	fault    func(ctx context.Context, action string) error // optional

	mu     sync.Mutex
	tokens []*issuedToken
	calls  map[string]int
	lapses int // renewals that came too late
}

type issuedToken struct {
	value      string
	start, end time.Time
	revoked    int
}

func (s *issuer) request(ctx context.Context, action string, act func() error) error {
	s.mu.Lock()
	if s.calls == nil {
		s.calls = map[string]int{}
	}
	s.calls[action]++
	latency, fault := s.latency, s.fault
	s.mu.Unlock()

	if err := pause(ctx, latency/2); err != nil {
		return err
	}
	if fault != nil {
		if err := fault(ctx, action); err != nil {
			return err
		}
	}
	s.mu.Lock()
	err := act()
	s.mu.Unlock()
	return errors.Join(err, pause(ctx, latency/2))
}

// setFault replaces the fault of an issuer that is in use.
func (s *issuer) setFault(fault func(context.Context, string) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// fixed issues a token that cannot be renewed.
func (s *issuer) fixed(ctx context.Context) (expiry.Lease, error) {
	var t *issuedToken
	err := s.request(ctx, "issue", func() error {
		t = &issuedToken{value: fmt.Sprintf("%s%d.", secret, len(s.tokens)), start: time.Now(), end: time.Now().Add(s.ttl)}
		s.tokens = append(s.tokens, t)
		return nil
	})
	if err != nil {
		return expiry.Lease{}, err
	}
	return expiry.Lease{Token: t.value, TTL: s.ttl, Revoke: func(ctx context.Context) error {
		return s.request(ctx, "revoke", func() error { t.revoked++; return nil })
	}}, nil
}

// renewable issues a token and does not tell its maximum.
func (s *issuer) renewable(ctx context.Context) (expiry.Lease, error) {
	lease, err := s.fixed(ctx)
	lease.Renew = func(ctx context.Context) (ttl time.Duration, err error) {
		err = s.request(ctx, "renew", func() error {
			t := s.token(lease.Token)
			if !s.alive(t) {
				s.lapses++
				return expiry.Permanent(errors.New("403 no such token"))
			}
			if ttl = s.ttl; s.max != 0 {
				ttl = min(ttl, time.Until(t.start.Add(s.max)).Round(time.Second))
			}
			t.end = time.Now().Add(ttl)
			return nil
		})
		return ttl, err
	}
	return lease, err
}

func (s *issuer) rotating(ctx context.Context) (expiry.Lease, error) {
	lease, err := s.fixed(ctx)
	lease.Rotate = s.fixed
	return lease, err
}

func (s *issuer) token(value string) *issuedToken {
	var index int
	if _, err := fmt.Sscanf(value, secret+"%d.", &index); err != nil || index >= len(s.tokens) {
		return nil
	}
	return s.tokens[index]
}

func (s *issuer) alive(t *issuedToken) bool {
	return t != nil && t.revoked == 0 && (s.ttl == 0 || time.Now().Before(t.end))
}

func (s *issuer) accepts(value string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.alive(s.token(value))
}

func (s *issuer) count(action string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[action]
}

// expectClean checks that no token is alive, and that none was revoked twice.
func (s *issuer) expectClean(t testing.TB) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.tokens) == 0 {
		t.Error("no token was issued")
	}
	for i, token := range s.tokens {
		if s.alive(token) || token.revoked > 1 {
			t.Errorf("token %d: alive %t, revoked %d times", i, s.alive(token), token.revoked)
		}
	}
}

// failing is a fault that answers one action with err.
func failing(action string, err error) func(context.Context, string) error {
	return func(_ context.Context, a string) error {
		if a == action {
			return err
		}
		return nil
	}
}

type issueFunc = func(context.Context) (expiry.Lease, error)

// with changes the lease that issue returns.
func with(issue issueFunc, change func(*expiry.Lease)) issueFunc {
	return func(ctx context.Context) (expiry.Lease, error) {
		lease, err := issue(ctx)
		change(&lease)
		return lease, err
	}
}

// kitToken is an ephemeral resource whose Open is a function.
type kitToken struct {
	*expiry.Keeper
	open func(context.Context, *expiry.Keeper, *ephemeral.OpenResponse)
}

func (kitToken) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = "kit_token"
}

func (kitToken) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema = schema.Schema{Attributes: map[string]schema.Attribute{
		"token":        schema.StringAttribute{Computed: true, Sensitive: true},
		"expires_at":   schema.StringAttribute{Computed: true},
		"min_lifetime": schema.StringAttribute{Optional: true},
		"token_file":   schema.StringAttribute{Optional: true},
		"admin": schema.SingleNestedAttribute{Optional: true, Attributes: map[string]schema.Attribute{
			"password": schema.StringAttribute{Optional: true, Sensitive: true},
		}},
	}}
}

func (r kitToken) Open(ctx context.Context, _ ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	r.open(ctx, r.Keeper, resp)
}

func acquiring(issue issueFunc) func(context.Context, *expiry.Keeper, *ephemeral.OpenResponse) {
	return func(ctx context.Context, keeper *expiry.Keeper, resp *ephemeral.OpenResponse) {
		var token string
		expiresAt := keeper.Acquire(ctx, resp, "kit_token", with(issue, func(l *expiry.Lease) { token = l.Token }))
		if !resp.Diagnostics.HasError() {
			resp.Diagnostics.Append(resp.Result.SetAttribute(ctx, path.Root("token"), token)...)
			resp.Diagnostics.Append(resp.Result.SetAttribute(ctx, path.Root("expires_at"), expiresAt)...)
		}
	}
}

func serve(factory func() ephemeral.EphemeralResource) tfprotov6.ProviderServer {
	return providerserver.NewProtocol6(fake.Provider{Ephemeral: []func() ephemeral.EphemeralResource{factory}})()
}

// A world is a keeper in a simulated run, in virtual time.
type world struct {
	*providertest.Simulation
	keeper   *expiry.Keeper
	recorder *providertest.Recorder
	onOpen   func(context.Context, *expiry.Keeper, *ephemeral.OpenResponse)
}

func (w *world) open(issue issueFunc) *providertest.EphemeralBlock {
	w.onOpen = acquiring(issue)
	return w.Open("kit_token", "")
}

func (w *world) renewCalls(t *testing.T) int { return w.recorder.EphemeralCalls(t, "kit_token").Renew }

// inEachCore runs a test under both simulated cores. Every such test also checks
// that no token leaks, and that the keeper's table ends empty.
func inEachCore(t *testing.T, test func(*testing.T, *world)) {
	t.Helper()
	for _, core := range []providertest.Core{providertest.Terraform, providertest.OpenTofu} {
		t.Run(string(core), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := &world{keeper: new(expiry.Keeper)}
				w.recorder = providertest.NewRecorder(serve(func() ephemeral.EphemeralResource { return kitToken{w.keeper, w.onOpen} }))
				w.Simulation = providertest.Simulate(t, core, w.recorder, "")
				test(t, w)
				w.recorder.ExpectNoLeak(t, secret)
				if n := expiry.Entries(w.keeper); n != 0 {
					t.Errorf("%d entries are left in the table", n)
				}
			})
		})
	}
}

func expectText(t testing.TB, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("want %q in the error: %v", text, err)
		}
	}
	if strings.Contains(fmt.Sprintf("%v %+v %#v", err, err, err), secret) {
		t.Errorf("the error holds a token: %v", err)
	}
}

func expectEqual[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

// simulate starts a run with no recorder, for tests that make many calls.
func simulate(t testing.TB, core providertest.Core, keeper *expiry.Keeper, issue issueFunc) *providertest.Simulation {
	t.Helper()
	return providertest.Simulate(t, core, serve(func() ephemeral.EphemeralResource { return kitToken{keeper, acquiring(issue)} }), "")
}
