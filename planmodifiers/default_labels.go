package planmodifiers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/equivalence"
	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/value"
)

// DefaultsFrom lays one of the provider's settings, such as its default labels, under a
// [PerKey] request, which it implies. C is the type of the provider's ResourceData. Keep
// the map there as the framework gave it to you, since it may be unknown in a plan.
//
// Create and Update find the defaults in the request of req.Plan, with the user's own
// entries over them. State has only the user's in the request, and all in the twin.
//
//   - A default that is added, edited or removed plans one update, which has the request
//     in [Changed]. So does one that is unknown, or was changed outside Terraform.
//   - A default that the server overrides or drops is treated as [OnOverride] says.
//   - An object that was imported, or is older than this option, is updated only if it
//     lacks a default. Those that it has count as defaults from then on.
//   - A default never replaces an object. Where it would, the plan warns instead.
//
// Only private state tells a removed default from one of the server's own keys. So if the
// provider crashes in the very update that removes one, the object may keep it.
//
// While the provider has no ResourceData, its defaults are no reason to update an object.
func DefaultsFrom[C any](of func(C) types.Map) EffectiveOption {
	return option(func(o *options) { o.perKey, o.defaults, o.nilDefaults = true, setting(of), of == nil })
}

// defaulted adds the provider's defaults to the steps of a PerKey pair.
type defaulted struct{ *effective }

func (d defaulted) check() error {
	switch {
	case d.defaults == nil:
	case d.nilDefaults:
		return errors.New("has DefaultsFrom with a nil function: pass one that returns the provider's setting")
	case d.ownedWhile != nil:
		return errors.New("has DefaultsFrom, which corrects the map, and ServerOwnsWhile, which leaves it alone: remove one")
	case d.request.Parent.Parent != nil:
		return errors.New("has DefaultsFrom, which needs a request at the top level: move the request there")
	}
	return nil
}

func (d defaulted) around(r rule.Rule) rule.Rule {
	r.Decide, r.Propose, r.Widen = d.after(r.Decide, d.decide), d.after(r.Propose, nil), d.after(r.Widen, d.widen)
	r.Offer, r.Send = d.after(nil, d.offer), d.after(r.Send, d.send)
	r.Applied, r.Failed, r.Refreshed = d.after(r.Applied, d.applied), d.after(r.Failed, d.failed), d.after(r.Refreshed, d.refreshed)
	return r
}

// after returns a step that amends the outcome of the pair's own. Either may be nil.
func (d defaulted) after(inner rule.Step, amend func(context.Context, rule.Input, underlay, *rule.Outcome)) rule.Step {
	return func(ctx context.Context, in rule.Input) (out rule.Outcome) {
		if inner != nil {
			out = inner(ctx, in)
		}
		if u, err := d.underlay(ctx, in); err != nil {
			out.Mistake(d.request, "DefaultsFrom on %s %s.", d.twin, err)
		} else if amend != nil {
			amend(ctx, in, u, &out)
		}
		return out
	}
}

func (d defaulted) underlay(ctx context.Context, in rule.Input) (underlay, error) {
	p, baseline, remote := d.look(in)
	keyed, _ := p.(perKey)
	all, err := d.defaults(ctx, in.Provider, d.request.Type)
	if in.Relation.Declared() {
		all = spelledAsIn(in.Relation, in.Relation.Respell(in.Plan, in.Relation.Respell(in.Prior, all)), baseline, remote)
	}
	return underlay{keyed.element, all, baseline, remote, parseSent(in.Entry.Defaults)}, err
}

// spelledAsIn gives the defaults' keys the server's spelling, by which one is found again once it has been withdrawn.
func spelledAsIn(r *equivalence.Relation, defaults tftypes.Value, answers ...tftypes.Value) tftypes.Value {
	if !value.Present(defaults) {
		return defaults
	}
	names := map[string]tftypes.Value{}
	for _, answer := range answers {
		for key := range value.Fields(answer) {
			names[key] = tftypes.NewValue(tftypes.String, key)
		}
	}
	theirs, entries := r.Respell(defaults, tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, names)), map[string]tftypes.Value{}
	for key, v := range value.Fields(defaults) {
		name, _ := value.String(value.Field(theirs, key))
		entries[cmp.Or(name, key)] = v
	}
	return value.Rebuild(defaults, entries)
}

// withoutFallbacks returns a prior request without the keys that the user has left to a default, which the server is right to keep.
func (d defaulted) withoutFallbacks(ctx context.Context, in rule.Input, prior tftypes.Value) tftypes.Value {
	if d.defaults == nil {
		return prior
	}
	u, _ := d.underlay(ctx, in) // The step that follows reports it.
	shown := u.shown(own(in))
	return editKeys(prior, func(key string, v tftypes.Value) tftypes.Value {
		if _, has := shown[key]; has {
			return tftypes.Value{}
		}
		return v
	})
}

// stays reports whether the object keeps the defaults that it has, since others would replace it.
func (d defaulted) stays(in rule.Input) bool {
	return d.alwaysReplaces() || in.Pinned || in.Entry.Intent == record.Hold
}

// mayReplace asks the request's own modifiers about the defaults that are due.
func (d defaulted) mayReplace(ctx context.Context, in rule.Input, u underlay) bool {
	return !d.neverReplaces() && (!u.all.IsFullyKnown() || d.fixed(in, u.baseline, d.mapOf(ctx, u.over(ctx, u.baseline, own(in)))))
}

// own returns the user's entries in a plan.
func own(in rule.Input) tftypes.Value {
	if in.Volatile() {
		return tftypes.Value{}
	}
	return in.Plan
}

func (d defaulted) decide(ctx context.Context, in rule.Input, u underlay, out *rule.Outcome) {
	due := u.due(ctx, own(in))
	switch {
	case len(due) == 0 && u.all.IsKnown():
	case !d.stays(in) && !d.mayReplace(ctx, in, u):
		out.Update, out.ForDefault = !unconfigured(in.Provider), true
	default:
		amendEntry(out, in, func(e *record.Entry) { e.Intent = record.Hold })
		if u.all.IsFullyKnown() && own(in).IsKnown() {
			out.Warn(d.request, "Provider Defaults Not Applied", "This object's %s differ from the provider's defaults%s. "+
				"Changing them would replace the object, so it stays as it is. It takes the defaults when it is next replaced, as with -replace.",
				in.Address(), d.naming(due))
		}
	}
}

// naming spells the keys that a message is about, unless they are secret.
func (d defaulted) naming(keys []string) string {
	if d.request.Secret() || d.twin.Secret() {
		return ""
	}
	return fmt.Sprintf(" in %q", keys)
}

func (d defaulted) widen(ctx context.Context, in rule.Input, u underlay, out *rule.Outcome) {
	// Once they are known, defaults that were held back may turn out to need no replacement.
	mayBeSent := !u.all.IsFullyKnown() && !d.alwaysReplaces() && !in.Pinned
	if in.Updating && (mayBeSent || !d.stays(in) && len(u.due(ctx, own(in))) > 0) {
		widen(out, in.Siblings.Of(d.twin))
	}
}

func (d defaulted) offer(ctx context.Context, in rule.Input, u underlay, out *rule.Outcome) {
	if len(u.shown(own(in))) > 0 {
		out.Set(d.request, d.mapOf(ctx, u.over(ctx, own(in), own(in))))
	}
}

func (d defaulted) mapOf(ctx context.Context, entries map[string]tftypes.Value) tftypes.Value {
	return tftypes.NewValue(d.request.Type.TerraformType(ctx), entries)
}

func (d defaulted) send(ctx context.Context, in rule.Input, u underlay, out *rule.Outcome) {
	if d.stays(in) || len(u.sent)+len(u.shown(own(in))) == 0 {
		return
	}
	toSend := d.mapOf(ctx, u.over(ctx, out.Written(d.request), own(in)))
	out.Set(d.request, toSend)
	out.Update = (out.Update || len(u.due(ctx, own(in))) > 0) && !perKey{u.whole}.has(ctx, toSend, u.baseline)
	latest := d.latest(in, u.baseline)
	out.Unedited = &latest
}

func (d defaulted) applied(ctx context.Context, in rule.Input, u underlay, out *rule.Outcome) {
	if !in.Origin.New() && d.stays(in) || !u.all.IsKnown() || !u.remote.IsFullyKnown() {
		amendEntry(out, in, func(e *record.Entry) { e.Defaults = in.Entry.Defaults })
		return
	}
	due, now := u.due(ctx, own(in)), sent{}
	asked := in.Origin.New() || len(due) > 0 || d.provoked(ctx, in)
	var overridden []string
	for key, want := range u.shown(own(in)) {
		has := value.Field(u.remote, key)
		switch now.note(key, want); {
		case u.satisfied(ctx, want, has):
		case !in.Origin.New() && !slices.Contains(due, key) && u.same(ctx, value.Field(u.baseline, key), has): // That is no news.
		case !asked: // Somebody else has moved it.
			now.owe(key)
		default:
			if overridden = append(overridden, key); d.reaction == Fail {
				now.owe(key)
			}
		}
	}
	if slices.Sort(overridden); overridden != nil {
		outcome := "This plans no further change."
		if d.reaction == Fail {
			outcome = "The object is kept in state, and the next apply will ask again."
		}
		d.reaction.report(out, d.request, "Requested Value Overridden", fmt.Sprintf("The server did not keep the provider's defaults for %s%s. The values in effect are in %s. %s",
			in.Address(), d.naming(overridden), in.Siblings.Address(d.twin), outcome))
	}
	kept := slices.DeleteFunc(u.withdrawn(own(in)), func(key string) bool {
		return !u.same(ctx, value.Field(u.baseline, key), value.Field(u.remote, key))
	})
	if len(kept) > 0 {
		out.Warn(d.request, noEffect, "The server was asked to remove former defaults from %s, and kept them%s. The values in effect are in %s.",
			in.Address(), d.naming(kept), in.Siblings.Address(d.twin))
	}
	amendEntry(out, in, func(e *record.Entry) { e.Defaults = now.String() })
}

// failed notes the defaults that the server may have taken, which could otherwise never be removed.
func (d defaulted) failed(_ context.Context, in rule.Input, u underlay, out *rule.Outcome) {
	for key, want := range u.shown(own(in)) {
		_, known := u.sent[mark(key)]
		if known && !u.sent.has(key, want) || !known && (value.Field(u.baseline, key).IsNull() || !value.Field(in.Prior, key).IsNull()) {
			u.sent.owe(key)
		}
	}
	amendEntry(out, in, func(e *record.Entry) { e.Defaults = u.sent.String() })
}

func (d defaulted) refreshed(ctx context.Context, in rule.Input, u underlay, out *rule.Outcome) {
	for _, keys := range []tftypes.Value{u.baseline, u.remote} {
		for key := range value.Fields(keys) {
			if _, known := u.sent[mark(key)]; known && !u.same(ctx, value.Field(u.baseline, key), value.Field(u.remote, key)) {
				u.sent.owe(key)
			}
		}
	}
	shown := u.shown(in.Prior)
	for key, want := range shown {
		if u.satisfied(ctx, want, value.Field(u.remote, key)) {
			u.sent.note(key, want)
		}
	}
	// A default that has left both the provider and the object may come back as the server's own key.
	if u.all.IsKnown() {
		u.sent.keep(shown, value.Fields(u.remote))
	}
	amendEntry(out, in, func(e *record.Entry) { e.Defaults = u.sent.String() })
}

func amendEntry(out *rule.Outcome, in rule.Input, amend func(*record.Entry)) {
	entry := in.Entry
	if out.Entry != nil {
		entry = *out.Entry
	}
	amend(&entry)
	out.Record(entry)
}
