package digest

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// encode spells a known value as a tag, a length and a body, so that no two
// values share a spelling. It is a stored format.
//
// Null entries of a map or object are left out. A map's are never sent, and a
// provider that adds an attribute to an object must not change its digest.
func encode(v tftypes.Value) []byte {
	if v.IsNull() {
		return tagged('0')
	}
	var parts [][]byte
	switch v.Type().(type) {
	case tftypes.Map, tftypes.Object:
		fields := value.Fields(v)
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if !fields[name].IsNull() {
				parts = append(parts, tagged('s', []byte(name)), encode(fields[name]))
			}
		}
		return tagged('m', parts...)
	case tftypes.List, tftypes.Set, tftypes.Tuple:
		for _, element := range value.Elements(v) {
			parts = append(parts, encode(element))
		}
		if value.IsSet(v) {
			slices.SortFunc(parts, bytes.Compare)
		}
		return tagged('l', parts...)
	}
	if s, ok := value.String(v); ok {
		return tagged('s', []byte(s))
	}
	if n, ok := value.Number(v); ok {
		return tagged('n', n.Append(nil, 'p', 0)) // Exact, whatever the precision.
	}
	return tagged('b', []byte(value.Show(v)))
}

func tagged(tag byte, parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	return append(binary.BigEndian.AppendUint64([]byte{tag}, uint64(len(body))), body...)
}
