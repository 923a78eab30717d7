// Package engine runs the rules that authors declare in a schema.
//
// [Compile] takes the rules out of a schema. For each request the engine then
// lines up the configured, prior, planned and answered values of every object,
// list elements by their key, and hands each rule the [Slot] of its attribute.
// Rules decide from values alone; only the engine touches requests.
//
// Read rule.go, then plan.go and apply.go. The other files serve those.
package engine

import "context"

// A Rule is the behaviour of one declaration, bound to its attribute. The engine
// calls each method once for every place where the attribute occurs. Embed
// [Passive] and override what is needed.
type Rule interface {
	// Suppress may put the prior value back, to take a diff out of the plan.
	Suppress(Slot)
	// Decide may ask for an update or a replacement, and leave an intent. It
	// runs once for each plan of an existing object, so costly work goes here.
	Decide(Slot)
	// Propose plans the Computed values that the rule owns, assuming that
	// nothing else changes. The author's ModifyPlan runs next.
	Propose(Slot)
	// Widen makes planned values unknown, now that the plan is otherwise final.
	// It is repeated until no rule has more to add.
	Widen(Slot)

	// Send edits the copy of the plan that Update sends to the API.
	Send(Slot)
	// Applied edits the state that a successful Create or Update left.
	Applied(Slot)
	// Failed edits the state that a failed Create or Update left.
	Failed(Slot)
	// Refreshed edits the state that Read left.
	Refreshed(Slot)
}

// A Binder checks that a rule suits the attribute that it was declared on, and
// returns its behaviour there, if it has any. An error completes the sentence
// "EffectiveOf on performance ...", and names the fix.
type Binder func(context.Context, *Attribute) (Rule, error)

// Passive is a rule that does nothing.
type Passive struct{}

// Suppress implements [Rule].
func (Passive) Suppress(Slot) {}

// Decide implements [Rule].
func (Passive) Decide(Slot) {}

// Propose implements [Rule].
func (Passive) Propose(Slot) {}

// Widen implements [Rule].
func (Passive) Widen(Slot) {}

// Send implements [Rule].
func (Passive) Send(Slot) {}

// Applied implements [Rule].
func (Passive) Applied(Slot) {}

// Failed implements [Rule].
func (Passive) Failed(Slot) {}

// Refreshed implements [Rule].
func (Passive) Refreshed(Slot) {}
