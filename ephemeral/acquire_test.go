package ephemeral_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"

	expiry "github.com/providerkit/providerkit/ephemeral"
	"github.com/providerkit/providerkit/providertest"
)

const authorsMistake = "Invalid Provider Implementation"

func TestOpenTellsTheLifetimeWithinReach(t *testing.T) {
	s := &issuer{ttl: time.Hour, latency: 4 * time.Second}
	for name, c := range map[string]struct {
		issue     issueFunc
		max, min  time.Duration
		expiresAt string
		warning   string
	}{
		"fixed":                    {s.fixed, 0, time.Hour, "2000-01-01T01:00:00Z", ""},
		"fixed and too short":      {s.fixed, 9 * time.Hour, 2 * time.Hour, "2000-01-01T01:00:00Z", "It lasts 1h and cannot be renewed"},
		"renewable":                {s.renewable, 8 * time.Hour, 8 * time.Hour, "2000-01-01T08:00:00Z", ""},
		"renewable and too short":  {s.renewable, 8 * time.Hour, 9 * time.Hour, "2000-01-01T08:00:00Z", "maximum lifetime of 8h"},
		"granted over the maximum": {s.renewable, time.Minute, 2 * time.Hour, "2000-01-01T01:00:00Z", "maximum lifetime of 1h"},
		"no known maximum":         {s.renewable, 0, 99 * time.Hour, "9999-12-31T23:59:59Z", ""},
		"no expiry":                {new(issuer).renewable, 0, 99 * time.Hour, "9999-12-31T23:59:59Z", ""},
		"rotated":                  {s.rotating, 0, 99 * time.Hour, "2000-01-01T01:00:00Z", ""},
	} {
		t.Run(name, func(t *testing.T) {
			inEachCore(t, func(t *testing.T, w *world) {
				block := w.open(with(c.issue, func(l *expiry.Lease) { l.MaxTTL, l.MinLifetime = c.max, c.min }))
				defer block.Close()
				expectEqual(t, "expires_at", block.Text("expires_at"), c.expiresAt)
				if c.warning == "" {
					w.ExpectNoWarning(t)
				} else {
					w.ExpectWarning(t, "Credential Lifetime Too Short", "ephemeral.kit_token", c.expiresAt, "minimum lifetime of", c.warning, "depends_on")
				}
			})
		})
	}
}

func TestFailedOpenRevokesWhatItAcquired(t *testing.T) {
	type attempt struct {
		expiry.Lease
		err  error
		resp *ephemeral.OpenResponse
	}
	for want, spoil := range map[string]func(*attempt){
		"lookup of (redacted) failed": func(a *attempt) { a.err = fmt.Errorf("lookup of %s failed", a.Token) },
		"The Author's Own":            func(a *attempt) { a.resp.Diagnostics.AddError("The Author's Own", "") },
		"expired when it arrived":     func(a *attempt) { a.TTL = -time.Second },
		"both Renew and Rotate":       func(a *attempt) { a.Rotate = new(issuer).fixed },
		"but no Token":                func(a *attempt) { a.Token, a.File = "", "x" },
	} {
		t.Run(want, func(t *testing.T) {
			inEachCore(t, func(t *testing.T, w *world) {
				s := &issuer{ttl: time.Hour}
				w.onOpen = func(ctx context.Context, keeper *expiry.Keeper, resp *ephemeral.OpenResponse) {
					expiresAt := keeper.Acquire(ctx, resp, "kit_token", func(ctx context.Context) (expiry.Lease, error) {
						lease, _ := s.renewable(ctx)
						lease.SkipRevoke = true
						a := attempt{Lease: lease, resp: resp}
						spoil(&a)
						return a.Lease, a.err
					})
					expectEqual(t, "expires_at is null", expiresAt.IsNull(), true)
				}
				w.Open("kit_token", "")
				w.ExpectError(t, want)
				s.expectClean(t)
			})
		})
	}
}

func TestOpenThatFailsAfterAcquireIsRevokedAtExit(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s := &issuer{ttl: time.Hour}
		w.onOpen = func(ctx context.Context, keeper *expiry.Keeper, resp *ephemeral.OpenResponse) {
			for range 3 {
				keeper.Acquire(ctx, resp, "kit_token", s.fixed)
			}
		}
		w.Open("kit_token", "")
		w.ExpectError(t, authorsMistake, "calls Acquire twice")
		expectEqual(t, "tokens issued", s.count("issue"), 1)
		expectEqual(t, "Shutdown", w.keeper.Shutdown(), nil)
		s.expectClean(t)
	})
}

func TestInterruptedOpenRevokesTheTokenOnItsWay(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s := &issuer{ttl: time.Hour, latency: time.Second}
		time.AfterFunc(700*time.Millisecond, w.Fail)
		w.open(s.fixed)
		w.ExpectError(t, "shutting down")
		s.expectClean(t)
	})
}

func TestInterruptedOpenGivesUpOnAHungServer(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		time.AfterFunc(time.Minute, w.Fail)
		took := timed(func() { w.open((&issuer{latency: time.Hour}).fixed) })
		expectEqual(t, "Open took", took, time.Minute+time.Second)
		w.ExpectError(t, "Unable to Acquire Credential", "ephemeral.kit_token")
	})
}

func TestOpenMayAcquireNothing(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		w.onOpen = func(context.Context, *expiry.Keeper, *ephemeral.OpenResponse) {}
		w.Open("kit_token", "").Close()
		expectEqual(t, "calls", w.recorder.EphemeralCalls(t, "kit_token"), providertest.EphemeralCalls{Open: 1, Close: 1})
		w.ExpectNoWarning(t)
	})
}

func TestPanicIsReportedWithoutItsValue(t *testing.T) {
	var nowhere *time.Duration
	for what, spoil := range map[string]func(*expiry.Lease){
		"issue function panicked (a value of type string)": func(*expiry.Lease) { panic(secret) },
		"Renew function panicked (runtime error: invalid memory": func(l *expiry.Lease) {
			l.Renew = func(context.Context) (time.Duration, error) { return *nowhere, nil }
		},
		"Rotate function panicked": func(l *expiry.Lease) { l.Rotate = func(context.Context) (expiry.Lease, error) { panic(secret) } },
		"Revoke function panicked": func(l *expiry.Lease) { l.Revoke = func(context.Context) error { panic(errors.New(secret)) } },
	} {
		t.Run(what, func(t *testing.T) {
			inEachCore(t, func(t *testing.T, w *world) {
				block := w.open(with((&issuer{ttl: time.Hour}).fixed, spoil))
				time.Sleep(40 * time.Minute)
				block.Close()
				if strings.HasPrefix(what, "issue") {
					w.ExpectError(t, authorsMistake, what)
				} else {
					w.ExpectWarning(t, authorsMistake, what)
				}
				if w.renewCalls(t) > 1 {
					t.Error("a function that panicked was called again")
				}
			})
		})
	}
}

func TestMisplacedKeeperIsTheProvidersMistake(t *testing.T) {
	open := acquiring((&issuer{ttl: time.Hour}).renewable)
	shared := new(expiry.Keeper)
	for name, c := range map[string]struct {
		resource func() kitToken
		want     string
	}{
		"nil":            {func() kitToken { return kitToken{nil, open} }, "Its Keeper is nil"},
		"one every call": {func() kitToken { return kitToken{new(expiry.Keeper), open} }, "Make one Keeper in main"},
		"only in Open": {func() kitToken {
			return kitToken{nil, func(ctx context.Context, _ *expiry.Keeper, resp *ephemeral.OpenResponse) { open(ctx, shared, resp) }}
		}, "Its Keeper is nil"},
		"record overwritten": {func() kitToken {
			return kitToken{shared, func(ctx context.Context, keeper *expiry.Keeper, resp *ephemeral.OpenResponse) {
				open(ctx, keeper, resp)
				resp.Private.SetKey(ctx, "providerkit.lease", []byte("[]"))
			}}
		}, "overwrote the key"},
		"another response": {func() kitToken {
			return kitToken{shared, func(ctx context.Context, keeper *expiry.Keeper, resp *ephemeral.OpenResponse) {
				var other ephemeral.OpenResponse
				open(ctx, keeper, &other)
				resp.Diagnostics = other.Diagnostics
			}}
		}, "has no private state"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				run := providertest.Simulate(t, providertest.OpenTofu, serve(func() ephemeral.EphemeralResource { return c.resource() }), "")
				block := run.Open("kit_token", "")
				time.Sleep(time.Hour)
				block.Close()
				run.ExpectError(t, authorsMistake, c.want)
			})
		})
	}
}

func TestSecretsPrintAsRedacted(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s := &issuer{ttl: time.Hour}
		defer w.open(s.rotating).Close()
		time.Sleep(2 * time.Hour)
		lease, _ := s.renewable(t.Context())

		synctest.Wait() // fmt reads the keeper without its lock
		var out bytes.Buffer
		for _, value := range []any{lease, &lease, []expiry.Lease{lease}, struct{ L expiry.Lease }{lease}, w.keeper, kitToken{Keeper: w.keeper}} {
			for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d"} {
				fmt.Fprintf(&out, verb, value)
			}
			slog.New(slog.NewTextHandler(&out, nil)).Info("", "value", value)
			slog.New(slog.NewJSONHandler(&out, nil)).Info("", "value", value)
			expectEqual(t, "encoding", json.NewEncoder(&out).Encode(value), nil)
		}
		// fmt calls no method of an unexported field, but does not follow a pointer.
		for _, verb := range []string{"%v", "%+v", "%#v"} {
			fmt.Fprintf(&out, verb, struct{ lease *expiry.Lease }{&lease})
		}
		if strings.Contains(out.String(), secret) {
			t.Errorf("a token was printed:\n%s", &out)
		}
		expectEqual(t, "a lease", fmt.Sprint(lease), "Lease{Token: (redacted), TTL: 1h}")
	})
}
