package providerkit_test

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit"
)

// issue leaves out the other methods of a real resource.
type issue struct{ resource.Resource }

func newIssue() resource.Resource { return issue{} }

func (issue) IDTemplates() []string { return []string{"{repository}#{number}"} }

func (issue) DefaultTimeouts() providerkit.Timeouts {
	return providerkit.Timeouts{Create: 20 * time.Minute, Delete: 5 * time.Minute}
}

func (issue) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":         schema.StringAttribute{Computed: true},
		"repository": schema.StringAttribute{Required: true},
		"number":     schema.Int64Attribute{Computed: true},
		"timeouts":   timeouts.AttributesAll(ctx),
	}
}

func (issue) Delete(ctx context.Context, _ resource.DeleteRequest, _ *resource.DeleteResponse) {
	deadline, _ := ctx.Deadline()
	fmt.Println("Delete has", time.Until(deadline).Round(time.Minute))
}

// noState is the state that the framework starts from.
func noState(ctx context.Context, r resource.Resource) tfsdk.State {
	var described resource.SchemaResponse
	r.Schema(ctx, resource.SchemaRequest{}, &described)
	return tfsdk.State{Schema: described.Schema, Raw: tftypes.NewValue(described.Schema.Type().TerraformType(ctx), nil)}
}

func ExampleResourceWithIDTemplates() {
	ctx, wrapped := context.Background(), providerkit.Wrap(newIssue)[0]().(resource.ResourceWithImportState)

	// This is what the framework does for `terraform import`.
	for _, id := range []string{"website#42", "website#latest"} {
		resp := resource.ImportStateResponse{State: noState(ctx, wrapped)}
		wrapped.ImportState(ctx, resource.ImportStateRequest{ID: id}, &resp)
		if resp.Diagnostics.HasError() {
			fmt.Println(resp.Diagnostics[0].Detail())
			continue
		}
		var number int64
		resp.State.GetAttribute(ctx, path.Root("number"), &number)
		fmt.Println("Read starts from number", number)
	}
	// Output:
	// Read starts from number 42
	// The id "website#latest" has no form that this resource accepts.
	//
	// The accepted forms are:
	//   {repository}#{number} (number is a whole number)
}

func ExampleResourceWithDefaultTimeouts() {
	ctx, wrapped := context.Background(), providerkit.Wrap(newIssue)[0]()
	state := noState(ctx, wrapped)
	wrapped.Delete(ctx, resource.DeleteRequest{State: state}, &resource.DeleteResponse{})

	// The user writes timeouts = { delete = "1h" }.
	state.SetAttribute(ctx, path.Root("timeouts").AtName("delete"), "1h")
	wrapped.Delete(ctx, resource.DeleteRequest{State: state}, &resource.DeleteResponse{})
	// Output:
	// Delete has 5m0s
	// Delete has 1h0m0s
}
