package validators_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework-validators/boolvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/dynamicvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/float32validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/float64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/int32validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/numbervalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/objectvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	datasourceschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	ephemeralschema "github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/validators"
)

var modeIsA = validators.Equals(root("mode"), "A")

// everyType has, for each attribute type, an attribute with a given validator, a
// value for it in JSON and HCL, and a stock validator that refuses that value.
var everyType = map[string]struct {
	attribute func(validators.Validator) schema.Attribute
	json, hcl string
	refuses   validator.Describer
}{
	"bool": {func(v validators.Validator) schema.Attribute {
		return schema.BoolAttribute{Optional: true, Validators: []validator.Bool{v}}
	}, `false`, `false`, boolvalidator.Equals(true)},
	"dynamic": {func(v validators.Validator) schema.Attribute {
		return schema.DynamicAttribute{Optional: true, Validators: []validator.Dynamic{v}}
	}, `{"type":"string","value":""}`, `""`, dynamicvalidator.ConflictsWith(root("mode"))},
	"float32": {func(v validators.Validator) schema.Attribute {
		return schema.Float32Attribute{Optional: true, Validators: []validator.Float32{v}}
	}, `0`, `0`, float32validator.AtLeast(1)},
	"float64": {func(v validators.Validator) schema.Attribute {
		return schema.Float64Attribute{Optional: true, Validators: []validator.Float64{v}}
	}, `0`, `0`, float64validator.AtLeast(1)},
	"int32": {func(v validators.Validator) schema.Attribute {
		return schema.Int32Attribute{Optional: true, Validators: []validator.Int32{v}}
	}, `0`, `0`, int32validator.AtLeast(1)},
	"int64": {func(v validators.Validator) schema.Attribute {
		return schema.Int64Attribute{Optional: true, Validators: []validator.Int64{v}}
	}, `0`, `0`, int64validator.AtLeast(1)},
	"list": {func(v validators.Validator) schema.Attribute {
		return schema.ListAttribute{Optional: true, ElementType: types.StringType, Validators: []validator.List{v}}
	}, `[]`, `[]`, listvalidator.SizeAtLeast(1)},
	"map": {func(v validators.Validator) schema.Attribute {
		return schema.MapAttribute{Optional: true, ElementType: types.StringType, Validators: []validator.Map{v}}
	}, `{}`, `{}`, mapvalidator.SizeAtLeast(1)},
	"number": {func(v validators.Validator) schema.Attribute {
		return schema.NumberAttribute{Optional: true, Validators: []validator.Number{v}}
	}, `0`, `0`, numbervalidator.ConflictsWith(root("mode"))},
	"object": {func(v validators.Validator) schema.Attribute {
		return schema.ObjectAttribute{Optional: true, AttributeTypes: map[string]attr.Type{"x": types.BoolType}, Validators: []validator.Object{v}}
	}, `{"x":null}`, `{ x = null }`, objectvalidator.ConflictsWith(root("mode"))},
	"set": {func(v validators.Validator) schema.Attribute {
		return schema.SetAttribute{Optional: true, ElementType: types.StringType, Validators: []validator.Set{v}}
	}, `[]`, `[]`, setvalidator.SizeAtLeast(1)},
	"string": {func(v validators.Validator) schema.Attribute {
		return schema.StringAttribute{Optional: true, Validators: []validator.String{v}}
	}, `""`, `""`, stringvalidator.LengthAtLeast(1)},
}

func withMode(x schema.Attribute) attributes {
	return attributes{"mode": schema.StringAttribute{Optional: true}, "x": x}
}

func TestEachRuleServesEveryType(t *testing.T) {
	t.Parallel()
	for name, typ := range everyType {
		t.Run(name, func(t *testing.T) {
			set, null := `{"mode":"A","x":`+typ.json+`}`, `{"mode":"A"}`
			for _, c := range []struct {
				rule          validators.Validator
				bad, good, is string
			}{
				{validators.RequiredWhen(modeIsA), null, set, `Attribute x must be set when mode is "A".`},
				{validators.ForbiddenWhen(modeIsA), set, null, `Attribute x must not be set when mode is "A".`},
				{validators.When(modeIsA, typ.refuses), set, null, `This applies when mode is "A".`},
			} {
				server := serverOf(withMode(typ.attribute(c.rule)))
				expectDiagnostics(t, validateOn(server, c.bad), c.is)
				expectDiagnostics(t, validateOn(server, c.good))
				expectDiagnostics(t, validateOn(server, strings.Replace(c.bad, `"A"`, `"B"`, 1)))
				expectDiagnostics(t, validateOn(server, c.bad, "mode"))
				if name != "dynamic" || !strings.HasPrefix(c.is, "This") { // ConflictsWith takes an unknown of a known type as set
					expectDiagnostics(t, validateOn(server, c.bad, "x"))
				}
			}
			redacted := serverOf(withMode(typ.attribute(validators.Redact(typ.refuses))))
			expectDiagnostics(t, validateOn(redacted, set), "Attribute x is not valid: ")
			expectDiagnostics(t, validateOn(redacted, null))
		})
	}
}

func TestDynamicNullOfAKnownTypeIsNotSet(t *testing.T) {
	t.Parallel()
	a := withMode(everyType["dynamic"].attribute(validators.RequiredWhen(modeIsA)))
	expectDiagnostics(t, validateConfig(a, `{"mode":"A","x":{"type":"string","value":null}}`), "must be set")
}

func TestWrongValidatorIsTheAuthorsMistakeWhateverTheCondition(t *testing.T) {
	t.Parallel()
	wrong := int64validator.AtLeast(1)
	for _, c := range []struct {
		rule validators.Validator
		want string
	}{
		{validators.When(modeIsA, stringvalidator.LengthAtLeast(1), wrong), "int64validator.atLeastValidator, which is not a validator.String"},
		{validators.Redact(wrong), "which is not a validator.String"},
		{validators.When(modeIsA, validators.Redact(wrong)), "which is not a validator.String"},
		{validators.When(modeIsA, validators.ForbiddenWhen(nil)), "is nil"},
		{validators.When(nil, stringvalidator.LengthAtLeast(1)), "is nil"},
		{validators.When(modeIsA), "no validator"},
		{validators.Redact(nil), "<nil>, which is not a validator.String"},
	} {
		got := validateConfig(withMode(everyType["string"].attribute(c.rule)), `{}`)
		expectDiagnostics(t, got, "ERROR Invalid Provider Implementation: A validator of x is wrong")
		expectDiagnostics(t, got, c.want)
		c.rule.MarkdownDescription(t.Context()) // must not panic
	}
}

func TestRequestWithoutConfigIsAnError(t *testing.T) {
	t.Parallel()
	var resp validator.StringResponse
	validators.RequiredWhen(modeIsA).ValidateString(t.Context(), validator.StringRequest{Path: path.Root("x")}, &resp)
	if len(resp.Diagnostics) != 1 || !strings.Contains(resp.Diagnostics[0].Detail(), "has no Config") {
		t.Errorf("got %v", resp.Diagnostics)
	}
}

func TestRulesServeOtherKindsOfSchema(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]tfsdk.Config{
		"provider": {Schema: providerschema.Schema{Attributes: map[string]providerschema.Attribute{
			"mode": providerschema.StringAttribute{Optional: true}, "x": providerschema.StringAttribute{Optional: true, Sensitive: true},
		}}},
		"data source": {Schema: datasourceschema.Schema{Attributes: map[string]datasourceschema.Attribute{
			"mode": datasourceschema.StringAttribute{Optional: true}, "x": datasourceschema.StringAttribute{Optional: true, Sensitive: true},
		}}},
		"ephemeral resource": {Schema: ephemeralschema.Schema{Attributes: map[string]ephemeralschema.Attribute{
			"mode": ephemeralschema.StringAttribute{Optional: true}, "x": ephemeralschema.StringAttribute{Optional: true, Sensitive: true},
		}}},
	} {
		config.Raw = tftypes.NewValue(config.Schema.Type().TerraformType(t.Context()), map[string]tftypes.Value{
			"mode": tftypes.NewValue(tftypes.String, "A"), "x": tftypes.NewValue(tftypes.String, "hunter2"),
		})
		var resp validator.StringResponse
		req := validator.StringRequest{Path: path.Root("x"), Config: config, ConfigValue: types.StringValue("hunter2")}
		validators.When(modeIsA, chatty{}).ValidateString(t.Context(), req, &resp)
		if len(resp.Diagnostics) != 1 || !strings.HasSuffix(resp.Diagnostics[0].Detail(), "not shown.\n\nThis applies when mode is \"A\".") {
			t.Errorf("%s: got %v", name, resp.Diagnostics)
		}
	}
}

// ruleAttributes are those of a firewall rule, which needs a port for TCP.
func ruleAttributes() attributes {
	tcp := validators.Equals(sibling("protocol"), "tcp")
	return attributes{
		"protocol": schema.StringAttribute{Optional: true},
		"token":    schema.StringAttribute{Optional: true, Sensitive: true},
		"port": schema.Int64Attribute{Optional: true, Validators: []validator.Int64{
			validators.RequiredWhen(tcp), validators.When(tcp, int64validator.AtLeast(1)),
		}},
	}
}

func TestRelativePathStaysInItsOwnElement(t *testing.T) {
	t.Parallel()
	rule := schema.NestedAttributeObject{Attributes: ruleAttributes()}
	rec := recorderOf(attributes{
		"list": schema.ListNestedAttribute{Optional: true, NestedObject: rule},
		"set":  schema.SetNestedAttribute{Optional: true, NestedObject: rule},
		"map":  schema.MapNestedAttribute{Optional: true, NestedObject: rule},
	})
	const rules = `[{"protocol":"icmp"},{"protocol":"tcp"},{"protocol":"tcp","port":22}]`
	expectDiagnostics(t, validateOn(rec, `{"list":`+rules+`}`), `list[1].port must be set when list[1].protocol is "tcp".`)
	expectDiagnostics(t, validateOn(rec, `{"list":`+rules+`}`, "list.1.protocol"))
	expectDiagnostics(t, validateOn(rec, `{"set":`+rules+`}`), `set[...].port must be set when set[...].protocol is "tcp".`)
	expectDiagnostics(t, validateOn(rec, `{"set":`+rules+`}`, "set.*.token"), `set[...].port must be set`)
	expectDiagnostics(t, validateOn(rec, `{"set":`+rules+`}`, "set.*.protocol"))
	expectDiagnostics(t, validateOn(rec, `{"map":{"a":{"protocol":"icmp"},"b":{"protocol":"tcp"}}}`), `map["b"].port must be set`)
	expectDiagnostics(t, validateOn(rec, `{"list":[{"protocol":"tcp","port":0,"token":"t"}]}`), "must be at least 1, got: 0")
}

// A stock message prints its path, and the path of a set's element is all of it.
func TestSecretInTheSameSetElementIsInNoDiagnostic(t *testing.T) {
	t.Parallel()
	server := serverOf(attributes{"set": schema.SetNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: ruleAttributes()}}})
	resp := must(server.ValidateResourceConfig(t.Context(), &tfprotov6.ValidateResourceConfigRequest{TypeName: "kit_thing", Config: &tfprotov6.DynamicValue{
		JSON: []byte(`{"set":[{"protocol":"tcp","token":"hunter2"},{"protocol":"tcp","port":0,"token":"hunter2"}]}`),
	}}))
	if len(resp.Diagnostics) != 2 {
		t.Fatalf("got %d diagnostics", len(resp.Diagnostics))
	}
	for _, d := range resp.Diagnostics {
		if strings.Contains(d.Detail, "hunter2") || d.Attribute.String() != `AttributeName("set")` {
			t.Errorf("on %s: %s", d.Attribute, d.Detail)
		}
	}
}

func TestRuleDoesNotApplyInAnAbsentOrUnknownBlock(t *testing.T) {
	t.Parallel()
	server := fake.Server(fake.Resource{
		Attributes: attributes{"mode": schema.StringAttribute{Optional: true}},
		Blocks: map[string]schema.Block{"tls": schema.SingleNestedBlock{Attributes: attributes{
			"cert": everyType["string"].attribute(validators.RequiredWhen(modeIsA)),
		}}},
	}.New)
	expectDiagnostics(t, validateOn(server, `{"mode":"A","tls":{}}`), "tls.cert must be set")
	expectDiagnostics(t, validateOn(server, `{"mode":"A"}`))
	expectDiagnostics(t, validateOn(server, `{"mode":"A"}`, "tls"))
}

func TestWhenRedactsWhatTheSchemaCallsSecret(t *testing.T) {
	t.Parallel()
	const secret = "hunter2-Kp"
	rule := validators.When(modeIsA, chatty{})
	plain := schema.StringAttribute{Optional: true, Validators: []validator.String{rule}}
	sensitive, writeOnly := plain, plain
	sensitive.Sensitive, writeOnly.WriteOnly = true, true
	holder := attributes{"y": schema.StringAttribute{Optional: true, Sensitive: true}}
	for name, c := range map[string]struct {
		x     schema.Attribute
		value string
	}{
		"sensitive":  {sensitive, `%q`},
		"write-only": {writeOnly, `%q`},
		"parent":     {schema.SingleNestedAttribute{Optional: true, Sensitive: true, Attributes: attributes{"y": plain}}, `{"y":%q}`},
		"child": {schema.ListNestedAttribute{
			Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: holder},
			Validators: []validator.List{validators.When(modeIsA, listvalidator.UniqueValues())},
		}, `[{"y":%[1]q},{"y":%[1]q}]`},
	} {
		t.Run(name, func(t *testing.T) {
			rec := recorderOf(withMode(c.x))
			got := validateOn(rec, `{"mode":"A","x":`+fmt.Sprintf(c.value, secret)+`}`)
			expectDiagnostics(t, got, "so it is not shown.\n\nThis applies when mode is \"A\".")
			rec.ExpectNoLeak(t, secret)
		})
	}
	expectDiagnostics(t, validateConfig(withMode(plain), `{"mode":"A","x":"shown"}`), `ERROR Bad shown: "shown"`)
}

type warns struct{ chatty }

func (warns) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	resp.Diagnostics.AddWarning("Weak", req.ConfigValue.ValueString())
}

func TestRulesComposeWithStockValidators(t *testing.T) {
	t.Parallel()
	const config = `{"mode":"A","x":"abc"}`
	of := func(v ...validator.String) attributes {
		return withMode(schema.StringAttribute{Optional: true, Validators: v})
	}
	forbidden := validators.ForbiddenWhen(modeIsA)

	expectDiagnostics(t, validateConfig(of(validators.When(modeIsA, warns{})), config), "WARNING Weak: abc\n\nThis applies when")
	expectDiagnostics(t, validateConfig(of(stringvalidator.Any(forbidden, stringvalidator.OneOf("abc"))), config))
	expectDiagnostics(t, validateConfig(of(forbidden, forbidden), config), "must not be set")
	expectDiagnostics(t, validateConfig(of(validators.When(validators.IsSet(root("x")), forbidden)), config),
		"must not be set when mode is \"A\".\n\nThis applies when x is set.")

	elements := withMode(schema.ListAttribute{Optional: true, ElementType: types.StringType, Validators: []validator.List{
		listvalidator.ValueStringsAre(validators.When(modeIsA, stringvalidator.OneOf("a"))),
	}})
	expectDiagnostics(t, validateConfig(elements, `{"mode":"A","x":["a","b"]}`), `x[1] value must be one of: ["a"], got: "b"`)
}
