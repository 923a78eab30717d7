package main

import (
	"net/url"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

const hostKeys = "/v1/host-keys"

// hostKey is the API's form. Only the answer to a POST has the key.
type hostKey struct {
	ID        string  `json:"id,omitzero"`
	Comment   *string `json:"comment,omitzero"`
	Algorithm string  `json:"algorithm"`
	Bits      *int64  `json:"bits,omitzero"`
	Key       *string `json:"key,omitzero"`
}

type hostKeyModel struct {
	ID        types.String `tfsdk:"id"`
	Comment   types.String `tfsdk:"comment"`
	Rotation  types.String `tfsdk:"rotation"`
	Key       types.String `tfsdk:"key"`
	Algorithm types.String `tfsdk:"algorithm"`
	Bits      types.Int64  `tfsdk:"bits"`
}

func (m *hostKeyModel) route() string { return hostKeys + "/" + url.PathEscape(m.ID.ValueString()) }

func (m *hostKeyModel) request() hostKey {
	return hostKey{Comment: m.Comment.ValueStringPointer(), Algorithm: m.Algorithm.ValueString(), Bits: m.Bits.ValueInt64Pointer()}
}

// store takes the answer as it comes. When that has no key, the rule keeps the old one.
func (m *hostKeyModel) store(k hostKey) {
	m.Key = types.StringPointerValue(k.Key)
	m.Algorithm = types.StringValue(k.Algorithm)
	m.Bits = types.Int64PointerValue(k.Bits)
	m.Comment = types.StringPointerValue(k.Comment)
}
