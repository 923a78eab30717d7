package value

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Show spells v on one line, much as a user would write it.
//
// The addresses in private records hold keys in this spelling, so that of a
// string, number or bool is a stored format.
func Show(v tftypes.Value) string {
	if s, ok := String(v); ok {
		return strconv.Quote(s)
	}
	var parts []string
	switch {
	case !v.IsKnown():
		return "(known after apply)"
	case v.IsNull():
		return "null"
	case isSequence(v):
		for _, element := range Elements(v) {
			parts = append(parts, Show(element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case isMapping(v):
		fields := Fields(v)
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			parts = append(parts, fmt.Sprintf("%q = %s", name, Show(fields[name])))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	if n, ok := Number(v); ok {
		return n.Text('f', -1)
	}
	return strconv.FormatBool(v.Equal(tftypes.NewValue(tftypes.Bool, true)))
}
