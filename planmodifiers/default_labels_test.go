package planmodifiers_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/testkit/ruletest"
	"github.com/providerkit/providerkit/internal/value"
	"github.com/providerkit/providerkit/planmodifiers"
)

// A labelled object goes through the steps of DefaultsFrom as the engine would take it, with no CLI.
type labelled struct {
	ruletest.Bound
	t                     *testing.T
	defaults, own, server object
	request, twin         object // in state
	entry                 record.Entry
}

// run takes one step, and returns the request that it wrote.
func (l *labelled) run(step rule.Step, g given) (out rule.Outcome, request object) {
	g.Entry = l.entry
	if g.Origin != rule.NewResource {
		g.Prior = object{"labels": l.request, "twin": l.twin}
	}
	in := l.Input(g)
	in.Provider, _ = types.MapValueFrom(l.t.Context(), types.StringType, l.setting())
	if out = step(l.t.Context(), in); out.Entry != nil {
		l.entry = *out.Entry
	}
	request = object{}
	for key, v := range value.Fields(out.Written(l.Subject)) {
		request[key], _ = value.String(v)
	}
	return out, request
}

func (l *labelled) setting() map[string]string {
	texts := map[string]string{}
	for key, v := range l.defaults {
		texts[key] = fmt.Sprint(v)
	}
	return texts
}

func (l *labelled) refresh() {
	_, l.request = l.run(l.Refreshed, given{Origin: rule.Created, Answer: object{"twin": l.server}})
	l.twin = maps.Clone(l.server)
}

// apply reports whether the plan had an update. One that fails may have taken effect.
func (l *labelled) apply(fails, takesEffect bool) (planned bool) {
	l.refresh()
	g := given{Origin: rule.Created, Config: object{"labels": l.own}, Plan: object{"labels": l.own, "twin": ruletest.Unknown}}
	if decided, _ := l.run(l.Decide, g); !decided.Update && maps.Equal(l.request, l.own) {
		return false
	}
	if sent, request := l.run(l.Send, g); sent.Update && (takesEffect || !fails) {
		l.server = request
	}
	if g.Answer = (object{"twin": l.server}); fails {
		l.run(l.Failed, g)
		return true
	}
	out, request := l.run(l.Applied, g)
	if l.request, l.twin = request, maps.Clone(l.server); len(out.Diagnostics) > 0 {
		l.t.Errorf("an honest server gives the warning %s", out.Diagnostics[0].Detail())
	}
	return true
}

func TestDefaultLabelsConvergeAfterAnyHistory(t *testing.T) {
	b := ruletest.Bind(t, attributes{
		"labels": schema.MapAttribute{Optional: true, ElementType: types.StringType},
		"twin": schema.MapAttribute{Computed: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{
			planmodifiers.EffectiveOf("labels", planmodifiers.DefaultsFrom(func(m types.Map) types.Map { return m })),
		}},
	}, "labels")
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		l := &labelled{Bound: b, t: t, defaults: object{}, own: object{}, request: object{}, server: object{"zone": "north"}, twin: object{"zone": "north"}}
		var story []string
		for range 12 {
			key, v := []string{"a", "b"}[random.IntN(2)], []string{"", "1", "2", "gone"}[random.IntN(4)]
			edit := func(name string, m object) {
				if m[key], story = v, append(story, fmt.Sprintf("%s %s=%s", name, key, v)); v == "gone" {
					delete(m, key)
				}
			}
			switch event := random.IntN(9); {
			case event < 2:
				edit("default", l.defaults)
			case event < 4:
				edit("own", l.own)
			case event == 4 && l.server[key] != nil: // A key that somebody adds is the server's own.
				edit("console", l.server)
			case event < 7:
				story = append(story, fmt.Sprint("failed apply, with effect: ", event == 6))
				l.apply(true, event == 6)
			default:
				story = append(story, "apply")
				l.apply(false, true)
				want := object{"zone": "north"}
				maps.Copy(want, l.defaults)
				if maps.Copy(want, l.own); !maps.Equal(l.server, want) || l.apply(false, true) {
					t.Fatalf("seed %d: after %q the server has %v; want %v, and an empty plan", seed, story, l.server, want)
				}
			}
		}
	}
}
