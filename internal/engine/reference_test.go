package engine

import (
	"context"
	"encoding/json"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/equivalence"
	"github.com/providerkit/providerkit/internal/rule"
)

func TestInputsChange(t *testing.T) {
	const prior = `{"tags":{"a":"1"},"zones":["x","y"],"users":[{"name":"a","role":"r","own":{}},{"name":"b","role":"r","own":{}}]}`
	own, users := path.MatchRelative().AtParent().AtParent(), path.MatchRoot("users")
	const roleOfB = `{"users":[{"name":"a","role":"r","own":{}},{"name":"b","role":"w","own":{}}]}`
	const swapped = `{"users":[{"name":"b","role":"r","own":{}},{"name":"a","role":"r","own":{}}]}`
	both := []string{`users["a"].own.probe`, `users["b"].own.probe`}

	for name, tc := range map[string]struct {
		input path.Expression
		edit  string
		want  []string
	}{
		"its own element":        {own.AtName("role"), roleOfB, both[1:]},
		"its element moves":      {own.AtName("name"), swapped, nil},
		"any element":            {users.AtAnyListIndex().AtName("role"), roleOfB, both},
		"any element, unchanged": {users.AtAnyListIndex().AtName("name"), roleOfB, nil},
		"up through the list":    {own.AtParent().AtParent().AtName("tags"), `{"tags":{"a":"2"}}`, both},
		"one element":            {users.AtListIndex(0).AtName("role"), roleOfB, nil},
		"beyond the end":         {users.AtListIndex(5), roleOfB, nil},
		"one key":                {path.MatchRoot("tags").AtMapKey("a"), `{"tags":{"a":"1","b":"2"}}`, nil},
		"any key":                {path.MatchRoot("tags").AtAnyMapKey(), `{"tags":{"a":"1","b":"2"}}`, both},
		"a map that goes":        {path.MatchRoot("tags").AtAnyMapKey(), `{"tags":null}`, both},
		"a set in another order": {path.MatchRoot("zones").AtAnySetValue(), `{"zones":["y","x"]}`, nil},
	} {
		var got []string
		probe := rule.Declaration{Name: "Probe", Bind: func(_ context.Context, a *attribute) ([]rule.Rule, error) {
			references, err := a.References([]path.Expression{tc.input})
			return []rule.Rule{{Subject: a, Widen: func(ctx context.Context, in rule.Input) (out rule.Outcome) {
				if in.Changed(ctx, references) {
					got = append(got, in.Address())
				}
				return out
			}}}, err
		}}
		key := rule.Declaration{Name: "Key", Terms: func(context.Context, *attribute) (equivalence.Terms, error) {
			return equivalence.Terms{Keys: []string{"name"}}, nil
		}}
		e, s, problems := Compile(t.Context(), schema.Schema{Attributes: map[string]schema.Attribute{
			"tags":  schema.MapAttribute{ElementType: types.StringType},
			"zones": schema.SetAttribute{ElementType: types.StringType},
			"users": schema.ListNestedAttribute{PlanModifiers: []planmodifier.List{key}, NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
				"name": schema.StringAttribute{}, "role": schema.StringAttribute{},
				"own": schema.SingleNestedAttribute{Attributes: map[string]schema.Attribute{"probe": schema.StringAttribute{PlanModifiers: []planmodifier.String{probe}}}},
			}}},
		}}, nil)
		if problems != nil {
			t.Fatal(name, problems)
		}
		decode := func(layers ...string) tftypes.Value {
			var fields map[string]json.RawMessage
			for _, layer := range layers {
				_ = json.Unmarshal([]byte(layer), &fields)
			}
			merged, _ := json.Marshal(fields)
			v, err := tftypes.ValueFromJSONWithOpts(merged, s.Type().TerraformType(t.Context()), tftypes.ValueFromJSONOpts{})
			if err != nil {
				t.Fatal(name, err)
			}
			return v
		}

		c := e.begin(t.Context(), decode(prior), new(diag.Diagnostics))
		c.tree = c.Plan(t.Context(), decode(prior, tc.edit), c.prior, decode(prior, tc.edit))
		c.run(widen)
		if !slices.Equal(got, tc.want) || c.diags.HasError() {
			t.Errorf("%s: changed for %q, want %q %v", name, got, tc.want, *c.diags)
		}
	}
}
