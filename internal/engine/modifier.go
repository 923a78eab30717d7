package engine

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"

	"github.com/providerkit/providerkit/internal/rule"
)

// A Modifier carries a rule in the PlanModifiers of an attribute of any type. The
// public Rule types are aliases of it, so its name and its package are part of the API.
type Modifier interface {
	planmodifier.Bool
	planmodifier.Dynamic
	planmodifier.Float32
	planmodifier.Float64
	planmodifier.Int32
	planmodifier.Int64
	planmodifier.List
	planmodifier.Map
	planmodifier.Number
	planmodifier.Object
	planmodifier.Set
	planmodifier.String

	rule.Carrier
}
