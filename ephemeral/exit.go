package ephemeral

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/providerkit/providerkit/internal/mistake"
)

const (
	// exitLimit fits into the 2 s between the CLI's hanging up and its killing
	// the provider.
	exitLimit = 1500 * time.Millisecond

	// serveGrace is how long the provider goes on serving once it is told to stop.
	serveGrace = 5 * time.Second
)

// Run calls serve, and then [Keeper.Shutdown]. Call it from main, around
// providerserver.Serve or its equivalent: the CLI skips Close when a run fails
// or is interrupted, and this is the only chance to revoke what is left.
//
// SIGTERM, SIGHUP or the death of the CLI would end the process on the spot, so
// Run watches for them. On any of them, or when ctx ends, it revokes at once, in
// case SIGKILL follows. It then gives serve 5 s, in which a CLI that is still
// alive can stop its operations and save their state.
//
// The error is serve's, or says that serve did not return. What could not be
// revoked is only logged, because no diagnostic can be sent any more.
func (k *Keeper) Run(ctx context.Context, serve func(context.Context) error) error {
	if k == nil {
		return fmt.Errorf("%s: Run was called on a nil Keeper: make one with new(expiry.Keeper)", mistake.Summary)
	}
	if startedByCLI() {
		k.test.Store(newTestCommand(os.Getppid(), commandLine(os.Getppid())))
	}
	ctx, stop := untilStopped(ctx)
	defer stop()
	return k.run(ctx, serve)
}

func (k *Keeper) run(ctx context.Context, serve func(context.Context) error) error {
	k.running.Store(true)
	served := make(chan error, 1)
	go func() { served <- serve(ctx) }()

	select {
	case err := <-served:
		_ = k.Shutdown()
		return err
	case <-ctx.Done():
		_ = k.Shutdown()
	}
	select {
	case err := <-served:
		return err
	case <-time.After(serveGrace):
		return fmt.Errorf("the provider was stopped while still serving: %w", context.Cause(ctx))
	}
}

// Shutdown ends every lease that is still open, as Close would, in parallel and
// within 1.5 s. The error says what it left behind. Afterwards Acquire fails.
//
// [Keeper.Run] calls it. Call it yourself where main does not run, as in a test.
func (k *Keeper) Shutdown() error {
	if k == nil {
		return nil
	}
	k.mu.Lock()
	k.stopped = true
	k.mu.Unlock()

	deadline := time.Now().Add(exitLimit)
	entries := k.all()
	errs := make([]error, len(entries))
	var ending sync.WaitGroup
	for i, e := range entries {
		ending.Go(func() { errs[i] = k.abandon(e, deadline) })
	}
	ending.Wait()
	return errors.Join(errs...)
}

// abandon does Close's work for a lease that was never closed, and logs what
// Close would have said.
func (k *Keeper) abandon(e *entry, deadline time.Time) error {
	ctx, cancel := context.WithDeadline(e.ctx, deadline)
	defer cancel()
	if !await(ctx, e.acquired) {
		return fmt.Errorf("%s was still waiting for its credential, which may be left alive", e.resource)
	}

	verdict := e.verdict()
	left := k.release(e, time.Until(deadline))
	for _, d := range append(verdict, left...) {
		tflog.Warn(e.ctx, "A resource was never closed, so this was not shown", map[string]any{"summary": d.Summary(), "detail": d.Detail()})
	}
	var errs []error
	for _, d := range left {
		errs = append(errs, errors.New(d.Detail()))
	}
	return errors.Join(errs...)
}
