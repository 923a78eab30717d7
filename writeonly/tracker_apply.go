package writeonly

import (
	"context"
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/value"
)

func (t *tracker) applied(ctx context.Context, in rule.Input, moved bool) (out rule.Outcome) {
	version, entry := in.Siblings.Of(t.version), t.entry(in)
	switch {
	case !sending(in) || in.Asked:
	case in.Origin == rule.NewResource:
		warnNeverAsked(&out, in)
	case t.replace:
		// The API may have no way to take the value, so an error would never end.
		out.Warn(t.secret, "Secret Not Sent",
			"%s was due to be sent, but this resource did not send it in the update, so the server keeps the secret that it had. "+
				"The configured value is now taken to be that one. If it is not, apply with -replace.", in.Address())
	default:
		out = t.failed(ctx, in, moved)
		out.Mistake(t.secret, "%s was due to be sent, but Update did not ask for it, so the change would be lost: call writeonly.Get.", in.Address())
		return out
	}
	out.Set(t.version, t.nextVersion(ctx, in, version))
	if t.displaces(in) {
		out.Set(t.ordinary, in.Siblings.Of(t.ordinary).Plan)
	}

	switch {
	case sending(in), entry.Intent == record.Adopt && !in.Config.IsNull():
		entry = t.sentEntry(ctx, in, &out)
	case t.usesOrdinary(in):
		entry = passedOver // The server has the ordinary attribute's value now.
	case in.Origin.New():
		entry = record.Entry{Status: record.NeverSent}
	case entry.Intent == record.Owe:
		entry = outdated(entry, !version.Prior.IsNull())
	case entry.Status == "" && (!entry.Imported || !in.Config.IsNull()):
		entry = passedOver
	default:
		entry = t.renewed(ctx, in, entry, &out)
	}
	if entry = t.noticeInApply(in, entry, moved, &out); !version.Plan.IsNull() {
		entry.Counted = t.counts(version)
	}
	out.Record(entry)
	return out
}

// nextVersion returns the version to store after an apply that worked.
func (t *tracker) nextVersion(ctx context.Context, in rule.Input, version rule.Values) tftypes.Value {
	switch {
	case version.Plan.IsKnown():
		return version.Plan
	case !t.keepVersion:
		return tftypes.Value{}
	case !sending(in) && (!version.Prior.IsNull() || !due(in.Entry)):
		return version.Prior
	}
	// A string that is no number, or no version at all, counts as zero.
	count, ok := new(big.Float).SetPrec(512).SetString(versionText(version.Prior))
	if !ok || count.IsInf() {
		count = new(big.Float)
	}
	count.Add(count, big.NewFloat(1))
	if version.Type.TerraformType(ctx).Is(tftypes.String) {
		return tftypes.NewValue(tftypes.String, count.Text('f', -1))
	}
	return tftypes.NewValue(tftypes.Number, count)
}

func (t *tracker) failed(ctx context.Context, in rule.Input, moved bool) (out rule.Outcome) {
	version, entry := in.Siblings.Of(t.version), t.entry(in)
	out.Set(t.version, version.Prior)
	switch {
	case sending(in):
		entry = record.Entry{Status: record.InDoubt}
		if !t.counts(version) {
			out.SetNull(t.version) // A user who goes back to the old version must get a plan.
		}
		if t.ordinary != nil {
			out.SetNull(t.ordinary) // The server may no longer have its value.
		}
	case t.usesOrdinary(in) && !in.Origin.New() && t.inUseBy(in, entry):
		// A value there would tell Read that the server no longer has the secret.
		out.Set(t.ordinary, in.Siblings.Of(t.ordinary).Prior)
		entry = record.Entry{Status: record.InDoubt}
	case in.Origin == rule.NewResource:
		entry = record.Entry{Status: record.NeverSent}
	default:
		entry = t.renewed(ctx, in, entry, &out)
	}
	if entry = t.noticeInApply(in, entry, moved, &out); entry != (record.Entry{}) {
		// State still has the prior version, so that is the user's if it was before.
		entry.Counted = sending(in) && t.counts(version) || !sending(in) && t.automaticBefore(in)
	}
	out.Record(entry)
	return out
}

// counts reports whether the plan leaves the version to a provider that keeps it.
func (t *tracker) counts(version rule.Values) bool { return t.keepVersion && version.Volatile() }

func (t *tracker) refreshed(_ context.Context, in rule.Input, moved bool) (out rule.Outcome) {
	version, entry := in.Siblings.Of(t.version), t.entry(in)
	if in.Marked || moved {
		entry = noticed(entry, in.Marked)
	}
	out.Set(t.version, version.Prior)
	// Nothing else could show in a plan that the value is due, if the user sets the version.
	newlyDue := (entry.Status == record.Drifted || entry.Status == record.InDoubt) && entry.Status != in.Entry.Status && in.Origin != rule.Damaged
	if (newlyDue || in.Entry.Unshown) && !t.automaticBefore(in) {
		out.SetNull(t.version)
	}
	entry.Unshown = false
	t.guardOrdinary(in, entry, &out)

	switch {
	case len(in.Inherited) > 0 && entry.Status == record.Sent:
		return out // The author's own key says all that there is to say.
	case entry.Status != "":
	case justAsImported(in, entry):
		entry.Imported = true
	case t.assumeSent || t.ordinary != nil:
		// A plan that changes nothing cannot store that the value was unset. But if Read
		// meets the object a second time, a run has gone by that did not record the value.
		entry.Passed, entry.Met = entry.Met, true
	}
	out.Record(entry)
	return out
}

// automaticBefore reports whether the prior version is one that KeepVersion keeps.
func (t *tracker) automaticBefore(in rule.Input) bool {
	return t.keepVersion && (in.Entry.Counted || len(in.Inherited) > 0 || !t.version.Optional)
}

// guardOrdinary keeps the API's copy of a write-only secret out of the ordinary attribute.
func (t *tracker) guardOrdinary(in rule.Input, entry record.Entry, out *rule.Outcome) {
	if t.ordinary == nil {
		return
	}
	// A crash may have lost the update that moved the user to the write-only attribute.
	lost := entry == record.Entry{} && in.Origin != rule.Created && t.hadOrdinary(in)
	// If someone has removed an element, this place has the next one's secret.
	shifted := in.Positional && (in.Origin != rule.Imported || in.Entry.Imported)
	switch ordinary := in.Siblings.Of(t.ordinary); {
	case t.inUseBy(in, entry):
		out.Set(t.ordinary, ordinary.Prior)
	case (lost || shifted) && !ordinary.Relation.Unanswered() && !value.Equal(ordinary.Prior, ordinary.Answer):
		out.SetNull(t.ordinary) // That shows the drift as well as the new value would.
	}
}

// inUse answers for the object as Create or Update leaves it. Read has no plan.
func (t *tracker) inUse(_ context.Context, in rule.Input) bool {
	return !in.Config.IsNull() || !in.Origin.New() && !t.usesOrdinary(in) && t.inUseBy(in, t.entry(in))
}

func (t *tracker) inUseBy(in rule.Input, entry record.Entry) bool {
	switch entry.Status {
	case "":
		return !justAsImported(in, entry) && !t.hadOrdinary(in)
	case record.InDoubt:
		return !t.hadOrdinary(in) // A send that fails takes the ordinary value out of state.
	}
	return mayHaveBeenSent(entry)
}

// justAsImported reports whether nothing has been done to the secret since import.
func justAsImported(in rule.Input, entry record.Entry) bool {
	return in.Origin == rule.Imported && !entry.Passed
}

// stored notes the version beside the entry, so that [tracker.entry] can tell when
// a release without the rule has changed it. It runs last, since another secret
// with the same version may have changed that too.
func (t *tracker) stored(_ context.Context, in rule.Input) (out rule.Outcome) {
	entry, version := in.Entry, in.Siblings.Of(t.version)
	if entry == (record.Entry{}) {
		return out
	}
	entry.Version = versionText(version.Answer)
	out.Record(entry)
	return out
}

// versionText is the same for 1 and "1", so that a version may change its type. It
// is a stored format.
func versionText(version tftypes.Value) string {
	if s, ok := value.String(version); ok && s != "" {
		return s
	}
	return value.Show(version)
}
