package rule

import (
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
)

func TestUnwrappedRuleOfEveryTypeSaysSo(t *testing.T) {
	rule, adapters := reflect.ValueOf(Declaration{Name: "Probe"}), 0
	for i := range rule.NumMethod() {
		name, method := rule.Type().Method(i).Name, rule.Method(i)
		if !strings.HasPrefix(name, "PlanModify") {
			continue
		}
		adapters++
		req, resp := reflect.New(method.Type().In(1)).Elem(), reflect.New(method.Type().In(2).Elem())
		req.FieldByName("Path").Set(reflect.ValueOf(path.Root("a")))
		method.Call([]reflect.Value{reflect.ValueOf(t.Context()), req, resp})
		diags, _ := reflect.TypeAssert[diag.Diagnostics](resp.Elem().FieldByName("Diagnostics"))
		if len(diags) != 1 || !strings.Contains(diags[0].Detail(), "Probe in a has no effect") {
			t.Errorf("%s gives %v", name, diags)
		}
	}
	if adapters != 12 {
		t.Errorf("there are %d adapters", adapters)
	}
}
