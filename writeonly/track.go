package writeonly

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
)

// A Rule goes into the PlanModifiers of an attribute of any type: it is a
// planmodifier.String, a planmodifier.Map, and so on for all twelve.
type Rule = engine.Modifier

type attribute = schematree.Attribute

const trackChanges = "TrackChanges"

// TrackChanges plans an update when a write-only attribute's value is to be
// sent, and tells [Get] so. The version is a sibling, a number or a string, and
// how it is declared chooses what decides:
//
//	Optional or Required   the version: the value is sent when the user changes it
//	Computed               a salted digest: the value is sent when it changes
//	Optional and Computed  the digest, unless the user sets a version
//
// A version that the user set decides alone, which is what a password that is
// generated anew on every run needs. But a change in a map's keys also sends, and
// if the value was null when the version was applied, the next one is sent. A
// version that is not Computed, and that the user leaves unset, never asks for a send.
//
// A version left to the provider is automatic. It is only the visible sign of an
// update: unknown in each one, and null afterwards, unless you choose [KeepVersion].
// So it may have no plan modifiers. Several write-only attributes may name one version.
//
//   - Create and replace send the value.
//   - A null value, which is also what ignore_changes gives, sends and clears
//     nothing. An unknown one plans an update, and is compared during apply.
//   - After a failed send the version is null, and the next apply sends again,
//     even if the user has gone back to the old value.
//   - A move between resource types keeps what is recorded.
//   - Nothing is recorded of an object that was imported, is older than the rule or
//     was caught in a crash. Its value is sent once (but see [AssumeSent] and
//     [Inherit]), unless its version is unchanged. It is replaced only if the user
//     changes a version that state has.
//   - A digest is doubted if a release without the rule has changed the version since,
//     or if the attribute now has another type. The value is then sent once, and
//     the object is not replaced.
func TrackChanges(version string, opts ...TrackOption) Rule {
	return rule.Declaration{
		Name: trackChanges,
		Doc:  "This value is not stored. It is sent when it changes, or when " + version + " does.",
		Bind: func(ctx context.Context, a *attribute) ([]rule.Rule, error) {
			t := &tracker{secret: a}
			for _, opt := range opts {
				if opt == nil {
					return nil, errors.New("was given a nil option: remove it")
				}
				opt.apply(&t.options)
			}
			if !a.WriteOnly {
				return nil, errNotWriteOnly
			}
			if slices.Contains(a.StockModifiers(ctx), schematree.RequiresReplaceIf) {
				return nil, errors.New("stands beside RequiresReplaceIf, whose function is never called for a write-only attribute: " +
					"remove it, and use the option ReplaceOnChange, or put it on the version")
			}
			t.replace = t.replace || a.ReplacingAround(ctx) == schematree.Always
			if err := cmp.Or(t.bindVersion(ctx, version), t.bindOrdinary(ctx), t.bindSign(), t.checkInherit(ctx)); err != nil {
				return nil, err
			}
			return []rule.Rule{t.rule(ctx)}, nil
		},
	}
}

var errNotWriteOnly = errors.New("needs a write-only attribute: set WriteOnly to true, or use the planmodifiers package")

func (t *tracker) bindVersion(ctx context.Context, name string) (err error) {
	if t.version, err = t.secret.Sibling(name); err != nil {
		return err
	}
	// A version that is kept has no quarrel with a modifier that keeps it.
	harmful := func(s schematree.Stock) bool { return !t.keepVersion || s != schematree.UseStateForUnknown }
	switch kind := t.version.Type.TerraformType(ctx); {
	case t.version.WriteOnly || !kind.Is(tftypes.Number) && !kind.Is(tftypes.String):
		return fmt.Errorf("names %s as its version: make that an ordinary number or string attribute", name)
	case t.keepVersion && !t.version.ProviderChooses():
		return fmt.Errorf("has KeepVersion, which is for a version that the provider counts: make %s Computed, with no Default, or remove the option", name)
	case t.version.ProviderChooses() && slices.ContainsFunc(t.version.StockModifiers(ctx), harmful):
		return fmt.Errorf("plans %s itself: remove that attribute's plan modifiers, and for replacement use ReplaceOnChange", name)
	}
	return nil
}

func (t *tracker) bindOrdinary(ctx context.Context) (err error) {
	if t.supersedes == "" {
		return nil
	}
	if t.ordinary, err = t.secret.Sibling(t.supersedes); err != nil {
		return err
	}
	o := t.ordinary
	if o.WriteOnly || !o.Optional || o.ProviderChooses() || !o.Type.TerraformType(ctx).Equal(t.secret.Type.TerraformType(ctx)) {
		return fmt.Errorf("supersedes %s: make that an ordinary Optional attribute of the same type, which is Computed only if it has a Default", t.supersedes)
	}
	t.unset = o.Default(ctx)
	return nil
}

func (t *tracker) checkInherit(ctx context.Context) error {
	switch {
	case !t.inherits:
	case t.matches == nil:
		return errors.New("has a nil Inherit function: give one")
	case t.oldKey == "" || strings.HasPrefix(t.oldKey, ".") || strings.HasPrefix(t.oldKey, "providerkit."):
		return fmt.Errorf("inherits the private key %q, which is not the provider's own: give the key that the released resource passes to SetKey", t.oldKey)
	case !t.secret.Type.TerraformType(ctx).Is(tftypes.String):
		return errors.New("has Inherit, which compares strings: remove the option, and the value is sent once")
	}
	return nil
}

func (t *tracker) rule(ctx context.Context) rule.Rule {
	t.typeMark = markOf(t.secret.Type.TerraformType(ctx))
	for _, sibling := range t.secret.Parent.Children {
		if slices.ContainsFunc(rule.On(sibling), func(d rule.Declaration) bool { return d.Reveals == t.secret.Name }) {
			t.keys = sibling
		}
	}

	version := rule.Claim{Attribute: t.version, Unanswered: true, Group: "a version without KeepVersion"}
	if t.keepVersion {
		version.Group = "a version with KeepVersion"
	}
	claims := []rule.Claim{version, {Attribute: t.secret, Replaces: true}}
	if t.ordinary != nil {
		claims = append(claims, rule.Claim{Attribute: t.ordinary, Kind: rule.Overrule})
	}
	if t.sign != nil {
		claims = append(claims, rule.Claim{Attribute: t.sign, Unanswered: t.sign.Sensitive})
	}
	return rule.Rule{
		Subject: t.secret, Claims: claims, Flag: record.Met, Inherits: t.oldKey, Costly: true, NeedsPlan: true, EntrySize: t.entrySize(),
		Decide: t.decide, Propose: t.propose, Widen: t.widen, Send: t.send,
		Applied: t.watching(t.applied), Failed: t.watching(t.failed), Refreshed: t.watching(t.refreshed),
		Stored: t.stored, InUse: t.inUse,
	}
}

// entrySize is an upper bound, for a version of ordinary length.
func (t *tracker) entrySize() int {
	const plain, digest = 120, 180
	size := plain
	if t.version.Computed {
		size += digest
	}
	if isMap(t.secret) {
		size += digest
	}
	if t.sign != nil {
		size += digest
	}
	return size
}
