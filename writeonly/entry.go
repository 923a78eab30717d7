package writeonly

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/digest"
	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/value"
)

// passedOver is the entry of a secret of which nothing is known, except that it is
// too late to take it on trust.
var passedOver = record.Entry{Met: true, Passed: true}

// entry returns what is recorded of the secret, less whatever can no longer be trusted.
func (t *tracker) entry(in rule.Input) record.Entry {
	e := in.Entry
	switch {
	case in.Origin == rule.Damaged:
		e = record.Entry{Status: record.InDoubt}
	case len(in.Inherited) > 0 && e.Status != record.Drifted && e.Status != record.InDoubt:
		// Every update removes the old digest, so it is newer than anything of ours.
		e = record.Entry{Status: record.Sent}
	case !t.overtaken(in):
	case e.Digest != nil || e.Status == record.Drifted || e.Status == record.InDoubt:
		e = record.Entry{Status: record.InDoubt}
	default:
		e = passedOver // The version decides, as it does for any object that is older than the rule.
	}
	e.Intent = in.Entry.Intent
	return e
}

// overtaken reports whether a release without the rule has changed the version, and
// so perhaps the secret, since the entry was stored.
func (t *tracker) overtaken(in rule.Input) bool {
	prior := in.Siblings.Of(t.version).Prior
	if in.Entry.Version != "" {
		return !in.Origin.New() && in.Entry.Version != versionText(prior)
	}
	// The first release noted no version, but stored a digest beside one only for ReplaceOnChange.
	return in.Entry.Digest != nil && !prior.IsNull() && !t.replace
}

func mayHaveBeenSent(e record.Entry) bool { return e.Status != "" && e.Status != record.NeverSent }

// outdated returns the entry of a secret that must be sent again. Only certainty
// about one that was sent may lead to a replacement.
func outdated(e record.Entry, certain bool) record.Entry {
	status := e.Status
	switch {
	case status == record.Sent && certain:
		status = record.Drifted
	case status == record.Sent, status == "":
		status = record.InDoubt
	}
	return record.Entry{Status: status, Counted: e.Counted, Outside: e.Outside, Unshown: e.Unshown}
}

// sentEntry returns the entry of the configured secret, which the server has.
func (t *tracker) sentEntry(ctx context.Context, in rule.Input, out *rule.Outcome) record.Entry {
	// The server has the value, so record it even if the apply is being cancelled.
	ctx = context.WithoutCancel(ctx)
	entry := record.Entry{Status: record.Sent}
	var errKeys, errValue error
	if isMap(t.secret) {
		entry.Keys, errKeys = digest.Quick(ctx, keysOf(in.Config))
	}
	if t.keepsDigest(in) {
		newDigest := digest.Slow
		if t.quick(in.Config) {
			newDigest = digest.Quick
		}
		entry.Digest, errValue = newDigest(ctx, in.Config)
		entry.Type = t.typeMark
	}
	if err := cmp.Or(errKeys, errValue); err != nil {
		out.Warn(t.secret, "Secret Not Recorded", "No digest of %s could be made (%s), so the next apply will send it again.", in.Address(), err)
		return record.Entry{Status: record.InDoubt}
	}
	return entry
}

func (t *tracker) keepsDigest(in rule.Input) bool {
	version := in.Siblings.Of(t.version)
	return !version.Plan.IsKnown() || t.counts(version) || t.replace && t.version.Computed
}

// quick reports whether the value is safe behind a digest that is cheap to test.
func (t *tracker) quick(v tftypes.Value) bool {
	const shortest = 16
	s, isString := value.String(v)
	return t.random && (!isString || len(s) >= shortest)
}

// renewed returns the entry after an update that did not send the secret. An
// inherited digest, or one of the wrong kind, gives way to a new one.
func (t *tracker) renewed(ctx context.Context, in rule.Input, entry record.Entry, out *rule.Outcome) record.Entry {
	inherited := len(in.Inherited) > 0 && entry.Status == record.Sent
	wrongKind := entry.Digest != nil && !in.Config.IsNull() && entry.Digest.IsQuick() != t.quick(in.Config) && t.keepsDigest(in)
	if !inherited && !wrongKind {
		return entry
	}
	version := in.Siblings.Of(t.version)
	switch {
	case !in.Config.IsNull() && t.compareDigest(context.WithoutCancel(ctx), in, entry, out) == same:
		return t.sentEntry(ctx, in, out)
	case inherited && version.Volatile():
		return record.Entry{Status: record.InDoubt}
	}
	return entry // The user's version decides, or the digest is still the best evidence.
}

// markOf stands for a type in the record, in a bounded size. It is a stored format.
func markOf(t tftypes.Type) string {
	text, _ := json.Marshal(t)
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:4])
}
