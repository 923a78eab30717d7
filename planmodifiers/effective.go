package planmodifiers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/record"
	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
)

// EffectiveOf makes a Computed attribute the twin of the one named request. The two
// are a pair: the request holds what the user asked for, and the twin what the server
// made of it. Store the API's answer in the twin, and leave the request to the rule.
//
//   - Create and Update keep the request as planned, and warn if the twin does
//     not satisfy it. The next plan is empty.
//   - Only a value that was sent can be overridden. If an Update finds that an unchanged
//     request is no longer met, the next plan asks for it again, unless an input named
//     by [DependsOn] has changed, or Update has sent all of [PlanToSend].
//   - Read copies the server's value into the request if it has moved since it
//     was last seen, even from null, and does not satisfy the request. So a change
//     made outside Terraform plans one correction; if the server insists, the plan
//     after that is empty. An unset request is left alone.
//   - After import the twin has the server's value, and the request is null. A request
//     with [FillOnImport] gets the server's value too. So does one that is Required or
//     Computed, unless it has [ReplaceOnChange], [PerKey] or [PerElement].
//   - A twin that you add to a released resource takes the server's value as it finds
//     it, and plans nothing. The exception is an empty request, such as []: whatever
//     the server has there is drift.
//   - The twin is unknown on create and replace, and in every update unless
//     [DependsOn] says otherwise and its prior value is not null.
//   - A failed Update leaves both as they were, so it is tried again.
//
// If the user leaves an Optional and Computed request unset, state has the twin's value
// in it, and a plan has it unknown whenever the twin is. Update's plan then has null for
// it, unless an option says that it sends the effective value. The same goes for a
// Computed attribute inside a request. An unset request stays null if it has PerKey or
// PerElement, or holds attributes that only a user can set.
//
// The request is looked for beside the twin, and then in each object further out,
// and its name may lead through single nested objects. So a twin in a status object
// can name "size" or "spec.size". Both must be in the same element of any list, set or map.
//
// The two have the same Terraform type, except that the twin's objects may have
// more attributes. Either may be a custom type, or have an equivalence such as
// [KeepSpelling]. In an object, only the attributes that the user set are compared.
// The twin of a Sensitive request must be Sensitive.
func EffectiveOf(request string, opts ...EffectiveOption) Rule {
	return rule.Declaration{
		Name: "EffectiveOf",
		Doc:  "The value that the server chose for " + request + ".",
		Bind: func(ctx context.Context, twin *attribute) ([]rule.Rule, error) {
			o, err := collect(options{reaction: Warn}, EffectiveOption.effective, opts)
			e := &effective{options: o, twin: twin}
			if err == nil {
				e.request, err = twin.Nearest(request)
			}
			if err != nil {
				return nil, err
			}
			if err := cmp.Or(e.checkShape(ctx, request), e.bindOptions(ctx, request), defaulted{e}.check()); err != nil {
				return nil, err
			}
			return []rule.Rule{e.rule()}, nil
		},
	}
}

type effective struct {
	options
	request, twin *attribute
	inputs        []schematree.Reference
	widened       predicate // Its function may be nil.
	owns          flag      // Its attribute may be nil.

	narrower tftypes.Type // the request's type, if the twin has more attributes
	mixed    bool         // The request holds attributes that the provider chooses.
}

func (e *effective) rule() rule.Rule {
	r := rule.Rule{
		Subject: e.request, Flag: record.NullAnswer, NeedsPlan: !e.neverReplaces(),
		Claims:  []rule.Claim{{Attribute: e.request, Unanswered: true, Replaces: true}, {Attribute: e.twin}},
		Propose: e.propose, Widen: e.widen, Send: e.send, Applied: e.applied, Failed: e.failed, Refreshed: e.refreshed,
	}
	if !e.neverReplaces() || e.widened.holds != nil || e.owns.attribute != nil {
		r.Decide = e.decide
	}
	if e.defaults != nil {
		return defaulted{e}.around(r)
	}
	return r
}

func (e *effective) checkShape(ctx context.Context, name string) error {
	requestType, twinType := e.request.Type.TerraformType(ctx), e.twin.Type.TerraformType(ctx)
	if !requestType.Equal(twinType) {
		e.narrower = requestType
	}
	e.mixed = e.request.Holds((*attribute).ProviderChooses)
	inSet := func(a *attribute) bool { return a.Nesting == schematree.Set && a.Holds((*attribute).ProviderChooses) }

	switch difference := differs(requestType, twinType, name, e.twin.Name); {
	case e.twin.Configurable() || e.twin.HasDefault():
		return errors.New("needs an attribute that is only Computed, with no Default: put the rule on the twin, and name the request")
	case !e.request.Configurable():
		return fmt.Errorf("names %s, which a user cannot set: name a Required or Optional attribute", name)
	case e.request.Element() != e.twin.Element() || e.twin.Within(e.request):
		return fmt.Errorf("names %s, which is outside its element, or around it: move the twin beside the request", name)
	case difference != "":
		return fmt.Errorf("names %s, which has another type, since %s: give the twin all that the request has, with the same types", name, difference)
	case exposes(e.twin, e.request):
		return fmt.Errorf("would show the value of %s, which is Sensitive: set Sensitive on the twin too", name)
	case !e.request.WriteOnly && e.request.Holds(func(a *attribute) bool { return a.WriteOnly }):
		return fmt.Errorf("cannot keep %s as a whole, because it holds write-only attributes: put rules on the attributes inside it", name)
	case inSet(e.request) || e.request.Holds(inSet), e.mixed && (e.perKey || e.perElement):
		return fmt.Errorf("cannot tell which element of %s a Computed attribute belongs to: leave those attributes to the twin, which may have more than the request", name)
	}
	return notWriteOnly(e.request)
}

// differs names the first part of the request's type that the twin's lacks.
func differs(request, twin tftypes.Type, requestName, twinName string) string {
	if mine, theirs := elementType(request), elementType(twin); mine != nil && theirs != nil && kind(request) == kind(twin) {
		return differs(mine, theirs, requestName+"[*]", twinName+"[*]")
	}
	mine, okMine := request.(tftypes.Object)
	theirs, okTheirs := twin.(tftypes.Object)
	if !okMine || !okTheirs {
		if request.Equal(twin) {
			return ""
		}
		return fmt.Sprintf("%s is a %s and %s is a %s", requestName, kind(request), twinName, kind(twin))
	}
	for _, name := range slices.Sorted(maps.Keys(mine.AttributeTypes)) {
		if theirs.AttributeTypes[name] == nil {
			return fmt.Sprintf("%s has no %s", twinName, name)
		}
		if difference := differs(mine.AttributeTypes[name], theirs.AttributeTypes[name], requestName+"."+name, twinName+"."+name); difference != "" {
			return difference
		}
	}
	return ""
}

func elementType(t tftypes.Type) tftypes.Type {
	switch t := t.(type) {
	case tftypes.List:
		return t.ElementType
	case tftypes.Set:
		return t.ElementType
	case tftypes.Map:
		return t.ElementType
	}
	return nil
}

func kind(t tftypes.Type) string {
	for name, sample := range map[string]tftypes.Type{
		"string": tftypes.String, "number": tftypes.Number, "bool": tftypes.Bool, "list": tftypes.List{},
		"set": tftypes.Set{}, "map": tftypes.Map{}, "nested object": tftypes.Object{}, "tuple": tftypes.Tuple{},
	} {
		if t.Is(sample) {
			return name
		}
	}
	return "dynamic value"
}

// exposes reports whether twin shows any part of request that is Sensitive.
func exposes(twin, request *attribute) bool {
	if twin.Sensitive || request.Sensitive {
		return !twin.Sensitive
	}
	return slices.ContainsFunc(request.Children, func(c *attribute) bool {
		if inner := twin.Child(c.Name); inner != nil {
			return exposes(inner, c)
		}
		return c.Secret()
	})
}

func (e *effective) bindOptions(ctx context.Context, name string) (err error) {
	t, compared := e.request.Type.TerraformType(ctx), e.request.Type
	members := e.perKey || e.perElement
	e.replace = max(e.replace, e.request.ReplacingAround(ctx))
	switch {
	case e.perKey && !t.Is(tftypes.Map{}):
		return fmt.Errorf("has PerKey, but %s is not a map: remove the option, or for a list or set use PerElement", name)
	case e.perElement && !t.Is(tftypes.List{}) && !t.Is(tftypes.Set{}):
		return fmt.Errorf("has PerElement, but %s is not a list or set: remove the option, or for a map use PerKey", name)
	case members && e.fillOnImport:
		return errors.New("has FillOnImport beside PerKey or PerElement, so the first plan would remove what the server added: remove FillOnImport")
	case e.alwaysReplaces() && e.ownedWhile != nil:
		return errors.New("has ReplaceOnChange or RequiresReplace, for a value that cannot change, and ServerOwnsWhile, for one that does: remove one")
	case members:
		compared = value.PartType(compared, value.Step{})
	}
	if e.inputs, err = e.twin.References(e.dependsOn); err != nil {
		return err
	}
	if e.satisfiedBy != nil {
		if e.widened, err = e.satisfiedBy(ctx, compared); err != nil {
			return err
		}
	}
	if e.ownedWhile != nil {
		e.owns, err = e.ownedWhile(ctx, e.request, e.twin)
	}
	return err
}
