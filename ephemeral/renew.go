package ephemeral

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v4"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// renewLimit is how long one Renew call waits for the server. OpenTofu allows
// 10 s for a running Renew and the Close after it.
const renewLimit = 2 * time.Second

// An attempt is one try at renewing or rotating. It may outlast the Renew call
// that started it, and then the next call waits for it and starts no other.
type attempt struct {
	cancel context.CancelFunc
	done   chan struct{}
}

// Renew implements [ephemeral.EphemeralResourceWithRenew]. It renews or rotates
// the lease, and returns within 2 s whatever the server does.
//
// It reports no failure, because Terraform would discard the message and stop
// renewing. Failures are logged, and kept for Close and [Keeper.Explain].
func (k *Keeper) Renew(ctx context.Context, req ephemeral.RenewRequest, resp *ephemeral.RenewResponse) {
	e, err := k.find(ctx, req.Private)
	if err != nil {
		resp.Diagnostics.Append(resource{}.mistake(err))
	}
	if e == nil {
		return
	}
	if e.hasHeartbeat() {
		e.showLife()
		defer e.showLife()
	}
	a, next := e.begin()
	if a == nil {
		resp.RenewAt = e.callAt(next)
		return
	}
	select {
	case <-a.done:
		resp.RenewAt = e.callAt(e.collect())
		return
	case <-time.After(renewLimit):
	case <-ctx.Done():
	}
	resp.RenewAt = now().Add(minRetryGap)
}

func notTooSoon(next time.Time) time.Time {
	if soonest := now().Add(minRetryGap); !next.IsZero() && next.Before(soonest) {
		return soonest
	}
	return next
}

// begin returns the attempt to wait for. If there is none, it returns the time of
// the next, which is zero once renewal has ended.
func (e *entry) begin() (*attempt, time.Time) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.attempt != nil || e.closing || e.next.IsZero() {
		return e.attempt, time.Time{}
	}
	if e.hasHeartbeat() && now().Before(e.next) {
		return nil, e.next
	}
	// The CLI's timer does not follow the clock, so a late call shows a jump.
	started := time.Now()
	e.noteJump(now().Sub(e.next))

	try := e.renew
	if e.terms.Rotate != nil {
		try = e.rotate
	}
	ctx, cancel := context.WithTimeout(e.ctx, e.current.attemptLimit(now()))
	a := &attempt{cancel: cancel, done: make(chan struct{})}
	e.attempt = a
	go func() {
		defer close(a.done)
		defer cancel()
		if err := try(ctx); err != nil {
			e.failed(err, started)
		}
	}()
	return a, time.Time{}
}

// collect forgets a finished attempt, and returns the time of the next.
func (e *entry) collect() time.Time {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.attempt = nil
	if e.closing {
		return time.Time{}
	}
	return e.next
}

func (e *entry) renew(ctx context.Context) error {
	asked := now()
	ttl, err := bounded(ctx, func(ctx context.Context) (time.Duration, error) { return guarded(ctx, "Renew", e.terms.Renew) })
	if err != nil {
		return err
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	g := grant{asked: asked, answered: now(), ttl: ttl}
	e.capped = ttl <= 0 || g.repeats(e.current.grant)
	if ttl > 0 {
		e.current.grant = g
	}
	e.schedule()
	tflog.Debug(e.ctx, "Renewed a credential", e.logFields())
	return nil
}

// failed plans what follows a failed attempt.
func (e *entry) failed(err error, started time.Time) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closing {
		return
	}
	e.noteJump(now().Sub(started.Round(0)) - time.Since(started))
	if e.retries == nil {
		e.retries = e.current.retries()
	}
	e.failure = e.scrub(err)
	e.refused = isMistake(err) || errors.As(err, new(*backoff.PermanentError))
	e.next = e.current.retryAt(now(), e.retries.NextBackOff())
	// An expired credential cannot be renewed, but it can still be replaced.
	if e.refused || e.terms.Renew != nil && e.current.expired(e.current.hopefully(e.next)) {
		e.next = time.Time{}
	}
	tflog.Warn(e.ctx, "Could not renew or rotate a credential", e.logFields(), map[string]any{"error": e.failure.Error()})
}
