package checks

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/providerkit/providerkit/internal/check/block"
	"github.com/providerkit/providerkit/internal/check/trial"
)

// forSDK fits a cure to the SDK that the provider seems to use.
func forSDK(a *block.Attribute, text string) string {
	for a.Parent != nil {
		a = a.Parent
	}
	// Only SDKv2 declares an id that is Optional and Computed as a matter of course.
	id := a.Child("id")
	switch sdk := id != nil && id.Optional && id.Computed; {
	case sdk && strings.Contains(text, "planmodifiers."):
		return text + " That needs the framework. In SDKv2, use a DiffSuppressFunc, or have Read keep the value that state has."
	case !sdk && text == sendTheChange:
		return text + " For a PATCH, planmodifiers.Changed lists what to send."
	}
	return text
}

const sendTheChange = "Update does not get the change through. Send the new value, or the API's way to clear it, even when it is empty. If the API cannot change it, add RequiresReplace."

func isJSON(value any) bool {
	text, _ := value.(string)
	return strings.ContainsAny(text, "{[") && json.Valid([]byte(text))
}

var masked = regexp.MustCompile(`\*\*\*|•••|(?i)redacted|xxxx`)

// cureOfDifference compares what the server has, Before, with what the user wants, After.
func cureOfDifference(a *block.Attribute, s Symptom) string { return forSDK(a, ruleFor(a, s)) }

func ruleFor(a *block.Attribute, s Symptom) string {
	d := s.Difference
	if d.Unknown {
		return "Make the value unknown only when an input changes, with planmodifiers.UseStateUnlessChanged."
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
	case s.Step > 0 && !hides && (isEmpty(after) || s.Stage == Planning && !isEmpty(before) && !same(true, true)) && !isDefault(s):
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
	case same(true, true) && isMap && !maps.Equal(keysOf(before), keysOf(after)):
		return "The server changes the spelling of the keys. Add planmodifiers.KeepKeySpelling(strings.EqualFold)."
	case same(true, true):
		return "The server changes the spelling. Add planmodifiers.KeepSpelling(strings.EqualFold)."
	case alike(before, after, func(text string) (time.Time, error) { t, err := time.Parse(time.RFC3339, text); return t.UTC(), err }):
		return "The server rewrites the time. Add planmodifiers.KeepSpelling(planmodifiers.EqualTime)."
	case alike(before, after, time.ParseDuration):
		return "The server rewrites the duration. Add planmodifiers.KeepSpelling(planmodifiers.EqualDuration)."
	case hasMore(before, after) && isMap:
		return "The server adds entries. Add a twin with planmodifiers.EffectiveOf and planmodifiers.PerKey()."
	case hasMore(before, after):
		return "The server adds members. Add a twin with planmodifiers.EffectiveOf and planmodifiers.PerElement()."
	}
	number, isNumber := before.(float64)
	switch wanted, _ := after.(float64); {
	case isNumber && math.Abs(number-wanted) <= 1e-6*math.Abs(wanted):
		return "The server keeps fewer digits. Add planmodifiers.KeepRounded(1e-6)."
	case isNumber:
		return "The server overrides the number. Add a twin with planmodifiers.EffectiveOf, and planmodifiers.SatisfiedByAtLeast() if it rounds up."
	}
	return "The server stores another value. If that means the same, add planmodifiers.KeepSpelling. If not, add a twin with planmodifiers.EffectiveOf, or refuse the value with a validator."
}

func keysOf(value any) map[string]bool {
	object, _ := value.(map[string]any)
	keys := map[string]bool{}
	for key := range object {
		keys[key] = true
	}
	return keys
}

// alike reports whether two values are texts that parse to the same.
func alike[T comparable](a, b any, parse func(string) (T, error)) bool {
	x, errX := parse(fmt.Sprint(a))
	y, errY := parse(fmt.Sprint(b))
	return errX == nil && errY == nil && x == y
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
func goValue(value any, d *trial.Difference) string {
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
