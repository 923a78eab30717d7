package writeonly

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/value"
)

// tracker is the rule of TrackChanges. The plan decides and leaves an intent,
// and Update obeys it: under ignore_changes the value is null at plan time,
// yet Update is given the real one.
type tracker struct {
	options
	secret, version *attribute
	keys            *attribute    // the sibling that lists a map's keys; may be nil
	ordinary        *attribute    // the one superseded; may be nil
	sign            *attribute    // the one that DetectDrift names; may be nil
	unset           tftypes.Value // the Default of that
	typeMark        string
}

func (t *tracker) decide(ctx context.Context, in rule.Input) (out rule.Outcome) {
	version, entry := in.Siblings.Of(t.version), t.entry(in)
	// Left in state, the user's old version would hide the same one set again.
	out.Update = version.Volatile() && !version.Prior.IsNull() && !t.keepVersion

	switch v := t.judge(ctx, in, entry, &out); {
	case in.Config.IsNull():
		if !in.Origin.New() && !version.Volatile() && !version.Plan.IsNull() && !value.Equal(version.Prior, version.Plan) {
			entry.Intent = record.Owe
		}
	case v == unchanged:
	case v == superseded:
		entry.Intent = record.Adopt
	case v == assumed:
		entry.Intent = record.Adopt
		if in.Origin != rule.Imported {
			out.Warn(t.secret, "Secret Taken On Trust",
				"Nothing is recorded of the %s that the object has, so the configured value is taken to be that one, and is not sent. "+
					"If the value is new, or an earlier run was cut short, the server keeps the old one. %s", in.Address(), t.howToForce())
		}
	case v == changed && t.replace:
		entry.Intent = record.Send
		out.Replace = []*attribute{t.secret, t.version}
	default:
		entry.Intent = record.Send
	}
	if entry.Outside && entry.Intent == record.Send {
		t.sayWhy(in, &out)
	}
	if due(entry) {
		out.Update, out.Remedy = true, fmt.Sprintf("To send it now, give %s a new value.", t.version.Name)
	}
	out.Record(entry)
	return out
}

// due reports whether the plan sends the secret, or records it.
func due(e record.Entry) bool { return e.Intent == record.Send || e.Intent == record.Adopt }

func (t *tracker) judge(ctx context.Context, in rule.Input, entry record.Entry, out *rule.Outcome) verdict {
	switch {
	case in.Config.IsNull():
		return unchanged
	case in.Origin.New():
		return unsure
	}
	return t.facts(ctx, in, entry, out).verdict()
}

func (t *tracker) howToForce() string {
	if t.replace || !t.version.Configurable() {
		return "To force a send, apply with -replace, or apply this plan and then change the value."
	}
	return fmt.Sprintf("To force a send, apply this plan, and then give %s a new value.", t.version.Name)
}

func (t *tracker) propose(_ context.Context, in rule.Input) (out rule.Outcome) {
	if version := in.Siblings.Of(t.version); version.Volatile() {
		out.Set(t.version, version.Prior)
	}
	if t.ordinary != nil && value.Present(in.Config) && value.Present(in.Siblings.Of(t.ordinary).Config) {
		out.Fail(t.secret, "Invalid Attribute Combination", "%s and %s are two forms of one secret, and the server can have only one: remove either.",
			in.Address(), in.Siblings.Address(t.ordinary))
	}
	return out
}

// widen makes an automatic version unknown in every update, whatever the cause,
// because the value may be another one when the core plans again during apply.
// KeepVersion gives that up.
func (t *tracker) widen(_ context.Context, in rule.Input) (out rule.Outcome) {
	if in.Updating && in.Siblings.Of(t.version).Volatile() && (!t.keepVersion || sending(in) || due(in.Entry)) {
		out.SetUnknown(t.version)
	}
	if in.Updating && t.sign != nil {
		out.SetUnknown(t.sign)
	}
	return out
}

// sending reports whether this apply sends the value.
func sending(in rule.Input) bool {
	return !in.Config.IsNull() && (in.Origin.New() || in.Entry.Intent == record.Send)
}

func (t *tracker) send(_ context.Context, in rule.Input) rule.Outcome {
	out := rule.Outcome{Update: sending(in)}
	if t.displaces(in) {
		out.SetNull(t.ordinary) // Its Default, or its removal, would overwrite the secret.
	}
	return out
}

// displaces reports whether the plan has the secret in place of the ordinary attribute.
func (t *tracker) displaces(in rule.Input) bool {
	return t.ordinary != nil && !t.usesOrdinary(in) && (!in.Config.IsNull() || mayHaveBeenSent(t.entry(in)))
}

// usesOrdinary reports whether the plan has a value in the ordinary attribute.
func (t *tracker) usesOrdinary(in rule.Input) bool {
	return t.ordinary != nil && t.isSet(in.Siblings.Of(t.ordinary).Plan)
}

// hadOrdinary reports whether the prior state has one.
func (t *tracker) hadOrdinary(in rule.Input) bool {
	return t.ordinary != nil && t.isSet(in.Siblings.Of(t.ordinary).Prior)
}

func (t *tracker) isSet(ordinary tftypes.Value) bool {
	return !ordinary.IsNull() && !value.Equal(ordinary, t.unset)
}
