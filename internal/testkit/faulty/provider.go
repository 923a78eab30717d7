package faulty

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// Source is the provider's source address.
const Source = "example.com/providerkit/faulty"

// New returns the provider.
func New() provider.Provider { return &client{} }

type client struct{ endpoint, token types.String }

func (*client) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "faulty"
}

func (*client) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"endpoint": schema.StringAttribute{Required: true},
		"ticket":   schema.StringAttribute{Optional: true, Sensitive: true},
	}
}

func (c *client) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	resp.Diagnostics = req.Config.GetAttribute(ctx, path.Root("endpoint"), &c.endpoint)
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("ticket"), &c.token)...)
	resp.ResourceData = c
}

func (*client) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (c *client) Resources(context.Context) (factories []func() resource.Resource) {
	things := []thing{sound(), picky(), small(), guarded(), patient(), local(), flagged(), twoStep(), broken(), nested(), secretive(), wide(12), wide(120)}
	for _, t := range append(things, released()...) {
		t.client = c
		factories = append(factories, func() resource.Resource { return t })
	}
	return append(factories, c.patients()...)
}

var errNotFound = errors.New("no such object")

func (c *client) call(ctx context.Context, method, id string, body Object) (answer Object, err error) {
	var text []byte
	if body != nil {
		text, _ = json.Marshal(body) // only plain values
	}
	req, err := http.NewRequestWithContext(ctx, method, c.endpoint.ValueString()+"/objects/"+id, bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Ticket", c.token.ValueString())
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	switch text, err = io.ReadAll(resp.Body); {
	case err != nil:
		return nil, err
	case resp.StatusCode == http.StatusNotFound:
		return nil, errNotFound
	case resp.StatusCode >= 300:
		var refusal struct{ Error string }
		_ = json.Unmarshal(text, &refusal) // the status is enough
		return nil, fmt.Errorf("%s: %s", resp.Status, refusal.Error)
	}
	return answer, json.Unmarshal(text, &answer)
}
