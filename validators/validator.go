package validators

import (
	"context"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
)

// A Validator goes in the Validators of an attribute or block of any type, in any
// kind of schema.
//
// Its Description, which the framework logs, leaves out all that could equal a
// secret: the values in a condition, and what inner validators say of themselves.
// Its MarkdownDescription is complete.
type Validator interface {
	validator.Bool
	validator.Dynamic
	validator.Float32
	validator.Float64
	validator.Int32
	validator.Int64
	validator.List
	validator.Map
	validator.Number
	validator.Object
	validator.Set
	validator.String

	rule
}

// A rule is a validator that need not know its attribute's type.
type rule interface {
	validator.Describer

	// check finds the author's mistakes. It does not depend on the configured
	// values, so the first validation of any configuration reports them.
	check(subject) error
	// apply finds the user's, once check has passed.
	apply(context.Context, subject) diag.Diagnostics
}

// A subject is the attribute that is being validated.
type subject struct {
	path   path.Path
	value  attr.Value
	config tfsdk.Config
	// kind is the interface of the attribute's validators, such as validator.String.
	kind reflect.Type
	// run gives the request to a validator of that kind.
	run func(context.Context, validator.Describer) diag.Diagnostics
}

// response is the underlying type of all twelve responses.
type response = struct{ Diagnostics diag.Diagnostics }

// validate applies a rule to a request, whose own method is that of the interface V.
func validate[V, Req any, Resp ~response](ctx context.Context, r rule, method func(V, context.Context, Req, *Resp), req Req, s subject) diag.Diagnostics {
	s.kind = reflect.TypeFor[V]()
	s.run = func(ctx context.Context, v validator.Describer) diag.Diagnostics {
		var resp Resp
		method(v.(V), ctx, req, &resp) // check has seen that v is a V
		return response(resp).Diagnostics
	}
	if err := r.check(s); err != nil {
		return diag.Diagnostics{s.authorsMistake(err)}
	}
	return r.apply(ctx, s)
}

// anyType makes a [Validator] of a rule.
type anyType struct{ rule }

func (a anyType) ValidateBool(ctx context.Context, req validator.BoolRequest, resp *validator.BoolResponse) {
	resp.Diagnostics.Append(validate(ctx, a, validator.Bool.ValidateBool, req, subject{path: req.Path, value: req.ConfigValue, config: req.Config})...)
}

func (a anyType) ValidateDynamic(ctx context.Context, req validator.DynamicRequest, resp *validator.DynamicResponse) {
	resp.Diagnostics.Append(validate(ctx, a, validator.Dynamic.ValidateDynamic, req, subject{path: req.Path, value: req.ConfigValue, config: req.Config})...)
}

func (a anyType) ValidateFloat32(ctx context.Context, req validator.Float32Request, resp *validator.Float32Response) {
	resp.Diagnostics.Append(validate(ctx, a, validator.Float32.ValidateFloat32, req, subject{path: req.Path, value: req.ConfigValue, config: req.Config})...)
}

func (a anyType) ValidateFloat64(ctx context.Context, req validator.Float64Request, resp *validator.Float64Response) {
	resp.Diagnostics.Append(validate(ctx, a, validator.Float64.ValidateFloat64, req, subject{path: req.Path, value: req.ConfigValue, config: req.Config})...)
}

func (a anyType) ValidateInt32(ctx context.Context, req validator.Int32Request, resp *validator.Int32Response) {
	resp.Diagnostics.Append(validate(ctx, a, validator.Int32.ValidateInt32, req, subject{path: req.Path, value: req.ConfigValue, config: req.Config})...)
}

func (a anyType) ValidateInt64(ctx context.Context, req validator.Int64Request, resp *validator.Int64Response) {
	resp.Diagnostics.Append(validate(ctx, a, validator.Int64.ValidateInt64, req, subject{path: req.Path, value: req.ConfigValue, config: req.Config})...)
}

func (a anyType) ValidateList(ctx context.Context, req validator.ListRequest, resp *validator.ListResponse) {
	resp.Diagnostics.Append(validate(ctx, a, validator.List.ValidateList, req, subject{path: req.Path, value: req.ConfigValue, config: req.Config})...)
}

func (a anyType) ValidateMap(ctx context.Context, req validator.MapRequest, resp *validator.MapResponse) {
	resp.Diagnostics.Append(validate(ctx, a, validator.Map.ValidateMap, req, subject{path: req.Path, value: req.ConfigValue, config: req.Config})...)
}

func (a anyType) ValidateNumber(ctx context.Context, req validator.NumberRequest, resp *validator.NumberResponse) {
	resp.Diagnostics.Append(validate(ctx, a, validator.Number.ValidateNumber, req, subject{path: req.Path, value: req.ConfigValue, config: req.Config})...)
}

func (a anyType) ValidateObject(ctx context.Context, req validator.ObjectRequest, resp *validator.ObjectResponse) {
	resp.Diagnostics.Append(validate(ctx, a, validator.Object.ValidateObject, req, subject{path: req.Path, value: req.ConfigValue, config: req.Config})...)
}

func (a anyType) ValidateSet(ctx context.Context, req validator.SetRequest, resp *validator.SetResponse) {
	resp.Diagnostics.Append(validate(ctx, a, validator.Set.ValidateSet, req, subject{path: req.Path, value: req.ConfigValue, config: req.Config})...)
}

func (a anyType) ValidateString(ctx context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	resp.Diagnostics.Append(validate(ctx, a, validator.String.ValidateString, req, subject{path: req.Path, value: req.ConfigValue, config: req.Config})...)
}
