package providerkit_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

// ordinary builds its schema when asked, as a real resource does: twenty attributes,
// five of them in a list.
type ordinary struct {
	fake.Resource
	onSecret []planmodifier.String
}

func (r ordinary) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	attrs := attributes{
		"id": text("C", stringplanmodifier.UseStateForUnknown()), "name": text("R", stringplanmodifier.RequiresReplace()),
		"secret": text("OS", r.onSecret...),
		"rules":  list(attributes{"from": text("R"), "to": text("R"), "port": text("O"), "protocol": text("O"), "note": text("O")}),
	}
	for _, name := range []string{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k"} {
		attrs[name] = text("O")
	}
	resp.Schema = schema.Schema{Attributes: attrs}
}

// BenchmarkLoad times the start of a provider of 1,000 wrapped resource types, up to
// its answer to GetProviderSchema, beside the same provider without Wrap.
func BenchmarkLoad(b *testing.B) {
	load := func(wrap func(...factory) []factory, onSecret ...planmodifier.String) func() {
		factories := make([]factory, 1000)
		for i := range factories {
			r := &ordinary{fake.Resource{Type: fmt.Sprint("thing", i)}, onSecret}
			factories[i] = func() resource.Resource { return r }
		}
		return func() {
			resp, err := fake.Server(wrap(factories...)...).GetProviderSchema(b.Context(), &tfprotov6.GetProviderSchemaRequest{})
			if err != nil || len(resp.Diagnostics) > 0 || len(resp.ResourceSchemas) != len(factories) {
				b.Fatal(err, resp.Diagnostics)
			}
		}
	}
	bare := load(func(factories ...factory) []factory { return factories })
	b.Run("no rule", func(b *testing.B) { beside(b, 41, bare, load(providerkit.Wrap)) })
	b.Run("Everywhere", func(b *testing.B) { beside(b, 41, bare, load(providerkit.Everywhere(pm.KeepEmpty()).Wrap)) })
	b.Run("a rule in each", func(b *testing.B) { beside(b, 41, bare, load(providerkit.Wrap, pm.PreserveSecret())) })
}
