package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/providerkit/providerkit/statemachine"
)

func (r *Resource[C, M, T]) delete(ctx context.Context, p provided[C], req resource.DeleteRequest, resp *resource.DeleteResponse) {
	if r.Delete == nil {
		return
	}
	c := r.begin(ctx, p, req.State, &resp.Diagnostics)
	mem, ok := recall(ctx, req.Private, &resp.Diagnostics)
	if c == nil || !ok {
		return
	}
	c.forget()
	underWay, err := c.sendDelete(ctx, lagEnds(mem.Created, c.lag()))
	if underWay {
		err = c.awaitGone(ctx)
	}
	if id, _ := c.id(c.known); !c.failed(err) {
		c.session().noteDeleted(id, c.known, c.lag())
	}
}

// sendDelete calls Delete until the deletion is under way, or the object proves gone. It
// does not wait for its turn first, since an object that is stuck may still be deleted.
func (c *call[C, M, T]) sendDelete(ctx context.Context, isNew time.Time) (underWay bool, err error) {
	until := within(ctx, c.lag())
	for tries := 0; ; tries++ {
		_, refusal := c.send(ctx, func(ctx context.Context) (none T, _ error) { return none, c.Delete(ctx, c.client, c.model) })
		if refusal == nil || ctx.Err() != nil || errors.Is(refusal, ErrUnknownSettings) || errors.Is(refusal, statemachine.ErrInvalid) {
			return refusal == nil, refusal
		}
		// Only a read says that the object is gone: the request may have named other things.
		notFound := errors.Is(refusal, statemachine.ErrNotFound)
		object, err := c.look(ctx)
		switch missing := errors.Is(err, statemachine.ErrNotFound); {
		case missing && (notFound || mayHaveLanded(refusal)):
			if !time.Now().Before(isNew) {
				return false, nil
			}
			if !pause(ctx, tries, isNew) && ctx.Err() != nil {
				return false, fmt.Errorf("it is new, and the API does not show it yet: %w", context.Cause(ctx))
			}
		case err != nil && !missing:
			return false, refusal
		case !missing && c.phase(object) == removing:
			return true, nil
		case isAccepted(refusal):
			return false, refusal
		case !missing && c.phase(object) == busy:
			if !pause(ctx, tries, time.Now().Add(time.Minute)) {
				return false, fmt.Errorf("it stayed busy (%w): %w", context.Cause(ctx), refusal)
			}
			until = within(ctx, c.lag())
		case !notFound && !errors.Is(refusal, statemachine.ErrConflict), !pause(ctx, tries, until):
			return false, refusal
		}
	}
}

var errStillShown = errors.New("the API still shows the object")

// awaitGone waits until reads no longer find the object. Without statuses nothing says
// that a deletion is under way, so that wait lasts only as long as reads may be behind.
func (c *call[C, M, T]) awaitGone(ctx context.Context) error {
	if !c.hasStatus() && c.lag() == 0 {
		return nil
	}
	get, until := c.watched(), within(ctx, c.lag())
	err := c.untimed().WaitGone(ctx, func(ctx context.Context) (T, error) {
		object, err := get(ctx)
		switch early := time.Now().Before(until); {
		case err != nil:
		case early && c.phase(object) == broken: // That failure may be why it is being deleted.
			err = statemachine.Retryable(errBehind)
		case !early && !c.hasStatus():
			err = errStillShown
		}
		return object, err
	})
	if errors.Is(err, errStillShown) {
		c.diags.AddWarning("Object Is Still Shown", fmt.Sprintf("The API accepted the deletion of %s, but still shows it. It has left state.", c.subject()))
		return nil
	}
	return err
}
