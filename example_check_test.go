package providerkit_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/planmodifiers"
)

// mailProvider leaves out the Configure of a real provider.
type mailProvider struct{ provider.Provider }

func (mailProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "mail"
}

func (mailProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (mailProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

// Resources has the mistake: it should return providerkit.Wrap(newMailbox).
func (mailProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{newMailbox}
}

// mailbox leaves out the Create, Read, Update and Delete of a real resource.
type mailbox struct{ resource.Resource }

func newMailbox() resource.Resource { return mailbox{} }

func (mailbox) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "mail_box"
}

func (mailbox) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"signature": schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{
			planmodifiers.KeepEmpty(),
		}},
	}
}

func ExampleCheckProvider() {
	fmt.Println(providerkit.CheckProvider(context.Background(), mailProvider{}))
	// Output:
	// In the resource mail_box, KeepEmpty on signature has no effect, because the resource is not wrapped: return its factory through providerkit.Wrap from the provider's Resources method.
}
