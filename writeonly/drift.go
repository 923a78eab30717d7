package writeonly

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/digest"
	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
)

// DetectDrift names a Computed sibling that changes whenever the secret does, such as
// the time of its last change or the server's hash of it. Create, Read and Update store
// the API's answer there as usual. If that changes although the secret was not sent,
// someone changed it outside Terraform: the next plan says so, and sends it again.
//
// Make the sibling Sensitive if it is a hash. It is then always null in state, and only
// a digest of it is recorded, which costs each Read as much as a plan of the secret does.
//
//   - A null answer says nothing. Neither does the first one for an object that was
//     imported or is older than the option.
//   - If the answer to a send is null or shows no change yet, the next one is taken to
//     be that send's.
//   - The sibling is unknown in every update.
//   - A server may make a new hash of the same secret, so this never replaces an object,
//     even with [ReplaceOnChange].
func DetectDrift(sibling string) TrackOption {
	return option(func(o *options) { o.detects, o.signName = true, sibling })
}

func (t *tracker) bindSign() (err error) {
	if !t.detects {
		return nil
	}
	if t.sign, err = t.secret.Sibling(t.signName); err != nil {
		return err
	}
	if t.sign.Configurable() || t.sign.HasDefault() || t.sign == t.version {
		return fmt.Errorf("detects drift by %s: make that an attribute of its own that is only Computed, with no Default", t.signName)
	}
	return nil
}

// An edit is a step that edits state. It is told if the sign shows an outside change.
type edit func(ctx context.Context, in rule.Input, moved bool) rule.Outcome

// watching returns a step that keeps the record of the sign around another. The sign
// is the sibling that [DetectDrift] names.
func (t *tracker) watching(step edit) rule.Step {
	return func(ctx context.Context, in rule.Input) rule.Outcome {
		if t.sign == nil {
			return step(ctx, in, false)
		}
		// An apply is recorded even if it is being cancelled.
		ctx = context.WithoutCancel(ctx)
		sign, shown := in.Siblings.Of(t.sign), in.Entry.Shown
		if in.Origin.New() || t.overtaken(in) {
			shown = nil
		}
		answered := !sign.Answer.IsNull() && sign.Answer.IsFullyKnown()
		now := absent
		if answered {
			now = match(ctx, in, shown, sign.Answer, new(rule.Outcome)) // A digest that cannot be used is made anew.
		}

		out := step(ctx, in, now == different && t.ours(in))
		switch {
		case sending(in) && (!answered || now == same):
			shown = nil
		case answered && now != same:
			shown = t.digestOfSign(ctx, sign.Answer)
		}
		entry := in.Entry
		if out.Entry != nil {
			entry = *out.Entry
		}
		entry.Shown = shown
		out.Record(entry)
		if t.sign.Sensitive || !sign.Answer.IsKnown() {
			out.SetNull(t.sign)
		}
		return out
	}
}

// ours reports whether the server should still have a secret that came from this
// attribute, and that this request does not send.
func (t *tracker) ours(in rule.Input) bool {
	entry := t.entry(in)
	return !sending(in) && !t.usesOrdinary(in) && (t.inUseBy(in, entry) || entry.Intent == record.Adopt)
}

// digestOfSign is nil if none can be made. A quick digest of an unsalted hash would let
// a reader of the state test guesses quickly.
func (t *tracker) digestOfSign(ctx context.Context, sign tftypes.Value) *digest.Digest {
	newDigest := digest.Quick
	if t.sign.Sensitive && !t.random {
		newDigest = digest.Slow
	}
	d, err := newDigest(ctx, sign)
	if err != nil {
		return nil
	}
	return d
}

// noticed returns the entry of a secret that was changed outside Terraform.
func noticed(e record.Entry, certain bool) record.Entry {
	e = outdated(e, certain)
	e.Outside = e.Status != record.NeverSent
	return e
}

// noticeInApply records what Create or Update found out. The core holds them to the
// version that was planned, so it is for the next Read to show.
func (t *tracker) noticeInApply(in rule.Input, entry record.Entry, moved bool, out *rule.Outcome) record.Entry {
	if !in.Marked && !moved {
		return entry
	}
	entry = noticed(entry, in.Marked && !sending(in))
	if entry.Unshown = entry.Outside; entry.Outside {
		out.Warn(t.secret, summaryOutside, "The server does not have the %s that was last sent. Run another apply to put that right.", in.Address())
	}
	return entry
}

const summaryOutside = "Secret Changed Outside Terraform"

// sayWhy explains a plan in which nothing visible has changed.
func (t *tracker) sayWhy(in rule.Input, out *rule.Outcome) {
	does := "sends the configured value again"
	if out.Replace != nil {
		does = "replaces the object"
	}
	out.Warn(t.secret, summaryOutside, "The server shows that %s was changed since it was last sent, so this plan %s.", in.Address(), does)
}
