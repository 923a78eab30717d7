// Command renewal is the demo's naive provider: an ephemeral token written the
// obvious way, which issues in Open and revokes in Close.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

func main() {
	opts := providerserver.ServeOpts{Address: "example.com/providerkit/naive"}
	if err := providerserver.Serve(context.Background(), func() provider.Provider { return new(naive) }, opts); err != nil {
		log.Fatal(err)
	}
}

type naive struct{ endpoint string }

func (*naive) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "naive"
}

func (*naive) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]providerschema.Attribute{"endpoint": providerschema.StringAttribute{Required: true}}
}

func (p *naive) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("endpoint"), &p.endpoint)...)
}

func (*naive) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (*naive) Resources(context.Context) []func() resource.Resource { return nil }

func (p *naive) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{func() ephemeral.EphemeralResource { return token{p} }}
}

type token struct{ provider *naive }

func (token) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = "naive_api_token"
}

func (token) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"ttl":   schema.StringAttribute{Required: true},
		"token": schema.StringAttribute{Computed: true, Sensitive: true},
	}
}

func (t token) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	var ttl string
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("ttl"), &ttl)...)
	id, secret, err := t.issue(ctx, ttl)
	if err != nil {
		resp.Diagnostics.AddError("Unable to Issue Token", err.Error())
		return
	}
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, "id", id)...)
	resp.Diagnostics.Append(resp.Result.SetAttribute(ctx, path.Root("token"), secret)...)
}

func (t token) Close(ctx context.Context, req ephemeral.CloseRequest, resp *ephemeral.CloseResponse) {
	id, _ := req.Private.GetKey(ctx, "id")
	answer, err := t.send(ctx, http.MethodDelete, "/"+strings.Trim(string(id), `"`), "")
	if err != nil {
		resp.Diagnostics.AddWarning("Unable to Revoke Token", err.Error())
		return
	}
	answer.Body.Close()
}

func (t token) issue(ctx context.Context, ttl string) (id json.RawMessage, secret string, err error) {
	d, err := time.ParseDuration(ttl)
	if err != nil {
		return nil, "", err
	}
	answer, err := t.send(ctx, http.MethodPost, "", fmt.Sprintf(`{"ttl_seconds": %.0f}`, d.Seconds()))
	if err != nil {
		return nil, "", err
	}
	defer answer.Body.Close()
	var issued struct {
		ID    json.RawMessage
		Token string
	}
	err = json.NewDecoder(answer.Body).Decode(&issued)
	return issued.ID, issued.Token, err
}

func (t token) send(ctx context.Context, method, suffix, body string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, t.provider.endpoint+"/v1/tokens"+suffix, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	return http.DefaultClient.Do(req)
}
