package main

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"

	"github.com/providerkit/providerkit/planmodifiers"
)

// rules are the attributes' plan modifiers.
type rules struct {
	apiKey []planmodifier.String
	users  []planmodifier.List
}

// cures are all that the cured resource has and the naive one lacks. The demo prints them.
var cures = rules{
	apiKey: []planmodifier.String{planmodifiers.PreserveSecret()},
	users:  []planmodifier.List{planmodifiers.KeepOrder()},
}
