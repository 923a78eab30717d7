package upgrade

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
)

type (
	object     = cloudtest.Object
	attributes = map[string]schema.Attribute
)

const mask = "****"

func text(rules ...planmodifier.String) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, PlanModifiers: rules}
}

func computed(rules ...planmodifier.String) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, PlanModifiers: rules}
}

func secret(rules ...planmodifier.String) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: rules}
}

func number(rules ...planmodifier.Int64) schema.Int64Attribute {
	return schema.Int64Attribute{Optional: true, PlanModifiers: rules}
}

func texts(rules ...planmodifier.List) schema.ListAttribute {
	return schema.ListAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: rules}
}

func objects(inside attributes, rules ...planmodifier.List) schema.ListNestedAttribute {
	return schema.ListNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: inside}, PlanModifiers: rules}
}

// sets returns a habit or a console edit that gives a field a value. With nil, it is left out.
func sets(name string, v any) func(object) { return func(o object) { o[name] = v } }

// naively returns the story with an earlier Read that stored the API's answer.
func (s story) naively(want course) story {
	s.name, s.naive, s.want, s.stale = s.name+", after a Read that stored the answer", true, want, nil
	return s
}
