package engine

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/providerkit/providerkit/internal/rule"
	"github.com/providerkit/providerkit/internal/schematree"
)

// A Type is what all the instances of one resource type share. It is safe for
// concurrent use.
type Type struct {
	// Everywhere has the equivalences that go on every attribute that they suit.
	Everywhere []rule.Declaration

	loading  sync.Once
	declared schema.Schema // as the author wrote it
	served   schema.Schema
	diags    diag.Diagnostics
	problems []error
	loaded   *Compiled // nil if the schema has no rules

	binding sync.Once
	bound   *Compiled

	planned atomic.Bool // ModifyPlan has been called.
	updates sync.Map    // the *access of each Update under way, by its private state
}

// Schema returns the author's schema without its rules, in maps that the caller may
// add to. The errors are the author's mistakes, all of them.
func (t *Type) Schema(ctx context.Context, author resource.Resource) (schema.Schema, diag.Diagnostics, []error) {
	t.load(ctx, author)
	s := t.served
	s.Attributes, s.Blocks = maps.Clone(s.Attributes), maps.Clone(s.Blocks)
	return s, t.diags, t.problems
}

func (t *Type) load(ctx context.Context, author resource.Resource) {
	t.loading.Do(func() {
		var resp resource.SchemaResponse
		author.Schema(ctx, resource.SchemaRequest{}, &resp)
		t.declared, t.served, t.diags = resp.Schema, resp.Schema, resp.Diagnostics
		defer t.scrubAttributes()
		defer t.spareObjects()
		// A provider loads all its types in every run, and uses few of them.
		if !schematree.MayHaveRules(resp.Schema) {
			return
		}
		if t.loaded, t.served, t.problems = Compile(ctx, resp.Schema, t.Everywhere); t.loaded.hasRules {
			schematree.Attach(t.served, t.loaded.Root, tag{rule.Declaration{KeepsPrior: never}, t})
		}
	})
}

// compiled returns the rules for a request. Its schema may have attributes that a
// wrapper outside ours added, and it matters which of those are Computed or write-only.
func (t *Type) compiled(ctx context.Context, author resource.Resource, requestSchema any) *Compiled {
	t.load(ctx, author)
	t.binding.Do(func() {
		served, _ := requestSchema.(schema.Schema)
		all := t.declared
		all.Attributes, all.Blocks = union(served.Attributes, all.Attributes), union(served.Blocks, all.Blocks)
		if t.bound = t.loaded; t.bound == nil || len(t.bound.Root.Children) != len(all.Attributes)+len(all.Blocks) {
			t.bound, _, _ = Compile(ctx, all, t.Everywhere)
		}
	})
	return t.bound
}

func union[V any](under, over map[string]V) map[string]V {
	both := map[string]V{}
	maps.Copy(both, under)
	maps.Copy(both, over)
	return both
}

// A tag is a plan modifier that does nothing. It lets code that has only a request
// find the type whose rules were taken out of that request's schema.
type tag struct {
	rule.Declaration
	of *Type
}

func never(context.Context, rule.Unwrapped) (bool, diag.Diagnostics) { return false, nil }

// typeOf returns the type that served a schema with rules, or nil.
func typeOf(requestSchema any) *Type {
	found, _ := schematree.Find[tag](requestSchema)
	return found.of
}

// serving returns the type that the framework got the request's schema from. That
// is t, unless an outer wrapper calls Wrap anew for every instance.
func (t *Type) serving(requestSchema any) *Type {
	if first := typeOf(requestSchema); first != nil {
		return first
	}
	return t
}

// HasRules reports whether a served schema is that of a wrapped type with rules.
func HasRules(served schema.Schema) bool { return typeOf(served) != nil }
