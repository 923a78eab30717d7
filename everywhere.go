package providerkit

import (
	"errors"
	"fmt"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/rule"
)

// A Rule is one of those that the planmodifiers package makes.
type Rule = engine.Modifier

// Equivalences are rules for every resource that they wrap. [Everywhere] makes them.
type Equivalences struct {
	rules    []rule.Declaration
	problems []error
}

// Everywhere gives equivalences to every attribute that they suit, at any depth, as
// if each schema declared them. An equivalence is a rule that says which values are
// the same to the server: planmodifiers.KeepEmpty, and each other rule whose name begins
// with Keep. This cures a whole provider of diffs between null and empty:
//
//	func (p *cloud) Resources(context.Context) []func() resource.Resource {
//		return providerkit.Everywhere(planmodifiers.KeepEmpty()).Wrap(newDatabase, newConnector)
//	}
//
// They add to the rules in the schemas, and need no key on any list. Write-only
// attributes are passed over, and RequiresReplace no longer fires for an edit between
// values that are the same. Say only what holds for the whole API: KeepOrder on a list
// of commands would hide a real change.
func Everywhere(rules ...Rule) Equivalences {
	var e Equivalences
	for _, r := range rules {
		switch d, _ := r.(rule.Declaration); {
		case r == nil:
			e.problems = append(e.problems, errors.New("providerkit.Everywhere was given a nil rule: remove it"))
		case !d.Equivalence:
			e.problems = append(e.problems, fmt.Errorf("providerkit.Everywhere was given %s, which is not an equivalence: declare it on each attribute that needs it", d.Name))
		case d.Invalid != nil:
			e.problems = append(e.problems, fmt.Errorf("%s in providerkit.Everywhere %w", d.Name, d.Invalid))
		default:
			e.rules = append(e.rules, d)
		}
	}
	return e
}
