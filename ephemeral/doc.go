// Package ephemeral looks after the credentials that ephemeral resources hand
// out: it renews them in time, explains when they expire, and revokes them even
// when the run fails.
//
// The framework has a package of the same name, so import this one as expiry:
//
//	import expiry "github.com/providerkit/providerkit/ephemeral"
//
// # Adopting it
//
// Make one [Keeper] in main, and serve the provider inside [Keeper.Run]. Embed that
// Keeper in the resource, in place of its own Renew and Close. In Open, ask for
// the credential inside [Keeper.Acquire], and describe it as a [Lease]. The
// package's example is a whole provider that does this.
//
// A consumer is anything that uses the credential, such as a resource or another
// provider's configuration. A TTL is how long the server lets a credential live.
//
// The lease stays in the Keeper's memory. Private state holds only an id.
//
// # Three kinds of credential
//
// If the server can extend a credential, set [Lease.Renew], and [Lease.MaxTTL] if
// you know it. The value stays the same, so every consumer benefits.
//
// If the server can only issue another, set [Lease.Rotate]. An ephemeral result
// cannot change, so consumers must fetch the newest token before each use. Other
// providers and programs read it from [Lease.File], and the provider's own
// resources get it from [Keeper.Current].
//
// With neither, the credential lasts for its TTL, and the Keeper's job is to say
// so when that was not enough.
//
// # What the user is told
//
// A healthy run says nothing. In any other, the CLI may drop a message, so there
// are four ways to reach the user:
//
//   - Open warns if less than [Lease.MinLifetime] is within reach.
//   - Close warns if the credential expired or nearly did. The CLI calls Close
//     only if every consumer succeeded.
//   - A consumer in the same provider passes its 401 through [Keeper.Explain].
//   - The result of Acquire, as an expires_at attribute, lets the user give any
//     consumer a precondition that stops it from starting too late.
//
// Messages point to the attributes expires_at, min_lifetime and token_file if the
// resource has them, so use those names.
//
// # When Open happens
//
// A plan and an apply each open the block afresh, in a new process, as soon as its
// own dependencies are met and whether or not anything refers to it. So each issues
// a credential, which may be old by the time it is first used. depends_on on the
// block delays it in an apply.
//
// So an ephemeral resource cannot serve an account that has only one token: any plan or
// apply would end the one in use. Make that token a managed resource.
//
// Open also runs in a plan for which the provider's own settings are unknown. Do
// not call Acquire then, and do not fail: add a warning and leave the token null.
//
// # Revocation
//
// A credential is revoked at most once: in Close, in an Open that fails, or on the
// way out of [Keeper.Run] after a failed run, Ctrl-C, SIGTERM, SIGHUP or the death
// of the CLI. Nothing can clean up if the provider itself is killed or crashes, so
// keep TTLs short and let renewal do the rest.
//
// # Testing
//
// Simulate, in package providertest, drives a resource as each CLI would, in
// virtual time. A test never runs main, so it ends with [Keeper.Shutdown].
package ephemeral
