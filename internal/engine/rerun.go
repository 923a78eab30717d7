package engine

import (
	"fmt"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
)

// rerunModifiers runs the author's own modifiers on the volatile attributes,
// whose planned values the engine has just reset. UseStateForUnknown thus keeps
// an id, and a modifier that makes a value unknown on purpose does so again.
func (c *call) rerunModifiers(req resource.ModifyPlanRequest) {
	req.Plan.Raw = c.value
	c.walk(false, func(s Slot) {
		if !s.modifiers.IsValid() || !s.Volatile() || s.unmatched() {
			return
		}
		for _, modifier := range s.modifiers.Seq2() {
			if !c.diags.HasError() {
				s.Beside(s.Attribute).rerun(modifier, req)
			}
		}
	})
}

// rerun calls one modifier as the framework would. The requests and responses
// of the twelve types differ only in the type of their values.
func (s Slot) rerun(modifier reflect.Value, outer resource.ModifyPlanRequest) {
	c, kind := s.object.call, modifier.Type().Name()
	ctx := reflect.ValueOf(c.ctx)
	method := modifier.MethodByName("PlanModify" + kind)
	req, resp := reflect.New(method.Type().In(1)).Elem(), reflect.New(method.Type().In(2).Elem()).Elem()

	for name, v := range map[string]tftypes.Value{"ConfigValue": s.Config, "StateValue": s.Prior, "PlanValue": s.Value} {
		typed, ok := value.As[attr.Value](c.ctx, s.Type, v)
		if !ok {
			s.Mistake(fmt.Sprintf("The type of %s refuses a value that it was given by Terraform.", s))
			return
		}
		// A custom type's value becomes the base type's, by ToStringValue or the like.
		req.FieldByName(name).Set(reflect.ValueOf(typed).MethodByName("To" + kind + "Value").Call([]reflect.Value{ctx})[0])
	}
	at := s.exactPath()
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
	c.diags.Append(diags...)
	if resp.FieldByName("RequiresReplace").Bool() {
		s.Replace()
	}
	planned, _ := reflect.TypeAssert[attr.Value](resp.FieldByName("PlanValue"))
	raw, err := planned.ToTerraformValue(c.ctx)
	if err != nil || value.Present(raw) && !raw.Type().UsableAs(s.Type.TerraformType(c.ctx)) {
		s.Mistake(fmt.Sprintf("A plan modifier on %s returned a value of another type.", s))
		return
	}
	s.Set(raw)
}
