package checks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/probe"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// Upgrade is a change that a user would notice on moving from the old release to the new.
const Upgrade Kind = "upgrade"

// Upgrades is the check of objects that the old release made. Its evidence has that
// release's schema.
var Upgrades = Check{
	Kind:     Upgrade,
	Needs:    upgradeEdits,
	Symptoms: upgradeSymptoms,
	Weigh: func(e *Evidence, all []Symptom) []Symptom {
		return where(all, func(s Symptom) bool {
			// What the subject shows too is not the doing of a probe's value.
			shared := s.Trial != e.Subject && s.Difference == nil && slices.ContainsFunc(all, func(other Symptom) bool {
				return other.Trial == e.Subject && other.Difference == nil && other.Stage == s.Stage && (other.Happened == s.Happened || s.Path == s.Trial.Probe.Path())
			})
			return !shared && (s.Step == 0 || s.Stage == Destroying || workedBefore(e, s))
		})
	},
	Explain: func(_ *block.Attribute, s Symptom) (string, string) {
		const expected = "After the old release has applied step 1, the new one changes nothing that the old one would not, and can edit and destroy the object."
		switch d := s.Difference; {
		case s.Step > 0 || s.Stage == Destroying:
			return expected, "Make Update and Delete work from the state, and the private state, that the old release stored."
		case d == nil && strings.Contains(s.Happened, " fails: "):
			return expected, "Take what the old release took: loosen the validator, or deprecate the attribute before it goes. If the state cannot be read, raise the schema's version and add a state upgrader."
		case s.Stage == PlanningDrift:
			return expected, "Store the value as the old release did, since users' other resources and outputs refer to it."
		}
		return expected, "Keep the old default and spelling, or have a state upgrader store what the new release would plan. If the change is meant, accept it and name it in the release notes."
	},
}

// upgradeEdits has the new release edit each attribute. An edit that goes wrong is then
// made by the old release alone.
func upgradeEdits(e *Evidence) (probes []probe.Probe) {
	if !e.Subject.Steps[0].Upgraded.OK() {
		return nil // each would fail in the same way
	}
	for _, p := range e.Sampler.FirstEdits() {
		p.Checks = probe.Upgrade
		probes = append(probes, p)
	}
	for _, t := range e.Trials {
		if p := t.Probe; slices.ContainsFunc(upgradeSymptoms(e.Schema, t), func(s Symptom) bool { return s.Step > 0 }) {
			p.Title, p.Checks = p.Title+", under the old release", 0
			probes = append(probes, p)
		}
	}
	return probes
}

func upgradeSymptoms(schema *block.Attribute, t *trial.Trial) (found []Symptom) {
	if !t.Probe.Checks.Has(probe.Upgrade) {
		return nil
	}
	first := t.Steps[0]
	found = append(compare(schema, t, "", first.Next, first.Upgraded), compare(schema, t, " without a refresh", first.Unrefreshed, first.UpgradedUnrefreshed)...)
	if len(found) > 0 {
		return found // an edit would only meet the same
	}
	if t.Destroy.Failed() {
		found = append(found, Symptom{Path: t.Probe.Path(), Trial: t, Stage: Destroying, Happened: "The new release cannot destroy the object: " + failure(t.Destroy)})
	}
	for _, s := range editTroubles(schema, t) {
		s.Happened = "The new release applied step 2. " + s.Happened
		found = append(found, s)
	}
	return found
}

func editTroubles(schema *block.Attribute, t *trial.Trial) []Symptom {
	if len(t.Steps) > 1 && (t.Steps[1].Refusal() != "" || t.Steps[1].Crash != "") {
		return []Symptom{{Path: t.Probe.Path(), Trial: t, Step: 1, Happened: "It fails: " + failure(t.Steps[1].Outcome)}}
	}
	return where(troubles(schema, t), func(s Symptom) bool { return s.Step > 0 })
}

// workedBefore reports whether the old release makes the same edit, and fares better.
func workedBefore(e *Evidence, s Symptom) bool {
	return slices.ContainsFunc(e.byPath[s.Trial.Probe.Path()], func(t *trial.Trial) bool {
		return !t.Probe.Checks.Has(probe.Upgrade) && len(t.Steps) > 1 && !slices.ContainsFunc(editTroubles(e.Schema, t), func(old Symptom) bool {
			return old.Difference == nil || block.Related(old.Path, s.Path)
		})
	})
}

func failure(o trial.Outcome) string {
	if o.Crash != "" {
		return o.Crash
	}
	return o.Errors[0].String()
}

// compare returns what the new release's plan has, and the old one's has not.
func compare(schema *block.Attribute, t *trial.Trial, how string, old, now *trial.Plan) (found []Symptom) {
	if !old.OK() || now == nil {
		return nil
	}
	add := func(path string, stage Stage, happened string, d *trial.Difference) {
		found = append(found, Symptom{Path: path, Trial: t, Stage: stage, Happened: "The new release's plan" + how + " " + happened, Difference: d})
	}
	if now.Failed() {
		add(culprit(schema, t, failure(now.Outcome)), Planning, "fails: "+failure(now.Outcome), nil)
		return found
	}
	fresh := func(all, before []trial.Difference) []trial.Difference {
		return slices.DeleteFunc(slices.Clone(all), func(d trial.Difference) bool {
			return slices.ContainsFunc(before, func(o trial.Difference) bool {
				return block.Related(o.Attribute.Path, d.Attribute.Path) && (o.Replaces || !d.Replaces)
			})
		})
	}
	changes := fresh(causes(now.Differences), old.Differences)
	if len(changes) == 0 && now.Action != "" && now.Action != old.Action && old.Action != "replace" {
		// Only unknown values differ, or the object was not found.
		if changes = fresh(now.Differences, old.Differences); len(changes) != 1 {
			changes = nil
			add(t.Probe.Path(), Planning, "would "+now.Action+" the object.", nil)
		}
	}
	for _, d := range changes {
		add(d.Attribute.Path, Planning, "would "+now.Action+" the object:\n"+d.String(), &d)
	}
	for _, d := range fresh(now.Refreshed, slices.Concat(old.Refreshed, changes)) {
		add(d.Attribute.Path, PlanningDrift, "starts from another value than is stored:\n"+d.String(), &d)
	}
	return found
}

var wordInError = regexp.MustCompile(`(?:[Aa]ttribute|argument|named|type|expected) "?([a-z]\w*(?:\.\w+|\[[^\]]*\])*)`)

// culprit returns the attribute that an error names, or else the probe's.
func culprit(schema *block.Attribute, t *trial.Trial, message string) string {
	for _, match := range wordInError.FindAllStringSubmatch(message, -1) {
		if a := schema.Nearest(index.ReplaceAllString(match[1], "")); a != schema && !block.Within(t.Probe.Path(), a.Path) {
			return a.Path
		} else if strings.Contains(message, `"`+match[1]+`" is required`) && t.Probe.Attribute == nil {
			return match[1]
		}
	}
	return t.Probe.Path()
}

// Removed returns the attributes of the old schema that the new one lacks, or that users
// may no longer set. For a nil schema it returns the empty path of the resource itself.
func Removed(old, now *block.Attribute) (paths []string) {
	if now == nil {
		return []string{""}
	}
	for a := range old.All() {
		b := now.Nearest(a.Path)
		// An object may have become a value of an object type, which has no children.
		lost := b.Path != a.Path && (b.Nesting != block.Leaf || b == now) || b.Path == a.Path && a.Settable() && !b.Settable()
		if lost && !slices.ContainsFunc(paths, func(outer string) bool { return block.Within(a.Path, outer) }) {
			paths = append(paths, a.Path)
		}
	}
	return paths
}
