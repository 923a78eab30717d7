package writeonly

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/engine"
)

// A Rule goes into the PlanModifiers of an attribute of any type: it is a
// planmodifier.String, a planmodifier.Map, and so on for all twelve.
type Rule = engine.Modifier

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
// version left to the provider is only the visible sign of an update: unknown in
// each one, and null afterwards. So it may have no plan modifiers, and
// RequiresReplace on an object around it would fire in every update.
//
//   - Create and replace send the value.
//   - A null value, which is also what ignore_changes gives, sends and clears
//     nothing. An unknown one plans an update, and is compared during apply.
//   - After a failed send the version is null, and the next apply sends again,
//     even if the user has gone back to the old value.
//   - For an object that was imported, or is older than the rule, nothing is
//     recorded: the value is sent once (but see [AssumeSent]), unless its version
//     is unchanged, and the object is never replaced.
func TrackChanges(version string, opts ...TrackOption) Rule {
	return engine.Declaration{
		Name: "TrackChanges",
		Doc:  "This value is not stored. It is sent when it changes, or when " + version + " does.",
		Bind: func(ctx context.Context, a *engine.Attribute) (engine.Rule, error) {
			t := new(tracker)
			for _, opt := range opts {
				if opt == nil {
					return nil, errors.New("was given a nil option: remove it")
				}
				opt.apply(&t.options)
			}
			return t, t.bind(ctx, a, version)
		},
	}
}

// A TrackOption tunes [TrackChanges].
type TrackOption interface{ apply(*options) }

type options struct {
	replace, assumeSent bool
	supersedes          string
}

type option func(*options)

func (f option) apply(o *options) { f(o) }

// ReplaceOnChange replaces the resource when the secret is known to have
// changed, or is unknown at plan time. Where nothing is known of the secret that
// the object has, as after import, it is updated instead. RequiresReplace never
// fires on a write-only attribute.
//
// With a Computed version this keeps a digest even while the user sets one, so
// that adding or removing a version does not replace the object by itself.
func ReplaceOnChange() TrackOption {
	return option(func(o *options) { o.replace = true })
}

// AssumeSent takes it that an object about which nothing is recorded, such as an
// imported one, already has the configured secret. One update records it, and
// [Secret.Changed] is false. The default is to send it once.
func AssumeSent() TrackOption {
	return option(func(o *options) { o.assumeSent = true })
}

// Supersedes names the ordinary sibling that this attribute is the write-only
// form of, such as "password" for "password_wo". When a user moves the same value
// from that to this, one update takes it out of state, and nothing is sent or
// replaced. A different value counts as a change. Read can tell which of the two
// the user has by [InUse].
//
// Let the user set only one of them, with a ConflictsWith validator, and do not
// put RequiresReplace on the ordinary one, which would fire on its removal.
func Supersedes(sibling string) TrackOption {
	return option(func(o *options) { o.supersedes = sibling })
}

var errNotWriteOnly = errors.New("needs a write-only attribute: set WriteOnly to true, or use the planmodifiers package")

func (t *tracker) bind(ctx context.Context, a *engine.Attribute, version string) (err error) {
	if !a.WriteOnly {
		return errNotWriteOnly
	}
	if t.version, err = a.Sibling(version); err != nil {
		return err
	}
	if kind := t.version.Type.TerraformType(ctx); t.version.WriteOnly || !kind.Is(tftypes.Number) && !kind.Is(tftypes.String) {
		return fmt.Errorf("names %s as its version: make that an ordinary number or string attribute", version)
	}
	if t.version.Computed && !t.version.HasDefault && t.version.HasModifiers() {
		return fmt.Errorf("plans %s itself, as unknown in every update: remove that attribute's plan modifiers, and for replacement use ReplaceOnChange", version)
	}
	if t.supersedes != "" {
		if t.ordinary, err = a.Sibling(t.supersedes); err != nil {
			return err
		}
		if t.ordinary.WriteOnly || !t.ordinary.Optional || t.ordinary.Computed || !t.ordinary.Type.TerraformType(ctx).Equal(a.Type.TerraformType(ctx)) {
			return fmt.Errorf("supersedes %s: make that an ordinary Optional attribute of the same type, and not Computed", t.supersedes)
		}
	}
	return cmp.Or(a.Claim(a), a.Claim(t.version))
}
