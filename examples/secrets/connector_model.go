package main

import (
	"net/url"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

const connectors = "/v1/connectors"

// connectorRequest is the body of a POST or PUT. What is nil is left out.
type connectorRequest struct {
	Name           string            `json:"name"`
	APIKey         *string           `json:"api_key,omitzero"`
	BootstrapCreds map[string]string `json:"bootstrap_creds,omitzero"`
	Users          []user            `json:"users,omitzero"`
}

// connector is the API's answer, in which a secret is absent, blank or masked.
type connector struct {
	ID     string  `json:"id"`
	Etag   string  `json:"etag"`
	Name   string  `json:"name"`
	APIKey *string `json:"api_key"`
	Users  []user  `json:"users"`
}

type user struct {
	Name     string  `json:"name" tfsdk:"name"`
	Password *string `json:"password,omitzero" tfsdk:"password"`
}

type connectorModel struct {
	ID             types.String       `tfsdk:"id"`
	Etag           types.String       `tfsdk:"etag"`
	Name           types.String       `tfsdk:"name"`
	APIKey         types.String       `tfsdk:"api_key"`
	BootstrapCreds map[string]*string `tfsdk:"bootstrap_creds"`
	Users          []user             `tfsdk:"users"`
}

func (m *connectorModel) route() string { return connectors + "/" + url.PathEscape(m.ID.ValueString()) }

func (m *connectorModel) request() connectorRequest {
	c := connectorRequest{Name: m.Name.ValueString(), APIKey: m.APIKey.ValueStringPointer(), Users: m.Users}
	if m.BootstrapCreds != nil {
		c.BootstrapCreds = map[string]string{}
	}
	for key, cred := range m.BootstrapCreds {
		if cred != nil {
			c.BootstrapCreds[key] = *cred
		}
	}
	return c
}

// store takes the answer as it comes, masks and all. The rules put the secrets
// back, and the users in the configured order.
func (m *connectorModel) store(c connector) {
	m.Etag = types.StringValue(c.Etag)
	m.Name = types.StringValue(c.Name)
	m.APIKey = types.StringPointerValue(c.APIKey)
	m.Users = c.Users
}
