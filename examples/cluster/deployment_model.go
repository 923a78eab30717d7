package main

import (
	"context"
	"net/url"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
)

const clusters = "/v1/clusters"

func route(id types.String) string { return clusters + "/" + url.PathEscape(id.ValueString()) }

// cluster is the API's form, in requests and answers. What is nil is left out.
type cluster struct {
	ID         string            `json:"id,omitzero"`
	Name       string            `json:"name"`
	Labels     map[string]string `json:"labels,omitzero"`
	Shards     []shard           `json:"shards"`
	UpdateMask []string          `json:"update_mask,omitzero"` // the fields that a PATCH changes
}

type shard struct {
	Host    string   `json:"host,omitzero"`
	Regions []region `json:"regions"`
}

type region struct {
	Name           string       `json:"name"`
	AutoScaling    *autoScaling `json:"auto_scaling,omitzero"`
	ElectableSpecs runningSpecs `json:"electable_specs,omitzero"`
	ReadOnlySpecs  runningSpecs `json:"read_only_specs,omitzero"`
}

type autoScaling struct {
	Enabled         *bool   `json:"enabled,omitzero" tfsdk:"enabled"`
	MaxInstanceSize *string `json:"max_instance_size,omitzero" tfsdk:"max_instance_size"`
}

type specs struct {
	InstanceSize *string `json:"instance_size,omitzero" tfsdk:"instance_size"`
	NodeCount    *int64  `json:"node_count,omitzero" tfsdk:"node_count"`
	DiskSizeGB   *int64  `json:"disk_size_gb,omitzero" tfsdk:"disk_size_gb"`
}

type runningSpecs struct {
	specs
	DiskIOPS *int64 `json:"disk_iops,omitzero" tfsdk:"disk_iops"` // only in answers
}

type deploymentModel struct {
	ID     types.String      `tfsdk:"id"`
	Name   string            `tfsdk:"name"`
	Labels map[string]string `tfsdk:"labels"`
	Shards []shardModel      `tfsdk:"shards"`
}

type shardModel struct {
	Host    types.String  `tfsdk:"host"`
	Regions []regionModel `tfsdk:"regions"`
}

// The specs are types.Object because a plan may have them as unknown.
type regionModel struct {
	Name                    string       `tfsdk:"name"`
	AutoScaling             *autoScaling `tfsdk:"auto_scaling"`
	ElectableSpecs          types.Object `tfsdk:"electable_specs"`
	EffectiveElectableSpecs types.Object `tfsdk:"effective_electable_specs"`
	ReadOnlySpecs           types.Object `tfsdk:"read_only_specs"`
	EffectiveReadOnlySpecs  types.Object `tfsdk:"effective_read_only_specs"`
}

// request leaves out what is null or unknown, for the server to choose.
func (m *deploymentModel) request(ctx context.Context, diags *diag.Diagnostics) cluster {
	asked := func(object types.Object) (s runningSpecs) {
		diags.Append(object.As(ctx, &s.specs, basetypes.ObjectAsOptions{UnhandledNullAsEmpty: true, UnhandledUnknownAsEmpty: true})...)
		return s
	}
	c := cluster{Name: m.Name, Labels: m.Labels}
	for _, s := range m.Shards {
		var regions []region
		for _, r := range s.Regions {
			regions = append(regions, region{Name: r.Name, AutoScaling: r.AutoScaling, ElectableSpecs: asked(r.ElectableSpecs), ReadOnlySpecs: asked(r.ReadOnlySpecs)})
		}
		c.Shards = append(c.Shards, shard{Regions: regions})
	}
	return c
}

// model takes the answer as it comes, with no look at the plan or the prior state.
// The rules put back the user's requests, order of regions and unset values.
func (c cluster) model(ctx context.Context, diags *diag.Diagnostics) deploymentModel {
	requested := requestedSpecs().GetType().(types.ObjectType).AttrTypes
	effective := effectiveSpecs("").GetType().(types.ObjectType).AttrTypes
	both := func(s runningSpecs) (request, twin types.Object) {
		request, more := types.ObjectValueFrom(ctx, requested, s.specs)
		diags.Append(more...)
		twin, more = types.ObjectValueFrom(ctx, effective, s)
		diags.Append(more...)
		return request, twin
	}
	m := deploymentModel{ID: types.StringValue(c.ID), Name: c.Name, Labels: c.Labels}
	for _, s := range c.Shards {
		stored := shardModel{Host: types.StringValue(s.Host)}
		for _, r := range s.Regions {
			region := regionModel{Name: r.Name, AutoScaling: r.AutoScaling}
			region.ElectableSpecs, region.EffectiveElectableSpecs = both(r.ElectableSpecs)
			region.ReadOnlySpecs, region.EffectiveReadOnlySpecs = both(r.ReadOnlySpecs)
			stored.Regions = append(stored.Regions, region)
		}
		m.Shards = append(m.Shards, stored)
	}
	return m
}
