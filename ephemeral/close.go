package ephemeral

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/providerkit/providerkit/internal/redact"
)

// closeLimit and renewLimit together stay well under OpenTofu's 10 s.
const closeLimit = 5 * time.Second

// A leak is a credential that could not be revoked.
type leak struct {
	grant
	name string
	err  error // free of secrets
}

// Close implements [ephemeral.EphemeralResourceWithClose]. It removes the
// lease's file and revokes its credentials, within 5 s whatever the server does.
//
// It warns if the credential expired, was in the last fifth of the lifetime
// within its reach, was refused renewal, or could not be revoked.
func (k *Keeper) Close(ctx context.Context, req ephemeral.CloseRequest, resp *ephemeral.CloseResponse) {
	e, err := k.find(ctx, req.Private)
	if err != nil {
		resp.Diagnostics.Append(resource{}.mistake(err))
	}
	if e == nil {
		return
	}
	// A block that gave its file up, and is now closed, was alive after all.
	if e.hasLostFile() {
		resp.Diagnostics.Append(e.resource.fileShared(e.file.path))
	}
	resp.Diagnostics.Append(e.verdict()...)
	resp.Diagnostics.Append(k.release(e, closeLimit)...)
}

// release ends a lease and says what it left behind. Only the first call acts;
// any other waits for that one.
func (k *Keeper) release(e *entry, limit time.Duration) diag.Diagnostics {
	ctx, cancel := context.WithTimeout(e.ctx, limit)
	defer cancel()

	e.mu.Lock()
	already, running := e.closing, e.attempt
	e.closing = true
	e.mu.Unlock()
	if already {
		await(ctx, e.released)
		return nil
	}
	defer close(e.released)
	defer k.remove(e)

	// A renewal is of no use now, but a rotation may bring a token to revoke.
	if running != nil {
		defer running.cancel()
		if e.terms.Rotate == nil {
			running.cancel()
		}
	}

	// The file goes first, so that it never holds a revoked token. On Windows it
	// cannot go while a reader has it open, and revoking does not wait for that.
	var ending sync.WaitGroup
	fileErr := e.removeFile(ctx)
	if fileErr != nil {
		ending.Go(func() {
			for fileErr != nil && pause(ctx, minRetryGap) {
				if err := e.removeFile(ctx); !errors.Is(err, errNoAnswer) {
					fileErr = err
				}
			}
		})
	}
	e.revokeRest(ctx, &ending, running == nil)
	if running != nil {
		await(ctx, running.done)
		e.revokeRest(ctx, &ending, true)
	}
	ending.Wait()

	var diags diag.Diagnostics
	if fileErr != nil {
		diags.Append(e.resource.fileNotRemoved(e.file.path, fileErr))
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.leaks) > 0 {
		diags.Append(e.resource.notRevoked(e.leaks))
	}
	return diags
}

// removeFile is bounded, because a network file system can hang.
func (e *entry) removeFile(ctx context.Context) error {
	if e.file == nil {
		return nil
	}
	_, err := bounded(ctx, func(context.Context) (struct{}, error) { return struct{}{}, e.file.remove() })
	return err
}

// revokeRest starts revoking each credential that nobody has begun to revoke.
func (e *entry) revokeRest(ctx context.Context, revoking *sync.WaitGroup, last bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.swept = last
	for _, c := range e.issued {
		if !c.claimed {
			c.claimed = true
			revoking.Go(func() { e.revoke(ctx, c) })
		}
	}
}

func (e *entry) revoke(ctx context.Context, c *credential) {
	if c.revoke == nil || e.terms.SkipRevoke {
		return
	}
	_, err := bounded(ctx, func(ctx context.Context) (struct{}, error) {
		return guarded(ctx, "Revoke", func(ctx context.Context) (struct{}, error) { return struct{}{}, c.revoke(ctx) })
	})
	if err == nil {
		tflog.Debug(e.ctx, "Revoked a credential")
		return
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	err = e.scrub(err)
	name := redact.New(e.secrets()...).Text(c.name)
	tflog.Warn(e.ctx, "Could not revoke a credential", map[string]any{"error": err.Error(), "name": name})
	// Many servers refuse to revoke what has expired, and then nothing is left.
	// A negative TTL says only that one of the two clocks is wrong.
	if c.ttl < 0 || !c.surelyExpired(now()) || isMistake(err) {
		e.leaks = append(e.leaks, leak{c.grant, name, err})
	}
}
