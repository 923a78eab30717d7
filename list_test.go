package providerkit_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	fwlist "github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/cli"
	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

type lister struct {
	fake.Provider
	lists []func() fwlist.ListResource
}

func (p lister) ListResources(context.Context) []func() fwlist.ListResource { return p.lists }

// listed is both a resource and its list resource.
type listed struct {
	fake.Resource
	configured *bool
}

func newListed() resource.Resource {
	return listed{configured: new(bool), Resource: fake.Resource{Attributes: attributes{
		"password": text("OS", pm.PreserveSecret()), "note": text("O"),
		"size": text("R"), "effective_size": text("C", pm.EffectiveOf("size")),
	}}}
}

func newListing() fwlist.ListResource { return newListed().(listed) }

func (listed) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{"id": identityschema.StringAttribute{RequiredForImport: true}}
}

func (l listed) Configure(context.Context, resource.ConfigureRequest, *resource.ConfigureResponse) {
	*l.configured = true
}

func (listed) ListResourceConfigSchema(context.Context, fwlist.ListResourceSchemaRequest, *fwlist.ListResourceSchemaResponse) {
}

func (l listed) List(ctx context.Context, req fwlist.ListRequest, stream *fwlist.ListResultsStream) {
	result := req.NewListResult(ctx)
	result.Identity.Raw = cloudtest.FromGo(result.Identity.Raw.Type(), cloudtest.Object{"id": "1"})
	result.Resource.Raw = cloudtest.FromGo(result.Resource.Raw.Type(), cloudtest.Object{"password": "****", "note": "", "effective_size": "large"})
	if !*l.configured {
		result.Diagnostics.AddError("Not Configured", "")
	}
	stream.Results = slices.Values([]fwlist.ListResult{result})
}

func TestListedObjectIsAsAnImportedOne(t *testing.T) {
	t.Parallel()
	everywhere := providerkit.Everywhere(pm.KeepEmpty())
	p := lister{fake.Provider{Managed: everywhere.Wrap(newListed)}, everywhere.WrapList(newListing)}
	w := clitest.Serve(t, fake.Name, providerserver.NewProtocol6(p)(), cli.Query)
	if err := w.Write("main.tfquery.hcl", "list \"kit_thing\" \"all\" {\n provider = kit\n include_resource = true\n}"); err != nil {
		t.Fatal(err)
	}
	out := w.Succeeds("query", "-json", "-generate-config-out=found.tf")
	if strings.Contains(out, "****") || !clitest.Contains(out, `"password":null`) || !clitest.Contains(out, `"note":null`) {
		t.Errorf("the query shows:\n%s", out)
	}
	if found := string(w.Read("found.tf")); !clitest.Contains(found, `size = "large"`) {
		t.Errorf("the query generates:\n%s", found)
	}
}

// listedByName leaves its id and its identity to its template.
type listedByName struct{ box }

func (listedByName) ListResourceConfigSchema(context.Context, fwlist.ListResourceSchemaRequest, *fwlist.ListResourceSchemaResponse) {
}

func (listedByName) List(ctx context.Context, req fwlist.ListRequest, stream *fwlist.ListResultsStream) {
	result := req.NewListResult(ctx)
	result.Resource.Raw = cloudtest.FromGo(result.Resource.Raw.Type(), cloudtest.Object{"project": "b", "name": "x"})
	stream.Results = slices.Values([]fwlist.ListResult{result})
}

func TestListedObjectGetsItsIDAndIdentity(t *testing.T) {
	t.Parallel()
	r := listedByName{new(depot).box("box", inProject(), "{project}/{name}")}
	p := lister{fake.Provider{Managed: providerkit.Wrap(func() resource.Resource { return r })}, providerkit.WrapList(func() fwlist.ListResource { return r })}
	w := clitest.Serve(t, fake.Name, providerserver.NewProtocol6(p)(), cli.Query)
	if err := w.Write("main.tfquery.hcl", "list \"kit_box\" \"all\" {\n provider = kit\n include_resource = true\n}"); err != nil {
		t.Fatal(err)
	}
	says(t, w.Succeeds("query", "-json"), `"identity":{"name":"x","project":"b"}`, `"id":"b/x"`)
}
