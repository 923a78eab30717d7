package planmodifiers

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// ProviderDefault gives an attribute that the user leaves unset one of the provider's
// settings, such as its project or region. The attribute is Optional and Computed, and at
// the top level. C is the type of the provider's ResourceData. Keep the setting there as
// the framework gave it to you, since it may be unknown in a plan.
//
//   - A new object's plan shows the default. If there is none, the plan fails, and asks
//     the user to set one or the other.
//   - Writing the same value out, or taking it out again, plans nothing.
//   - If the attribute can change in place, an object follows the default with an update.
//   - If it has RequiresReplace, or any modifier of your own, or if your ModifyPlan would
//     replace the object, that stays where it is. So does one that was imported from
//     elsewhere. While the two differ, each plan warns. A value that the user writes does
//     replace the object, and any replacement takes the default as it is then.
//   - An import id that leaves the attribute out takes the default: see
//     providerkit.ResourceWithIDTemplates.
//   - If an earlier release left an attribute that cannot change out of state, Read,
//     Update and Delete are given the default for it.
//
// While the provider has no ResourceData, as when its Configure waits for unknown settings,
// the default counts as unknown, but is no reason to update an object.
func ProviderDefault[C any, V attr.Value](of func(C) V) Rule {
	d := rule.Declaration{Name: "ProviderDefault", Doc: "If this is unset, it takes the provider's setting.", Default: setting(of)}
	if of == nil {
		d.Invalid = errors.New("was given a nil function: pass one that returns the provider's setting")
	}
	d.Bind = func(ctx context.Context, a *attribute) ([]rule.Rule, error) {
		switch _, fits := a.Type.ValueType(ctx).(V); {
		case !a.Optional || !a.ProviderChooses():
			return nil, errors.New("needs an attribute that is Optional and Computed, with no Default: to have a fallback, return it from the function")
		case a.Parent.Parent != nil || a.Nesting != schematree.Flat:
			return nil, errors.New("needs an attribute that is at the top level, and has none nested in it: move the rule to such an attribute")
		case !fits:
			return nil, fmt.Errorf("has a function that returns a %s where the schema holds a %T: change its result", reflect.TypeFor[V](), a.Type.ValueType(ctx))
		}
		p := providerDefault{fixed: a.Replacing(ctx) != schematree.Never}
		return []rule.Rule{{
			Subject: a, Claims: []rule.Claim{{Attribute: a, Replaces: true}}, NeedsPlan: true,
			Decide: p.decide, Propose: p.propose, Widen: p.widen, Send: p.send, Applied: p.applied, Refreshed: p.refreshed,
		}}, nil
	}
	return d
}

// setting adapts an author's function.
func setting[C any, V attr.Value](of func(C) V) rule.Setting {
	return func(ctx context.Context, provider any, t attr.Type) (v tftypes.Value, err error) {
		if unconfigured(provider) {
			return value.Unknown(), nil
		}
		client, ok := provider.(C)
		if !ok {
			return v, fmt.Errorf("has a function that takes a %s, but the provider's ResourceData is a %T: change the type of its parameter", reflect.TypeFor[C](), provider)
		}
		defer func() {
			if recover() != nil {
				v, err = tftypes.Value{}, errors.New("has a function that panicked, or returned nil: make it return the provider's setting")
			}
		}()
		switch typed := of(client); {
		case typed.IsNull():
			return v, nil
		case typed.IsUnknown():
			return value.Unknown(), nil
		default:
			if v, err = typed.ToTerraformValue(ctx); err != nil || !v.Type().UsableAs(t.TerraformType(ctx)) {
				return tftypes.Value{}, fmt.Errorf("has a function that returns a %s where the schema holds a %s: change its result", typed.Type(ctx), t)
			}
			return v, nil
		}
	}
}

func unconfigured(provider any) bool {
	v := reflect.ValueOf(provider)
	return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()
}

type providerDefault struct {
	fixed bool // A change of the attribute may replace the object.
}

func (providerDefault) value(ctx context.Context, in rule.Input, out *rule.Outcome) tftypes.Value {
	v, _, err := rule.ProviderDefault(ctx, in.Attribute, in.Provider)
	if err != nil {
		out.Mistake(in.Attribute, "ProviderDefault on %s %s.", in.Attribute, err)
		return value.Unknown()
	}
	return v
}

// has returns the object's value. An earlier release may have left the default out of
// state, and with -refresh=false no Read has put it in.
func (p providerDefault) has(in rule.Input, fallback tftypes.Value) tftypes.Value {
	if p.fixed && in.Prior.IsNull() && !in.Entry.NullAnswer && fallback.IsFullyKnown() {
		return fallback
	}
	return in.Prior
}

func (p providerDefault) stays(in rule.Input) bool { return p.fixed || in.Pinned }

func (p providerDefault) decide(ctx context.Context, in rule.Input) (out rule.Outcome) {
	fallback := p.value(ctx, in, &out)
	has := p.has(in, fallback)
	switch {
	case !in.Volatile():
		if !in.Relation.Interchangeable(ctx, has, in.Plan) && in.Siblings.Replaces(in.Prior, in.Plan) {
			out.Replace = []*attribute{in.Attribute}
		}
	case fallback.IsNull(), met(ctx, in, fallback, has):
	case !p.stays(in):
		out.Update, out.ForDefault = !unconfigured(in.Provider), true
	case fallback.IsFullyKnown():
		warnElsewhere(&out, in, has, fallback)
	}
	return out
}

// met reports whether an object's value is the default, perhaps as the server spells it.
func met(ctx context.Context, in rule.Input, fallback, has tftypes.Value) bool {
	return in.Relation.Same(ctx, fallback, has)
}

func warnElsewhere(out *rule.Outcome, in rule.Input, has, fallback tftypes.Value) {
	own, theirs := value.Show(has), value.Show(fallback)
	if in.Secret() {
		own, theirs = "one value", "another"
	}
	pin := fmt.Sprintf("To keep it there and end this warning, set %s in the resource to the value that it has.", in.Address())
	if has.IsNull() {
		pin = "Only taking the default out of the provider keeps it as it is."
	}
	out.Warn(in.Attribute, "Object Differs From Provider Default",
		"This object's %s is %s, but the provider's default is %s. Changing that may replace the object, so it stays as it is. "+
			"But any replacement, for whatever reason, will move it to the default.\n\nTo move it now, apply with -replace. %s", in.Address(), own, theirs, pin)
}

func (p providerDefault) propose(ctx context.Context, in rule.Input) (out rule.Outcome) {
	switch fallback := p.value(ctx, in, &out); {
	case !in.Volatile():
	case in.Origin.New() && fallback.IsNull():
		out.Fail(in.Attribute, "Missing Required Value", "%s is not set, and the provider has no default for it. Set it in this resource, or in the provider's configuration.", in.Address())
	case in.Origin.New():
		out.Set(in.Attribute, fallback)
	case p.stays(in), fallback.IsNull(), unconfigured(in.Provider), met(ctx, in, fallback, in.Prior):
		out.Set(in.Attribute, in.Prior)
	default:
		out.Set(in.Attribute, fallback)
	}
	return out
}

// widen leaves room for the default that the provider will have by the time of the apply.
func (p providerDefault) widen(_ context.Context, in rule.Input) (out rule.Outcome) {
	if in.Volatile() && in.Updating && !p.stays(in) && unconfigured(in.Provider) {
		widen(&out, in.Values)
	}
	return out
}

func (p providerDefault) send(ctx context.Context, in rule.Input) (out rule.Outcome) {
	has, wanted := p.has(in, p.value(ctx, in, &out)), in.Plan
	if wanted.IsNull() {
		wanted = has
		out.Set(in.Attribute, has)
	}
	out.Update = !in.Relation.Unedited(ctx, has, wanted)
	return out
}

func (providerDefault) applied(_ context.Context, in rule.Input) (out rule.Outcome) {
	if in.Plan.IsNull() {
		out.SetNull(in.Attribute) // The core allows no other, and the next Read fills it in.
	} else {
		out.Record(record.Entry{})
	}
	return out
}

func (p providerDefault) refreshed(ctx context.Context, in rule.Input) (out rule.Outcome) {
	// While the default is unknown, an object that lacks the value is not read.
	if p.value(ctx, in, &out).IsFullyKnown() || !in.Answer.IsNull() {
		out.Record(record.Entry{NullAnswer: in.Answer.IsNull()})
	}
	return out
}
