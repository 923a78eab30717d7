// Package rule is what a rule is given and what it returns.
//
// A rule is a set of pure functions, one for each stage in which it has a part.
// Each takes an [Input] and returns an [Outcome]. In a stage, every rule sees the
// same snapshot, and the engine commits their outcomes afterwards. So the order of
// rules, and the names of attributes, cannot change a result.
package rule

import (
	"context"

	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/schematree"
)

// A Step is a rule's part in one stage. It runs once for each place where the
// rule's subject occurs, perhaps beside other steps.
type Step func(context.Context, Input) Outcome

// A Rule is a declaration, bound to its attribute. A nil step is left out.
type Rule struct {
	// Subject is the attribute whose values and entry the steps are given.
	Subject *schematree.Attribute
	// Claims lists all that the steps may write.
	Claims []Claim

	// Suppress may put a prior value back, to take a diff out of the plan.
	Suppress Step
	// Decide may ask for an update or a replacement. It runs once for each plan of
	// an existing object, so costly work goes here.
	Decide Step
	// Propose plans Computed values as if nothing else changed. The author's
	// ModifyPlan runs next.
	Propose Step
	// Widen makes planned values unknown, now that the plan is otherwise final. It
	// is repeated until no rule has more to add, so it may write nothing else.
	Widen Step

	// Offer edits the plan that Create is given.
	Offer Step
	// Send edits the plan that Update is given, and says by
	// [Outcome.Update] whether the server needs to be told of the subject.
	Send Step
	// Applied, Failed and Refreshed edit the state that a successful apply, a failed
	// one, or Read left.
	Applied, Failed, Refreshed Step
	// Stored follows each of those, with the final state as the answer. It may
	// change only the entry.
	Stored Step

	// InUse answers writeonly.InUse.
	InUse func(context.Context, Input) bool

	// Costly lets Decide and Applied run for several places at once.
	Costly bool
	// NeedsPlan says that something is lost if the plan's stages never run. Only
	// such a rule may tell [Created] from the other origins of an existing object.
	NeedsPlan bool
	// EntryName keeps the entry apart from that of another rule with the same subject.
	EntryName string
	// Flag is the rule's own meaning of the one flag that earlier releases stored for all rules.
	Flag record.Flag
	// EntrySize is the most bytes that an entry takes, if that can be many.
	EntrySize int
	// Inherits is a key of the author's in private state. The steps are given its
	// data, and it is removed after the next Create or Update.
	Inherits string
}

// A Claim is a rule's right to write an attribute.
type Claim struct {
	*schematree.Attribute
	Kind ClaimKind
	// Group lets rules own one attribute together, if they all give the same one.
	Group string
	// Unanswered says that the API's answer for the attribute means nothing.
	Unanswered bool
	// Replaces says that the rule decides whether a change replaces the object. The author's
	// plan modifiers then count only as far as it asks them, through [Snapshot.Replaces].
	Replaces bool
}

// A ClaimKind says how a claim stands to others on the same attribute.
type ClaimKind int

const (
	// Own is the usual claim. An attribute has one owner, or one group of them. Of
	// a group's writes the least certain stands: unknown, null, changed, as it was.
	Own ClaimKind = iota
	// Overrule stands beside an owner, whose write it replaces.
	Overrule
)
