package planmodifiers

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
)

// An EffectiveOption tunes [EffectiveOf], whose documentation defines the words pair,
// request and twin.
type EffectiveOption interface{ effective(*options) }

// A SecretOption tunes [PreserveSecret] and [Preserve].
type SecretOption interface{ secret(*options) }

// A CreateOnlyOption tunes [CreateOnly].
type CreateOnlyOption interface{ createOnly(*options) }

// An Option tunes [EffectiveOf], [PreserveSecret] and [Preserve] alike.
type Option interface {
	EffectiveOption
	SecretOption
}

type options struct {
	dependsOn []path.Expression
	hasInputs bool
	fixedness
	reaction Reaction

	perKey, perElement      bool
	sendEdits, fillOnImport bool
	satisfiedBy             predicateBinder
	defaults                rule.Setting
	nilDefaults             bool
	ownedWhile              flagBinder

	omitUnchanged bool
	onlyIf        func(context.Context, *attribute) (flag, error)
	checkAgainst  testBinder
	masked        func(answer string) bool
	onlyMasked    bool
}

// A testBinder checks an author's function against the schema, and returns it
// as a test of a rule's input.
type testBinder func(context.Context, *attribute) (test, error)

type test func(context.Context, rule.Input) bool

type option func(*options)

func (f option) effective(o *options)  { f(o) }
func (f option) secret(o *options)     { f(o) }
func (f option) createOnly(o *options) { f(o) }

func collect[O comparable](o options, apply func(O, *options), given []O) (options, error) {
	var none O
	for _, opt := range given {
		if opt == none {
			return o, errors.New("was given a nil option: remove it")
		}
		apply(opt, &o)
	}
	if o.reaction < Ignore || o.reaction > Fail {
		return o, fmt.Errorf("was given the reaction %d: use Ignore, Warn or Fail", o.reaction)
	}
	return o, nil
}

// DependsOn names the attributes from which the server derives a value. The value
// is then unknown in a plan only if one of them changes or is itself unknown.
// An expression is absolute, or relative to the attribute that has the rule.
//
// For [EffectiveOf] the request is always an input, so DependsOn() with no
// arguments says that it is the only one. Without this option the effective
// value is unknown in every update, which is always right, but replaces
// resources that depend on it. If the server moves the value although no input
// changed, Update stores the planned one and warns, and the next Read sees the move.
//
// For a Computed [PreserveSecret] the inputs are the triggers that rotate it. A
// Computed input that nothing plans is refused, since it would fire in every update.
func DependsOn(inputs ...path.Expression) Option {
	return option(func(o *options) { o.dependsOn, o.hasInputs = append(o.dependsOn, inputs...), true })
}

// ReplaceOnChange replaces the resource when the request or secret is edited, or is unknown
// at plan time. The framework's RequiresReplace, on the attribute or on one around it, does
// the same beside the rule, and RequiresReplaceIf does so for the edits that its function picks.
//
// These changes replace nothing:
//
//   - a new request that the object satisfies already. If it asks for less, or drops a
//     [PerKey] or [PerElement] member, the plan warns that it has no effect;
//   - a value that is removed from the configuration, or that arrives with a new element;
//   - the first value given to an object that was imported, moved, created before the
//     resource had rules or caught in a crash, or to an element that Read found. Such an
//     object may have the value already. On any other, a first value replaces it.
//   - a preserved value that differs from state only because a release without the rule
//     stored the API's mask there. To find that out, the plan calls Read without the value.
//
// It cannot see into a list or object that is unknown as a whole. If a change
// turns up there during apply, that stops with "inconsistent final plan" before
// anything is done, and the next run replaces the resource.
func ReplaceOnChange() Option {
	return option(func(o *options) { o.replace = schematree.Always })
}

// A Reaction is what a rule does when the user does not get what they wrote.
type Reaction int

// The reactions.
const (
	Ignore Reaction = iota + 1 // Say nothing.
	Warn                       // Add a warning.
	Fail                       // Add an error.
)

func (r Reaction) report(out *rule.Outcome, about *attribute, summary, detail string) {
	switch r {
	case Warn:
		out.Warn(about, summary, "%s", detail)
	case Fail:
		out.Fail(about, summary, "%s", detail)
	}
}
