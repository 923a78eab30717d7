package ephemeral

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/providerkit/providerkit/internal/redact"
	"github.com/providerkit/providerkit/internal/timetext"
)

// A Lease describes a credential that a server has just issued, and how to look
// after it. Every field is optional.
//
// A Lease prints without its token in fmt, slog and JSON. The exception is a Lease
// in an unexported field of a struct, whose fields fmt reads without calling any
// method. There is no need to keep one, since the Keeper does. If you must, keep
// a *Lease, of which %v, %+v and %#v show only the address.
//
// Its functions run after Open has returned, on other goroutines, so each must use
// the context that it is given and not Open's. One that ignores the end of its
// context is left running, and may overlap the next call. One that panics is
// reported as a mistake in the provider, which goes on running.
type Lease struct {
	// Token is the secret that consumers present. [Keeper.Explain] and
	// [Keeper.Current] find the lease by it. It is replaced with "(redacted)"
	// in every error that the lease's functions return, even if it is escaped.
	Token string

	// Name is what the server calls the credential, such as its id or its user's name.
	// It is no secret: a warning that the credential could not be revoked gives it.
	Name string

	// TTL is the lifetime that the server granted, which may be less than was
	// asked for. It is counted from the start of the request. Zero means that
	// the credential does not expire.
	TTL time.Duration

	// MaxTTL is the total lifetime beyond which Renew cannot go, or zero if that
	// is not known. Without Renew it is ignored.
	MaxTTL time.Duration

	// MinLifetime is how long the user needs the credential. Open warns if less
	// is within reach: the TTL, or MaxTTL with Renew. Rotate has no limit.
	MinLifetime time.Duration

	// Renew extends the credential without changing its value, and returns the
	// TTL that the server now grants. It is called a little after half of each
	// TTL, until the expiry stops advancing or it returns zero. An error is
	// retried for as long as the credential lives, unless it is [Permanent].
	Renew func(context.Context) (time.Duration, error)

	// Rotate issues another credential, for a server that cannot renew. Of its
	// result only Token, Name, TTL and Revoke are used. It is called when Renew would
	// be, so old and new overlap, and an error is retried even after the expiry.
	//
	// The resource's result cannot change, so consumers get the new token from
	// File or from [Keeper.Current]. Set Renew or Rotate, not both.
	Rotate func(context.Context) (Lease, error)

	// File is a path at which to keep the current token, with mode 0600 and no
	// newline. The file is replaced atomically, and removed at the end. Open
	// fails if the path exists, unless a failed run of the same "terraform test"
	// or "tofu test" holds it. Its folder must exist, on a file system that has
	// hard links.
	File string

	// Revoke ends the credential. It is called at most once, and should succeed
	// if the credential is already gone. An error becomes a warning.
	Revoke func(context.Context) error

	// SkipRevoke lets the credential outlive the run. It is revoked all the same
	// if Open fails, because then nobody has received it.
	SkipRevoke bool

	// FailOnExpiry makes it an error, and not a warning, that the credential
	// expired while the resource was open. The error comes from Close, so it
	// fails the run but stops no consumer, and in a plan it makes the saved plan
	// unusable.
	FailOnExpiry bool
}

// Permanent marks an error from [Lease.Renew] or [Lease.Rotate] as one that
// trying again will not cure, such as a 403. It returns nil for nil.
// [backoff.Permanent] has the same effect.
func Permanent(err error) error { return backoff.Permanent(err) }

// Format implements [fmt.Formatter], without the token.
func (l Lease) Format(f fmt.State, _ rune) { fmt.Fprint(f, l.redacted()) }

// LogValue implements [slog.LogValuer], without the token.
func (l Lease) LogValue() slog.Value { return slog.StringValue(l.redacted()) }

// MarshalJSON implements [json.Marshaler], without the token.
func (l Lease) MarshalJSON() ([]byte, error) { return json.Marshal(l.redacted()) }

func (l Lease) redacted() string {
	return "Lease{Token: " + redact.Mask + ", TTL: " + timetext.Duration(l.TTL) + "}"
}

// check finds the combinations of fields that cannot work.
func (l Lease) check() error {
	switch {
	case l.Renew != nil && l.Rotate != nil:
		return mistakeError("Its Lease sets both Renew and Rotate. Set Renew if the server can extend a credential, and Rotate if it cannot.")
	case l.Token == "" && (l.Rotate != nil || l.File != ""):
		return mistakeError("Its Lease sets Rotate or File, but no Token. Set Token to the secret that consumers present.")
	}
	return nil
}
