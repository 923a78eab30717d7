//go:build !draft

package main

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/lifecycle"
	"github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/statemachine"
)

var webhooks = lifecycle.Resource[*client, model, *webhook]{
	Name: "webhook", IDs: []string{"{id}"}, Schema: webhookSchema,
	Create: create, Get: get, Update: update, Delete: remove, Store: store,
	// A write passes through "verifying", so wait for "active".
	Machine: statemachine.Machine[*webhook, string]{Status: (*webhook).status, Stable: []string{"active"}},
	Lag:     -1, // Reads are never behind a write.
}

func webhookSchema(context.Context) schema.Schema {
	return schema.Schema{Attributes: map[string]schema.Attribute{
		"id":      schema.StringAttribute{Computed: true},
		"name":    schema.StringAttribute{Required: true},
		"timeout": schema.Int64Attribute{Optional: true},
		"effective_timeout": schema.Int64Attribute{Computed: true, PlanModifiers: []planmodifier.Int64{
			planmodifiers.EffectiveOf("timeout", planmodifiers.FillOnImport()), // The server may choose another value.
		}},
		"expires_at": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
			planmodifiers.ReplaceBefore(7 * 24 * time.Hour), // Renew it in its last week.
		}},
		"secret": schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{
			planmodifiers.PreserveSecret(), // The server answers "****".
		}},
		"description": schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{planmodifiers.KeepEmpty()}},
		"events":      schema.ListAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: []planmodifier.List{planmodifiers.KeepOrder()}},
	}}
}
