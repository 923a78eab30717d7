package checks

import (
	"cmp"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// ImportGap is a plan that is not empty after an import.
const ImportGap Kind = "import-gap"

var importGap = Check{
	Kind:     ImportGap,
	Symptoms: importGaps,
	Weigh: func(e *Evidence, all []Symptom) []Symptom {
		local := e.local()
		return where(all, func(s Symptom) bool { return !local && !ridesAlong(e, s) })
	},
	Doubt: func(e *Evidence, s Symptom) string {
		if s.Firm || s.Difference == nil {
			return ""
		}
		a := s.Difference.Attribute
		if a.Nesting == block.Leaf && a.Type.IsCollectionType() && hasTwin(a) && s.Difference.Before == nil {
			return "A twin has the server's members, and an import cannot know which of them the user would list. " +
				"If the user owns only a part, one update records it: accept this. If the user owns all, give the twin's EffectiveOf the option planmodifiers.FillOnImport()."
		}
		return when(a.Type == cty.Bool && !sights(e.byPath[a.Path], sees, seesElsewhere) && !named(a, s.Trial.Steps[0].Answers),
			"No Read ever changed this flag, so it may be one that only the provider uses. "+settleByAPI(e))
	},
	Explain: func(a *block.Attribute, s Symptom) (string, string) {
		const expected = "After the object is imported into an empty state, the plan is empty."
		if s.Difference == nil {
			return expected, "Make ImportState read the identity when there is no id. Or declare id templates, as providerkit.ResourceWithIDTemplates describes, which give both imports."
		}
		return expected, forSDK(a, cureOfImport(a, s))
	},
	Unchecked: func(e *Evidence) string {
		switch plan := importOf(e.Subject.Steps[0]); {
		case plan == nil && e.Subject.Steps[0].Next.OK():
			return "The subject has no id to import it by. Pass -import-id."
		case plan == nil:
			return "No copy was imported."
		case plan.Crash != "":
			return "The provider crashed when the subject was imported."
		case plan.Failed():
			return "The subject cannot be imported. If its import id is not its id, pass -import-id. The error: " + plan.Errors[0].String()
		}
		return when(e.local(), seemsLocal)
	},
}

func importGaps(schema *block.Attribute, t *trial.Trial) (found []Symptom) {
	step := t.Steps[0]
	for stage, plan := range []*trial.Plan{Importing: step.Import, ImportingByIdentity: step.ByIdentity} {
		for _, d := range lacks(schema, t, plan) {
			s := Symptom{Path: d.Attribute.Path, Trial: t, Stage: Stage(stage), Difference: &d, Firm: d.Replaces || t.Probe.Steps[0].Get(d.Attribute) == nil}
			s.Happened = fmt.Sprintf("The plan after the import%s would %s the object:\n%s", when(s.Stage == ImportingByIdentity, " by identity"), cmp.Or(when(d.Replaces, "replace"), "update"), d)
			found = append(found, s)
		}
	}
	// A resource may have an identity and no import at all.
	if step.Import.OK() && step.ByIdentity != nil && step.ByIdentity.Refusal() != "" {
		found = append(found, Symptom{Trial: t, Stage: ImportingByIdentity, Happened: "An import by id works, and one by identity fails: " + step.ByIdentity.Refusal()})
	}
	return found
}

// ridesAlong reports whether an import lacks only a zero default, which the subject's
// own import does not miss. SDKv2 shows such a change only beside another.
func ridesAlong(e *Evidence, s Symptom) bool {
	d := s.Difference
	if d == nil || d.Replaces || d.Before != nil || !isEmpty(d.After) || d.Attribute.Parent != e.Schema {
		return false
	}
	unset := s.Trial.Probe.Steps[0].Get(d.Attribute) == nil && e.Subject.Probe.Steps[0].Get(d.Attribute) == nil
	return unset && importOf(e.Subject.Steps[0]).OK() && !about(importGaps(e.Schema, e.Subject), s.Path)
}

func cureOfImport(a *block.Attribute, s Symptom) string {
	d := s.Difference
	switch {
	case d.Replaces && a.WriteOnly || d.Replaces && a.VersionOf != nil:
		return "Use writeonly.TrackChanges with writeonly.ReplaceOnChange and writeonly.AssumeSent in place of RequiresReplace."
	case d.Replaces && a.Sensitive:
		return "Add planmodifiers.PreserveSecret(), beside which RequiresReplace spares an imported object."
	case d.Replaces && isEmpty(d.Before):
		return "Make Read store the server's value. If the API never returns it, add planmodifiers.Preserve(), beside which RequiresReplace spares an imported object."
	case d.Before == nil && hasTwin(a):
		return "Give the twin's EffectiveOf the option planmodifiers.FillOnImport(), or make Read store the server's value when state has none."
	case d.After != nil && hasTwin(a):
		return "The server overrode the request, and an import cannot know what was asked for. One update records it: accept the finding."
	case d.After == nil && isEmpty(d.Before):
		return "Add planmodifiers.KeepEmpty(), or make Read store null for an empty answer."
	case d.After == nil:
		return fmt.Sprintf("The server fills in a default. Add planmodifiers.KeepDefault(%s), or make the attribute Computed.", goValue(d.Before, d))
	case d.Before == nil && s.Trial.Probe.Steps[0].Get(a) == nil:
		return "Make Read store the server's value, or the default when state has none. If only the provider uses the attribute, planmodifiers.ProviderOnly() gives an import its default."
	case isEmpty(d.Before):
		return fmt.Sprintf("Make Read store the server's value even when state has none. If it is a part of the id, an id template stores it: see providerkit.ResourceWithIDTemplates. If the API never returns it, nothing can: pass -ignore %s.", a.Path)
	}
	return "Make Read store the value in the form that users write, or compare the two forms with planmodifiers.KeepSpelling."
}
