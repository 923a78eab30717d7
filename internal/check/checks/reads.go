package checks

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// This file reads what the trials show of the resource's Read.

// sight is what a drift check shows of Read.
type sight int

const (
	noEvidence sight = iota
	sees
	// seesElsewhere is for a Read that keeps the request and stores the answer in a twin.
	seesElsewhere
	blind
)

func sightOf(t *trial.Trial, step *trial.Step) sight {
	plan, a := step.Drift, t.Probe.Attribute
	if !plan.OK() || step.Failed() || !step.Next.OK() || step.Action == "" || step.NewObject || plan.Action == "create" {
		return noEvidence
	}
	related := func(d trial.Difference) bool { return block.Related(d.Attribute.Path, a.Path) }
	noise := causes(step.Next.Differences)
	if slices.ContainsFunc(noise, related) {
		return noEvidence // the server did not take the second value
	}
	if slices.ContainsFunc(plan.Refreshed, func(d trial.Difference) bool { return answers(d.Attribute, a) }) {
		return seesElsewhere
	}
	fresh := slices.ContainsFunc(causes(plan.Differences), func(d trial.Difference) bool {
		return !slices.ContainsFunc(noise, func(n trial.Difference) bool { return n.Attribute == d.Attribute })
	})
	if fresh || slices.ContainsFunc(plan.Refreshed, related) || plan.Action != "" && step.Next.Action == "" {
		return sees
	}
	return blind
}

// answers reports whether an attribute holds the server's answer to a request: it, or
// an object around it, is the twin of the request or of an object around that.
func answers(computed, request *block.Attribute) bool {
	for c := computed; c.Parent != nil && !c.Settable(); c = c.Parent {
		for r := request; r.Parent != nil; r = r.Parent {
			if twins(c.Name, r.Name) {
				return true
			}
		}
	}
	return false
}

// twins reports whether a Computed attribute is named as the answer to a request,
// as effective_size and size_actual are to size.
func twins(computed, request string) bool {
	return strings.HasSuffix(computed, "_"+request) || strings.HasPrefix(computed, request+"_") && !strings.HasSuffix(computed, "_at")
}

func hasTwin(a *block.Attribute) bool {
	for outer := a.Parent; outer != nil; outer = outer.Parent {
		if slices.ContainsFunc(outer.Children, func(other *block.Attribute) bool { return answers(other, a) }) {
			return true
		}
	}
	return false
}

// sights reports whether one of the trials shows Read in such a light.
func sights(trials []*trial.Trial, wanted ...sight) bool {
	return anyStep(trials, func(t *trial.Trial, step *trial.Step) bool { return slices.Contains(wanted, sightOf(t, step)) })
}

const seemsLocal = "Read never noticed a change or a deletion, so the resource seems to have no remote object. If it has one, Read is blind: pass -api to have that reported."

// local holds if nothing shows that Read ever asks a server.
func (e *Evidence) local() bool {
	s := e.Subject
	return s.AfterDestroy.OK() && s.AfterDestroy.Action != "create" && s.Requests == 0 && !s.DestroyAgain.Failed() && !sights(e.Trials, sees, seesElsewhere)
}

// importOf returns the plan after a step's import, in the first way that worked.
func importOf(step *trial.Step) *trial.Plan {
	if !step.Import.OK() && step.ByIdentity.OK() {
		return step.ByIdentity
	}
	return step.Import
}

// lacks returns the differences that an import of a new object leaves, but for those
// that no provider could avoid, and those that the object has without an import.
func lacks(schema *block.Attribute, t *trial.Trial, plan *trial.Plan) (gaps []trial.Difference) {
	if !plan.OK() || len(plan.Differences) == 0 {
		return nil
	}
	known := where(troubles(schema, t), func(s Symptom) bool { return s.Step == 0 })
	replaced := slices.ContainsFunc(plan.Differences, func(d trial.Difference) bool { return d.Replaces })
	for _, d := range causes(plan.Differences) {
		// No provider can know how the user wrote a value, and one update settles it.
		spelling := canonical(d.Before, true, true) == canonical(d.After, true, true)
		if isEmpty(d.Before) && isEmpty(d.After) {
			spelling = t.Probe.Steps[0].Get(d.Attribute) != nil
		}
		switch {
		case about(known, d.Attribute.Path):
		case !d.Replaces && (d.Attribute.Unreadable() || spelling || !d.Attribute.Settable()):
		case !d.Replaces && replaced && (d.After == nil || isEmpty(d.After) && isEmpty(d.Before)):
		default:
			gaps = append(gaps, d)
		}
	}
	return gaps
}

var (
	stamp   = regexp.MustCompile(`^(last)?(created|updated?|modified)(at|on|by|time|date)?$|^(requestid|etag|revision|resourceversion|versions)$`)
	counter = regexp.MustCompile(`^(current|modify)?(version|index|generation|serial)$`)
)

// isBookkeeping reports whether a field is one that changes with every request or write.
func isBookkeeping(key string, value any) bool {
	name := plainName(key)
	_, counts := value.(float64)
	return stamp.MatchString(name) || counts && counter.MatchString(name)
}

// named reports whether one of the API's answers has a field with the attribute's name.
func named(a *block.Attribute, answers [][]byte) bool {
	return slices.ContainsFunc(answers, func(answer []byte) bool {
		return strings.Contains(plainName(string(answer)), `"`+plainName(a.Name)+`"`)
	})
}

// settleByAPI ends each doubt about an attribute that only the provider may read.
func settleByAPI(e *Evidence) string {
	return when(!e.Proxied, "Pass -api to see whether the server returns it. ") +
		"If the API has such a value, make Read store it. If only the provider uses it, add planmodifiers.ProviderOnly(), and accept this."
}

// plainName takes force_destroy, force-destroy and forceDestroy for one name.
func plainName(name string) string {
	return strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(name))
}

// facts returns each value in the answers that is not empty, with its place.
func facts(answers [][]byte) map[string]bool {
	found := map[string]bool{}
	var walk func(place string, value any)
	walk = func(place string, value any) {
		object, _ := value.(map[string]any)
		for key, inner := range object {
			if !isBookkeeping(key, inner) {
				walk(place+"."+key, inner)
			}
		}
		if len(object) == 0 && !isEmpty(value) {
			found[fmt.Sprint(place, "=", value)] = true
		}
	}
	for _, answer := range answers {
		var value any
		if json.Unmarshal(answer, &value) != nil {
			value = string(answer)
		}
		walk("", value)
	}
	return found
}
