package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/providerkit/providerkit"
	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/identity"
	"github.com/providerkit/providerkit/internal/mistake"
	"github.com/providerkit/providerkit/statemachine"
)

const (
	defaultLag          = 30 * time.Second
	defaultWriteTimeout = 20 * time.Minute
	defaultReadTimeout  = 4 * time.Minute
)

// A Resource declares a resource type by the calls of its API's client.
//
// C is what the provider's Configure puts in ResourceData, usually a pointer to the
// client. M is the model: a struct with a tfsdk tag for each attribute. Its fields may be
// of Go's own types, such as a string for a Required attribute and a *string for another.
// T is the object as the API returns it.
//
// Name, Schema, IDs, Create, Get, Store, and Update or Immutable are required. Declare a
// Resource as a package's variable, and do not copy or change it after its first use.
type Resource[C comparable, M, T any] struct {
	// Name is the type's name without the provider's, such as "cache".
	Name string

	// Schema returns the framework's schema. Rules in it take effect.
	Schema func(context.Context) schema.Schema

	// IDs has the forms of an id, such as "{project}/{name}" and "{name}", in which each
	// part is an attribute. Import takes any of them. The first also gives the identity,
	// and fills in a Computed id. If the server chooses the id, the form is "{id}".
	// [providerkit.ResourceWithIDTemplates] has the details.
	IDs []string

	// Create sends the request that makes the object. It returns the API's answer, which
	// must hold any part of the id that the server chooses, and may otherwise be partial or
	// the zero T. It need not wait. If it fails after the API has accepted that request, as
	// while it polls an operation, it marks the error with [Accepted].
	//
	// It is called again after a refusal that may pass. After a request that may have
	// taken effect, it is called again only where [statemachine.Retry] finds that safe.
	Create func(context.Context, C, Change[M]) (T, error)

	// Finish sends what Create's request cannot carry. It is called once the new object
	// is stable, and is treated as Update is. If it fails, the object is saved, tainted.
	Finish func(context.Context, C, Change[M]) (T, error)

	// Get fetches the object. After an import, the model has only the parts of the id.
	// The error for a missing object matches [statemachine.ErrNotFound], and one that may
	// pass is [statemachine.Retryable]. [statemachine.FromHTTP] sees to both.
	Get func(context.Context, C, M) (T, error)

	// Update sends a change, and returns the API's answer, or the zero T if there is
	// none. It need not wait. It is called only when there is something to send and the
	// object is not busy, and is repeated as Create is.
	Update func(context.Context, C, Change[M]) (T, error)

	// Immutable, in place of Update, says that the API has none. A change to anything that
	// the API is sent then replaces the object.
	Immutable bool

	// Delete sends the request that deletes the object, and need not wait. Without it, a
	// destroy only takes the object out of state.
	Delete func(context.Context, C, M) error

	// Store copies an object into the model. That already holds what is known from the
	// plan or from state, so leave alone whatever the API does not return. Store is also
	// used to compare objects, so it must have no other effect.
	Store func(context.Context, T, *M) diag.Diagnostics

	// Machine declares the object's statuses, if it has any. A write is over when the
	// status is stable. [statemachine.Machine.Learned] and Expected apply to creates.
	Machine statemachine.Machine[T, string]

	// Version returns something that every write changes, such as an etag. It tells a
	// read that is behind a write from a server that has overridden the request. Without
	// it that goes by the values, and a request that changes nothing may wait for Lag.
	Version func(T) string

	// Lag is how long a read may be behind a write, and so how long a new object that is
	// not found is looked for. Zero means 30 seconds. A negative value says that reads
	// are never behind.
	Lag time.Duration

	// Timeouts are the limits where the user sets none in a timeouts attribute or block.
	// Zero means 4 minutes for a read, and 20 for anything else.
	Timeouts providerkit.Timeouts

	// List fetches one page of the objects in a scope, and returns the token of the next,
	// or "" after the last. The first page's token is "". The model has all the parts of
	// the first id form but the last: for "{project}/{name}", the project.
	//
	// With List, the Reads and waits of a run share list calls where that saves calls. A
	// list only ever confirms what state has, and any other object is fetched by Get. It
	// also serves [Resource.NewList].
	List func(ctx context.Context, client C, scope M, page string) (objects []T, next string, err error)

	// Extend returns a resource of your own type, in which the [Base] is embedded. Its
	// methods take the place of Base's, or add to them: Update, ModifyPlan, UpgradeState,
	// ValidateConfig and so on. A function that only a replaced method used may be left out.
	Extend func(*Base[C]) resource.Resource

	wrapping sync.Once
	wrapped  func() resource.Resource

	loading  sync.Once
	declared schema.Schema
	scheme   *identity.Scheme // nil if IDs has a mistake
	problems []error
	badIDs   []error

	sessions sessions[C, T]
}

// New is the resource's factory, for the provider's Resources method. What it returns has
// been through [providerkit.Wrap], and may go through it again, as for providerkit.Everywhere.
func (r *Resource[C, M, T]) New() resource.Resource {
	r.wrapping.Do(func() {
		hooks, declared := engine.NewHooks(r.plan, r.Extend == nil), &declaration[C]{
			typeName: r.typeName, load: r.load, templates: r.IDs, timeouts: r.timeouts(),
			create: r.create, read: r.read, update: r.update, delete: r.delete,
		}
		r.wrapped = providerkit.Wrap(func() resource.Resource {
			base := &Base[C]{hooks: hooks, declared: declared}
			if r.Extend != nil {
				return r.Extend(base)
			}
			return base
		})[0]
	})
	return r.wrapped()
}

func (r *Resource[C, M, T]) typeName(provider string) string { return provider + "_" + r.Name }

func (r *Resource[C, M, T]) timeouts() providerkit.Timeouts {
	return providerkit.Timeouts{
		Create: cmp.Or(r.Timeouts.Create, defaultWriteTimeout),
		Read:   cmp.Or(r.Timeouts.Read, defaultReadTimeout),
		Update: cmp.Or(r.Timeouts.Update, defaultWriteTimeout),
		Delete: cmp.Or(r.Timeouts.Delete, defaultWriteTimeout),
	}
}

func (r *Resource[C, M, T]) lag() time.Duration { return max(cmp.Or(r.Lag, defaultLag), 0) }

// load returns the schema, and the mistakes in the declaration. Wrap reports those in IDs.
func (r *Resource[C, M, T]) load(ctx context.Context) (_ schema.Schema, diags diag.Diagnostics) {
	r.loading.Do(func() {
		if r.Schema != nil {
			r.declared = r.Schema(ctx)
		}
		r.scheme, r.badIDs = identity.Compile(ctx, r.declared, r.IDs)
		r.problems = r.check()
	})
	for _, problem := range r.problems {
		diags.Append(mistake.New("In the lifecycle.Resource %q, %s.", r.Name, problem))
	}
	return r.declared, diags
}

// loadAlone is load where there is no Wrap to report on IDs.
func (r *Resource[C, M, T]) loadAlone(ctx context.Context, diags *diag.Diagnostics) (_ schema.Schema, ok bool) {
	declared, mistakes := r.load(ctx)
	for _, problem := range r.badIDs {
		mistakes.Append(mistake.New("In the lifecycle.Resource %q, %s.", r.Name, problem))
	}
	diags.Append(mistakes...)
	return declared, len(mistakes) == 0
}

func (r *Resource[C, M, T]) check() (problems []error) {
	for _, field := range []struct {
		name, purpose string
		missing       bool
	}{
		{"Name", "the type's name without the provider's", r.Name == ""},
		{"Schema", "a function that returns the schema", r.Schema == nil},
		{"IDs", `the forms of an id, such as "{name}"`, len(r.IDs) == 0},
		{"Create", "a function that makes the object", r.Create == nil && r.Extend == nil},
		{"Get", "a function that fetches the object", r.Get == nil},
		{"Update", "a function that sends a change, or set Immutable if the API has none", r.Update == nil && !r.Immutable && r.Extend == nil},
		{"Store", "a function that copies the object into the model", r.Store == nil},
	} {
		if field.missing {
			problems = append(problems, fmt.Errorf("%s is not set: give it %s", field.name, field.purpose))
		}
	}
	if r.Immutable && r.Update != nil {
		problems = append(problems, errors.New("both Update and Immutable are set: remove one"))
	}
	m := r.Machine
	switch {
	case m.Status == nil && len(m.Stable)+len(m.Transient)+len(m.Removing)+len(m.Failed)+len(m.Pending) == 0:
	case m.Check() != nil:
		problems = append(problems, errors.New(mistakeText(m.Check())))
	case len(m.Stable) == 0:
		problems = append(problems, errors.New("Machine.Stable is empty, so no write would ever be over: list the statuses in which the object can rest"))
	}
	return problems
}
