// Command effective is the provider "naive": the effective example's database
// as one would first write it, with the server's answer stored in the argument.
// It exists to show the error that follows. Do not copy it.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

func main() {
	opts := providerserver.ServeOpts{Address: "example.com/providerkit/naive"}
	if err := providerserver.Serve(context.Background(), func() provider.Provider { return &naive{} }, opts); err != nil {
		log.Fatal(err)
	}
}

type naive struct{ endpoint types.String }

func (*naive) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "naive"
}

func (*naive) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]providerschema.Attribute{"endpoint": providerschema.StringAttribute{Required: true}}
}

func (p *naive) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	resp.Diagnostics = req.Config.GetAttribute(ctx, path.Root("endpoint"), &p.endpoint)
}

func (p *naive) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return database{p} }}
}

func (*naive) DataSources(context.Context) []func() datasource.DataSource { return nil }

type database struct{ provider *naive }

func (database) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "naive_database"
}

func (database) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":          schema.StringAttribute{Computed: true},
		"category":    schema.StringAttribute{Required: true},
		"performance": schema.StringAttribute{Required: true},
	}
}

func (d database) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var db struct {
		ID          string `json:"id,omitempty" tfsdk:"id"`
		Category    string `json:"category" tfsdk:"category"`
		Performance string `json:"performance" tfsdk:"performance"`
	}
	resp.Diagnostics.Append(req.Plan.GetAttribute(ctx, path.Root("category"), &db.Category)...)
	resp.Diagnostics.Append(req.Plan.GetAttribute(ctx, path.Root("performance"), &db.Performance)...)
	if err := post(d.provider.endpoint.ValueString()+"/v1/databases", &db); err != nil {
		resp.Diagnostics.AddError("Cannot Create Database", err.Error())
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, db)...) // The mistake: performance is now the server's.
}

// The story ends before it needs the other three.

func (database) Read(context.Context, resource.ReadRequest, *resource.ReadResponse)       {}
func (database) Update(context.Context, resource.UpdateRequest, *resource.UpdateResponse) {}
func (database) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

// post sends the object, and overwrites it with the answer.
func post[T any](url string, object *T) error {
	body, err := json.Marshal(object)
	if err != nil {
		return err
	}
	resp, err := http.Post(url, "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return errors.New(resp.Status)
	}
	return json.NewDecoder(resp.Body).Decode(object)
}
