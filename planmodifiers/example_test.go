package planmodifiers_test

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/planmodifiers"
)

type definitions = map[string]schema.Attribute

// The user asks for the low tier, and the server chooses high. That is no drift, but a later move is.
func ExampleEffectiveOf() {
	attributes := definitions{
		"tier": schema.StringAttribute{Optional: true},
		"effective_tier": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
			planmodifiers.EffectiveOf("tier"),
		}},
	}

	create(attributes, `{"tier": "low"}`, `{"effective_tier": "high"}`)
	refresh(attributes, `{"tier": "low", "effective_tier": "high"}`, `{"effective_tier": "high"}`)
	refresh(attributes, `{"tier": "low", "effective_tier": "high"}`, `{"effective_tier": "medium"}`)
	// Output:
	// warning: Requested Value Overridden
	// state has {"effective_tier":"high","tier":"low"}
	// state has {"effective_tier":"high","tier":"low"}
	// state has {"effective_tier":"medium","tier":"medium"}
}

// The user asks for "west", and the server may move the object from "west-a" to "west-b".
func ExampleSatisfiedBy() {
	inRegion := func(requested, effective types.String) bool {
		return strings.HasPrefix(effective.ValueString(), requested.ValueString()+"-")
	}
	attributes := definitions{
		"location": schema.StringAttribute{Required: true},
		"effective_location": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
			planmodifiers.EffectiveOf("location", planmodifiers.SatisfiedBy(inRegion)),
		}},
	}

	refresh(attributes, `{"location": "west", "effective_location": "west-a"}`, `{"effective_location": "west-b"}`)
	// Output:
	// state has {"effective_location":"west-b","location":"west"}
}

// The server has added a label of its own, and an edit of the user's does not remove it.
func ExamplePerKey() {
	attributes := definitions{
		"labels": schema.MapAttribute{Optional: true, ElementType: types.StringType},
		"effective_labels": schema.MapAttribute{Computed: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{
			planmodifiers.EffectiveOf("labels", planmodifiers.PerKey()),
		}},
	}

	update(attributes, `{"labels": {"env": "dev"}, "effective_labels": {"env": "dev", "zone": "a"}}`, `{"labels": {"env": "prod"}}`)
	// Output:
	// req.Plan has {"effective_labels":<unknown>,"labels":{"env":"prod","zone":"a"}}
	// the changes are [labels]
}

// The autoscaler has chosen nine nodes, and an edit of the name does not reset that.
func ExampleServerOwnsWhile() {
	attributes := definitions{
		"name":      schema.StringAttribute{Required: true},
		"autoscale": schema.BoolAttribute{Required: true},
		"nodes":     schema.Int64Attribute{Required: true},
		"effective_nodes": schema.Int64Attribute{Computed: true, PlanModifiers: []planmodifier.Int64{
			planmodifiers.EffectiveOf("nodes", planmodifiers.ServerOwnsWhile("autoscale", types.Bool.ValueBool)),
		}},
	}

	update(attributes, `{"name": "a", "autoscale": true, "nodes": 3, "effective_nodes": 9}`, `{"name": "b", "autoscale": true, "nodes": 3}`)
	// Output:
	// req.Plan has {"autoscale":true,"effective_nodes":<unknown>,"name":"b","nodes":9}
	// the changes are [name]
}

// The server answers "" for a description that was never set.
func ExampleKeepEmpty() {
	attributes := definitions{"description": schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{
		planmodifiers.KeepEmpty(),
	}}}

	refresh(attributes, `{"description": null}`, `{"description": ""}`)
	// Output:
	// state has {"description":<null>}
}

// The server answers 60 for null. Any other answer is drift.
func ExampleKeepDefault() {
	attributes := definitions{"max_age": schema.Int64Attribute{Optional: true, PlanModifiers: []planmodifier.Int64{
		planmodifiers.KeepDefault(types.Int64Value(60)),
	}}}

	refresh(attributes, `{"max_age": null}`, `{"max_age": 60}`)
	refresh(attributes, `{"max_age": null}`, `{"max_age": 90}`)
	// Output:
	// state has {"max_age":<null>}
	// state has {"max_age":90}
}

// The server sorts the list.
func ExampleKeepOrder() {
	attributes := definitions{"topics": schema.ListAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: []planmodifier.List{
		planmodifiers.KeepOrder(),
	}}}

	refresh(attributes, `{"topics": ["z", "b"]}`, `{"topics": ["b", "z"]}`)
	// Output:
	// state has {"topics":["z","b"]}
}

// The server answers "WEST" for "West".
func ExampleKeepSpelling() {
	attributes := definitions{"region": schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{
		planmodifiers.KeepSpelling(strings.EqualFold),
	}}}

	refresh(attributes, `{"region": "West"}`, `{"region": "WEST"}`)
	// Output:
	// state has {"region":"West"}
}

// The server makes the ARN from the name, so an edit of the size leaves it known.
func ExampleUseStateUnlessChanged() {
	attributes := definitions{
		"name": schema.StringAttribute{Required: true},
		"size": schema.Int64Attribute{Required: true},
		"arn": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
			planmodifiers.UseStateUnlessChanged(path.MatchRoot("name")),
		}},
	}

	update(attributes, `{"name": "a", "size": 1, "arn": "arn:a"}`, `{"name": "a", "size": 2}`)
	update(attributes, `{"name": "a", "size": 1, "arn": "arn:a"}`, `{"name": "b", "size": 1}`)
	// Output:
	// req.Plan has {"arn":"arn:a","name":"a","size":2}
	// the changes are [size]
	// req.Plan has {"arn":<unknown>,"name":"b","size":1}
	// the changes are [name]
}

// The API answers with a mask, which never reaches state.
func ExamplePreserveSecret() {
	attributes := definitions{"api_key": schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{
		planmodifiers.PreserveSecret(),
	}}}

	refresh(attributes, `{"api_key": "k-1234"}`, `{"api_key": "****"}`)
	// Output:
	// state has {"api_key":"k-1234"}
}

// The API takes an image at creation, and never returns it.
func ExamplePreserve() {
	attributes := definitions{"image": schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{
		planmodifiers.Preserve(planmodifiers.ReplaceOnChange()),
	}}}

	refresh(attributes, `{"image": "debian"}`, `{}`)
	// Output:
	// state has {"image":"debian"}
}

// An update does not send the first password, and the user is told that its edit has no effect.
func ExampleCreateOnly() {
	attributes := definitions{
		"name": schema.StringAttribute{Required: true},
		"first_password": schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{
			planmodifiers.CreateOnly(),
		}},
	}

	update(attributes, `{"name": "a", "first_password": "one"}`, `{"name": "b", "first_password": "two"}`)
	// Output:
	// warning: Create-Only Value Changed
	// req.Plan has {"first_password":<null>,"name":"b"}
	// the changes are [name]
}

// The API shows a key's last four characters, so another ending is drift, and the next plan sends the key again.
func ExampleCheckAgainst() {
	sameEnding := func(secret, mask types.String) bool {
		return strings.HasSuffix(secret.ValueString(), strings.TrimLeft(mask.ValueString(), "*"))
	}
	attributes := definitions{"api_key": schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{
		planmodifiers.PreserveSecret(planmodifiers.CheckAgainst("api_key", sameEnding)),
	}}}

	refresh(attributes, `{"api_key": "k-1234"}`, `{"api_key": "****1234"}`)
	refresh(attributes, `{"api_key": "k-1234"}`, `{"api_key": "****9999"}`)
	// Output:
	// state has {"api_key":"k-1234"}
	// state has {"api_key":<null>}
}

// The API masks some entries of a map. A change to any other entry is drift.
func ExampleOnlyMasked() {
	isMask := func(answer string) bool { return answer == "****" }
	attributes := definitions{"settings": schema.MapAttribute{Optional: true, Sensitive: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{
		planmodifiers.PreserveSecret(planmodifiers.OnlyMasked(isMask)),
	}}}

	refresh(attributes, `{"settings": {"password": "one", "host": "a"}}`, `{"settings": {"password": "****", "host": "b"}}`)
	// Output:
	// state has {"settings":{"host":"b","password":"one"}}
}

// A token is replaced in its last week. This one is in its last week as soon as it is made.
func ExampleReplaceBefore() {
	attributes := definitions{"expires_at": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{
		planmodifiers.ReplaceBefore(7 * 24 * time.Hour),
	}}}

	create(attributes, `{}`, `{"expires_at": "2020-01-01T00:00:00Z"}`)
	// Output:
	// warning: Credential Expires Soon
	// state has {"expires_at":"2020-01-01T00:00:00Z"}
}

// Each password stays with its user, in whatever order the API answers.
func ExampleKeyedBy() {
	attributes := definitions{"users": schema.ListNestedAttribute{
		Optional:      true,
		PlanModifiers: []planmodifier.List{planmodifiers.KeyedBy("name")},
		NestedObject: schema.NestedAttributeObject{Attributes: definitions{
			"name": schema.StringAttribute{Required: true},
			"password": schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{
				planmodifiers.PreserveSecret(),
			}},
		}},
	}}

	refresh(attributes, `{"users": [{"name": "zoe", "password": "one"}, {"name": "al", "password": "two"}]}`, `{"users": [{"name": "al"}, {"name": "zoe"}]}`)
	// Output:
	// state has {"users":[{"name":"zoe","password":"one"},{"name":"al","password":"two"}]}
}

// An edit of a setting that only the provider reads is no change to the server.
func ExampleProviderOnly() {
	attributes := definitions{"force_destroy": schema.BoolAttribute{Optional: true, PlanModifiers: []planmodifier.Bool{
		planmodifiers.ProviderOnly(),
	}}}

	update(attributes, `{}`, `{"force_destroy": true}`)
	// Output:
	// req.Plan has {"force_destroy":true}
	// the changes are []
}

// Give the method to the rule, as in planmodifiers.KeepSpelling(policy.Equal).
func ExampleJSON_Equal() {
	policy := planmodifiers.JSON{AnyOrder: true, OneAsArray: true, ServerKeys: true}
	const configured = `{"actions": ["write", "read"], "users": ["alice"]}`

	fmt.Println(policy.Equal(configured, `{"actions":["read","write"],"users":"alice","revision":3}`))
	fmt.Println(policy.Equal(configured, `{"actions":["read"],"users":"alice","revision":4}`))
	// Output:
	// true
	// false
}

func ExampleChanged() {
	// The framework passes these to Update.
	ctx := context.Background()
	s := schema.Schema{Attributes: map[string]schema.Attribute{
		"name": schema.StringAttribute{Required: true},
		"size": schema.Int64Attribute{Required: true},
	}}
	type model struct {
		Name string `tfsdk:"name"`
		Size int64  `tfsdk:"size"`
	}
	req := resource.UpdateRequest{State: tfsdk.State{Schema: s}, Plan: tfsdk.Plan{Schema: s}}
	if diags := append(req.State.Set(ctx, model{"logs", 10}), req.Plan.Set(ctx, model{"logs", 20})...); diags.HasError() {
		fmt.Println(diags)
	}
	req.Config = tfsdk.Config(req.Plan)

	changes := planmodifiers.Changed(ctx, req)
	fmt.Println(changes.Mask(), changes.Has(path.Root("name")))
	// Output:
	// [size] false
}

// What follows stands in for a resource and for the framework. Values are written as JSON.

// plainResource stores whatever the API answers.
type plainResource struct {
	resource.Resource
	attributes definitions
	answer     string
}

func (r plainResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = r.attributes
}

func (r plainResource) Create(_ context.Context, _ resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State = r.state(r.answer)
}

func (r plainResource) Read(_ context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	if r.answer != "" {
		resp.State = r.state(r.answer)
	}
}

func (r plainResource) Update(ctx context.Context, req resource.UpdateRequest, _ *resource.UpdateResponse) {
	report(nil, "req.Plan", tfsdk.State(req.Plan))
	fmt.Println("the changes are", planmodifiers.Changed(ctx, req).Mask())
}

func (r plainResource) wrapped() resource.ResourceWithModifyPlan {
	return providerkit.Wrap(func() resource.Resource { return r })[0]().(resource.ResourceWithModifyPlan)
}

func (r plainResource) state(text string) tfsdk.State {
	s := schema.Schema{Attributes: r.attributes}
	raw, err := tfprotov6.RawState{JSON: []byte(text)}.Unmarshal(s.Type().TerraformType(context.Background()))
	if err != nil {
		fmt.Println(err)
	}
	return tfsdk.State{Schema: s, Raw: raw}
}

func (r plainResource) plan(state, config string) tfsdk.Plan {
	ctx := context.Background()
	req := resource.ModifyPlanRequest{State: r.state(state), Config: tfsdk.Config(r.state(config)), Plan: tfsdk.Plan(r.state(config))}
	for name, a := range r.attributes {
		if t := a.GetType(); a.IsComputed() {
			unknown, _ := t.ValueFromTerraform(ctx, tftypes.NewValue(t.TerraformType(ctx), tftypes.UnknownValue))
			req.Plan.SetAttribute(ctx, path.Root(name), unknown)
		}
	}
	resp := resource.ModifyPlanResponse{Plan: req.Plan}
	r.wrapped().ModifyPlan(ctx, req, &resp)
	for _, d := range resp.Diagnostics {
		fmt.Println("warning:", d.Summary())
	}
	return resp.Plan
}

func create(attributes definitions, config, answer string) {
	r, resp := plainResource{attributes: attributes, answer: answer}, resource.CreateResponse{}
	r.wrapped().Create(context.Background(), resource.CreateRequest{Config: tfsdk.Config(r.state(config)), Plan: r.plan("null", config)}, &resp)
	report(resp.Diagnostics, "state", resp.State)
}

func refresh(attributes definitions, state, answer string) {
	r, resp := plainResource{attributes: attributes, answer: answer}, resource.ReadResponse{}
	r.wrapped().Read(context.Background(), resource.ReadRequest{State: r.state(state)}, &resp)
	report(resp.Diagnostics, "state", resp.State)
}

func update(attributes definitions, state, config string) {
	r := plainResource{attributes: attributes}
	req := resource.UpdateRequest{State: r.state(state), Config: tfsdk.Config(r.state(config)), Plan: r.plan(state, config)}
	r.wrapped().Update(context.Background(), req, &resource.UpdateResponse{})
}

func report(diags diag.Diagnostics, what string, values tfsdk.State) {
	var all types.Object
	diags.Append(values.Get(context.Background(), &all)...)
	for _, d := range diags {
		fmt.Println("warning:", d.Summary())
	}
	fmt.Println(what, "has", all)
}
