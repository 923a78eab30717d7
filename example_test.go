package providerkit_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/planmodifiers"
)

// connector leaves out the Create, Read, Update and Delete of a real resource.
type connector struct{ resource.Resource }

func newConnector() resource.Resource { return connector{} }

func (connector) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_connector"
}

func (connector) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"api_key": schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{
			planmodifiers.PreserveSecret(),
		}},
	}
}

func ExampleWrap() {
	// This is what the provider's Resources method returns.
	resources := providerkit.Wrap(newConnector)

	_, isConnector := providerkit.Unwrap(resources[0]()).(connector)
	fmt.Println("Unwrap gives the connector:", isConnector)
	// Output:
	// Unwrap gives the connector: true
}
