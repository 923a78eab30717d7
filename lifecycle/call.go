package lifecycle

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/engine"
	"github.com/providerkit/providerkit/statemachine"
)

// A call is the work on one request about one object.
type call[C comparable, M, T any] struct {
	*Resource[C, M, T]
	provided[C]
	diags *diag.Diagnostics
	shape tfsdk.State // has the request's schema

	known tftypes.Value // what is known of the object, with no unknown value and no write-only one
	model M             // the same, for the author's functions

	stored      tftypes.Value // the state before an update
	predecessor tftypes.Value // the state of an object with the same id, which this run has deleted
}

// begin starts a call. It returns nil if it has reported that there can be none.
func (r *Resource[C, M, T]) begin(ctx context.Context, p provided[C], known tfsdk.State, diags *diag.Diagnostics) *call[C, M, T] {
	if _, ok := r.loadAlone(ctx, diags); !ok {
		return nil
	}
	c := &call[C, M, T]{Resource: r, provided: p, diags: diags, shape: known}
	if c.failed(c.know(ctx, known.Raw)) {
		return nil
	}
	return c
}

func (c *call[C, M, T]) know(ctx context.Context, object tftypes.Value) (err error) {
	c.known = object
	c.model, err = c.decode(ctx, object)
	return err
}

// failed reports an error to the user, and whether there was one.
func (c *call[C, M, T]) failed(err error) bool {
	if err != nil {
		report(c.diags, c.subject(), err)
	}
	return err != nil
}

func (r *Resource[C, M, T]) noun() string { return strings.ReplaceAll(r.Name, "_", " ") }

// title is the noun as a diagnostic's summary spells it.
func (r *Resource[C, M, T]) title() string {
	words := strings.Fields(r.noun())
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, " ")
}

func (c *call[C, M, T]) subject() string {
	if id, ok := c.id(c.known); ok {
		return fmt.Sprintf("%s %q", c.noun(), id)
	}
	// The server was to choose the id, so the user has only a name to look for.
	if name, ok := c.declared.Attributes["name"]; ok && !name.IsSensitive() && partText(c.known, "name") != "" {
		return fmt.Sprintf("a new %s named %q", c.noun(), partText(c.known, "name"))
	}
	return "a new " + c.noun()
}

// id spells an object's id, if it has all the parts. A partial answer leaves some blank.
func (c *call[C, M, T]) id(object tftypes.Value) (string, bool) {
	id, complete := c.scheme.ID(object)
	return id, complete && !slices.ContainsFunc(c.scheme.Parts(), func(part string) bool { return partText(object, part) == "" })
}

// rules returns the schema with its rules bound.
func (c *call[C, M, T]) rules(ctx context.Context) *engine.Compiled {
	if rules := engine.CompiledIn(ctx); rules != nil {
		return rules
	}
	rules, _, _ := engine.Compile(ctx, c.declared, nil)
	return rules
}

// exactly returns a value as the model. It fails for a null in a field that cannot be nil.
func (c *call[C, M, T]) exactly(ctx context.Context, object tftypes.Value) (m M, err error) {
	state := c.shape
	state.Raw = object
	err = asError(state.Get(ctx, &m))
	return m, err
}

// decode is exactly for a value that is not sent. After an import even a Required
// attribute is null, so a field that cannot be nil gets its zero value.
func (c *call[C, M, T]) decode(ctx context.Context, object tftypes.Value) (M, error) {
	m, err := c.exactly(ctx, object)
	if err != nil {
		typed, _ := c.declared.Type().ValueFromTerraform(ctx, object)
		if o, ok := typed.(basetypes.ObjectValue); ok && !o.As(ctx, &m, basetypes.ObjectAsOptions{UnhandledNullAsEmpty: true}).HasError() {
			return m, nil
		}
	}
	return m, err
}

// store returns the model with the object copied into it, which changes the model.
func (c *call[C, M, T]) store(ctx context.Context, object T, m *M) (tftypes.Value, diag.Diagnostics) {
	state := c.shape
	diags := c.Store(ctx, object, m)
	if !diags.HasError() {
		diags.Append(state.Set(ctx, m)...)
	}
	return state.Raw, diags
}

// over returns what storing the object makes of a value.
func (c *call[C, M, T]) over(ctx context.Context, under tftypes.Value, object T) (tftypes.Value, diag.Diagnostics) {
	m, err := c.decode(ctx, under)
	if d, failed := err.(*diagnosed); failed { //nolint:errorlint // It is not wrapped.
		return under, d.Diagnostics
	}
	return c.store(ctx, object, &m)
}

// answered is the glimpse of a write's answer, which may be none.
func (c *call[C, M, T]) answered(ctx context.Context, answer T) tftypes.Value {
	if isZero(answer) {
		return c.known
	}
	return c.glimpse(ctx, answer)
}

// glimpse is what storing the object makes of what is known, as far as Store gets. The
// answer to a write may be partial, and have a nil where Store expects none.
func (c *call[C, M, T]) glimpse(ctx context.Context, object T) tftypes.Value {
	state := c.shape
	m, err := c.decode(ctx, c.known)
	if err != nil {
		return c.known
	}
	func() {
		defer func() { _ = recover() }()
		c.Store(ctx, object, &m)
	}()
	if state.Set(ctx, m).HasError() {
		return c.known
	}
	return state.Raw
}

// get is the author's Get, for the object that is known.
func (c *call[C, M, T]) get(ctx context.Context) (object T, err error) {
	if !c.ok {
		return object, errNoClient
	}
	object, err = c.Get(ctx, c.client, c.model)
	if v := reflect.ValueOf(object); err == nil && (!v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()) {
		err = invalid("Get returned a nil object and no error; return statemachine.ErrNotFound for a missing object")
	}
	return object, err
}

func (c *call[C, M, T]) hasStatus() bool { return c.Machine.Status != nil }

// machine returns the author's Machine, in which an object without statuses is always stable.
func (c *call[C, M, T]) machine() statemachine.Machine[T, string] {
	m := c.Machine
	if !c.hasStatus() {
		m.Status, m.Stable = func(T) string { return "present" }, []string{"present"}
	}
	if m.NotFoundGrace == 0 {
		m.NotFoundGrace = c.Lag
	}
	return m
}

// untimed is the machine for a wait whose length has nothing to do with a create's.
func (c *call[C, M, T]) untimed() statemachine.Machine[T, string] {
	m := c.machine()
	m.Expected, m.Learned = 0, nil
	return m
}

// look fetches the object as it is now, with whatever status.
func (c *call[C, M, T]) look(ctx context.Context) (T, error) {
	m := c.untimed()
	m.Removing, m.Pending, m.ReadWait = nil, nil, 0
	object, _, err := m.Read(ctx, c.get)
	return object, err
}

// A phase is the kind of an object's status.
type phase int

const (
	busy phase = iota
	stable
	broken
	removing
)

func (c *call[C, M, T]) phase(object T) phase {
	if !c.hasStatus() {
		return stable
	}
	switch status := c.Machine.Status(object); {
	case slices.Contains(c.Machine.Stable, status):
		return stable
	case slices.Contains(c.Machine.Failed, status):
		return broken
	case slices.Contains(c.Machine.Removing, status):
		return removing
	}
	return busy
}

// isZero reports whether an object is nil or empty, which is no answer.
func isZero[T any](object T) bool {
	v := reflect.Indirect(reflect.ValueOf(object))
	return !v.IsValid() || v.IsZero()
}

// within returns the moment after d, or halfway to the deadline if that is sooner.
func within(ctx context.Context, d time.Duration) time.Time {
	if deadline, ok := ctx.Deadline(); ok {
		d = min(d, time.Until(deadline)/2)
	}
	return time.Now().Add(d)
}

// pause sleeps before another try, for longer after each, but not beyond a moment. It
// reports false, perhaps early, if that moment had passed or the context has ended.
func pause(ctx context.Context, tries int, until time.Time) bool {
	left := time.Until(until)
	if left <= 0 {
		return false
	}
	select {
	case <-time.After(min(250*time.Millisecond<<min(tries, 4), left)):
		return true
	case <-ctx.Done():
		return false
	}
}
