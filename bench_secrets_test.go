package providerkit_test

import (
	"context"
	"fmt"
	"maps"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/digest"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	"github.com/providerkit/providerkit/internal/value"
	pm "github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/writeonly"
)

const token = "tok-4f9c1b7e2a6d8035c7e1"

// emptyPlan creates an object. It returns a function that makes the calls of an empty
// plan of that many such objects: for each a validation, a Read and a plan.
func emptyPlan(b *testing.B, objects int, attrs attributes, config cloudtest.Object, wrapped bool, secrets ...path.Path) func() {
	f := fake.Resource{Attributes: attrs, OnCreate: func(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
		resp.State.Raw = req.Plan.Raw
		for _, p := range secrets {
			_, diags := writeonly.Get[attr.Value](ctx, req, p)
			resp.Diagnostics.Append(diags...)
		}
	}}.New
	if wrapped {
		f = wrap(f)
	}
	ctx, server, t := b.Context(), fake.Server(f), schema.Schema{Attributes: attrs}.Type().TerraformType(b.Context())
	must := func(err error, diags []*tfprotov6.Diagnostic) {
		for _, d := range diags {
			b.Fatal(d.Summary, ": ", d.Detail)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	const name = "kit_thing"
	configured, null := encode(b, cloudtest.FromGo(t, config)), encode(b, tftypes.NewValue(t, nil))
	planned, err := server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{TypeName: name, Config: configured, PriorState: null, ProposedNewState: configured})
	must(err, planned.Diagnostics)
	made, err := server.ApplyResourceChange(ctx, &tfprotov6.ApplyResourceChangeRequest{TypeName: name, Config: configured, PriorState: null, PlannedState: planned.PlannedState})
	must(err, made.Diagnostics)
	state, err := made.NewState.Unmarshal(t)
	must(err, nil)

	return func() {
		for range objects {
			valid, err := server.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{
				TypeName: name, Config: configured, ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
			})
			must(err, valid.Diagnostics)
			read, err := server.ReadResource(ctx, &tfprotov6.ReadResourceRequest{TypeName: name, CurrentState: made.NewState, Private: made.Private})
			must(err, read.Diagnostics)
			planned, err = server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{
				TypeName: name, Config: configured, PriorState: read.NewState, ProposedNewState: read.NewState, PriorPrivate: read.Private,
			})
			must(err, planned.Diagnostics)
		}
		if plan, err := planned.PlannedState.Unmarshal(t); err != nil || !value.Equal(plan, state) {
			b.Fatal("the plan is not empty: ", err)
		}
	}
}

// withToken adds a write-only token and its version, with the rule if there is one.
func withToken(others attributes, rule ...planmodifier.String) attributes {
	attrs := attributes{
		"token_wo": schema.StringAttribute{Optional: true, WriteOnly: true, PlanModifiers: rule},
		"version":  schema.Int64Attribute{Optional: true, Computed: rule != nil},
	}
	maps.Copy(attrs, others)
	return attrs
}

// BenchmarkDigests times an empty plan of 200 resources whose token has a digest,
// beside the same plan with no digest, no rule and no Wrap.
func BenchmarkDigests(b *testing.B) {
	others, config := attributes{}, cloudtest.Object{"token_wo": token}
	for i := range 10 {
		others[fmt.Sprint("a", i)], config[fmt.Sprint("a", i)] = text("O"), "value"
	}
	plan := func(b *testing.B, rule ...planmodifier.String) func() {
		return emptyPlan(b, 200, withToken(others, rule...), config, rule != nil, path.Root("token_wo"))
	}
	b.Run("default", func(b *testing.B) { beside(b, 1, plan(b), plan(b, writeonly.TrackChanges("version"))) })
	b.Run("HighEntropy", func(b *testing.B) {
		beside(b, 21, plan(b), plan(b, writeonly.TrackChanges("version", writeonly.HighEntropy())))
	})
}

// BenchmarkKeyedSecrets times an empty plan of one resource with 100 digests, beside
// 100 hashes made one after another.
func BenchmarkKeyedSecrets(b *testing.B) {
	var users []any
	var secrets []path.Path
	for i := range 100 {
		users = append(users, cloudtest.Object{"name": fmt.Sprint("user-", i), "token_wo": token})
		secrets = append(secrets, path.Root("users").AtListIndex(i).AtName("token_wo"))
	}
	attrs := attributes{"users": list(withToken(attributes{"name": text("R")}, writeonly.TrackChanges("version")), pm.KeyedBy("name"))}
	beside(b, 3, func() {
		for range users {
			if _, err := digest.Slow(b.Context(), tftypes.NewValue(tftypes.String, token)); err != nil {
				b.Fatal(err)
			}
		}
	}, emptyPlan(b, 1, attrs, cloudtest.Object{"users": users}, true, secrets...))
}

// BenchmarkKeys times an empty plan of a write-only map with 1,000 keys, which are
// published as a list, beside the same with a set.
func BenchmarkKeys(b *testing.B) {
	values := cloudtest.Object{}
	for i := range 1000 {
		values[fmt.Sprint("key-", i)] = token
	}
	plan := func(keys schema.Attribute) func() {
		return emptyPlan(b, 1, attributes{
			"values_wo": schema.MapAttribute{ElementType: types.StringType, Optional: true, WriteOnly: true, PlanModifiers: []planmodifier.Map{writeonly.TrackChanges("version")}},
			"version":   schema.Int64Attribute{Optional: true, Computed: true},
			"keys":      keys,
		}, cloudtest.Object{"values_wo": values}, true, path.Root("values_wo"))
	}
	rule := writeonly.KeysOf("values_wo")
	beside(b, 1,
		plan(schema.SetAttribute{ElementType: types.StringType, Computed: true, PlanModifiers: []planmodifier.Set{rule}}),
		plan(schema.ListAttribute{ElementType: types.StringType, Computed: true, PlanModifiers: []planmodifier.List{rule}}))
}
