package planmodifiers_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/planmodifiers"
)

type (
	object     = cloudtest.Object
	attributes = map[string]schema.Attribute
)

const (
	overridden = "Requested Value Overridden"
	replace    = "delete create"
)

func optional(rules ...planmodifier.String) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, PlanModifiers: rules}
}

func computed(rules ...planmodifier.String) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, PlanModifiers: rules}
}

func sensitive(a schema.StringAttribute) schema.StringAttribute {
	a.Sensitive = true
	return a
}

// A collection is one way to declare "items", a collection of named objects.
type collection struct {
	declare func(c *cloudtest.Cloud, inner attributes)
	block   bool
}

// spell configures the items, each given as the lines of its body.
func (k collection) spell(items ...string) (hcl string) {
	for _, item := range items {
		if k.block {
			hcl += "items {\n" + item + "\n}\n"
		} else {
			hcl += "{\n" + item + "\n},"
		}
	}
	if k.block {
		return hcl
	}
	return "items = [" + hcl + "]"
}

// eachCollection runs a test on keyed lists and sets, as attributes and blocks.
func eachCollection(t *testing.T, inner attributes, cloud func() *cloudtest.Cloud, test func(*testing.T, *cloudtest.Run, collection)) {
	t.Parallel()
	inner["name"] = schema.StringAttribute{Required: true}
	key := planmodifiers.KeyedBy("name")
	for name, k := range map[string]collection{
		"list attribute": {declare: func(c *cloudtest.Cloud, inner attributes) {
			c.Attributes["items"] = schema.ListNestedAttribute{Optional: true, PlanModifiers: []planmodifier.List{key}, NestedObject: schema.NestedAttributeObject{Attributes: inner}}
		}},
		"set attribute": {declare: func(c *cloudtest.Cloud, inner attributes) {
			c.Attributes["items"] = schema.SetNestedAttribute{Optional: true, PlanModifiers: []planmodifier.Set{key}, NestedObject: schema.NestedAttributeObject{Attributes: inner}}
		}},
		"list block": {block: true, declare: func(c *cloudtest.Cloud, inner attributes) {
			c.Blocks = map[string]schema.Block{"items": schema.ListNestedBlock{PlanModifiers: []planmodifier.List{key}, NestedObject: schema.NestedBlockObject{Attributes: inner}}}
		}},
		"set block": {block: true, declare: func(c *cloudtest.Cloud, inner attributes) {
			c.Blocks = map[string]schema.Block{"items": schema.SetNestedBlock{PlanModifiers: []planmodifier.Set{key}, NestedObject: schema.NestedBlockObject{Attributes: inner}}}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			c := cloud()
			k.declare(c, inner)
			test(t, c.Start(t), k)
		})
	}
}

func item(r *cloudtest.Run, name string) object {
	return cloudtest.Named(r.State()[cloudtest.Address].Attributes["items"], name)
}

func expectUnknown(t *testing.T, unknown object, want object) {
	t.Helper()
	cloudtest.Expect(t, "the plan's set of unknowns", unknown, want)
}
