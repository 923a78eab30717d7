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
type connector struct {
	resource.Resource
	sensitive bool
}

func newConnector() resource.Resource { return connector{sensitive: true} }

func (connector) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_connector"
}

func (c connector) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"api_key": schema.StringAttribute{Optional: true, Sensitive: c.sensitive, PlanModifiers: []planmodifier.String{
			planmodifiers.PreserveSecret(),
		}},
	}
}

func ExampleWrap() {
	// This is what the provider's Resources method returns.
	resources := providerkit.Wrap(newConnector)

	fmt.Println(providerkit.Check(context.Background(), resources...))
	fmt.Printf("%T\n", providerkit.Unwrap(resources[0]()))
	// Output:
	// <nil>
	// providerkit_test.connector
}

func ExampleCheck() {
	careless := func() resource.Resource { return connector{sensitive: false} }

	fmt.Println(providerkit.Check(context.Background(), careless))
	// Output:
	// In the resource connector, PreserveSecret on api_key needs a Sensitive attribute, or plans would show the secret: set Sensitive to true, or for a value that is no secret use Preserve.
}
