package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/providerkit/providerkit/lifecycle"
)

type model struct {
	ID               *string  `tfsdk:"id"`
	Name             string   `tfsdk:"name"`
	Description      *string  `tfsdk:"description"`
	Events           []string `tfsdk:"events"`
	Secret           *string  `tfsdk:"secret"`
	Timeout          *int64   `tfsdk:"timeout"`
	EffectiveTimeout *int64   `tfsdk:"effective_timeout"`
	ExpiresAt        *string  `tfsdk:"expires_at"`
}

func (m model) request() webhook {
	return webhook{Name: m.Name, Description: m.Description, Events: m.Events, Secret: m.Secret, Timeout: m.Timeout}
}

func create(_ context.Context, c *client, change lifecycle.Change[model]) (*webhook, error) {
	return c.create(change.Want.request())
}

func get(_ context.Context, c *client, m model) (*webhook, error) { return c.get(*m.ID) }

func update(_ context.Context, c *client, change lifecycle.Change[model]) (*webhook, error) {
	return c.put(*change.Want.ID, change.Want.request())
}

func remove(_ context.Context, c *client, m model) error { return c.delete(*m.ID) }

func store(_ context.Context, w *webhook, m *model) diag.Diagnostics {
	m.ID, m.Name, m.Description, m.Events, m.Secret = &w.ID, w.Name, w.Description, w.Events, w.Secret
	m.EffectiveTimeout, m.ExpiresAt = w.Timeout, &w.ExpiresAt
	return nil
}
