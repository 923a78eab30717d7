package main

import (
	"context"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// settings stay the framework's values, since any may be unknown during a plan.
type settings struct {
	Endpoint      types.String `tfsdk:"endpoint"`
	Project       types.String `tfsdk:"project"`
	DefaultLabels types.Map    `tfsdk:"default_labels"`
}

type lifecycleProvider struct{}

func newProvider() provider.Provider { return lifecycleProvider{} }

func (lifecycleProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "lifecycle"
}

func (lifecycleProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{Attributes: map[string]schema.Attribute{
		"endpoint": schema.StringAttribute{
			Required: true, Description: "The URL of the API.",
			Validators: []validator.String{stringvalidator.RegexMatches(regexp.MustCompile(`^https?://`), "must begin with http:// or https://")},
		},
		"project":        schema.StringAttribute{Optional: true, Validators: segment, Description: "The project of a cache that names none."},
		"default_labels": schema.MapAttribute{Optional: true, ElementType: types.StringType, Description: "Labels for every cache."},
	}}
}

func (lifecycleProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	c := new(client)
	resp.Diagnostics.Append(req.Config.Get(ctx, &c.settings)...)
	resp.ResourceData, resp.DataSourceData, resp.ListResourceData = c, c, c
}

func (lifecycleProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{caches.New}
}

func (lifecycleProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{caches.NewDataSource}
}

func (lifecycleProvider) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{caches.NewList}
}
