// Command renewal is a provider of tokens that expire: one from Vault, which can
// be renewed, and one from an API that can only issue another.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	expiry "github.com/providerkit/providerkit/ephemeral"
)

func main() {
	keeper := new(expiry.Keeper)
	newProvider := func() provider.Provider { return &renewalProvider{keeper: keeper} }

	// Run revokes what the CLI never closed: after a failure, a signal or its death.
	err := keeper.Run(context.Background(), func(ctx context.Context) error {
		return providerserver.Serve(ctx, newProvider, providerserver.ServeOpts{Address: "example.com/providerkit/renewal"})
	})
	if err != nil {
		log.Fatal(err)
	}
}
