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
// Make one [Keeper] in main, and serve the provider inside [Keeper.Run]:
//
//	keeper := new(expiry.Keeper)
//	err := keeper.Run(ctx, func(ctx context.Context) error {
//		return providerserver.Serve(ctx, newProvider(keeper), opts)
//	})
//
// Embed that Keeper in the resource, in place of its own Renew and Close. In Open,
// make the request inside [Keeper.Acquire], and describe the answer as a [Lease]:
//
//	model.ExpiresAt = r.Acquire(ctx, resp, "cloud_token", func(ctx context.Context) (expiry.Lease, error) {
//		token, err := r.client.Issue(ctx)
//		if err != nil {
//			return expiry.Lease{}, err
//		}
//		model.Token = types.StringValue(token.Secret)
//		return expiry.Lease{
//			Token:  token.Secret,
//			TTL:    token.TTL,
//			Revoke: func(ctx context.Context) error { return r.client.Revoke(ctx, token.ID) },
//		}, nil
//	})
//	resp.Diagnostics.Append(resp.Result.Set(ctx, model)...)
//
// The lease stays in the Keeper's memory. Private state holds only an id.
//
// # Three kinds of credential
//
// If the server can extend a credential, set [Lease.Renew], and [Lease.MaxTTL] if
// you know it. The value stays the same, so every consumer benefits.
//
// If the server can only issue another, set [Lease.Rotate]. An ephemeral result
// cannot change, so consumers need a handle that is kept supplied: [Lease.File]
// for other providers and programs, or [Keeper.Current] for the provider's own
// resources.
//
// With neither, the credential lasts for its TTL, and the Keeper's job is to say
// so when that was not enough.
//
// # What the user is told
//
// A healthy run says nothing. No one channel reaches the user in every other run,
// so there are four:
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
// Open also runs in a plan for which the provider's own settings are unknown. Do
// not call Acquire then, and do not fail: add a warning and leave the token null.
//
// # Revocation
//
// A credential is revoked at most once: in Close, in an Open that fails, or on the
// way out of [Keeper.Run] after a failed run, Ctrl-C or SIGTERM. Nothing can clean
// up after SIGKILL or a crash, so keep TTLs short and let renewal do the rest.
//
// # Testing
//
// Simulate, in package providertest, drives a resource as each CLI would, in
// virtual time. A test never runs main, so it ends with [Keeper.Shutdown].
package ephemeral
