package ephemeral_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	expiry "github.com/providerkit/providerkit/ephemeral"
)

type tokenResource struct {
	*expiry.Keeper // supplies Renew and Close
	client         *cloudClient
}

type tokenModel struct {
	Token     types.String `tfsdk:"token"`
	ExpiresAt types.String `tfsdk:"expires_at"`
}

func (*tokenResource) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = "cloud_token"
}

func (*tokenResource) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"token":      schema.StringAttribute{Computed: true, Sensitive: true},
		"expires_at": schema.StringAttribute{Computed: true},
	}
}

func (r *tokenResource) Open(ctx context.Context, _ ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	var model tokenModel
	model.ExpiresAt = r.Acquire(ctx, resp, "cloud_token", func(ctx context.Context) (expiry.Lease, error) {
		token, err := r.client.Issue(ctx)
		if err != nil {
			return expiry.Lease{}, err
		}
		model.Token = types.StringValue(token.Secret)
		return expiry.Lease{
			Token:  token.Secret,
			TTL:    token.TTL,
			Revoke: func(ctx context.Context) error { return r.client.Revoke(ctx, token.ID) },
		}, nil
	})
	resp.Diagnostics.Append(resp.Result.Set(ctx, model)...)
}

// A resource that embeds a Keeper and calls Acquire. The CLI opens it twice and
// closes it once, and Run revokes the token that was left.
func Example() {
	keeper, client := new(expiry.Keeper), &cloudClient{ttl: time.Hour}
	newTokenResource := func() ephemeral.EphemeralResource { return &tokenResource{keeper, client} }

	err := keeper.Run(context.Background(), func(context.Context) error {
		// A provider calls providerserver.Serve here.
		cli := pretendCLI(newTokenResource)
		cli.open().close()
		cli.open()
		fmt.Println("a consumer fails, so Close is skipped")
		return nil
	})
	fmt.Println("exit:", err)
	// Output:
	// issued token 1
	// revoked token 1
	// issued token 2
	// a consumer fails, so Close is skipped
	// revoked token 2
	// exit: <nil>
}

func ExampleKeeper_Explain() {
	keeper, client := new(expiry.Keeper), &cloudClient{ttl: 10 * time.Millisecond}
	token := pretendCLI(func() ephemeral.EphemeralResource { return &tokenResource{keeper, client} }).open().token
	time.Sleep(client.ttl)

	// In the Create method of a resource that was given the token:
	err := errors.New("401 Unauthorized")
	err = keeper.Explain(token, err)

	times := regexp.MustCompile(`(\d+-\d+-\d+T[\d:]+Z)|[\d.]+m?s before`)
	fmt.Println(times.ReplaceAllStringFunc(err.Error(), func(found string) string {
		if found[len(found)-1] == 'Z' {
			return "TIME"
		}
		return "a while before"
	}))
	// Output:
	// issued token 1
	// 401 Unauthorized
	//
	// The credential of ephemeral.cloud_token, opened at TIME, expired at TIME, a while before this error. It lasts 10ms and cannot be renewed.
	//
	// An ephemeral block opens as early as it can, not when it is first used. You can:
	//   - add depends_on to the block, naming the slow resources, so that it opens later;
	//   - give late consumers a second block, with a depends_on of its own;
	//   - ask for a longer TTL, or a longer maximum;
	//   - stop a consumer from starting too late, with this precondition on it:
	//     timecmp(timestamp(), ephemeral.cloud_token.NAME.expires_at) < 0
}

// rotatingResource is tokenResource with another Open.
type rotatingResource struct{ tokenResource }

func (r *rotatingResource) Open(ctx context.Context, _ ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	issue := func(ctx context.Context) (expiry.Lease, error) {
		token, err := r.client.Issue(ctx)
		if err != nil {
			return expiry.Lease{}, err
		}
		return expiry.Lease{Token: token.Secret, TTL: token.TTL}, nil
	}

	var model tokenModel
	model.ExpiresAt = r.Acquire(ctx, resp, "cloud_token", func(ctx context.Context) (expiry.Lease, error) {
		lease, err := issue(ctx)
		lease.Rotate = issue
		model.Token = types.StringValue(lease.Token)
		return lease, err
	})
	resp.Diagnostics.Append(resp.Result.Set(ctx, model)...)
}

func ExampleKeeper_Current() {
	keeper, client := new(expiry.Keeper), &cloudClient{ttl: time.Hour}
	block := pretendCLI(func() ephemeral.EphemeralResource { return &rotatingResource{tokenResource{keeper, client}} }).open()
	defer block.close()

	fmt.Println("send", keeper.Current(block.token))
	block.renew() // as the CLI does after half an hour
	fmt.Println("send", keeper.Current(block.token))
	// Output:
	// issued token 1
	// send secret-1
	// issued token 2
	// send secret-2
}

func ExampleLease() {
	fmt.Printf("%+v\n", expiry.Lease{Token: "hunter2", TTL: 15 * time.Minute})
	// Output: Lease{Token: (redacted), TTL: 15m}
}
