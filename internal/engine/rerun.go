package engine

import (
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/internal/value"
)

// rerunModifiers runs the author's own modifiers on the volatile attributes,
// whose planned values the engine has just reset. UseStateForUnknown thus keeps
// an id, and a modifier that makes a value unknown on purpose does so again.
func (p *planner) rerunModifiers() {
	p.req.Plan.Raw = p.tree.Value()
	p.tree.Walk(func(place align.Place) bool {
		if !place.HasModifiers() || !place.Volatile() || place.In.Unmatched {
			return true
		}
		for _, modifier := range place.Modifiers.Seq2() {
			if !p.diags.HasError() {
				p.rerun(modifier, place.In.Place(place.Attribute))
			}
		}
		return true
	})
}

// rerun calls one modifier as the framework would. The requests and responses
// of the twelve types differ only in the type of their values.
func (p *planner) rerun(modifier reflect.Value, place align.Place) {
	outer, kind := p.req, modifier.Type().Name()
	ctx := reflect.ValueOf(p.ctx)
	method := modifier.MethodByName("PlanModify" + kind)
	req, resp := reflect.New(method.Type().In(1)).Elem(), reflect.New(method.Type().In(2).Elem()).Elem()

	for name, v := range map[string]tftypes.Value{"ConfigValue": place.Config, "StateValue": place.Prior, "PlanValue": place.Value} {
		typed, ok := value.As[attr.Value](p.ctx, place.Type, v)
		if !ok {
			p.diags.Append(mistake.At(place.Path(), "The type of %s refuses a value that it was given by Terraform.", place.Attribute))
			return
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

	diags, _ := reflect.TypeAssert[diag.Diagnostics](resp.FieldByName("Diagnostics"))
	p.diags.Append(diags...)
	if resp.FieldByName("RequiresReplace").Bool() {
		p.replaceFor(place)
	}
	planned, _ := reflect.TypeAssert[attr.Value](resp.FieldByName("PlanValue"))
	raw, err := planned.ToTerraformValue(p.ctx)
	if err != nil || value.Present(raw) && !raw.Type().UsableAs(place.Type.TerraformType(p.ctx)) {
		p.diags.Append(mistake.At(place.Path(), "A plan modifier on %s returned a value of another type.", place.Attribute))
		return
	}
	place.Set(raw)
}
