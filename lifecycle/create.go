package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/value"
	"github.com/providerkit/providerkit/statemachine"
)

// interruptGrace is how long a create that is in flight may go on after Ctrl-C. Its
// answer is the only proof that the object is ours.
const interruptGrace = 5 * time.Second

func (r *Resource[C, M, T]) create(ctx context.Context, p provided[C], req resource.CreateRequest, resp *resource.CreateResponse) {
	plan := req.Plan.Raw
	c := r.begin(ctx, p, tfsdk.State{Schema: req.Plan.Schema, Raw: value.WithoutUnknowns(plan)}, &resp.Diagnostics)
	if c == nil {
		return
	}
	rules := c.rules(ctx)
	want := withSecrets(ctx, rules, req, req.Config.Raw, c.known)
	change := c.newChange(rules, settings(rules, want), req.Config)
	var err error
	if change.Want, err = c.exactly(ctx, want); c.failed(err) {
		return
	}
	c.forget()

	answer, err := c.sendCreate(ctx, change)
	answered := completed(plan, c.answered(ctx, answer))
	id, named := c.id(answered)
	if !named || err != nil && !c.ours(plan, answered, answer, err) {
		c.notCreated(id, named, err)
		return
	}

	// From here on the object exists, and whatever happens it is stored.
	resp.State.Raw = answered
	l := &landing{async: c.hasStatus()}
	defer func() {
		c.session().noteCreated(id, c.lag())
		memory{Created: time.Now(), Written: time.Now(), Superseded: l.old}.save(ctx, resp.Private, c.diags)
	}()
	if c.failed(c.know(ctx, answered)) {
		return
	}
	if c.failed(err) {
		resp.State.Raw = c.tainted(ctx, answer)
		return
	}
	c.predecessor = c.session().predecessor(id)
	l.answer = c.viewAnswer(ctx, answer)
	object, err := c.await(ctx, c.machine(), l)
	if err == nil && c.Finish != nil {
		resp.State.Raw = completed(plan, c.withShownOnce(ctx, c.glimpse(ctx, object)))
		object, err = c.finish(ctx, change, plan, want, resp.State.Raw, l)
	}
	if c.failed(err) {
		resp.State.Raw = c.tainted(ctx, object)
		return
	}
	resp.State.Raw = c.result(ctx, req.Config.Raw, plan, object)
}

// sendCreate calls Create until the API accepts it or will not. A name that is taken is
// waited for if its holder is on its way out.
func (c *call[C, M, T]) sendCreate(ctx context.Context, change Change[M]) (answer T, err error) {
	if c.Create == nil {
		return answer, invalid("Create is not set; give it a function that makes the object, or write the method by hand")
	}
	id, named := c.id(c.known)
	until := within(ctx, c.lag())
	for tries, waited := 0, false; ; tries++ {
		change.Key = uuid.NewString()
		answer, err = c.send(ctx, func(ctx context.Context) (T, error) {
			ctx, cancel := outlastInterrupt(ctx)
			defer cancel()
			return c.Create(ctx, c.client, change)
		})
		if !named || !errors.Is(err, statemachine.ErrConflict) || mayHaveLanded(err) {
			return answer, err
		}
		switch holder, missing := c.look(ctx); {
		case missing == nil && c.phase(holder) == removing && !waited:
			if err := c.untimed().WaitGone(ctx, c.get); err != nil {
				return answer, fmt.Errorf("the name is held by an object that was being deleted: %w", err)
			}
			waited, until = true, within(ctx, c.lag())
		case missing == nil && !value.Present(c.session().predecessor(id)):
			return answer, &takenError{err}
		case missing != nil && !errors.Is(missing, statemachine.ErrNotFound), !pause(ctx, tries, until):
			return answer, err
		}
	}
}

// A takenError is the refusal of a create whose object exists already.
type takenError struct{ error }

func (e *takenError) Unwrap() error { return e.error }

// outlastInterrupt returns a context that is cancelled a little later than ctx is.
func outlastInterrupt(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	release := cancel
	if deadline, ok := ctx.Deadline(); ok {
		longer, release = context.WithDeadline(longer, deadline)
	}
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(interruptGrace, cancel) })
	return longer, func() { stop(); release(); cancel() }
}

// ours reports whether a Create that failed has made the object. An object beside the
// error is not enough, since a client may hand back the request, whose name may be
// somebody else's. It counts if the server chose its id, or its operation was polled.
func (c *call[C, M, T]) ours(plan, answered tftypes.Value, answer T, err error) bool {
	var wait *statemachine.Error
	switch {
	case isAccepted(err):
		return true
	case isZero(answer), errors.Is(err, statemachine.ErrConflict), errors.As(err, new(*takenError)):
		return false
	case errors.As(err, &wait) && len(wait.Seen) > 0 && !errors.Is(err, statemachine.ErrFailed):
		return true
	}
	return slices.ContainsFunc(c.scheme.Parts(), func(part string) bool {
		if value.Field(plan, part).IsKnown() {
			return false
		}
		for _, planned := range value.Fields(plan) {
			if text, _ := value.String(planned); text != "" && strings.Contains(partText(answered, part), text) {
				return false // Store may have made the id from a name.
			}
		}
		return true
	})
}

// notCreated explains a create that leaves nothing in state.
func (c *call[C, M, T]) notCreated(id string, named bool, err error) {
	importIt := "import it by its id"
	if named {
		importIt = fmt.Sprintf("import it with the id %q", id)
	}
	if err == nil {
		c.failed(invalid("Create succeeded, but what Store made of its answer lacks a part of the id %q; store every part that the server chooses", c.IDs[0]))
	}
	switch {
	case errors.As(err, new(*takenError)):
		c.diags.AddError("Object Already Exists", fmt.Sprintf(
			"For %s: %s.\n\nIt was left as it is. To manage it here, %s. Otherwise choose another name.", c.subject(), err, importIt))
	case err == nil, mayHaveLanded(err):
		cause := ""
		if err != nil {
			cause = fmt.Sprintf("For %s: %s.\n\n", c.subject(), err)
		}
		c.diags.AddError("Object May Have Been Created", fmt.Sprintf(
			"%sThe object is not in state, and it is not safe to ask for it again. Look for it in the API. If it is there and this request made it, %s "+
				"(in an import block, or with the import command), or delete it. Then apply again.", cause, importIt))
	default:
		c.failed(err)
	}
}

// finish has the author send the rest of a new object's settings.
func (c *call[C, M, T]) finish(ctx context.Context, change Change[M], plan, want, made tftypes.Value, l *landing) (object T, err error) {
	if err := c.know(ctx, made); err != nil {
		return object, err
	}
	c.predecessor = tftypes.Value{}
	want = taking(want, made, func(name string) bool { return value.Field(want, name).IsNull() })
	w := &write[C, M, T]{
		call: c, do: c.Finish, change: change, plan: plan, fresh: change.Changed, isNew: time.Now().Add(c.lag()),
		compose: func(T) (_, _ tftypes.Value) { return want, made },
		mayLag:  time.Now().Add(c.lag()), superseded: l.old,
	}
	if object, err = w.run(ctx); w.sent {
		l.old = w.old
	}
	return object, err
}
