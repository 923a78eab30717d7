package providerkit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/providerkit/providerkit/internal/engine"
)

// Wrap makes the rules in the resources' schemas take effect. Call it in the
// provider's Resources method:
//
//	func (p *cloud) Resources(context.Context) []func() resource.Resource {
//		return providerkit.Wrap(newDatabase, newConnector)
//	}
//
// It adds no attribute, and forwards every optional interface that the framework
// looks for, so it may sit inside or outside a wrapper of your own. A misplaced
// rule fails the loading of the provider's schema; [Check] finds that in a test.
//
// A resource without rules behaves as before, with one exception. When its
// Create or Update saves state and then fails, write-only values in that state
// become null, and unknown ones take their prior value. Left there, they would
// leak into OpenTofu's state file, or make Terraform lose the object.
//
// If a diagnostic from Create, Read or Update quotes a secret that has a rule, as
// an API's error may, the secret is replaced by "(redacted)". That covers strings
// of four bytes or more: plain, quoted, JSON-escaped and URL-escaped.
//
// With rules, a resource's ModifyPlan may run twice for one plan. It sees values
// that rules keep, such as an effective value, as still having their prior
// value: they become unknown afterwards, if their inputs have changed.
func Wrap(factories ...func() resource.Resource) []func() resource.Resource {
	wrapped := make([]func() resource.Resource, len(factories))
	for i, factory := range factories {
		shared := new(compiled)
		wrapped[i] = func() resource.Resource {
			var inner resource.Resource
			if factory != nil {
				inner = factory()
			}
			if inner == nil {
				inner = missing{position: i + 1}
			}
			w := wrapper{inner: inner, shared: shared}
			if identified, ok := inner.(resource.ResourceWithIdentity); ok {
				return wrapperWithIdentity{w, identified}
			}
			return w
		}
	}
	return wrapped
}

// Unwrap returns the resource that [Wrap] wrapped, or r itself if it is not
// wrapped. Use it where your own code looks for an interface of its own.
func Unwrap(r resource.Resource) resource.Resource {
	if w, ok := r.(interface{ unwrap() resource.Resource }); ok {
		return w.unwrap()
	}
	return r
}

// Check returns every mistake in the resources' schemas and rules that would
// stop the provider from loading, or nil. It needs no CLI and no API:
//
//	func TestSchemas(t *testing.T) {
//		if err := providerkit.Check(t.Context(), New().Resources(t.Context())...); err != nil {
//			t.Fatal(err)
//		}
//	}
//
// It takes factories with or without [Wrap], and so does not notice that Wrap is
// missing: the first plan does. Nor does it run validators or plan modifiers.
func Check(ctx context.Context, factories ...func() resource.Resource) error {
	var problems []error
	for _, factory := range Wrap(factories...) {
		var resp resource.SchemaResponse
		r := factory()
		r.Schema(ctx, resource.SchemaRequest{}, &resp)
		if !resp.Diagnostics.HasError() {
			resp.Diagnostics.Append(resp.Schema.ValidateImplementation(ctx)...)
		}
		for _, d := range resp.Diagnostics.Errors() {
			problems = append(problems, errors.New(strings.TrimSuffix(d.Detail(), engine.Blame)))
		}
	}
	return errors.Join(problems...)
}

// compiled is what all instances from one factory share.
type compiled struct {
	once   sync.Once
	engine *engine.Engine
	schema schema.Schema
	diags  diag.Diagnostics
}

func (c *compiled) load(ctx context.Context, r resource.Resource) *compiled {
	c.once.Do(func() {
		var resp resource.SchemaResponse
		r.Schema(ctx, resource.SchemaRequest{}, &resp)
		var problems []error
		c.engine, c.schema, problems = engine.Compile(ctx, resp.Schema)
		c.diags = resp.Diagnostics
		for _, problem := range append(problems, unforwarded(r, knownTypes())...) {
			c.diags.Append(engine.Mistake(path.Empty(), fmt.Sprintf("In the resource %s, %s.", describe(ctx, r), problem)))
		}
	})
	return c
}

// serve returns the schema with maps of its own, which an outer wrapper may add to.
func (c *compiled) serve() schema.Schema {
	s := c.schema
	s.Attributes, s.Blocks = maps.Clone(s.Attributes), maps.Clone(s.Blocks)
	return s
}

func describe(ctx context.Context, r resource.Resource) string {
	var resp resource.MetadataResponse
	r.Metadata(ctx, resource.MetadataRequest{}, &resp)
	return strings.TrimPrefix(resp.TypeName, "_") // The provider's name is not known here.
}

// missing stands in for a nil factory or resource, to report it.
type missing struct {
	resource.Resource
	position int
}

func (m missing) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = fmt.Sprintf("%s_missing_%d", req.ProviderTypeName, m.position)
}

func (m missing) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Diagnostics.Append(engine.Mistake(path.Empty(),
		fmt.Sprintf("Factory number %d given to providerkit.Wrap is nil or returns nil: make it return a resource.", m.position)))
}
