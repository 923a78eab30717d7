package verdict

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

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

// ServerShowsNothing reports whether a symptom of missed drift is no fault, because
// the API neither names the attribute nor answers differently once it has changed.
// An attribute with which Read asks nothing at all is the provider's own too.
func ServerShowsNothing(s Symptom) bool {
	if s.Kind != MissedDrift {
		return false
	}
	before, after := s.Trial.Steps[s.Step-1].Answers, s.Trial.Steps[s.Step].Answers
	if len(before) == 0 && len(after) == 0 {
		return false
	}
	name := plainName(s.Trial.Probe.Attribute.Name)
	for _, answer := range slices.Concat(before, after) {
		if strings.Contains(plainName(string(answer)), `"`+name+`"`) {
			return false
		}
	}
	return len(before) == 0 || len(after) == 0 || maps.Equal(facts(before), facts(after))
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
