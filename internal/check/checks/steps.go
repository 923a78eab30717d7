package checks

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/core"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// This file reads what the core says of a step: whom it blames, and what it would change next.

var (
	// The core writes a path after the resource's address, or after a colon.
	pathInDetail = regexp.MustCompile(`(?:: |\.subject)((?:\.[A-Za-z_][\w-]*|\[(?:\d+|"(?:[^"\\]|\\.)*")\])+)`)
	index        = regexp.MustCompile(`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`)
	boilerplate  = regexp.MustCompile(`(?s)\s*This is (always )?a bug in the provider.*|^When (applying changes to|expanding the plan for) \S+?(,| to include.*?,) provider "\S+" (produced an (unexpected|invalid) new value(: | for ))?`)
)

// blamed returns a symptom for each error in which the core blames the provider. Those
// about a write-only value are apart.
func blamed(schema *block.Attribute, t *trial.Trial) (wrong, writeOnly []Symptom) {
	read := func(i int, stage Stage, errs []core.Diagnostic, later *trial.Plan) {
		for _, d := range errs {
			if !d.BlamesProvider() {
				continue
			}
			at := schema
			if match := pathInDetail.FindStringSubmatch(d.Detail); match != nil {
				at = schema.Nearest(strings.TrimPrefix(index.ReplaceAllString(match[1], ""), "."))
			}
			s := Symptom{Path: at.Path, Trial: t, Step: i, Stage: stage, Happened: d.Summary + ":\n" + boilerplate.ReplaceAllString(d.Detail, "")}
			if at.WriteOnly || strings.Contains(d.Detail, "write-only attribute") {
				s.Path = cmp.Or(s.Path, t.Probe.Path())
				writeOnly = append(writeOnly, s)
				continue
			}
			// The core names no child of a set or of a sensitive attribute, and blames the
			// children for a list's order. The next plan tells better.
			before := len(wrong)
			if later != nil && at != schema {
				for _, diff := range substantial(later.Differences) {
					if s.Path, s.Difference = diff.Attribute.Path, &diff; block.Related(s.Path, at.Path) {
						wrong = append(wrong, s)
					}
				}
			}
			if s.Path, s.Difference = at.Path, nil; len(wrong) == before {
				wrong = append(wrong, s)
			}
		}
	}
	for i, step := range t.Steps {
		if step.Crash == "" {
			read(i, Applying, step.Errors, step.Next)
		}
		if step.Next != nil && step.Next.Crash == "" {
			read(i, Planning, step.Next.Errors, nil)
		}
	}
	return wrong, writeOnly
}

// unsettled returns a symptom for each way in which the plan after a step is not empty,
// but for what the core has blamed the provider for.
func unsettled(schema *block.Attribute, t *trial.Trial) (found []Symptom) {
	wrong, _ := blamed(schema, t)
	for i, step := range t.Steps {
		add := func(path, happened string, d *trial.Difference) {
			found = append(found, Symptom{Path: path, Trial: t, Step: i, Stage: Planning, Happened: happened, Difference: d})
		}
		plan, varied := step.Next, t.Probe.Path()
		if plan == nil || plan.Failed() && plan.Refusal() == "" {
			continue
		}
		differences := causes(plan.Differences)
		switch {
		case plan.Failed():
			add(varied, "The next plan fails: "+plan.Refusal(), nil)
		case plan.Action == "" || step.Failed() && len(differences) == 0:
		case plan.Action == "create":
			add(varied, "The next plan creates the object again, so Read did not find it.", nil)
		case len(differences) == 0 && len(plan.Differences) == 1:
			differences = plan.Differences
		case len(differences) == 0:
			add(varied, "The next plan would "+plan.Action+" the object, although it changes no known value.", nil)
		}
		for _, d := range differences {
			if !step.Failed() || !about(slices.Concat(wrong, found), d.Attribute.Path) {
				add(d.Attribute.Path, "The next plan would "+plan.Action+" the object:\n"+d.String(), &d)
			}
		}
	}
	return found
}

// troubles returns all that went wrong with a trial's applies and the plans after them.
func troubles(schema *block.Attribute, t *trial.Trial) []Symptom {
	wrong, _ := blamed(schema, t)
	return append(wrong, unsettled(schema, t)...)
}

// about reports whether one of the symptoms is of this attribute, or of one around or in it.
func about(symptoms []Symptom, path string) bool {
	return slices.ContainsFunc(symptoms, func(s Symptom) bool { return block.Related(s.Path, path) })
}

// plain reports whether a probe is made of literals, and of requests that are let through.
func plain(t *trial.Trial) bool { return !t.Probe.Unknown && t.Probe.FailFrom == 0 }

// substantial leaves out the differences that only follow from others: Computed
// values that any update makes unknown, and the zeros that SDKv2 turns into null.
func substantial(all []trial.Difference) []trial.Difference {
	return slices.DeleteFunc(slices.Clone(all), func(d trial.Difference) bool { return d.Unknown && !d.Replaces })
}

// causes returns the differences that make a plan not empty.
func causes(all []trial.Difference) []trial.Difference {
	known := substantial(all)
	if rest := slices.DeleteFunc(slices.Clone(known), func(d trial.Difference) bool { return !d.Replaces && d.After == nil && isEmpty(d.Before) }); len(rest) > 0 {
		return rest
	}
	return known
}
