// Command waiter is a provider of Docker containers, whose statuses include some
// that no user can ask for and that pass by themselves.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
)

func main() {
	err := providerserver.Serve(context.Background(), newProvider, providerserver.ServeOpts{Address: "example.com/providerkit/waiter"})
	if err != nil {
		log.Fatal(err)
	}
}
