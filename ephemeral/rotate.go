package ephemeral

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// keepExpired is how long a superseded token is remembered after its expiry.
// Without a limit a long run would end by revoking thousands of dead tokens.
const keepExpired = time.Minute

// rotate puts a new token behind the handle.
func (e *entry) rotate(ctx context.Context) error {
	c, err := bounded(ctx, e.successor)
	if err != nil {
		return err
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	if at := now(); e.gap == nil && e.current.expired(at) {
		e.gap = &gap{from: e.current.end(), to: at}
	}
	e.current, e.spare = c, nil
	e.schedule()
	tflog.Debug(e.ctx, "Rotated a credential", e.logFields())
	return nil
}

// successor returns a token that is in the file, if there is one. While only the
// file is at fault, one token serves for several tries.
func (e *entry) successor(ctx context.Context) (*credential, error) {
	e.mu.Lock()
	c := e.spare
	stale := c == nil || c.expired(now().Add(c.ttl/2))
	e.mu.Unlock()

	if stale {
		asked := now()
		lease, err := guarded(ctx, "Rotate", e.terms.Rotate)
		if c, err = e.admit(lease, asked, err); err != nil {
			return nil, err
		}
	}
	// If this attempt has been given up, a later one owns the file.
	if ctx.Err() != nil || e.file == nil {
		return c, ctx.Err()
	}
	return c, e.file.write(c.token)
}

// admit records what Rotate returned, so that it is revoked whatever happens next.
func (e *entry) admit(lease Lease, asked time.Time, err error) (*credential, error) {
	switch {
	case err != nil:
	case lease.Token == "":
		err = mistakeError("Its Rotate function returned a Lease with no Token. Return the new secret, or an error.")
	case lease.TTL < 0:
		err = errArrivedExpired
	}
	e.mu.Lock()
	err = e.scrubFor(lease.Token, err)
	e.mu.Unlock()
	if lease.Token == "" && lease.Revoke == nil {
		return nil, err
	}
	c := newCredential(lease, asked)

	e.mu.Lock()
	known := e.holding(c.token)
	if known == nil || c.token == "" {
		known = nil
		e.forgetExpired()
		e.issued = append(e.issued, c)
	} else if err == nil {
		// A server or a client that caches hands out the same token again.
		known.grant, c = c.grant, known
	}
	if err == nil {
		e.spare = c
	}
	late := e.swept && known == nil
	e.mu.Unlock()

	if late {
		ctx, cancel := context.WithTimeout(e.ctx, closeLimit)
		defer cancel()
		e.revoke(ctx, c)
	}
	return c, err
}

// forgetExpired drops long-dead tokens, but not the one that consumers know the
// lease by, nor the one that they were last given.
func (e *entry) forgetExpired() {
	first, cutoff := e.issued[0], now().Add(-keepExpired)
	e.issued = slices.DeleteFunc(e.issued, func(c *credential) bool {
		return c != first && c != e.current && c.surelyExpired(cutoff)
	})
}
