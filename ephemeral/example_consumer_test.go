package ephemeral_test

import (
	"context"
	"fmt"
	"time"

	expiry "github.com/providerkit/providerkit/ephemeral"
)

// A managed resource passes its token through Current before each request, and a
// rejection through Explain. Had this Keeper opened the token and seen it expire,
// the error would also say when, why, and what the user can do.
func ExampleKeeper_Explain() {
	keeper := new(expiry.Keeper) // In a provider, this is the one from main.
	startJob := func(token string) error { return fmt.Errorf("401 Unauthorized: bad token %q", token) }

	token := keeper.Current("tok-Xq81vLm2")
	if err := startJob(token); err != nil {
		fmt.Println(keeper.Explain(token, err))
	}
	// Output: 401 Unauthorized: bad token "(redacted)"
}

// For a server that cannot renew, the function that issues the first token also
// issues its successors. Give the outer function to Acquire.
func ExampleLease_rotate() {
	newToken := func(context.Context) (expiry.Lease, error) {
		// Ask the server for a token here.
		return expiry.Lease{Token: "tok-Xq81vLm2", TTL: 15 * time.Minute}, nil
	}
	issue := func(ctx context.Context) (expiry.Lease, error) {
		lease, err := newToken(ctx)
		lease.Rotate, lease.File = newToken, "ci.token"
		return lease, err
	}

	fmt.Println(issue(context.Background()))
	// Output: Lease{Token: (redacted), TTL: 15m} <nil>
}
