package providerkit

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/internal/identity"
	"github.com/providerkit/providerkit/internal/mistake"
)

// Wrap makes the rules in the resources' schemas take effect. Call it in the
// provider's Resources method:
//
//	func (p *cloud) Resources(context.Context) []func() resource.Resource {
//		return providerkit.Wrap(newDatabase, newConnector)
//	}
//
// It adds no attribute. A misplaced rule fails the loading of the provider's schema;
// [CheckProvider] finds that in a test.
//
// Wrap also gives a [ResourceWithIDTemplates] its import and identity, and gives each call
// the deadline that the user set in timeouts: see [ResourceWithDefaultTimeouts].
//
// A resource without rules plans and applies as before, deadlines apart, with one exception. When its
// Create or Update saves state and then fails, write-only values in that state
// become null, and unknown ones take their prior value. Left there, they would
// leak into OpenTofu's state file, or make Terraform lose the object.
//
// A diagnostic may quote a secret, as an API's error does. Wrap replaces the value of
// each Sensitive or write-only attribute by "(redacted)", however its special
// characters were escaped, and in base64.
//
// With rules, Update's req.Plan is what to send, and req.State differs from it only where the
// server has to be told. resp.State begins as the state that is stored. If your ModifyPlan or a
// plan modifier makes the only change, Computed values become unknown as in any other update.
// For that they may run several times in one plan, so they should have no side effects.
//
// Wrap forwards every optional interface that the framework looks for, so it may sit
// inside or outside a wrapper of your own. One that is outside must pass on
// ModifyPlan, ImportState and MoveState, and the context and private state that it
// is given. It may edit resp.Plan before or after it calls the inner ModifyPlan. If
// it hides ModifyPlan, the first Create or Update reports that mistake.
func Wrap(factories ...func() resource.Resource) []func() resource.Resource {
	return Equivalences{}.Wrap(factories...)
}

// Wrap is the package's [Wrap], which also gives the resources the equivalences.
func (e Equivalences) Wrap(factories ...func() resource.Resource) []func() resource.Resource {
	wrapped := make([]func() resource.Resource, len(factories))
	for i, factory := range factories {
		var once sync.Once
		var common *shared
		wrapped[i] = func() resource.Resource {
			var inner resource.Resource
			if factory != nil {
				inner = factory()
			}
			if inner == nil {
				inner = missing{position: i + 1}
			}
			// Two engines on one resource would each see only part of its rules.
			twice, isWrapped := inner.(interface{ base() wrapper })
			once.Do(func() {
				common = &shared{Type: engine.Type{Everywhere: e.rules}, problems: e.problems}
				if isWrapped {
					common.add(twice.base().shared)
				}
			})
			return dress(Unwrap(inner), common)
		}
	}
	return wrapped
}

func dress(inner resource.Resource, common *shared) resource.Resource {
	w := wrapper{inner: inner, shared: common, provider: new(atomic.Pointer[any])}
	if _, ok := inner.(resource.ResourceWithIdentity); ok || len(templatesOf(inner)) > 0 {
		return wrapperWithIdentity{w}
	}
	return w
}

// Unwrap returns the resource that [Wrap] wrapped, or r itself if it is not
// wrapped. Use it where your own code looks for an interface of its own.
func Unwrap(r resource.Resource) resource.Resource {
	if w, ok := r.(interface{ base() wrapper }); ok {
		return w.base().inner
	}
	return r
}

// shared is what all instances from one factory have in common.
type shared struct {
	engine.Type
	problems []error // in the arguments of Everywhere

	declaring    sync.Once
	scheme       *identity.Scheme // nil if the resource has no id templates
	badTemplates []error

	checking    sync.Once
	unforwarded []error
}

func (s *shared) add(inner *shared) {
	s.Everywhere, s.problems = slices.Concat(s.Everywhere, inner.Everywhere), slices.Concat(s.problems, inner.problems)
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
	resp.Diagnostics.Append(mistake.New("Factory number %d given to providerkit.Wrap is nil or returns nil: make it return a resource.", m.position))
}
