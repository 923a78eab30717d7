package cloudtest

import (
	"encoding/json"
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

func clone(o Object) (copied Object) {
	data, _ := json.Marshal(o)
	_ = json.Unmarshal(data, &copied)
	return copied
}

// toGo converts a value as a provider does for a request. Numbers become
// float64s, and so lose the precision that Terraform gave them.
func toGo(v tftypes.Value) any {
	if !value.Present(v) {
		return nil
	}
	switch v.Type().(type) {
	case tftypes.Map, tftypes.Object:
		o := Object{}
		for name, field := range value.Fields(v) {
			if value.Present(field) {
				o[name] = toGo(field)
			}
		}
		return o
	case tftypes.List, tftypes.Set, tftypes.Tuple:
		list := []any{}
		for _, element := range value.Elements(v) {
			list = append(list, toGo(element))
		}
		return list
	}
	if s, ok := value.String(v); ok {
		return s
	}
	if n, ok := value.Number(v); ok {
		f, _ := n.Float64()
		return f
	}
	return value.Show(v) == "true"
}

// FromGo is the inverse of toGo. A dynamic value must be a string.
func FromGo(t tftypes.Type, v any) tftypes.Value {
	switch v := v.(type) {
	case Object:
		fields := map[string]tftypes.Value{}
		if object, ok := t.(tftypes.Object); ok {
			for name, fieldType := range object.AttributeTypes {
				fields[name] = FromGo(fieldType, v[name])
			}
		} else if m, ok := t.(tftypes.Map); ok {
			for name, entry := range v {
				fields[name] = FromGo(m.ElementType, entry)
			}
		}
		return tftypes.NewValue(t, fields)
	case []any:
		elementType, _ := t.ApplyTerraform5AttributePathStep(tftypes.ElementKeyInt(0))
		if set, ok := t.(tftypes.Set); ok {
			elementType = set.ElementType
		}
		elements := []tftypes.Value{}
		for _, element := range v {
			elements = append(elements, FromGo(elementType.(tftypes.Type), element))
		}
		return tftypes.NewValue(t, elements)
	case float64:
		return tftypes.NewValue(tftypes.Number, big.NewFloat(v))
	case string:
		return tftypes.NewValue(tftypes.String, v)
	}
	return tftypes.NewValue(t, v)
}
