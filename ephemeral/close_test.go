package ephemeral_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	expiry "github.com/providerkit/providerkit/ephemeral"
	"github.com/providerkit/providerkit/providertest"
)

func TestCloseSaysHowNearTheExpiryWas(t *testing.T) {
	for open, want := range map[time.Duration][]string{
		47 * time.Minute: nil,
		49 * time.Minute: {"Credential Nearly Expired", "in use at 2000-01-01T00:49:00Z, only 11m before it would have expired at 2000-01-01T01:00:00Z"},
		70 * time.Minute: {"Credential Expired", "expired at 2000-01-01T01:00:00Z, 10m before its last consumer finished"},
	} {
		t.Run(open.String(), func(t *testing.T) {
			inEachCore(t, func(t *testing.T, w *world) {
				s := &issuer{ttl: time.Hour}
				block := w.open(s.fixed)
				time.Sleep(open)
				block.Close()
				expectEqual(t, "revocations", s.count("revoke"), 1)
				expectEqual(t, "Renew calls", w.renewCalls(t), 0)
				if want == nil {
					w.ExpectNoWarning(t)
					return
				}
				w.ExpectWarning(t, append(want, "ephemeral.kit_token, opened at 2000-01-01T00:00:00Z", "depends_on", "second block", "longer TTL",
					"token_file", "timecmp(timestamp(), ephemeral.kit_token.NAME.expires_at) < 0")...)
			})
		})
	}
}

func TestRenewedLeaseWarnsNearItsMaximum(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s := &issuer{ttl: time.Hour, max: 10 * time.Hour}
		issue := with(s.renewable, func(l *expiry.Lease) { l.MaxTTL = s.max })
		early, late := w.open(issue), w.open(issue)
		time.Sleep(7 * time.Hour)
		early.Close()
		w.ExpectNoWarning(t)
		time.Sleep(90 * time.Minute)
		late.Close()
		w.ExpectWarning(t, "Nearly Expired", "only 1h30m before", "maximum lifetime of 10h")
	})
}

func TestAuthorCanMakeExpiryAnError(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		issue := with((&issuer{ttl: time.Hour}).fixed, func(l *expiry.Lease) { l.FailOnExpiry = true })
		near, late := w.open(issue), w.open(issue)
		time.Sleep(59 * time.Minute)
		near.Close()
		w.ExpectWarning(t, "Nearly Expired")
		time.Sleep(time.Minute)
		late.Close()
		w.ExpectError(t, "Credential Expired")
	})
}

func TestExplainAddsOnlyWhatItKnows(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		block := w.open((&issuer{ttl: time.Hour}).fixed)
		defer block.Close()
		token := block.Text("token")
		rejected := fmt.Errorf("401 for %s", token)
		expectEqual(t, "before the expiry", w.keeper.Explain(token, rejected).Error(), "401 for (redacted)")

		time.Sleep(61 * time.Minute)
		explained := w.keeper.Explain(token, rejected)
		expectText(t, explained, "401 for (redacted)\n\n", "expired at 2000-01-01T01:00:00Z, 1m before this error", "depends_on")
		expectEqual(t, "wraps", errors.Is(explained, rejected), true)
		expectEqual(t, "no error", w.keeper.Explain(token, nil), nil)
		expectEqual(t, "another token", w.keeper.Explain("other", errUnavailable), errUnavailable)
		expectEqual(t, "no token", w.keeper.Explain("", errUnavailable), errUnavailable)
		expectText(t, (*expiry.Keeper)(nil).Explain(token, errUnavailable), errUnavailable.Error(), "nil Keeper")
	})
}

func TestFailedRevocationIsAWarningWhileTheTokenLives(t *testing.T) {
	for name, c := range map[string]struct {
		ttl  time.Duration
		want string
	}{
		"alive":     {time.Hour, "may stay valid until 2000-01-01T01:00:00Z"},
		"no expiry": {0, "may stay valid indefinitely"},
		"expired":   {time.Second, ""},
	} {
		t.Run(name, func(t *testing.T) {
			inEachCore(t, func(t *testing.T, w *world) {
				s := &issuer{ttl: c.ttl, fault: failing("revoke", errors.New("500 for "+secret+"0."))}
				block := w.open(s.fixed)
				time.Sleep(time.Minute)
				block.Close()
				if c.want == "" {
					w.ExpectNoWarning(t, "Not Revoked")
				} else {
					w.ExpectWarning(t, "Credential Not Revoked", "ephemeral.kit_token", c.want, "500 for (redacted)")
				}
				expectEqual(t, "Shutdown", w.keeper.Shutdown(), nil)
				expectEqual(t, "revocations", s.count("revoke"), 1)
			})
		})
	}
}

func TestInstanceCanOptOutOfRevocation(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s := &issuer{ttl: time.Hour}
		issue := with(s.rotating, func(l *expiry.Lease) { l.SkipRevoke = true })
		closed := w.open(issue)
		w.open(issue)
		time.Sleep(40 * time.Minute)
		closed.Close()
		w.Fail()
		expectEqual(t, "Shutdown", w.keeper.Shutdown(), nil)
		expectEqual(t, "tokens", s.count("issue"), 4)
		expectEqual(t, "revocations", s.count("revoke"), 0)
	})
}

func TestShutdownRevokesInParallelWhatWasNeverClosed(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s := &issuer{ttl: time.Hour, latency: time.Second}
		for range 20 {
			w.open(s.renewable)
		}
		hung := &issuer{ttl: time.Hour}
		w.open(hung.fixed)
		hung.latency = time.Hour
		w.Fail()

		took := timed(func() { expectText(t, w.keeper.Shutdown(), "ephemeral.kit_token could not be revoked") })
		expectEqual(t, "Shutdown took", took, 1500*time.Millisecond)
		expectEqual(t, "Close calls", w.recorder.EphemeralCalls(t, "kit_token").Close, 0)
		s.expectClean(t)
	})
}

func TestCloseAndShutdownTogetherRevokeOnce(t *testing.T) {
	for _, closeAfter := range []time.Duration{0, 300 * time.Millisecond, 600 * time.Millisecond, time.Hour} {
		inEachCore(t, func(t *testing.T, w *world) {
			s := &issuer{ttl: time.Hour, latency: time.Second}
			block := w.open(s.renewable)
			var closing sync.WaitGroup
			closing.Go(func() { time.Sleep(closeAfter); block.Close() })
			time.Sleep(300 * time.Millisecond)
			expectEqual(t, "Shutdown", w.keeper.Shutdown(), nil)
			s.expectClean(t)
			closing.Wait()
			expectEqual(t, "revocations", s.count("revoke"), 1)
			w.ExpectNoWarning(t)
		})
	}
}

func TestShutdownWaitsForARunningOpenAndRefusesLaterOnes(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s := &issuer{ttl: time.Hour, latency: 500 * time.Millisecond}
		var opening sync.WaitGroup
		opening.Go(func() { w.open(s.fixed) })
		synctest.Wait()
		expectEqual(t, "Shutdown", w.keeper.Shutdown(), nil)
		s.expectClean(t)
		opening.Wait()

		w.open(s.fixed)
		w.ExpectError(t, "the provider is shutting down")
		expectEqual(t, "tokens", s.count("issue"), 1)
	})
}

func TestShutdownDoesNotWaitForAHungOpen(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s := &issuer{ttl: time.Hour, latency: 4 * time.Second}
		var opening sync.WaitGroup
		opening.Go(func() { w.open(s.fixed) })
		synctest.Wait()
		took := timed(func() { expectText(t, w.keeper.Shutdown(), "still waiting for its credential") })
		expectEqual(t, "Shutdown took", took, 1500*time.Millisecond)
		opening.Wait()
		w.ExpectError(t, "shutting down")
		s.expectClean(t)
	})
}

func TestRunRevokesWhenServingEnds(t *testing.T) {
	s, keeper := &issuer{ttl: time.Hour}, new(expiry.Keeper)
	err := keeper.Run(t.Context(), func(context.Context) error {
		simulate(t, providertest.Terraform, keeper, s.fixed).Open("kit_token", "")
		return errUnavailable
	})
	expectEqual(t, "Run", err, errUnavailable)
	s.expectClean(t)

	expectText(t, (*expiry.Keeper)(nil).Run(t.Context(), nil), "nil Keeper")
	expectEqual(t, "Shutdown of nil", (*expiry.Keeper)(nil).Shutdown(), nil)
}

func TestRunRevokesAtOnceWhenToldToStopAndThenWaitsForServe(t *testing.T) {
	for serving, want := range map[time.Duration]string{3 * time.Second: "<nil>", time.Minute: "the provider was stopped while still serving: context canceled"} {
		inEachCore(t, func(t *testing.T, w *world) {
			s := &issuer{ttl: time.Hour}
			w.open(s.fixed)
			ctx, stop := context.WithCancel(t.Context())
			stop()
			took := timed(func() {
				err := expiry.RunWithoutSignals(w.keeper, ctx, func(context.Context) error {
					time.Sleep(time.Millisecond)
					s.expectClean(t)
					return pause(t.Context(), serving-time.Millisecond)
				})
				expectEqual(t, "Run", fmt.Sprint(err), want)
			})
			expectEqual(t, "Run took", took, min(serving, 5*time.Second))
		})
	}
}
