package manual_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/writeonly"
)

// This file has the two releases of docs/adopting.md.

// sameToken checks a token against the old release's SHA-256, a JSON string.
func sameToken(stored []byte, token string) bool {
	var hash string
	return json.Unmarshal(stored, &hash) == nil && hash == fmt.Sprintf("%x", sha256.Sum256([]byte(token)))
}

var token = schema.StringAttribute{Optional: true, Sensitive: true, WriteOnly: true, PlanModifiers: []planmodifier.String{
	writeonly.TrackChanges("token_wo_version", writeonly.Inherit("token_hash", sameToken), writeonly.KeepVersion()),
}}

func agent(token schema.StringAttribute) fake.Resource {
	return fake.Resource{Type: "agent", Attributes: map[string]schema.Attribute{
		"token_wo":         token,
		"token_wo_version": schema.Int64Attribute{Optional: true, Computed: true},
	}}
}

func newProvider() provider.Provider {
	p := new(cloud).provider()
	p.Managed = append(p.Managed, providerkit.Wrap(agent(token).New)...)
	return p
}

func releasedProvider() provider.Provider {
	r := agent(schema.StringAttribute{Optional: true, Sensitive: true, WriteOnly: true})
	r.OnCreate = func(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
		var token string
		resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("token_wo"), &token)...)
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, "token_hash", fmt.Appendf(nil, `"%x"`, sha256.Sum256([]byte(token))))...)
		resp.State.Raw = req.Plan.Raw
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("token_wo_version"), 1)...)
	}
	return fake.Provider{Managed: []func() resource.Resource{r.New}}
}
