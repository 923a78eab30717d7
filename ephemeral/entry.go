package ephemeral

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v4"
)

// An entry is the Keeper's knowledge of one open resource instance.
type entry struct {
	serial   uint64
	resource resource
	ctx      context.Context // Open's, without its cancellation: it carries the logger
	given    func() []string // the block's Sensitive arguments, where no printer can reach them
	acquired chan struct{}   // closed once the fields below have been filled in
	released chan struct{}   // closed once everything has been revoked, or given up on

	terms  Lease // without its Token
	opened time.Time
	file   *tokenFile   // nil if there is none
	test   *testCommand // nil under any other command

	mu      sync.Mutex
	issued  []*credential // all that may need revoking; the first is in the resource's result
	current *credential   // the one that is renewed, or that the handle gives out
	spare   *credential   // issued, but not yet in the file
	next    time.Time     // when to renew or rotate; zero for never
	attempt *attempt      // running, or finished since the last Renew returned
	retries backoff.BackOff
	failure error // why the last attempt failed; free of secrets
	refused bool  // whether that failure was permanent
	capped  bool  // whether the server will extend the lease no further
	gap     *gap  // the first time that rotation came too late
	closing bool  // whether release has begun
	swept   bool  // whether release has looked at issued for the last time
	leaks   []leak

	jumped   time.Duration // the sum of the clock's forward jumps since opened
	seen     time.Time     // the last sign that the run is alive, under a test command
	lostFile bool          // whether the file was given to another block
}

// A credential is one token. It is always held by pointer, so that printing a
// Keeper by reflection stops at an address.
type credential struct {
	grant
	name    string
	token   string
	revoke  func(context.Context) error
	claimed bool // whether release has begun to revoke it
}

func newCredential(l Lease, asked time.Time) *credential {
	return &credential{grant: grant{asked: asked, answered: now(), ttl: l.TTL}, name: l.Name, token: l.Token, revoke: l.Revoke}
}

// A gap is a time during which the handle held an expired token.
type gap struct{ from, to time.Time }

// limit is the latest time to which the token in the resource's result can be
// kept alive, or zero if none is known. The caller holds mu, as it does for the
// other methods in this file.
func (e *entry) limit() time.Time {
	first := e.issued[0]
	switch {
	case first.ttl == 0:
		return time.Time{}
	case e.terms.Renew == nil || e.next.IsZero():
		return first.end()
	case e.terms.MaxTTL > 0:
		return e.opened.Add(e.terms.MaxTTL)
	}
	return time.Time{}
}

// schedule plans the next renewal or rotation after a success.
func (e *entry) schedule() {
	e.failure, e.retries, e.next = nil, nil, time.Time{}
	if e.terms.Renew != nil && e.terms.MaxTTL > 0 && !e.current.end().Before(e.opened.Add(e.jumped+e.terms.MaxTTL)) {
		e.capped = true
	}
	if e.current.ttl != 0 && !e.capped && (e.terms.Renew != nil || e.terms.Rotate != nil) {
		e.next = e.current.renewAt()
	}
}

// noteJump records time that the clock shows and no timer counted. Either the
// machine slept, and the credentials aged, or the clock was set, and they did not.
// Only the server can tell which, so nothing is given up on account of that time.
func (e *entry) noteJump(by time.Duration) {
	if by <= rounding {
		return
	}
	e.jumped += by
	for _, c := range e.issued {
		c.jumped += by
	}
}

// holding returns the credential that has this token, or nil.
func (e *entry) holding(token string) *credential {
	if i := slices.IndexFunc(e.issued, func(c *credential) bool { return c.token == token }); i >= 0 {
		return e.issued[i]
	}
	return nil
}
