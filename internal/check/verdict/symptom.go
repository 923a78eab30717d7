package verdict

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
)

// A Symptom is a sign of a fault in one trial.
type Symptom struct {
	Kind Kind
	// Path is the attribute at fault, as far as this one trial shows. It is empty
	// for the whole resource.
	Path  string
	Trial *Trial
	// Step is the last step that it takes to show the symptom.
	Step  int
	Stage Stage
	// Happened says what the CLI did, in its own words where it has any.
	Happened string
	// Difference is the attribute's, if a plan showed one.
	Difference *Difference
}

// A Stage is the command that showed a symptom.
type Stage int

// The stages.
const (
	Applying Stage = iota
	Planning
	Importing
	PlanningDrift
	Destroying
	PlanningGone
	DestroyingAgain
)

// Symptoms returns all that is wrong in one trial. Some of it may turn out to be
// no fault once the other trials are known: see [Judge].
func Symptoms(schema *block.Attribute, t *Trial) []Symptom {
	e := examination{schema: schema, trial: t}
	for i, step := range t.Steps {
		e.step = i
		e.apply(step)
		e.next(step)
		e.imported(step)
		e.drift(step)
	}
	e.gone()
	if t.Unsaved != "" {
		e.add(Orphan, "", Applying, fmt.Sprintf("%s succeeded and request %d failed. The apply ended with an error and saved no state.", t.Unsaved, t.FailFrom), nil)
	}
	for _, s := range t.Leaks {
		e.step = s.Step
		e.add(Leak, s.Attribute.Path, Applying, "The value is in "+s.Place+".", nil)
	}
	return e.found
}

type examination struct {
	schema *block.Attribute
	trial  *Trial
	step   int
	found  []Symptom
}

func (e *examination) add(kind Kind, path string, stage Stage, happened string, d *Difference) {
	e.found = append(e.found, Symptom{kind, path, e.trial, e.step, stage, happened, d})
}

// explained reports whether the copy is already known to go wrong at this attribute.
func (e *examination) explained(path string) bool {
	return slices.ContainsFunc(e.found, func(s Symptom) bool {
		return (s.Kind == InconsistentResult || s.Kind == PerpetualDiff) && block.Related(s.Path, path)
	})
}

// crashed adds the symptom if the provider panicked.
func (e *examination) crashed(o Outcome, stage Stage) bool {
	if o.Crash != "" {
		e.add(Crash, e.trial.Probe.Path(), stage, o.Crash, nil)
	}
	return o.Crash != ""
}

var (
	// The core writes a path after the resource's address, or after a colon.
	pathInDetail = regexp.MustCompile(`(?:: |providercheck_\w+)((?:\.[A-Za-z_][\w-]*|\[(?:\d+|"(?:[^"\\]|\\.)*")\])+)`)
	index        = regexp.MustCompile(`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`)
	boilerplate  = regexp.MustCompile(`(?s)\s*This is (always )?a bug in the provider.*|^When (applying changes to|expanding the plan for) \S+?(,| to include.*?,) provider "\S+" (produced an (unexpected|invalid) new value(: | for ))?`)
)

// blamed adds a symptom for each error in which the core blames the provider.
func (e *examination) blamed(o Outcome, stage Stage, later *Plan) (found bool) {
	for _, d := range o.Errors {
		if !d.BlamesProvider() {
			continue
		}
		found = true
		at := e.schema
		if match := pathInDetail.FindStringSubmatch(d.Detail); match != nil {
			at = e.schema.Nearest(strings.TrimPrefix(index.ReplaceAllString(match[1], ""), "."))
		}
		kind, happened := InconsistentResult, d.Summary+":\n"+boilerplate.ReplaceAllString(d.Detail, "")
		if at.WriteOnly || strings.Contains(d.Detail, "write-only attribute") {
			kind = Leak
			if at == e.schema && e.trial.Probe.Attribute != nil {
				at = e.trial.Probe.Attribute
			}
		}
		// The core names no child of a set or of a sensitive attribute, and blames the
		// children for a list's order. The next plan tells better.
		refined := false
		if later != nil && at != e.schema {
			for _, diff := range substantial(later.Differences) {
				if block.Related(diff.Attribute.Path, at.Path) {
					e.add(kind, diff.Attribute.Path, stage, happened, &diff)
					refined = true
				}
			}
		}
		if !refined {
			e.add(kind, at.Path, stage, happened, nil)
		}
	}
	return found
}

func (e *examination) apply(step *Step) {
	if e.crashed(step.Outcome, Applying) || e.blamed(step.Outcome, Applying, step.Next) {
		return
	}
	// That terraform_data takes no ephemeral value is not the provider's fault.
	if e.trial.Probe.Unknown && len(step.Errors) > 0 && !strings.Contains(strings.ToLower(step.Errors[0].Summary), "ephemeral value") {
		e.add(UnknownValue, e.trial.Probe.Path(), Applying, step.Errors[0].String(), nil)
	}
}

// substantial leaves out the differences that only follow from others: Computed
// values that any update makes unknown, and the zeros that SDKv2 turns into null.
func substantial(all []Difference) []Difference {
	return slices.DeleteFunc(slices.Clone(all), func(d Difference) bool { return d.Unknown && !d.Replaces })
}

// causes returns the differences that make a plan not empty.
func causes(all []Difference) []Difference {
	known := substantial(all)
	if rest := slices.DeleteFunc(slices.Clone(known), func(d Difference) bool { return !d.Replaces && d.After == nil && isEmpty(d.Before) }); len(rest) > 0 {
		return rest
	}
	return known
}

func (e *examination) next(step *Step) {
	plan := step.Next
	if plan == nil || e.crashed(plan.Outcome, Planning) || e.blamed(plan.Outcome, Planning, nil) {
		return
	}
	varied := e.trial.Probe.Path()
	found := causes(plan.Differences)
	switch {
	case len(plan.Errors) > 0:
		e.add(PerpetualDiff, varied, Planning, "The next plan fails: "+plan.Errors[0].String(), nil)
	case plan.Action == "" || step.Failed() && len(found) == 0:
	case plan.Action == "create":
		e.add(PerpetualDiff, varied, Planning, "The next plan creates the object again, so Read did not find it.", nil)
	case len(found) == 0 && len(plan.Differences) == 1:
		found = plan.Differences
	case len(found) == 0:
		e.add(PerpetualDiff, varied, Planning, "The next plan would "+plan.Action+" the object, although it changes no known value.", nil)
	}
	for _, d := range found {
		// A later step that is inconsistent too says nothing new either.
		if plan.Action != "create" && (!step.Failed() || !e.explained(d.Attribute.Path)) {
			e.add(PerpetualDiff, d.Attribute.Path, Planning, "The next plan would "+plan.Action+" the object:\n"+d.String(), &d)
		}
	}
}

func (e *examination) imported(step *Step) {
	plan := step.Import
	if plan == nil || e.crashed(plan.Outcome, Importing) || plan.Failed() || e.step > 0 {
		return
	}
	replaced := slices.ContainsFunc(plan.Differences, func(d Difference) bool { return d.Replaces })
	for _, d := range causes(plan.Differences) {
		switch {
		case e.explained(d.Attribute.Path):
		case d.Replaces:
			e.add(ImportGap, d.Attribute.Path, Importing, "The plan after the import would replace the object:\n"+d.String(), &d)
		case d.Attribute.Unreadable() || e.onlySpelling(d) || !d.Attribute.Settable():
		case replaced && (d.After == nil || isEmpty(d.After) && isEmpty(d.Before)):
		default:
			e.add(ImportGap, d.Attribute.Path, Importing, "The plan after the import would update the object:\n"+d.String(), &d)
		}
	}
}

// onlySpelling reports whether an import differs from the configuration only in how
// the user wrote a value. No provider can know that, and one update settles it.
func (e *examination) onlySpelling(d Difference) bool {
	if isEmpty(d.Before) && isEmpty(d.After) {
		return e.trial.Probe.Steps[0].Get(d.Attribute) != nil
	}
	return canonical(d.Before, true, true) == canonical(d.After, true, true)
}

// sight is what a drift check shows of Read.
type sight int

const (
	noEvidence sight = iota
	sees
	// seesElsewhere is for a Read that keeps the request and stores the answer in a twin.
	seesElsewhere
	blind
)

func sightOf(t *Trial, step *Step) sight {
	plan, a := step.Drift, t.Probe.Attribute
	if plan == nil || plan.Failed() || step.Failed() || step.Next == nil || step.Next.Failed() || step.Action == "" || step.NewObject || plan.Action == "create" {
		return noEvidence
	}
	about := func(d Difference) bool { return block.Related(d.Attribute.Path, a.Path) }
	noise := causes(step.Next.Differences)
	if slices.ContainsFunc(noise, about) {
		return noEvidence // the server did not take the second value
	}
	if slices.ContainsFunc(plan.Refreshed, func(d Difference) bool { return answers(d.Attribute, a) }) {
		return seesElsewhere
	}
	fresh := slices.ContainsFunc(causes(plan.Differences), func(d Difference) bool {
		return !slices.ContainsFunc(noise, func(n Difference) bool { return n.Attribute == d.Attribute })
	})
	if fresh || slices.ContainsFunc(plan.Refreshed, about) || plan.Action != "" && step.Next.Action == "" {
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

func (e *examination) drift(step *Step) {
	if step.Drift != nil && !e.crashed(step.Drift.Outcome, PlanningDrift) && sightOf(e.trial, step) == blind {
		e.add(MissedDrift, e.trial.Probe.Path(), PlanningDrift, "The plan does not change "+e.trial.Probe.Path()+", so Read kept the old value.", nil)
	}
}

func (e *examination) gone() {
	t := e.trial
	if t.Destroy != nil && e.crashed(*t.Destroy, Destroying) {
		return
	}
	switch plan := t.AfterDestroy; {
	case plan == nil || e.crashed(plan.Outcome, PlanningGone):
	case len(plan.Errors) > 0:
		e.add(Gone, "", PlanningGone, "The plan fails: "+plan.Errors[0].String(), nil)
	case plan.Action != "create":
		e.add(Gone, "", PlanningGone, "The plan does not create the object, so Read kept it in state.", nil)
	}
	if again := t.DestroyAgain; again != nil && !e.crashed(*again, DestroyingAgain) && len(again.Errors) > 0 {
		e.add(Gone, "", DestroyingAgain, "The second destroy fails: "+again.Errors[0].String(), nil)
	}
}
