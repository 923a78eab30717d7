package released

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	pm "github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/writeonly"
)

// later is a resource with those rules and options of v0.2.0 that store something.
func later() *cloudtest.Cloud {
	text, version := types.StringType, schema.Int64Attribute{Optional: true, Computed: true}
	return &cloudtest.Cloud{
		Attributes: attributes{
			"image":            optional(pm.Preserve(pm.ReplaceOnChange())),
			"expires_at":       computed(pm.ReplaceBefore(0)),
			"owners":           schema.ListAttribute{Optional: true, ElementType: text},
			"effective_owners": schema.ListAttribute{Computed: true, ElementType: text, PlanModifiers: []planmodifier.List{pm.EffectiveOf("owners", pm.PerElement())}},

			"token_wo":          writeOnly(writeonly.TrackChanges("token_wo_version", writeonly.KeepVersion(), writeonly.HighEntropy())),
			"token_wo_version":  version,
			"values_wo":         schema.MapAttribute{Optional: true, WriteOnly: true, ElementType: text, PlanModifiers: []planmodifier.Map{writeonly.TrackChanges("values_wo_version")}},
			"values_wo_version": version,
			"keys":              schema.ListAttribute{Computed: true, ElementType: text, PlanModifiers: []planmodifier.List{writeonly.KeysOf("values_wo")}},

			"auth": schema.ListNestedAttribute{Optional: true, PlanModifiers: []planmodifier.List{pm.ByPosition()}, NestedObject: schema.NestedAttributeObject{Attributes: attributes{
				"user":           schema.StringAttribute{Required: true},
				"key_wo":         writeOnly(writeonly.TrackChanges("key_wo_version")),
				"key_wo_version": version,
			}}},
		},
		Write: func(stored, previous, _ object) {
			cloudtest.Keep(stored, previous, "token_wo", "values_wo")
			stored["expires_at"] = "2999-01-01T00:00:00Z"
			if owners, _ := stored["owners"].([]any); !slices.Contains(owners, "caller") {
				stored["owners"] = append(owners, "caller")
			}
		},
		Answer: func(o object) { o["effective_owners"], o["image"], o["keys"] = o["owners"], nil, []any{"x"} },
	}
}
