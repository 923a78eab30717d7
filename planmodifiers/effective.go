package planmodifiers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/value"
)

// EffectiveOf makes a Computed attribute the twin of the sibling named request:
// the request holds what the user asked for, and the twin what the server made
// of it. Store the API's answer in the twin, and leave the request to the rule.
//
//   - Create and Update keep the request as planned, and warn if the twin does
//     not satisfy it. The next plan is empty.
//   - Read copies the server's value into the request if it has moved since it
//     was last seen and does not satisfy the request. So a change made outside
//     Terraform plans one correction; if the server insists, the plan after that
//     is empty. An unset request is left alone.
//   - Import, or a twin added to a released resource, takes the server's value as
//     it finds it. An imported request that is Required or Computed takes that
//     value too, unless it has [ReplaceOnChange] or [PerKey]. Any other is null.
//   - The twin is unknown on create and replace, and in every update unless
//     [DependsOn] says otherwise.
//   - An Optional and Computed request that the user leaves unset takes the twin's
//     value, or stays null if it is a nested attribute or has [PerKey]. It is
//     unknown whenever the twin is, and null in [PlanToSend] then.
//   - A failed Update leaves both as they were, so it is tried again.
//
// The two have the same Terraform type, though either may be a custom type,
// whose semantic equality is used. In an object, only the attributes that the
// user set are compared. The twin of a Sensitive request must be Sensitive.
func EffectiveOf(request string, opts ...EffectiveOption) Rule {
	return engine.Declaration{
		Name: "EffectiveOf",
		Doc:  "The value that the server chose for " + request + ".",
		Bind: func(ctx context.Context, a *engine.Attribute) (engine.Rule, error) {
			o, err := collect(options{reaction: Warn}, EffectiveOption.effective, opts)
			if err != nil {
				return nil, err
			}
			return bindEffective(ctx, a, request, o)
		},
	}
}

// PerKey says that the user owns only the keys of a map that they set, as with
// labels to which the server adds its own. Each owned key is then a pair by
// itself, other keys are never drift, and [PlanToSend] holds them too, for an
// API that replaces the whole map. A null entry is an unset key.
//
// If an Update fails after the server took a new key, and the user then drops
// that key, it stays on the server like one of the server's own.
func PerKey() EffectiveOption {
	return option(func(o *options) { o.perKey = true })
}

// OnOverride sets the reaction to an apply that leaves the request unsatisfied.
// The default is [Warn], which names both values unless they are Sensitive.
//
// With [Fail] the object stays in state, tainted if it is new, and holds the
// server's value as its request, so the next plan asks again.
func OnOverride(r Reaction) EffectiveOption {
	return option(func(o *options) { o.reaction = r })
}

type effective struct {
	engine.Passive
	options
	pair
	request *engine.Attribute
	inputs  []engine.Input
}

func bindEffective(ctx context.Context, a *engine.Attribute, name string, o options) (_ engine.Rule, err error) {
	e := &effective{options: o}
	if e.request, err = a.Sibling(name); err != nil {
		return nil, err
	}
	switch {
	case a.Configurable() || a.HasDefault:
		return nil, errors.New("needs an attribute that is only Computed, with no Default: put the rule on the twin, and name the request")
	case !e.request.Configurable():
		return nil, fmt.Errorf("names %s, which a user cannot set: name a Required or Optional attribute", name)
	case !a.Type.TerraformType(ctx).Equal(e.request.Type.TerraformType(ctx)):
		return nil, fmt.Errorf("names %s, which has another type: give both the same", name)
	case exposes(a, e.request):
		return nil, fmt.Errorf("would show the value of %s, which is Sensitive: set Sensitive on the twin too", name)
	}
	if e.inputs, err = a.Inputs(o.dependsOn); err != nil {
		return nil, err
	}

	w := whole{request: e.request.Type, twin: a.Type}
	if o.perKey {
		if _, isMap := w.request.(basetypes.MapTypable); !isMap {
			return nil, fmt.Errorf("has PerKey, but %s is not a map: remove the option", name)
		}
		w = whole{request: value.PartType(w.request, value.Step{}), twin: value.PartType(w.twin, value.Step{})}
	}
	if o.satisfiedBy != nil {
		if w.widened, err = o.satisfiedBy(ctx, w.request); err != nil {
			return nil, err
		}
	}
	if e.pair = w; o.perKey {
		e.pair = perKey{w}
	}
	return e, cmp.Or(a.Claim(a), claimWhole(a, e.request))
}

// exposes reports whether twin shows any part of request that is Sensitive.
func exposes(twin, request *engine.Attribute) bool {
	if twin.Sensitive || request.Sensitive {
		return !twin.Sensitive
	}
	return slices.ContainsFunc(request.Children(), func(c *engine.Attribute) bool {
		if inner := twin.Child(c.Name); inner != nil {
			return exposes(inner, c)
		}
		return c.Secret()
	})
}

func (e *effective) Decide(twin engine.Slot) {
	r := twin.Beside(e.request)
	if e.replace && !r.Volatile() && replaces(r) && !e.satisfied(r.Context(), r.Plan, twin.Prior) {
		r.Replace()
	}
}

// replaces reports whether a slot with ReplaceOnChange has a change that counts.
func replaces(s engine.Slot) bool {
	firstValue := s.Prior.IsNull() && s.Adopted()
	return !s.New() && !s.Plan.IsNull() && !firstValue && !value.Same(s.Context(), s.Type, s.Prior, s.Plan)
}

func (e *effective) Propose(twin engine.Slot) {
	propose(twin)
	if r := twin.Beside(e.request); r.Volatile() {
		propose(r)
	}
}

func (e *effective) Widen(twin engine.Slot) {
	r := twin.Beside(e.request)
	stale := !e.hasInputs || twin.Prior.IsNull() || twin.Changed(e.inputs) || !value.Equal(r.Prior, r.Plan)
	if twin.Updating() && stale {
		widen(twin)
		if r.Volatile() {
			widen(r)
		}
	}
}

func (e *effective) Send(twin engine.Slot) {
	r := twin.Beside(e.request)
	toSend := e.toSend(r.Context(), r.Prior, r.Plan, twin.Prior)
	switch {
	case e.replace && !twin.Prior.IsNull() && !r.Plan.IsNull():
		// The update spares the object, and the API cannot change this in place.
		r.Set(twin.Prior)
	case toSend.IsKnown():
		r.Set(toSend)
	default:
		r.SetNull()
	}
}

func (e *effective) Applied(twin engine.Slot) {
	r, ctx, remote := twin.Beside(e.request), twin.Context(), twin.Value
	if !remote.IsFullyKnown() {
		twin.Mistake(fmt.Sprintf("The resource left %s unknown: store the API's answer in it.", twin.Attribute))
		remote = twin.Prior
	}
	keepPlanned(twin)
	switch {
	case !r.Plan.IsKnown():
		r.Set(e.mirror(remote))
	case e.satisfied(ctx, r.Plan, remote) || r.Volatile():
		r.Set(r.Plan)
	default:
		if r.Set(r.Plan); e.reaction == Fail {
			r.Set(e.unmet(ctx, r.Plan, remote))
		}
		e.reaction.report(r, "Requested Value Overridden", e.explain(r, twin, remote))
	}
}

// mirror returns the value of a request that the user left to the provider. A
// map stays null, or the user would come to own the server's keys. So does an
// object with attributes that only a user can set: the core would take their
// absence from the configuration for a change.
func (e *effective) mirror(remote tftypes.Value) tftypes.Value {
	usersOwn := e.request.Holds(func(a *engine.Attribute) bool { return !a.Computed })
	if !e.perKey && (e.request.Required || e.request.Computed && !usersOwn) {
		return remote
	}
	return tftypes.Value{}
}

func (e *effective) explain(r, twin engine.Slot, remote tftypes.Value) string {
	outcome := "This plans no further change."
	if e.reaction == Fail {
		outcome = "The object is kept in state, and the next apply will ask again."
	}
	what := fmt.Sprintf("The server did not give %s the configured value.", r.Address())
	if !r.Secret() && !twin.Secret() {
		what = fmt.Sprintf("%s is set to %s, but the server chose %s.", r.Address(), value.Show(r.Plan), value.Show(remote))
	}
	return fmt.Sprintf("%s The value in effect is in %s. %s To accept the server's choice, configure that value.", what, twin.Name, outcome)
}

func (e *effective) Failed(twin engine.Slot) {
	if e.replace {
		twin.Beside(e.request).AdoptIfNew()
	}
	if r := twin.Beside(e.request); r.Creating() {
		r.Set(r.Plan)
	} else {
		r.Set(r.Prior)
		twin.Set(twin.Prior)
	}
}

func (e *effective) Refreshed(twin engine.Slot) {
	r, ctx := twin.Beside(e.request), twin.Context()
	if e.replace {
		r.AdoptIfNew()
	}
	switch {
	case !twin.Prior.IsNull():
		r.Set(e.drifted(ctx, r.Prior, twin.Prior, twin.Value))
	case r.Prior.IsNull() && !e.replace:
		// With ReplaceOnChange it stays null, which is what spares the object.
		r.Set(e.mirror(twin.Value))
	default:
		r.Set(r.Prior)
	}
}
