package writeonly

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/digest"
	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/value"
)

// tracker is the rule of TrackChanges. The plan decides and leaves an intent,
// and Update obeys it: under ignore_changes the value is null at plan time,
// yet Update is given the real one.
type tracker struct {
	engine.Passive
	options
	version  *engine.Attribute
	ordinary *engine.Attribute // the one superseded; may be nil
	keys     *engine.Attribute // the one with KeysOf; may be nil
}

func (t *tracker) Decide(s engine.Slot) {
	version := s.Beside(t.version)
	if version.Volatile() || isMap(s) {
		s.MayWantUpdate()
	}
	if version.Volatile() && !version.Prior.IsNull() {
		// Left in state, the user's old version would hide the same one set again.
		s.WantUpdate("")
	}
	entry := s.Entry()
	if s.Config.IsNull() {
		if !s.New() && !version.Volatile() && !version.Plan.IsNull() && !value.Equal(version.Prior, version.Plan) {
			entry.Intent = record.Owe
			s.SetEntry(entry)
		}
		return
	}

	v := unsure
	if !s.New() {
		v = t.facts(s).verdict()
	}
	switch entry.Intent = record.Send; {
	case v == unchanged:
		return
	case v == assumed:
		entry.Intent = record.Adopt
	case v == changed && t.replace:
		s.Replace()
		version.Replace()
	}
	s.SetEntry(entry)
	s.WantUpdate(fmt.Sprintf("To send it now, give %s a new value.", t.version.Name))
}

func (t *tracker) facts(s engine.Slot) facts {
	entry, version := s.Entry(), s.Beside(t.version)
	f := facts{status: entry.Status, assumeSent: t.assumeSent, manual: !version.Volatile()}
	switch {
	case s.RecordLost():
		f.status = record.InDoubt
	case f.status == "" && s.Added() && !s.Adopted():
		f.status = record.NeverSent
	}
	if f.version = compare(version.Prior, version.Plan); version.Plan.IsNull() && f.manual {
		// A version that is unset, and not Computed, asks for nothing.
		f.version = same
	}
	if t.ordinary != nil && !t.usesOrdinary(s) {
		f.ordinary = compare(withoutNulls(s.Beside(t.ordinary).Prior), withoutNulls(s.Config))
	}
	if isMap(s) {
		keys := keysOf(s.Config)
		if f.keys = match(s, entry.Keys, keys); t.keys != nil && f.keys != different {
			f.keys = cmp.Or(compare(s.Beside(t.keys).Prior, keys), f.keys)
		}
	}
	f.digest = func() comparison {
		if f.manual && !t.replace {
			return absent
		}
		return match(s, entry.Digest, s.Config)
	}
	return f
}

func compare(prior, now tftypes.Value) comparison {
	switch {
	case prior.IsNull():
		return absent
	case !now.IsFullyKnown():
		return pending
	case value.Equal(prior, now):
		return same
	}
	return different
}

func match(s engine.Slot, d *digest.Digest, now tftypes.Value) comparison {
	switch {
	case d == nil:
		return absent
	case !now.IsFullyKnown():
		return pending
	}
	switch matches, err := d.Matches(s.Context(), now); {
	case err != nil:
		s.Warn("Secret Cannot Be Compared", fmt.Sprintf(
			"The digest that was recorded for %s cannot be used: %s. A new one is recorded when the value is next sent.", s.Address(), err))
		return absent
	case matches:
		return same
	}
	return different
}

func isMap(s engine.Slot) bool {
	_, ok := s.Type.(basetypes.MapTypable)
	return ok
}

func (t *tracker) Propose(s engine.Slot) {
	if version := s.Beside(t.version); version.Volatile() {
		version.Set(version.Prior)
	}
}

// Widen makes an automatic version unknown in every update, whatever the cause,
// because the value may be another one when the core plans again during apply.
func (t *tracker) Widen(s engine.Slot) {
	if version := s.Beside(t.version); version.Volatile() && s.Updating() {
		version.SetUnknown()
	}
}

func (t *tracker) deliver(s engine.Slot) (tftypes.Value, bool) { return s.Config, sending(s) }

// sending reports whether this apply sends the value.
func sending(s engine.Slot) bool {
	return !s.Config.IsNull() && (s.Creating() || s.Entry().Intent == record.Send)
}

func (t *tracker) Applied(s engine.Slot) {
	// With ReplaceOnChange, Update may have no way to send the value.
	if sending(s) && !s.Creating() && !s.Borrowed() && !t.replace {
		s.Mistake(fmt.Sprintf("%s was due to be sent, but Update did not ask for it, so the change would be lost: call writeonly.Get.", s.Address()))
		t.Failed(s)
		return
	}
	version := s.Beside(t.version)
	if version.Set(version.Plan); !version.Plan.IsKnown() {
		version.SetNull()
	}
	switch {
	case sending(s), s.Entry().Intent == record.Adopt:
		s.SetEntry(t.entry(s, !version.Plan.IsKnown() || t.replace && t.version.Computed))
	case t.usesOrdinary(s):
		// The server has the ordinary attribute's value now.
		s.SetEntry(record.Entry{})
	case s.New() && s.Config.IsNull():
		s.SetEntry(record.Entry{Status: record.NeverSent})
	case s.Entry().Intent == record.Owe:
		s.SetEntry(outdated(s.Entry(), !version.Prior.IsNull()))
	}
}

// outdated returns the entry of a secret that must be sent again. Only certainty
// about one that was sent may lead to a replacement.
func outdated(e record.Entry, certain bool) record.Entry {
	switch {
	case e.Status == record.Sent && certain:
		return record.Entry{Status: record.Drifted}
	case e.Status == record.Sent, e.Status == "":
		return record.Entry{Status: record.InDoubt}
	}
	return record.Entry{Status: e.Status}
}

func (t *tracker) entry(s engine.Slot, withDigest bool) record.Entry {
	// The server has the value, so record it even if the apply is being cancelled.
	ctx := context.WithoutCancel(s.Context())
	entry := record.Entry{Status: record.Sent}
	var errKeys, errValue error
	if isMap(s) {
		entry.Keys, errKeys = digest.Quick(ctx, keysOf(s.Config))
	}
	if withDigest {
		entry.Digest, errValue = digest.Slow(ctx, s.Config)
	}
	if err := cmp.Or(errKeys, errValue); err != nil {
		s.Warn("Secret Not Recorded", fmt.Sprintf("No digest of %s could be made (%s), so the next apply will send it again.", s.Address(), err))
		return record.Entry{Status: record.InDoubt}
	}
	return entry
}

func (t *tracker) Failed(s engine.Slot) {
	version := s.Beside(t.version)
	if sending(s) {
		version.SetNull()
		s.SetEntry(record.Entry{Status: record.InDoubt})
		if t.ordinary != nil {
			// The server may no longer have its value, and a user who goes back must get a plan.
			s.Beside(t.ordinary).SetNull()
		}
		return
	}
	if version.Set(version.Prior); t.usesOrdinary(s) && s.Entry().Status == record.Sent {
		s.SetEntry(record.Entry{Status: record.InDoubt})
	}
}

func (t *tracker) usesOrdinary(s engine.Slot) bool {
	return t.ordinary != nil && !s.Beside(t.ordinary).Plan.IsNull()
}

func (t *tracker) Refreshed(s engine.Slot) {
	version := s.Beside(t.version)
	if entry := s.Entry(); entry.Intent == record.Send {
		// Read called MarkChanged. Nothing else could show that in a plan while the
		// user sets the version.
		version.SetNull()
		entry.Intent = ""
		s.SetEntry(entry)
	} else {
		version.Set(version.Prior)
	}
}
