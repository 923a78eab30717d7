package statemachine

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

// States declares what a user may ask an object to be. From it come two
// attributes, a settable state and a computed status, and the part of Create,
// Read and Update that keeps them right.
//
// The state only ever holds a value that a user could have written, so a passing
// status causes no diff and a generated configuration is valid. The status holds
// the API's own word.
//
// Actions need a client, so return States from a method of the resource. No
// action runs while the schema is built.
type States[T any, S comparable] struct {
	Machine Machine[T, S]

	// Values are the settable states. Where the object meets several, and its prior
	// state is not among them, Read stores the first.
	Values []State[T, S]

	// Default names the state of an object whose configuration sets none. Without
	// it, such an object is left as it is, and its state is only reported.
	Default string

	// RetryUpdate lists the Machine's failed statuses that another update can cure,
	// such as "update_failed". An object in one of them is updated and not replaced,
	// even if the API already shows every setting as configured.
	//
	// The resource's Update must then send its settings although none differs from
	// the prior state. When nothing else has changed, the framework leaves the other
	// computed attributes known, so let ModifyPlan make unknown any that the update
	// will change, such as an etag.
	RetryUpdate []S
}

// A State is one value of the state attribute.
type State[T any, S comparable] struct {
	// Name is the value that the user writes.
	Name string

	// Description is a phrase for the attribute's documentation.
	Description string

	// Goal says which statuses meet the state, and how to get there.
	Goal Goal[T, S]

	// Final says that nothing leads out of this state, so that leaving it plans a
	// replacement. A state whose goal is Gone is always final.
	Final bool
}

// An Observation is what to store after Create, Read or Update. It comes with an
// error too, and never holds an unknown value: store it all the same, so that a
// new object is not orphaned and a change that failed is planned again.
type Observation[T any] struct {
	// Object is the last object seen, or the zero T if there was none.
	Object T

	// Found says whether the object existed at the last poll.
	Found bool

	// State is the value for the state attribute.
	State types.String

	// Status is the value for the status attribute: the API's word, the name of a
	// state whose goal is Gone once that is met, or null if nothing was found.
	Status types.String
}

// Create drives an object that has just been created to its planned state. If
// that is unknown, because it is unset and there is no Default, Create lets the
// object settle.
func (s States[T, S]) Create(ctx context.Context, get Getter[T], planned types.String) (Observation[T], error) {
	return s.change(ctx, get, types.StringNull(), planned)
}

// Update drives the object to its planned state, if that differs from the prior
// one. Otherwise it only fetches the object, so that an unrelated update does not
// undo what ignore_changes allows. Take planned from the plan, never the config.
// An object that it finds in a status of RetryUpdate is driven in either case, so
// a failure that outlasts the Machine's Hold is an error.
//
// After an error, the state is the one that the object is really in.
func (s States[T, S]) Update(ctx context.Context, get Getter[T], prior, planned types.String) (Observation[T], error) {
	if !planned.Equal(prior) {
		return s.change(ctx, get, prior, planned)
	}
	seen, err := s.Read(ctx, get, prior)
	if err == nil && prints(s.RetryUpdate, seen.Status.ValueString()) {
		seen, err = s.change(ctx, get, prior, planned)
	}
	if err == nil {
		seen.State = planned // Drift since the plan is for the next refresh to report.
	}
	return seen, err
}

// Read fetches the object as [Machine.Read] does, and chooses its state by the
// collapsed status: the prior state while that is met, or else the first that is.
// On import, prior is null. If no state is met, a stable status gives null, which
// plans a correction, and a failed or undeclared one keeps the prior state.
//
// On [ErrNotFound], remove the resource from state. If the prior state's goal is
// Gone, Read calls nothing and keeps it.
func (s States[T, S]) Read(ctx context.Context, get Getter[T], prior types.String) (Observation[T], error) {
	if err := s.Check(); err != nil {
		return Observation[T]{State: prior}, err
	}
	if state, _ := s.find(prior.ValueString()); state.Goal.Gone {
		return Observation[T]{State: prior, Status: prior}, nil
	}
	w := s.Machine.read(ctx, get)
	return s.observe(w, prior), w.err
}

func (s States[T, S]) change(ctx context.Context, get Getter[T], prior, planned types.String) (Observation[T], error) {
	if err := s.Check(); err != nil {
		return Observation[T]{State: prior}, err
	}
	if planned.IsUnknown() || planned.IsNull() {
		w := s.Machine.drive(ctx, get, Goal[T, S]{Want: s.Machine.Stable}, true)
		return s.observe(w, prior), w.err
	}
	state, ok := s.find(planned.ValueString())
	if !ok {
		return Observation[T]{State: prior}, invalid("the planned state %s is not in States.Values; build the attribute with StateAttribute", planned)
	}

	w := s.Machine.drive(ctx, get, state.Goal, true)
	seen := s.observe(w, prior)
	if w.err == nil {
		seen.State = planned
		if state.Goal.Gone {
			seen.Status = planned
		}
	}
	return seen, w.err
}

func (s States[T, S]) observe(w *waiter[T, S], prior types.String) Observation[T] {
	seen := Observation[T]{Object: w.object, Found: w.found, State: prior}
	if w.found {
		seen.State, seen.Status = s.choose(w.status, prior), types.StringValue(fmt.Sprint(w.status))
	}
	return seen
}

// choose decides the state of an object with this status.
func (s States[T, S]) choose(status S, prior types.String) types.String {
	meets := func(state State[T, S]) bool {
		return slices.Contains(state.Goal.Want, s.Machine.Collapse(status)) || slices.Contains(state.Goal.Want, status)
	}
	if state, _ := s.find(prior.ValueString()); meets(state) {
		return prior
	}
	if i := slices.IndexFunc(s.Values, meets); i >= 0 {
		return types.StringValue(s.Values[i].Name)
	}
	if s.Machine.stable(s.Machine.Collapse(status)) {
		return types.StringNull()
	}
	return prior
}

func (s States[T, S]) find(name string) (State[T, S], bool) {
	for _, state := range s.Values {
		if state.Name == name {
			return state, true
		}
	}
	return State[T, S]{}, false
}

// Check reports a contradiction in the declaration or its Machine, as an error
// that matches [ErrInvalid]. The state attribute reports it too, as soon as a
// configuration is validated.
func (s States[T, S]) Check() error {
	if err := s.Machine.Check(); err != nil {
		return err
	}
	if err := s.Machine.checkCanSettle(); err != nil {
		return err
	}
	for _, status := range s.RetryUpdate {
		if !s.Machine.failed(status) {
			return invalid("States.RetryUpdate names status %s, which is not in Machine.Failed; add it there", quote(status))
		}
	}
	if len(s.Values) == 0 {
		return invalid("States.Values is empty; list the states that a user may set")
	}
	named := map[string]bool{}
	for _, state := range s.Values {
		if state.Name == "" || named[state.Name] {
			return invalid("the name %q in States.Values is empty or repeated; give each state its own", state.Name)
		}
		named[state.Name] = true
		if err := s.Machine.checkGoal(state.Goal); err != nil {
			return fmt.Errorf("%w (state %q)", err, state.Name)
		}
		if !state.Goal.Gone && !slices.ContainsFunc(state.Goal.Want, s.Machine.stable) {
			return invalid("state %q wants no stable status, so its plan would never be empty; add one to Goal.Want", state.Name)
		}
	}
	if s.Default != "" && !named[s.Default] {
		return invalid("States.Default is %q, which is not in States.Values; name one of them", s.Default)
	}
	return nil
}
