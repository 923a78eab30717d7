package verdict

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/providerkit/providerkit/internal/check/block"
)

// Expected says what a correct provider would have done.
func Expected(kind Kind, s Symptom) string {
	switch kind {
	case InconsistentResult:
		return "The provider plans what is configured, and stores what it planned."
	case PerpetualDiff:
		return "The plan after a successful apply is empty."
	case MissedDrift:
		return "With the state that step 1 left, a plan of step 1 undoes step 2."
	case ImportGap:
		return "After the object is imported into an empty state, the plan is empty."
	case UnknownValue:
		return "A value that works as a literal also works when it is unknown at plan time."
	case Orphan:
		return "A Create that fails after its first write saves the object, so that it can be destroyed."
	case Crash:
		return "The provider answers with a result or a diagnostic" + map[Stage]string{
			Planning: " in the next plan", Importing: " when the object is imported", PlanningDrift: " when the object has changed on the server",
			Destroying: " when the object is destroyed", PlanningGone: " in a plan after the object is gone", DestroyingAgain: " when the object is destroyed twice",
		}[s.Stage] + "."
	case Leak:
		return "A secret is in no log and no diagnostic, and a write-only one is not in state."
	}
	if s.Stage == DestroyingAgain {
		return "Destroying an object that is already gone succeeds."
	}
	return "Once the object is gone from the server, a plan creates it again."
}

// Cure says what to change: the helper that suits the evidence, if there is one.
func Cure(schema *block.Attribute, kind Kind, path string, s Symptom) string {
	text := cure(schema.Nearest(path), kind, s)
	// Only SDKv2 declares an id that is Optional and Computed as a matter of course.
	id := schema.Child("id")
	switch sdk := id != nil && id.Optional && id.Computed; {
	case sdk && strings.Contains(text, "planmodifiers."):
		return text + " That needs the framework. In SDKv2, use a DiffSuppressFunc, or have Read keep the value that state has."
	case !sdk && text == sendTheChange:
		return text + " For a PATCH, planmodifiers.Changed lists what to send."
	}
	return text
}

const sendTheChange = "Update does not get the change through. Send the new value, or the API's way to clear it, even when it is empty. If the API cannot change it, add RequiresReplace."

func cure(a *block.Attribute, kind Kind, s Symptom) string {
	switch kind {
	case InconsistentResult, PerpetualDiff:
		return cureOfDifference(a, s)
	case MissedDrift:
		if to := s.Trial.Probe.Steps[s.Step].Get(a); to == nil || to.IsEmpty() && to.Expr != "false" {
			return "Make Read store the server's answer even when it is empty or missing. planmodifiers.KeepEmpty() then keeps null and empty from showing as a change."
		}
		return fmt.Sprintf("Make Read store the server's value. If the API never returns it, or only the provider uses it, nothing can: pass -ignore %s.", a.Path)
	case ImportGap:
		return cureOfImport(a, s)
	case Gone:
		if s.Stage == DestroyingAgain {
			return `Make Delete take "not found" for success.`
		}
		return `Make Read call resp.State.RemoveResource (in SDKv2, d.SetId("")) when the API answers "not found", and check that Delete really deletes.`
	case UnknownValue:
		return "In validators, ValidateConfig and ModifyPlan, read the value into a framework type, and do nothing while IsUnknown is true. validators.When and validators.RequiredWhen wait in that way."
	case Orphan:
		return "Save the id to state right after the first write, before any wait or further request. Terraform then keeps the object as tainted."
	case Crash:
		return "Check for a nil pointer, an empty list or a failed type assertion at that line, and return a diagnostic."
	}
	switch {
	case strings.HasPrefix(s.Happened, "The value is in the state") || strings.HasPrefix(s.Happened, "Provider "):
		return "Store nothing of the value. writeonly.TrackChanges notices a change from a salted digest."
	case strings.HasPrefix(s.Happened, "The value is in a diagnostic"):
		return "Wrap the attribute's validators in validators.Redact, and keep the request out of error messages."
	}
	return "Do not log the value or the request that holds it, or mask it with tflog.MaskLogStrings."
}

func cureOfImport(a *block.Attribute, s Symptom) string {
	d := s.Difference
	switch {
	case d.Replaces && a.WriteOnly || d.Replaces && a.VersionOf != nil:
		return "Use writeonly.TrackChanges with writeonly.ReplaceOnChange and writeonly.AssumeSent in place of RequiresReplace."
	case d.Replaces && a.Sensitive:
		return "Use planmodifiers.PreserveSecret(planmodifiers.ReplaceOnChange()) in place of RequiresReplace: it does not replace an imported object."
	case d.Replaces && isEmpty(d.Before):
		return "Make Read store the server's value. If the API never returns it, use planmodifiers.Preserve(planmodifiers.ReplaceOnChange()) in place of RequiresReplace."
	case d.Before == nil && hasTwin(a):
		return "Give the twin's EffectiveOf the option planmodifiers.FillOnImport(), or make Read store the server's value when state has none. A request of which the user owns only a part, as with PerKey, cannot be filled: accept the finding."
	case d.After != nil && hasTwin(a):
		return "The server overrode the request, and an import cannot know what was asked for. One update records it: accept the finding."
	case d.After == nil && isEmpty(d.Before):
		return "Add planmodifiers.KeepEmpty(), or make Read store null for an empty answer."
	case d.After == nil:
		return fmt.Sprintf("The server fills in a default. Add planmodifiers.KeepDefault(%s), or make the attribute Computed.", goValue(d.Before, d))
	case d.Before == nil && s.Trial.Probe.Steps[0].Get(a) == nil:
		return "Make Read or ImportState store the attribute's default when state has no value."
	case isEmpty(d.Before):
		return fmt.Sprintf("Make Read store the server's value even when state has none. If the API never returns it, nothing can: pass -ignore %s.", a.Path)
	}
	return "Make Read store the value in the form that users write, or compare the two forms with planmodifiers.KeepSpelling."
}

func hasTwin(a *block.Attribute) bool {
	for outer := a.Parent; outer != nil; outer = outer.Parent {
		if slices.ContainsFunc(outer.Children, func(other *block.Attribute) bool { return answers(other, a) }) {
			return true
		}
	}
	return false
}

func isJSON(value any) bool {
	text, _ := value.(string)
	return strings.ContainsAny(text, "{[") && json.Valid([]byte(text))
}

var masked = regexp.MustCompile(`\*\*\*|•••|(?i)redacted|xxxx`)

// cureOfDifference compares what the server has, Before, with what the user wants, After.
func cureOfDifference(a *block.Attribute, s Symptom) string {
	d := s.Difference
	switch {
	case strings.Contains(s.Happened, "unknown value"):
		return "Give every Computed attribute a value, or null, in Create and Update."
	case !a.Settable() && a.Parent != nil && s.Kind == InconsistentResult:
		if a.Parent.Nesting == block.List || a.Parent.Nesting == block.Set {
			return "Use planmodifiers.UseStateUnlessChanged in place of UseStateForUnknown, with planmodifiers.KeyedBy or planmodifiers.ByPosition on the list."
		}
		return "The value changes with its inputs. Use planmodifiers.UseStateUnlessChanged(inputs...) in place of UseStateForUnknown."
	case d == nil && s.Kind == InconsistentResult:
		return "Store the planned value in Create and Update. If the server may override it, keep its answer in a twin with planmodifiers.EffectiveOf."
	case d == nil:
		return "Make Read find the object and store what Create stored, and let no plan modifier change an idle plan. providerkit.Wrap does the latter for its rules."
	case d.Unknown:
		return "Make the value unknown only when an input changes, with planmodifiers.UseStateUnlessChanged. For a credential that expires, use planmodifiers.ReplaceBefore."
	}

	before, after := d.Before, d.After
	same := func(foldCase, sortLists bool) bool {
		return canonical(before, foldCase, sortLists) == canonical(after, foldCase, sortLists)
	}
	hides := masked.MatchString(canonical(before, false, false))
	_, isMap := before.(map[string]any)
	switch {
	case isEmpty(before) && isEmpty(after) && (before == false || after == false || before == 0.0 || after == 0.0):
		if before == nil {
			before = after
		}
		return fmt.Sprintf("The server does not tell null from zero. Add planmodifiers.KeepDefault(%s).", goValue(before, d))
	case isEmpty(before) && isEmpty(after) || a.Nesting == block.Leaf && same(false, false):
		return "The server does not tell null from empty. Add planmodifiers.KeepEmpty(), or give it to every attribute with providerkit.Everywhere."
	case s.Step > 0 && !hides && (isEmpty(after) || s.Kind == PerpetualDiff && !isEmpty(before) && !same(true, true)) && !isDefault(s):
		return sendTheChange
	case after == nil && !hides && !a.Sensitive:
		return fmt.Sprintf("The server fills in a default. Add planmodifiers.KeepDefault(%s), or make the attribute Computed.", goValue(before, d))
	case after == 0.0 && !hides && !a.Sensitive:
		return "The server raises 0, or takes it for none and fills in a default. Add a twin with planmodifiers.EffectiveOf, or refuse 0 with a validator."
	case isEmpty(after) && !hides && !a.Sensitive && !hasMore(before, after):
		return "The server takes an empty value for none, and fills in a default. Refuse the empty value with a validator."
	case hides && isMap && !a.Sensitive:
		return "The server masks some entries. Add planmodifiers.Preserve(planmodifiers.OnlyMasked(...))."
	case a.Sensitive && (hides || isEmpty(before) || isEmpty(after)):
		return "The server does not return the secret. Add planmodifiers.PreserveSecret()" + inList(a) + "."
	case hides || before == nil:
		return "The server does not return the value. Add planmodifiers.Preserve()" + inList(a) + ", or planmodifiers.KeepDefault if it only leaves out its default."
	case isEmpty(before):
		return "The server did not take the value, or does not return it. Check that Create sends it. If it is never returned, add planmodifiers.Preserve()" + inList(a) + "."
	case same(false, true) && a.Nesting == block.List:
		return "The server reorders the list. Add planmodifiers.KeyedBy with the attribute that identifies an element, or planmodifiers.KeepOrder()."
	case same(false, true):
		return "The server reorders the list. Add planmodifiers.KeepOrder(), or make it a set."
	case isJSON(before) && isJSON(after) && same(true, true):
		return "The server rewrites the JSON. Add planmodifiers.KeepSpelling(planmodifiers.EqualJSON)."
	case isJSON(before) && isJSON(after):
		return "The server rewrites the JSON. If it only reorders arrays, unwraps them or adds keys, give planmodifiers.KeepSpelling the Equal method of a planmodifiers.JSON that allows it."
	case same(true, true):
		return "The server changes the spelling. Add planmodifiers.KeepSpelling(strings.EqualFold)."
	case hasMore(before, after) && isMap:
		return "The server adds entries. Add a twin with planmodifiers.EffectiveOf and planmodifiers.PerKey()."
	case hasMore(before, after):
		return "The server adds members. Add a twin with planmodifiers.EffectiveOf and planmodifiers.PerElement()."
	}
	if _, isNumber := before.(float64); isNumber {
		return "The server overrides the number. Add a twin with planmodifiers.EffectiveOf, and planmodifiers.SatisfiedByAtLeast() if it rounds up, or planmodifiers.ServerOwnsWhile if it scales."
	}
	return "The server stores another value. If that means the same, add planmodifiers.KeepSpelling. If not, add a twin with planmodifiers.EffectiveOf, or refuse the value with a validator."
}

// isDefault reports whether the server's value is not the one that the step before
// had set, so that the server has put it there.
func isDefault(s Symptom) bool {
	d := s.Difference
	earlier := s.Trial.Probe.Steps[s.Step-1].Get(d.Attribute)
	text, isText := d.Before.(string)
	return d.After == nil && isText && earlier != nil && strings.HasPrefix(earlier.Expr, `"`) && !strings.EqualFold(earlier.Expr, block.Quote(text))
}

func inList(a *block.Attribute) string {
	if a.Parent.Nesting == block.List || a.Parent.Nesting == block.Set {
		return ", with planmodifiers.KeyedBy or planmodifiers.ByPosition on " + a.Parent.Name
	}
	return ""
}

// hasMore reports whether the server's collection has all of the user's, and more.
func hasMore(server, user any) bool {
	elements := func(value any) (all []string) {
		switch value := value.(type) {
		case map[string]any:
			for key, element := range value {
				all = append(all, key+"="+canonical(element, false, false))
			}
		case []any:
			for _, element := range value {
				all = append(all, canonical(element, false, false))
			}
		}
		return all
	}
	have, want := elements(server), elements(user)
	return len(have) > len(want) && !slices.ContainsFunc(want, func(e string) bool { return !slices.Contains(have, e) })
}

// goValue writes a value as the framework's, for a call of KeepDefault.
func goValue(value any, d *Difference) string {
	if d.Hidden {
		return "..."
	}
	switch value := value.(type) {
	case string:
		return fmt.Sprintf("types.StringValue(%q)", value)
	case bool:
		return fmt.Sprintf("types.BoolValue(%t)", value)
	case float64:
		if value == float64(int64(value)) {
			return fmt.Sprintf("types.Int64Value(%d)", int64(value))
		}
		return fmt.Sprintf("types.Float64Value(%v)", value)
	}
	return "..."
}
