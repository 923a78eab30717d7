package checks

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// isEmpty reports whether a value is null, a zero, or holds nothing else.
func isEmpty(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return !slices.ContainsFunc(slices.Collect(maps.Values(value)), func(v any) bool { return !isEmpty(v) })
	case []any:
		return len(value) == 0
	}
	return value == nil || reflect.ValueOf(value).IsZero()
}

// canonical writes a value without regard to case, order or the layout of JSON.
func canonical(value any, foldCase, sortLists bool) string {
	var parts []string
	switch value := value.(type) {
	case map[string]any:
		for key, element := range value {
			if !isEmpty(element) {
				parts = append(parts, canonical(key, foldCase, false)+":"+canonical(element, foldCase, sortLists))
			}
		}
		slices.Sort(parts)
	case []any:
		for _, element := range value {
			parts = append(parts, canonical(element, foldCase, sortLists))
		}
		if sortLists {
			slices.Sort(parts)
		}
	case string:
		var decoded any
		if foldCase && strings.ContainsAny(value, "{[") && json.Unmarshal([]byte(value), &decoded) == nil {
			return canonical(decoded, true, false)
		}
		if foldCase {
			return fmt.Sprintf("%q", strings.ToLower(strings.TrimSpace(value)))
		}
		return fmt.Sprintf("%q", value)
	default:
		return fmt.Sprint(value)
	}
	return "[" + strings.Join(parts, ",") + "]"
}
