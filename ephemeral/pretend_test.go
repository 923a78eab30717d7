package ephemeral_test

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// cloudClient is the API of the examples.
type cloudClient struct {
	ttl    time.Duration
	issued int
}

type cloudToken struct {
	ID     int
	Secret string
	TTL    time.Duration
}

func (c *cloudClient) Issue(ctx context.Context) (cloudToken, error) {
	c.issued++
	fmt.Println("issued token", c.issued)
	return cloudToken{c.issued, fmt.Sprint("secret-", c.issued), c.ttl}, ctx.Err()
}

func (*cloudClient) Revoke(ctx context.Context, id int) error {
	fmt.Println("revoked token", id)
	return ctx.Err()
}

// A pretence makes a CLI's calls for the examples, which have no testing.T to
// give to providertest.Simulate. It prints whatever goes wrong.
type pretence struct {
	server  tfprotov6.ProviderServer
	private []byte
	token   string
}

func pretendCLI(factory func() ephemeral.EphemeralResource) pretence {
	return pretence{server: serve(factory)}
}

func (p pretence) open() pretence {
	typ := tftypes.Object{AttributeTypes: map[string]tftypes.Type{"token": tftypes.String, "expires_at": tftypes.String}}
	config := &tfprotov6.DynamicValue{JSON: []byte("{}")}
	resp, err := p.server.OpenEphemeralResource(context.Background(), &tfprotov6.OpenEphemeralResourceRequest{TypeName: "cloud_token", Config: config})
	complain(err, resp.Diagnostics...)
	result, err := resp.Result.Unmarshal(typ)
	complain(err)
	var attributes map[string]tftypes.Value
	complain(result.As(&attributes))
	complain(attributes["token"].As(&p.token))
	p.private = resp.Private
	return p
}

func (p pretence) renew() {
	resp, err := p.server.RenewEphemeralResource(context.Background(), &tfprotov6.RenewEphemeralResourceRequest{TypeName: "cloud_token", Private: p.private})
	complain(err, resp.Diagnostics...)
}

func (p pretence) close() {
	resp, err := p.server.CloseEphemeralResource(context.Background(), &tfprotov6.CloseEphemeralResourceRequest{TypeName: "cloud_token", Private: p.private})
	complain(err, resp.Diagnostics...)
}

func complain(err error, diags ...*tfprotov6.Diagnostic) {
	if err != nil {
		fmt.Println(err)
	}
	for _, d := range diags {
		fmt.Println(d.Summary, d.Detail)
	}
}
