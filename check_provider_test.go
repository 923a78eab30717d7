package providerkit_test

import (
	"context"
	"strings"
	"testing"

	fwlist "github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/testkit/fake"
	pm "github.com/providerkit/providerkit/planmodifiers"
)

// planning is an outer wrapper with a ModifyPlan of its own.
type planning struct {
	resource.Resource
	plan func(next func())
}

func (w planning) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	inner := w.Resource.(resource.ResourceWithModifyPlan)
	w.plan(func() { inner.ModifyPlan(ctx, req, resp) })
}

func outside(plan func(next func())) func(factory) factory {
	return func(f factory) factory {
		return func() resource.Resource {
			return planning{wrap(f)(), plan}
		}
	}
}

func TestCheckProvider(t *testing.T) {
	replaces, useState := stringplanmodifier.RequiresReplace(), stringplanmodifier.UseStateForUnknown()
	secret, bare := attributes{"a": text("OS", pm.PreserveSecret())}, func(f factory) factory { return f }
	for name, tc := range map[string]struct {
		attrs attributes
		dress func(factory) factory
		want  string
	}{
		"a sound resource":        {attrs: attributes{"id": text("C", useState), "name": text("R", replaces, pm.KeepEmpty()), "a": secret["a"]}},
		"no rules and no Wrap":    {attrs: attributes{"a": text("O", replaces)}, dress: bare},
		"a rule that works alone": {attrs: attributes{"a": text("C", pm.UseStateUnlessChanged())}, dress: bare},
		"a misplaced rule":        {attrs: attributes{"a": text("O", pm.PreserveSecret())}, want: "needs a Sensitive attribute"},
		"no Wrap":                 {attrs: secret, dress: bare, want: "In the resource kit_thing, PreserveSecret on a has no effect"},
		"no Wrap, in a list":      {attrs: attributes{"l": list(attributes{"a": text("C", pm.UseStateUnlessChanged())})}, dress: bare, want: "on l.a has no effect"},

		"a wrapper with no ModifyPlan":   {attrs: secret, dress: hidingPlan, want: "does not pass ModifyPlan on"},
		"one that keeps it to itself":    {attrs: secret, dress: outside(func(func()) {}), want: "does not pass ModifyPlan on"},
		"one that passes it on":          {attrs: secret, dress: outside(func(next func()) { next() })},
		"one that needs its client":      {attrs: secret, dress: outside(func(func()) { panic("no client") })},
		"one round a resource with none": {attrs: attributes{"a": text("O")}, dress: hidingPlan},
	} {
		if tc.dress == nil {
			tc.dress = wrap
		}
		err := providerkit.CheckProvider(t.Context(), fake.Provider{Managed: []factory{tc.dress(fake.Resource{Attributes: tc.attrs}.New)}})
		if (err == nil) != (tc.want == "") || err != nil && !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: want %q, got: %v", name, tc.want, err)
		}
	}
}

func TestCheckProviderFindsAListThatBypassesTheRules(t *testing.T) {
	p := lister{fake.Provider{Managed: providerkit.Wrap(newListed)}, []func() fwlist.ListResource{newListing}}
	if err := providerkit.CheckProvider(t.Context(), p); err == nil || !strings.Contains(err.Error(), "providerkit.WrapList") {
		t.Errorf("got: %v", err)
	}
	p.lists = providerkit.WrapList(p.lists...)
	if err := providerkit.CheckProvider(t.Context(), p); err != nil {
		t.Error(err)
	}
}

func TestCheckProviderReportsWhatIsNil(t *testing.T) {
	if providerkit.CheckProvider(t.Context(), nil) == nil || providerkit.CheckProvider(t.Context(), fake.Provider{Managed: []factory{nil}}) == nil {
		t.Error("a nil provider or factory passes")
	}
}
