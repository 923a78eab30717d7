package validators_test

import (
	"context"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/validators"
)

func requiredWhen(c validators.Condition) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, Validators: []validator.String{validators.RequiredWhen(c)}}
}

func TestConditionGoesByADefault(t *testing.T) {
	t.Parallel()
	protocol := schema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString("tcp")}
	w := clitest.Serve(t, fake.Name, serverOf(attributes{
		"protocol": protocol,
		"port":     requiredWhen(validators.Equals(root("protocol"), "tcp")),
		"code":     requiredWhen(validators.Not(validators.Equals(root("protocol"), "tcp"))),
		"reason":   requiredWhen(validators.IsSet(root("protocol"))),
		"rules":    schema.ListNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: attributes{"protocol": protocol}}},
		"window":   requiredWhen(validators.Equals(root("rules").AtAnyListIndex().AtName("protocol"), "tcp")),
	}))
	expectOutput(t, w.Config(`resource "kit_thing" "x" {}`).Fails("", "validate"), 1, `port must be set when protocol is "tcp"`)
	w.Config(`resource "kit_thing" "x" {
		protocol = "icmp"
		rules    = [{}]
	}`)
	expectOutput(t, w.Fails("", "validate"), 3, "code must be set", "reason must be set", "window must be set")
}

type (
	anyCaseType struct{ basetypes.StringType }
	anyCase     struct{ basetypes.StringValue }
)

func (t anyCaseType) Equal(other attr.Type) bool         { return other == t }
func (anyCaseType) ValueType(context.Context) attr.Value { return anyCase{} }

func (t anyCaseType) ValueFromTerraform(ctx context.Context, raw tftypes.Value) (attr.Value, error) {
	v, err := t.StringType.ValueFromTerraform(ctx, raw)
	text, _ := v.(basetypes.StringValue)
	return anyCase{text}, err
}

func (anyCase) Type(context.Context) attr.Type { return anyCaseType{} }

func (a anyCase) StringSemanticEquals(_ context.Context, other basetypes.StringValuable) (bool, diag.Diagnostics) {
	return strings.EqualFold(a.ValueString(), other.(anyCase).ValueString()), nil
}

func TestConditionGoesBySemanticEquality(t *testing.T) {
	t.Parallel()
	a := attributes{
		"protocol": schema.StringAttribute{Optional: true, CustomType: anyCaseType{}},
		"port":     requiredWhen(validators.Equals(root("protocol"), "tcp")),
	}
	expectDiagnostics(t, validateConfig(a, `{"protocol": "TCP"}`), "port must be set")
	expectDiagnostics(t, validateConfig(a, `{"protocol": "UDP"}`))
}
