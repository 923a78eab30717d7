// Package writeonly sends a write-only attribute exactly when it changes.
//
// A write-only value is null in every plan and state, so Terraform never sees it
// change. It needs Terraform or OpenTofu 1.11 or later.
//
// # Track a secret
//
// [TrackChanges] keeps a digest, a salted hash of the value last sent, and plans an
// update when the value no longer matches it. It needs a version attribute beside the
// secret, so that the plan has a change to show. Declare both, and return the resource
// through providerkit.Wrap:
//
//	resp.Schema.Attributes = map[string]schema.Attribute{
//		"password_wo": schema.StringAttribute{Optional: true, WriteOnly: true, PlanModifiers: []planmodifier.String{
//			writeonly.TrackChanges("password_wo_version"),
//		}},
//		"password_wo_version": schema.Int64Attribute{Optional: true, Computed: true},
//	}
//
// In Create and Update, take the value from [Get] and never from the model:
//
//	password, diags := writeonly.Get[string](ctx, req, path.Root("password_wo"))
//	if resp.Diagnostics.Append(diags...); resp.Diagnostics.HasError() {
//		return
//	}
//	if password.Changed() {
//		request.Password = password.Reveal()
//	}
//
// A user who changes the password now gets an update. One whose password is
// generated anew on every run sets the version, and changes that to rotate it.
//
// [TrackChanges] suits any type: a string, a map, an object, a nested attribute.
// Inside a list it needs planmodifiers.KeyedBy or planmodifiers.ByPosition. The
// framework allows no write-only attribute in a set.
//
// # The rest
//
//   - [KeysOf] publishes a write-only map's keys, for for_each.
//   - [Supersedes] and [InUse] move users from password to password_wo.
//   - [Inherit], [KeepVersion] and [AssumeSent] let a released resource adopt the rule.
//   - [HighEntropy] makes the digest cheap, for a token that cannot be guessed.
//   - [DetectDrift] and [MarkChanged] notice a change made outside Terraform.
//   - [CreateOnly] is for a secret that is used once and never tracked.
//
// # What the digest gives away
//
// Unless the user sets a version, private state holds a salted argon2id digest of
// the value (PBKDF2 in FIPS mode). Whoever can read the state can test guesses
// against it, slowly. That protects a random token, and not a weak password. To
// store no digest at all, do not make the version Computed.
//
// A literal in the configuration, or a variable that is only sensitive, is in a
// saved plan whatever the provider does. Tell users to pass an ephemeral value.
//
// # What no provider can get right
//
// Terraform plans again during apply, and an ephemeral value may then be another. Up
// to Terraform 1.15 and OpenTofu 1.11, a provider cannot tell the two plans apart.
// Terraform 1.16 hands the first plan's private state to the second, but framework
// v1.19 does not pass that on.
//
// If the first plan was empty, nothing is applied, and the change waits for the next
// run. If it was an update, and the new value calls for a replacement, has other keys
// or changes a kept version, the apply stops with "inconsistent final plan". The
// object has not been changed by then, and the next run works.
package writeonly
