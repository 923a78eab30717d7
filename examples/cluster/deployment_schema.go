package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/planmodifiers"
)

func (*deploymentResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		Description: "A sharded cluster. Each effective_ object holds what is running, which an autoscaler may change.",
		Attributes: map[string]schema.Attribute{
			"id": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
				stringplanmodifier.UseStateForUnknown(),
			}},
			"name":   schema.StringAttribute{Required: true},
			"labels": schema.MapAttribute{Optional: true, ElementType: types.StringType, Validators: []validator.Map{mapvalidator.NoNullValues()}},
			"shards": schema.ListNestedAttribute{
				Description:   "A shard is known by its position, so add and remove shards at the end.",
				Required:      true,
				Validators:    []validator.List{listvalidator.SizeAtLeast(1), listvalidator.NoNullValues()},
				PlanModifiers: []planmodifier.List{planmodifiers.ByPosition()},
				NestedObject:  schema.NestedAttributeObject{Attributes: shardAttributes()},
			},
		},
	}
}

func shardAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		// UseStateForUnknown would plan null for the host of a new shard.
		"host": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{planmodifiers.UseStateUnlessChanged()}},
		"regions": schema.ListNestedAttribute{
			Required:      true,
			Validators:    []validator.List{listvalidator.SizeAtLeast(1)},
			PlanModifiers: []planmodifier.List{planmodifiers.KeyedBy("name")},
			NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
				"name": schema.StringAttribute{Required: true},
				"auto_scaling": schema.SingleNestedAttribute{Optional: true, Attributes: map[string]schema.Attribute{
					"enabled":           schema.BoolAttribute{Optional: true, Description: "Lets the server choose the region's instance sizes."},
					"max_instance_size": schema.StringAttribute{Optional: true},
				}},
				"electable_specs":           requestedSpecs(),
				"effective_electable_specs": effectiveSpecs("electable_specs"),
				"read_only_specs":           requestedSpecs(),
				"effective_read_only_specs": effectiveSpecs("read_only_specs"),
			}},
		},
	}
}

func requestedSpecs() schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{
		Description: "What to ask for. Whatever is unset is left to the server.",
		Optional:    true,
		Computed:    true,
		Attributes: map[string]schema.Attribute{
			"instance_size": schema.StringAttribute{Optional: true, Computed: true, Validators: []validator.String{stringvalidator.LengthAtLeast(1)}},
			"node_count":    schema.Int64Attribute{Optional: true, Computed: true, Validators: []validator.Int64{int64validator.AtLeast(0)}},
			"disk_size_gb":  schema.Int64Attribute{Optional: true, Computed: true, Validators: []validator.Int64{int64validator.AtLeast(1)}},
		},
	}
}

// effectiveSpecs is the twin of the specs named request. One EffectiveOf on the object
// would do if its attributes were all alike, but the autoscaler owns only the size:
// a node count that changes while it is on is still drift.
func effectiveSpecs(request string) schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{Computed: true, Attributes: map[string]schema.Attribute{
		"instance_size": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
			planmodifiers.EffectiveOf(request+".instance_size", planmodifiers.ServerOwnsWhile("auto_scaling.enabled", types.Bool.ValueBool)),
		}},
		"node_count": schema.Int64Attribute{Computed: true, PlanModifiers: []planmodifier.Int64{
			planmodifiers.EffectiveOf(request + ".node_count"),
		}},
		"disk_size_gb": schema.Int64Attribute{Computed: true, PlanModifiers: []planmodifier.Int64{
			planmodifiers.EffectiveOf(request+".disk_size_gb", planmodifiers.SatisfiedByAtLeast()),
		}},
		"disk_iops": schema.Int64Attribute{Computed: true},
	}}
}
