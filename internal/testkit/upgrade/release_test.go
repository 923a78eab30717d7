package upgrade

import (
	"context"
	"maps"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/testkit/cloudtest"
	"github.com/providerkit/providerkit/internal/value"
	"github.com/providerkit/providerkit/planmodifiers"
)

// named is a cloud's resource under a type name of its own, so that one provider
// and one run of the CLI serve every story.
type named struct {
	resource.Resource
	typeName string
}

func (n named) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = n.typeName
}

// earlier is the resource as it was released. Its Create stores what the user
// configured, as the core demands. Its Read leaves that alone, as one with code of its
// own for the API's habit would, unless it is naive.
type earlier struct {
	named
	naive bool
}

func (e earlier) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	e.named.Create(ctx, req, resp)
	resp.State.Raw = planned(req.Plan.Raw, resp.State.Raw)
}

func (e earlier) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	if e.naive {
		e.named.Read(ctx, req, resp)
	}
}

// planned returns the plan, with the answer's values for its unknown ones.
func planned(plan, answer tftypes.Value) tftypes.Value {
	switch {
	case !plan.IsKnown():
		return answer
	case plan.IsFullyKnown():
		return plan
	}
	return value.EditParts(plan, func(at value.Step, part tftypes.Value) tftypes.Value {
		return planned(part, value.Part(answer, at))
	})
}

// earlierAttributes returns the story's schema as it was released.
func (s story) earlierAttributes() attributes {
	was := withoutRules(s.schema)
	maps.Copy(was, s.was)
	maps.DeleteFunc(was, func(_ string, a schema.Attribute) bool { return a == nil })
	return was
}

func withoutRules(all attributes) attributes {
	bare := attributes{}
	for name, a := range all {
		if list, ok := a.(schema.ListNestedAttribute); ok {
			list.NestedObject.Attributes = withoutRules(list.NestedObject.Attributes)
			a = list
		}
		copied := reflect.New(reflect.TypeOf(a)).Elem()
		copied.Set(reflect.ValueOf(a))
		copied.FieldByName("PlanModifiers").SetZero()
		bare[name] = copied.Interface().(schema.Attribute)
	}
	return bare
}

// withAnotherRule adds a rule that makes the resource keep a record.
func withAnotherRule(all attributes) attributes {
	all = maps.Clone(all)
	all["other"] = text(planmodifiers.Preserve(planmodifiers.ReplaceOnChange()))
	return all
}

// sendSecrets is how a released resource sent its write-only values: straight from
// the configuration.
func (s story) sendSecrets(config, _, request cloudtest.Object) {
	for name, a := range s.earlierAttributes() {
		if a.IsWriteOnly() && config[name] != nil {
			request[name] = config[name]
		}
	}
}
