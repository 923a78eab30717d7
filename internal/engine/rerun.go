package engine

import (
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// rerunModifiers runs the author's own modifiers on the values that the user has left to the
// provider, which the engine has just reset. One that plans a value on purpose thus does so again.
func (p *planner) rerunModifiers() {
	p.request.Plan.Raw = p.tree.Value()
	p.tree.Walk(func(place align.Place) bool {
		if place.Computed && place.Config.IsNull() && !place.In.Unmatched && p.rerun(place) && !p.askedAgain[place.Attribute] {
			p.replaceFor(place)
		}
		return true
	})
}

// renew plans a volatile value as the framework does in an update, so that UseStateForUnknown
// keeps an id. It replaces nothing: that a value is unknown is the engine's doing, not the user's.
func (p *planner) renew(place align.Place) {
	place.Set(value.Unknown())
	p.rerun(place)
}

// rerun takes a place through its modifiers, and reports whether one asks for a replacement.
func (p *planner) rerun(place align.Place) (replace bool) {
	for i, name := range place.StockModifiers(p.ctx) {
		// It would plan null for a new element.
		if p.diags.HasError() || place.Added && name == schematree.UseStateForUnknown {
			continue
		}
		m := p.modify(place.Modifiers.Index(i), place.In.Place(place.Attribute))
		if p.diags.Append(m.diags...); !m.diags.HasError() {
			place.Set(m.planned)
		}
		replace = replace || m.replace
	}
	return replace
}

// A modifierRequest has what a plan modifier is told of the whole resource.
type modifierRequest struct {
	Config  tfsdk.Config
	Plan    tfsdk.Plan
	State   tfsdk.State
	Private private
}

// A modification is a plan modifier's response.
type modification struct {
	planned tftypes.Value
	replace bool
	diags   diag.Diagnostics
}

// modify calls one modifier as the framework would. The requests and responses
// of the twelve types differ only in the type of their values.
func (c *call) modify(modifier reflect.Value, place align.Place) (m modification) {
	outer, kind := c.request, modifier.Type().Name()
	ctx := reflect.ValueOf(c.ctx)
	method := modifier.MethodByName("PlanModify" + kind)
	req, resp := reflect.New(method.Type().In(1)).Elem(), reflect.New(method.Type().In(2).Elem()).Elem()

	for name, v := range map[string]tftypes.Value{"ConfigValue": place.Config, "StateValue": place.Prior, "PlanValue": place.Value} {
		typed, ok := value.As[attr.Value](c.ctx, place.Type, v)
		if !ok {
			m.diags.Append(mistake.At(place.Path(), "The type of %s refuses a value that it was given by Terraform.", place.Attribute))
			return m
		}
		// A custom type's value becomes the base type's, by ToStringValue or the like.
		req.FieldByName(name).Set(reflect.ValueOf(typed).MethodByName("To" + kind + "Value").Call([]reflect.Value{ctx})[0])
	}
	at := place.ExactPath()
	for name, v := range map[string]any{
		"Path": at, "PathExpression": at.Expression(),
		"Config": outer.Config, "Plan": outer.Plan, "State": outer.State, "Private": outer.Private,
	} {
		req.FieldByName(name).Set(reflect.ValueOf(v))
	}
	resp.FieldByName("PlanValue").Set(req.FieldByName("PlanValue"))
	resp.FieldByName("Private").Set(req.FieldByName("Private"))

	method.Call([]reflect.Value{ctx, req, resp.Addr()})

	m.diags, _ = reflect.TypeAssert[diag.Diagnostics](resp.FieldByName("Diagnostics"))
	m.replace = resp.FieldByName("RequiresReplace").Bool()
	planned, _ := reflect.TypeAssert[attr.Value](resp.FieldByName("PlanValue"))
	var err error
	if m.planned, err = planned.ToTerraformValue(c.ctx); err != nil || value.Present(m.planned) && !m.planned.Type().UsableAs(place.Type.TerraformType(c.ctx)) {
		m.diags.Append(mistake.At(place.Path(), "A plan modifier on %s returned a value of another type.", place.Attribute))
	}
	return m
}
