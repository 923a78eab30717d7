package providertest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/providerkit/providerkit/providertest"
)

// A protocol 5 provider is served over protocol 6 for its tests, and goes in
// ProtoV6ProviderFactories. This one is written with SDKv2. For one written with
// the framework, upgrade providerserver.NewProtocol5(yourProvider).
func ExampleNewRecorder_protocol5() {
	ctx := context.Background()
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"cloud_user": {}}}

	server, err := tf5to6server.UpgradeServer(ctx, provider.GRPCProvider)
	if err != nil {
		log.Fatal(err)
	}
	rec := providertest.NewRecorder(server)

	metadata, err := rec.GetMetadata(ctx, &tfprotov6.GetMetadataRequest{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(metadata.Resources)
	// Output: [{cloud_user}]
}
