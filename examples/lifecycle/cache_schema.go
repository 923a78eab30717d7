package main

import (
	"context"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/planmodifiers"
)

// No value in a model is ever unknown, so a field may be of Go's own types if it can be nil.
type cacheModel struct {
	ID              types.String       `tfsdk:"id"`
	Project         types.String       `tfsdk:"project"`
	Name            types.String       `tfsdk:"name"`
	SizeGB          *int64             `tfsdk:"size_gb"`
	Labels          map[string]*string `tfsdk:"labels"`
	EffectiveLabels map[string]string  `tfsdk:"effective_labels"`
	ForceDestroy    types.Bool         `tfsdk:"force_destroy"`
	Status          types.String       `tfsdk:"status"`
	Host            types.String       `tfsdk:"host"`
	Etag            types.String       `tfsdk:"etag"`
	Timeouts        timeouts.Value     `tfsdk:"timeouts"`
}

// segment accepts what can be one part of a URL's path, and of an id.
var segment = []validator.String{
	stringvalidator.RegexMatches(regexp.MustCompile(`^[^/]+$`), "must not be empty, or hold a slash"),
	stringvalidator.NoneOf(".", ".."),
}

func cacheSchema(ctx context.Context) schema.Schema {
	return schema.Schema{
		Description: "A cache in a project.",
		Attributes: map[string]schema.Attribute{
			"id": schema.StringAttribute{Computed: true, Description: "The project and the name, with a slash between them."},
			"project": schema.StringAttribute{
				Optional: true, Computed: true, Validators: segment,
				Description: "The cache's project. If unset, the provider's.",
				PlanModifiers: []planmodifier.String{
					planmodifiers.ProviderDefault(func(c *client) types.String { return c.Project }),
					stringplanmodifier.RequiresReplace(),
				},
			},
			"name": schema.StringAttribute{
				Required: true, Validators: segment,
				PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
			},
			"size_gb": schema.Int64Attribute{Required: true, Validators: []validator.Int64{int64validator.AtLeast(1)}},

			"labels": schema.MapAttribute{Optional: true, ElementType: types.StringType},
			"effective_labels": schema.MapAttribute{
				Computed: true, ElementType: types.StringType,
				Description: "The provider's default labels, the cache's own over them, and the server's.",
				PlanModifiers: []planmodifier.Map{
					planmodifiers.EffectiveOf("labels", planmodifiers.DefaultsFrom(func(c *client) types.Map { return c.DefaultLabels })),
				},
			},

			"force_destroy": schema.BoolAttribute{
				Optional: true, Computed: true, Default: booldefault.StaticBool(false),
				Description:   "Whether a cache that holds data may be destroyed.",
				PlanModifiers: []planmodifier.Bool{planmodifiers.ProviderOnly()},
			},
			"timeouts": timeouts.AttributesAll(ctx),

			"status": schema.StringAttribute{Computed: true},
			"etag":   schema.StringAttribute{Computed: true},
			"host":   schema.StringAttribute{Computed: true, Description: "Empty until the cache is first ready."},
		},
	}
}

// present returns the labels that are not null, in a map that is never nil.
func present(labels map[string]*string) map[string]string {
	set := map[string]string{}
	for key, value := range labels {
		if value != nil {
			set[key] = *value
		}
	}
	return set
}
