package lifecycle

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/align"
	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/internal/schematree"
	"github.com/providerkit/providerkit/internal/value"
	"github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/writeonly"
)

// A Change is what Create, Finish or Update is to send.
type Change[M any] struct {
	// Want is the whole object to ask for, as the rules want it sent.
	//
	// Nothing in it is unknown, so its fields may be Go's own maps, slices and pointers.
	// An attribute that is only Computed, such as an id or an etag, has the value that
	// was last seen, and any other that the server is to choose is null. A write-only
	// attribute has its value when that is due to be sent, and is otherwise null.
	Want M

	// Prior is the object as it was, to compare Want with. In Create it is the zero M.
	Prior M

	// Changed has the attributes to send in a PATCH request or an update mask: those that
	// differ, and those of an earlier update that failed. In Create and Finish it has all
	// that are set.
	Changed planmodifiers.Changes

	// Key is a random UUID that stays the same when the request is repeated. If the API
	// takes an Idempotency-Key header, send Key in it, and a request whose answer was lost
	// is repeated. If it takes a key elsewhere, also mark errors [statemachine.Idempotent].
	// It is for one request: a call that sends several adds something of its own to each.
	Key string

	// Config is the configuration as the user wrote it. An API that needs a write-only
	// value in every request can be given it from here.
	Config tfsdk.Config

	check func(path.Path) // reports a path that the schema lacks; may be nil
}

// Has reports whether the attribute with this name is among those in Changed. Further
// names lead into single nested objects.
func (c Change[M]) Has(name string, nested ...string) bool {
	p := pathOf(append([]string{name}, nested...))
	if c.check != nil {
		c.check(p)
	}
	return c.Changed.Has(p)
}

// newChange returns a Change whose Has reports a misspelt name, which would never be sent.
func (c *call[C, M, T]) newChange(rules *engine.Compiled, changed planmodifiers.Changes, config tfsdk.Config) Change[M] {
	var reporting sync.Mutex
	return Change[M]{Changed: changed, Config: config, check: func(p path.Path) {
		if find(rules.Root, p) == nil {
			reporting.Lock()
			defer reporting.Unlock()
			c.diags.Append(mistake.New("Change.Has was asked about %s, but the schema of %s has no such attribute outside a list, set or map: correct the name.", p, c.Name))
		}
	}}
}

func pathOf(names []string) path.Path {
	p := path.Empty()
	for _, name := range names {
		p = p.AtName(name)
	}
	return p
}

type attribute = schematree.Attribute

// withSecrets returns the plan with the write-only values that the request is to send.
func withSecrets[R writeonly.Request](ctx context.Context, rules *engine.Compiled, req R, config, plan tftypes.Value) tftypes.Value {
	writeOnly := func(a *attribute) bool { return a.WriteOnly }
	if !rules.Root.Holds(writeOnly) {
		return plan
	}
	tree := rules.Plan(ctx, config, tftypes.Value{}, plan)
	tree.Walk(func(p align.Place) bool {
		if !p.WriteOnly {
			return p.Holds(writeOnly)
		}
		secret, diags := writeonly.Get[attr.Value](ctx, req, p.ExactPath())
		switch {
		case diags.HasError(): // It has no rule to say when it is due, so it always is.
			p.Set(p.Config)
		case secret.Changed():
			raw, _ := secret.Reveal().ToTerraformValue(ctx) // It was made from such a value.
			p.Set(raw)
		}
		return false
	})
	return tree.Value()
}

// lastSeen returns the plan with the prior value in place of each unknown one that no
// user can set, and null in place of any other.
func lastSeen(a *attribute, plan, prior tftypes.Value) tftypes.Value {
	switch {
	case !plan.IsKnown() && !a.Configurable() && a.Parent != nil:
		return prior
	case a.Nesting != schematree.Single || !plan.IsKnown():
		return value.WithoutUnknowns(plan)
	}
	return value.EditParts(plan, func(at value.Step, part tftypes.Value) tftypes.Value {
		if child := a.Child(at.Name); child != nil {
			return lastSeen(child, part, value.Field(prior, at.Name))
		}
		return value.WithoutUnknowns(part)
	})
}

// completed returns the plan with each unknown value taken from another value of the
// same object, or null if that has none.
func completed(plan, from tftypes.Value) tftypes.Value {
	switch {
	case plan.IsFullyKnown():
		return plan
	case !plan.IsKnown(), value.IsSet(plan) && value.Present(from): // Elements of sets have no place to go by.
		return value.Typed(plan.Type(), from)
	}
	return value.EditParts(plan, func(at value.Step, part tftypes.Value) tftypes.Value { return completed(part, value.Part(from, at)) })
}

// taking returns an object with the chosen attributes of another.
func taking(object, from tftypes.Value, chosen func(name string) bool) tftypes.Value {
	return value.EditParts(object, func(at value.Step, part tftypes.Value) tftypes.Value {
		if chosen(at.Name) {
			return value.Field(from, at.Name)
		}
		return part
	})
}

// settings returns the paths of the attributes that a new object's request holds.
func settings(rules *engine.Compiled, want tftypes.Value) (paths planmodifiers.Changes) {
	for _, a := range rules.Root.Children {
		if a.Configurable() && !rules.Unsent(a) && !value.Field(want, a.Name).IsNull() {
			paths = append(paths, path.Root(a.Name))
		}
	}
	return paths
}

// find returns the attribute that a path of names leads to through single objects, or nil.
func find(root *attribute, p path.Path) *attribute {
	a := root
	for _, step := range p.Steps() {
		if a.Nesting != schematree.Single {
			return nil
		}
		if a = a.Child(step.String()); a == nil {
			return nil
		}
	}
	return a
}

// valueOf returns an attribute's value in an object. For one inside a collection, it
// returns the collection.
func valueOf(a *attribute, object tftypes.Value) tftypes.Value {
	if a.Parent == nil {
		return object
	}
	for outer := a.Parent; outer != nil; outer = outer.Parent {
		if outer.Nesting != schematree.Single {
			return valueOf(outer, object)
		}
	}
	return value.Field(valueOf(a.Parent, object), a.Name)
}
