// Command terraform-provider-faulty serves the provider on which providercheck is tested.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/providerkit/providerkit/internal/testkit/faulty"
)

func main() {
	if err := providerserver.Serve(context.Background(), faulty.New, providerserver.ServeOpts{Address: faulty.Source}); err != nil {
		log.Fatal(err)
	}
}
