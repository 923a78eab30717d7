package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/lifecycle"
	"github.com/providerkit/providerkit/statemachine"
)

var caches = lifecycle.Resource[*client, cacheModel, *cache]{
	Name:   "cache",
	Schema: cacheSchema,
	IDs:    []string{"{project}/{name}", "{name}"},

	Create: func(ctx context.Context, c *client, change lifecycle.Change[cacheModel]) (*cache, error) {
		m := change.Want
		return c.createCache(ctx, m.Project.ValueString(), change.Key, cacheRequest{Name: m.Name.ValueString(), SizeGB: m.SizeGB, Labels: present(m.Labels)})
	},
	Get: func(ctx context.Context, c *client, m cacheModel) (*cache, error) {
		return c.getCache(ctx, m.Project.ValueString(), m.Name.ValueString())
	},
	Update: func(ctx context.Context, c *client, change lifecycle.Change[cacheModel]) (*cache, error) {
		m, patch := change.Want, cacheRequest{}
		if change.Has("size_gb") {
			patch.SizeGB = m.SizeGB
		}
		if change.Has("labels") {
			patch.Labels = present(m.Labels)
		}
		return c.patchCache(ctx, m.Project.ValueString(), m.Name.ValueString(), patch)
	},
	Delete: func(ctx context.Context, c *client, m cacheModel) error {
		return c.deleteCache(ctx, m.Project.ValueString(), m.Name.ValueString(), m.ForceDestroy.ValueBool())
	},
	List: func(ctx context.Context, c *client, scope cacheModel, page string) ([]*cache, string, error) {
		return c.listCaches(ctx, scope.Project.ValueString(), page)
	},

	Store: func(_ context.Context, from *cache, m *cacheModel) diag.Diagnostics {
		m.Name, m.SizeGB, m.EffectiveLabels = types.StringValue(from.Name), &from.SizeGB, from.Labels
		m.Status, m.Host, m.Etag = types.StringValue(from.Status), types.StringValue(from.Host), types.StringValue(from.Etag)
		return nil
	},
	Version: func(c *cache) string { return c.Etag },
	Machine: statemachine.Machine[*cache, string]{
		Status:   func(c *cache) string { return c.Status },
		Stable:   []string{"ready"},
		Failed:   []string{"failed"},
		Removing: []string{"deleting"},
		Reason:   func(c *cache) string { return c.Message },
	},
}
