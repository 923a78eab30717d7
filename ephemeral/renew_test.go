package ephemeral_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cenkalti/backoff/v4"

	expiry "github.com/providerkit/providerkit/ephemeral"
)

func TestHealthyLeaseIsRenewedAndSaysNothing(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s := &issuer{ttl: time.Hour, latency: time.Second}
		block := w.open(s.renewable)
		time.Sleep(8 * time.Hour)
		expectEqual(t, "alive after eight TTLs", s.accepts(block.Text("token")), true)
		expectEqual(t, "Explain", w.keeper.Explain(block.Text("token"), errUnavailable), errUnavailable)
		block.Close()
		w.ExpectNoWarning(t)
		s.expectClean(t)
	})
}

func TestLeaseWithNoExpiryIsOnlyRevoked(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s := new(issuer)
		blocks := []interface{ Close() }{w.open(s.renewable), w.open(s.rotating)}
		time.Sleep(1000 * time.Hour)
		for _, block := range blocks {
			block.Close()
		}
		expectEqual(t, "Renew calls", w.renewCalls(t), 0)
		w.ExpectNoWarning(t)
		s.expectClean(t)
	})
}

func TestRenewalsAreSpreadAndCountedFromTheRequest(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		var asked []time.Time
		block := w.open(func(context.Context) (expiry.Lease, error) {
			asked = append(asked, time.Now())
			time.Sleep(10 * time.Second)
			return expiry.Lease{TTL: 100 * time.Second, Renew: func(ctx context.Context) (time.Duration, error) {
				asked = append(asked, time.Now())
				return 100 * time.Second, pause(ctx, 10*time.Second)
			}}, nil
		})
		time.Sleep(time.Hour)
		block.Close()
		synctest.Wait() // for a renewal that Close cancelled

		gaps := map[time.Duration]bool{}
		for i := range asked[1:] {
			gap := asked[i+1].Sub(asked[i])
			gaps[gap.Truncate(time.Second)] = true
			if gap < 50*time.Second || gap > 55*time.Second {
				t.Errorf("renewal %d came after %s of a TTL of 100s", i, gap)
			}
		}
		if len(gaps) < 4 {
			t.Errorf("no jitter: the gaps were %v", gaps)
		}
	})
}

func TestRenewalEndsAtTheMaximum(t *testing.T) {
	for _, c := range []struct{ ttl, max, told time.Duration }{
		{4 * time.Second, 10 * time.Second, 10 * time.Second},
		{4 * time.Second, 10 * time.Second, 0},
		{time.Hour, 150 * time.Minute, 150 * time.Minute},
		{time.Hour, 150 * time.Minute, 0},
		{time.Hour, 150 * time.Minute, 24 * time.Hour},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			inEachCore(t, func(t *testing.T, w *world) {
				s := &issuer{ttl: c.ttl, max: c.max}
				block := w.open(with(s.renewable, func(l *expiry.Lease) { l.MaxTTL = c.told }))
				time.Sleep(c.max - time.Second)
				expectEqual(t, "alive just before the maximum", s.accepts(block.Text("token")), true)
				time.Sleep(c.max)
				expectText(t, w.keeper.Explain(block.Text("token"), errors.New("403")), "403\n\n", "cannot be renewed beyond its maximum lifetime of")
				block.Close()
				w.ExpectWarning(t, "Credential Expired", "maximum lifetime")
				if n := w.renewCalls(t); n > 5 {
					t.Errorf("%d renewals in two and a half TTLs", n)
				}
			})
		})
	}
}

func TestShorterTTLIsNotTheMaximum(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s := &issuer{ttl: time.Hour}
		block := w.open(s.renewable)
		s.mu.Lock()
		s.ttl = 10 * time.Minute
		s.mu.Unlock()
		time.Sleep(5 * time.Hour)
		expectEqual(t, "alive", s.accepts(block.Text("token")), true)
		block.Close()
		w.ExpectNoWarning(t)
	})
}

func TestNoAnswerCausesAHotLoop(t *testing.T) {
	for name, c := range map[string]struct {
		ttl  time.Duration
		err  error
		most int
	}{
		"zero":          {0, nil, 1},
		"negative":      {-time.Hour, nil, 1},
		"a microsecond": {time.Microsecond, nil, 120},
		"an error":      {0, errUnavailable, 40},
	} {
		t.Run(name, func(t *testing.T) {
			inEachCore(t, func(t *testing.T, w *world) {
				block := w.open(func(context.Context) (expiry.Lease, error) {
					return expiry.Lease{TTL: 10 * time.Second, Renew: func(context.Context) (time.Duration, error) { return c.ttl, c.err }}, nil
				})
				time.Sleep(time.Minute)
				block.Close()
				if n := w.renewCalls(t); n == 0 || n > c.most {
					t.Errorf("%d renewals in a minute, want 1 to %d", n, c.most)
				}
			})
		})
	}
}

func TestPassingFailureIsRetriedUntilTheExpiry(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s := &issuer{ttl: time.Hour, fault: failing("renew", errUnavailable)}
		block := w.open(s.renewable)
		time.Sleep(time.Hour - time.Minute)
		before := s.count("renew")
		time.Sleep(time.Minute)
		tries := s.count("renew")
		if before < 10 || tries == before || tries > 100 {
			t.Errorf("%d tries, %d of them in the last minute", tries, tries-before)
		}
		time.Sleep(time.Hour)
		expectEqual(t, "tries after the expiry", s.count("renew"), tries)
		block.Close()
		w.ExpectWarning(t, "Credential Expired", "Renewing it failed: 503 Service Unavailable.")
	})
}

func TestOutageThatNearlyLostTheLeaseIsReported(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s := &issuer{ttl: time.Hour, fault: failing("renew", errUnavailable)}
		early, late := w.open(s.renewable), w.open(s.renewable)
		time.Sleep(40 * time.Minute)
		early.Close()
		w.ExpectNoWarning(t)
		time.Sleep(15 * time.Minute)
		late.Close()
		w.ExpectWarning(t, "Credential Nearly Expired", "only 5m before", "503")
	})
}

func TestPermanentFailureStopsRenewal(t *testing.T) {
	for name, mark := range map[string]func(error) error{"ours": expiry.Permanent, "backoff's": backoff.Permanent} {
		t.Run(name, func(t *testing.T) {
			inEachCore(t, func(t *testing.T, w *world) {
				denied := fmt.Errorf("renewing: %w", mark(errors.New("403 for "+secret+"0.")))
				s := &issuer{ttl: time.Hour, fault: failing("renew", denied)}
				block := w.open(s.renewable)
				time.Sleep(40 * time.Minute)
				expectText(t, w.keeper.Explain(block.Text("token"), errors.New("401")), "was due to expire at 2000-01-01T01:00:00Z", "403 for (redacted)")
				block.Close()
				expectEqual(t, "renewals", s.count("renew"), 1)
				w.ExpectWarning(t, "Credential Not Renewed", "403 for (redacted)")
				s.expectClean(t)
			})
		})
	}
	expectEqual(t, "Permanent(nil)", expiry.Permanent(nil), nil)
}

func TestServerSlowerThanOneRenewCallIsWaitedFor(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s := &issuer{ttl: time.Hour, fault: func(ctx context.Context, action string) error {
			if action == "renew" {
				return pause(ctx, 40*time.Second)
			}
			return nil
		}}
		block := w.open(s.renewable)
		time.Sleep(80 * time.Minute)
		expectEqual(t, "alive", s.accepts(block.Text("token")), true)
		expectEqual(t, "requests", s.count("renew"), 2)
		block.Close()
	})
}

func TestHungServerCannotCrashOpenTofu(t *testing.T) {
	for _, kind := range []string{"renewed", "rotated"} {
		t.Run(kind, func(t *testing.T) {
			inEachCore(t, func(t *testing.T, w *world) {
				hung, over := make(chan struct{}, 9), make(chan struct{})
				defer close(over)
				s := &issuer{ttl: time.Hour}
				block := w.open(map[string]issueFunc{"renewed": s.renewable, "rotated": s.rotating}[kind])
				s.setFault(func(context.Context, string) error { // It ignores its context.
					hung <- struct{}{}
					<-over
					return errUnavailable
				})
				<-hung
				expectEqual(t, "Renew plus Close", timed(block.Close), 7*time.Second)
				w.ExpectWarning(t, "Credential Not Revoked", "did not answer in time", "until 2000-01-01T01:00:00Z")
			})
		})
	}
}
