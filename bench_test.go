package providerkit_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

// A shape is a resource, with its rules or without, and an object of it as
// configured and as stored.
type shape func(rule func(pm.Rule) []planmodifier.String, size int) (attrs attributes, config, state cloudtest.Object)

// wide has a pair and a secret among every ten attributes.
func wide(rule func(pm.Rule) []planmodifier.String, size int) (attrs attributes, config, state cloudtest.Object) {
	attrs, config, state = attributes{}, cloudtest.Object{}, cloudtest.Object{}
	for i := range size {
		name := fmt.Sprint("a", i)
		attrs[name], config[name], state[name] = text("O"), "value", "value"
		switch i % 10 {
		case 1:
			attrs[name], config[name] = text("C", rule(pm.EffectiveOf(fmt.Sprint("a", i-1), pm.DependsOn(path.MatchRoot("a0"))))...), nil
		case 2:
			attrs[name] = text("OS", rule(pm.PreserveSecret())...)
		}
	}
	return attrs, config, state
}

// long has a keyed list, with a pair and a secret in each element.
func long(rule func(pm.Rule) []planmodifier.String, size int) (attrs attributes, config, state cloudtest.Object) {
	var key []planmodifier.List
	if rule(nil) != nil {
		key = append(key, pm.KeyedBy("name"))
	}
	var configured, stored []any
	for i := range size {
		name := fmt.Sprint("user-", i)
		configured = append(configured, cloudtest.Object{"name": name, "password": "secret", "role": "reader"})
		stored = append(stored, cloudtest.Object{"name": name, "password": "secret", "role": "reader", "effective_role": "reader"})
	}
	return attributes{"users": list(attributes{
		"name": text("R"), "password": text("OS", rule(pm.PreserveSecret())...),
		"role": text("O"), "effective_role": text("C", rule(pm.EffectiveOf("role", pm.DependsOn()))...),
	}, key...)}, cloudtest.Object{"users": configured}, cloudtest.Object{"users": stored}
}

// A plan is an edit of the description of a resource of some shape.
type plan struct {
	factory                 factory
	config, prior, proposed tftypes.Value
}

func newPlan(b *testing.B, s shape, size int, wrapped bool) plan {
	attrs, config, state := s(func(r pm.Rule) []planmodifier.String {
		if wrapped {
			return []planmodifier.String{r}
		}
		return nil
	}, size)
	attrs["description"] = text("O")
	t := schema.Schema{Attributes: attrs}.Type().TerraformType(b.Context())
	described := func(o cloudtest.Object, description string) tftypes.Value {
		o["description"] = description
		return cloudtest.FromGo(t, o)
	}
	p := plan{fake.Resource{Attributes: attrs}.New, described(config, "new"), described(state, "old"), described(state, "new")}
	if wrapped {
		p.factory = wrap(p.factory)
	}
	return p
}

func encode(b *testing.B, v tftypes.Value) *tfprotov6.DynamicValue {
	encoded, err := tfprotov6.NewDynamicValue(v.Type(), v)
	if err != nil {
		b.Fatal(err)
	}
	return &encoded
}

// call returns a function that makes the whole protocol call.
func (p plan) call(b *testing.B) func() {
	server := fake.Server(p.factory)
	req := &tfprotov6.PlanResourceChangeRequest{TypeName: "kit_thing", Config: encode(b, p.config), PriorState: encode(b, p.prior), ProposedNewState: encode(b, p.proposed)}
	return func() {
		if resp, err := server.PlanResourceChange(b.Context(), req); err != nil || len(resp.Diagnostics) > 0 {
			b.Fatal(err, resp.Diagnostics)
		}
	}
}

func eachShape(b *testing.B, scale int, run func(b *testing.B, s shape, size int)) {
	b.Run(fmt.Sprint("attributes=", 500*scale), func(b *testing.B) { run(b, wide, 500*scale) })
	b.Run(fmt.Sprint("elements=", 1000*scale), func(b *testing.B) { run(b, long, 1000*scale) })
}

// beside times two functions in turns, so that both meet the same noise. It reports
// the median time of the first, and the median ratio of the second's to that.
func beside(b *testing.B, rounds int, peer, ours func()) {
	var times, ratios []float64
	for b.Loop() {
		for round := range rounds {
			var took [2]float64
			for turn := range 2 {
				runtime.GC()
				which, start := (round+turn)%2, time.Now()
				[]func(){peer, ours}[which]()
				took[which] = time.Since(start).Seconds()
			}
			times, ratios = append(times, 1000*took[0]), append(ratios, took[1]/took[0])
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(slices.Sorted(slices.Values(times))[len(times)/2], "peer-ms")
	b.ReportMetric(slices.Sorted(slices.Values(ratios))[len(ratios)/2], "ratio")
}

// BenchmarkPlan times a plan call with rules beside the same call with neither
// rules nor Wrap.
func BenchmarkPlan(b *testing.B) {
	eachShape(b, 1, func(b *testing.B, s shape, size int) {
		beside(b, 41, newPlan(b, s, size, false).call(b), newPlan(b, s, size, true).call(b))
	})
}

// BenchmarkEverywhere does so for a schema that declares no rule.
func BenchmarkEverywhere(b *testing.B) {
	eachShape(b, 1, func(b *testing.B, s shape, size int) {
		bare := newPlan(b, s, size, false)
		cured := bare
		cured.factory = providerkit.Everywhere(pm.KeepEmpty(), pm.KeepOrder()).Wrap(bare.factory)[0]
		beside(b, 41, bare.call(b), cured.call(b))
	})
}

// BenchmarkRules times the rules' part of that call alone, also at ten times the
// size, where the framework's part grows too fast for a difference to show.
func BenchmarkRules(b *testing.B) {
	for _, scale := range []int{1, 10} {
		eachShape(b, scale, func(b *testing.B, s shape, size int) {
			p := newPlan(b, s, size, true)
			r := p.factory().(resource.ResourceWithModifyPlan)
			var served resource.SchemaResponse
			r.Schema(b.Context(), resource.SchemaRequest{}, &served)
			// As the framework would, mark the Computed values unknown.
			marked, err := tftypes.Transform(p.config, func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
				if v.IsNull() {
					return tftypes.NewValue(v.Type(), tftypes.UnknownValue), nil
				}
				return v, nil
			})
			req := resource.ModifyPlanRequest{
				Config: tfsdk.Config{Schema: served.Schema, Raw: p.config},
				State:  tfsdk.State{Schema: served.Schema, Raw: p.prior},
				Plan:   tfsdk.Plan{Schema: served.Schema, Raw: marked},
			}
			var resp resource.ModifyPlanResponse
			b.ReportAllocs()
			for b.Loop() {
				resp = resource.ModifyPlanResponse{Plan: req.Plan}
				r.ModifyPlan(b.Context(), req, &resp)
			}
			if err != nil || resp.Diagnostics.HasError() || !resp.Plan.Raw.IsFullyKnown() {
				b.Fatal("the rules did not keep the effective values: ", err, resp.Diagnostics)
			}
		})
	}
}
