package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/planmodifiers"
	"github.com/providerkit/providerkit/statemachine"
)

// send calls one of the author's writes, again while that is safe and may help.
func (c *call[C, M, T]) send(ctx context.Context, do func(context.Context) (T, error)) (answer T, err error) {
	if !c.ok {
		return answer, errNoClient
	}
	var final error
	answer, err = statemachine.Retry(ctx, func(ctx context.Context) (answer T, err error) {
		err = guard(ctx, func() (err error) {
			answer, err = do(ctx)
			return err
		})
		if isAccepted(err) {
			final, err = err, nil
		}
		return answer, err
	})
	if final != nil {
		return answer, final
	}
	return answer, err
}

// mayHaveLanded reports whether a write that failed may have changed something.
func mayHaveLanded(err error) bool {
	var wait *statemachine.Error
	return errors.Is(err, statemachine.ErrInDoubt) || errors.Is(err, errPanicked) || isAccepted(err) ||
		errors.As(err, &wait) && len(wait.Seen) > 0
}

// A write is one change to an object that exists: an Update, or a Finish.
type write[C comparable, M, T any] struct {
	*call[C, M, T]
	do     func(context.Context, C, Change[M]) (T, error)
	change Change[M]
	plan   tftypes.Value
	fresh  planmodifiers.Changes // those of its changes that are not sent for a second time

	// compose returns what change.Want and change.Prior are made from, given the object as it is now.
	compose func(now T) (want, prior tftypes.Value)
	want    tftypes.Value

	isNew      time.Time // until when "not found" is not believed
	mayLag     time.Time // until when a read with one of these marks is not
	superseded []string

	landing
	was  T    // the object just before it was sent
	sent bool // The API may have taken it.
}

// run sends the change when the object can take it, and waits until it shows.
func (w *write[C, M, T]) run(ctx context.Context) (object T, err error) {
	w.forget()
	w.old, w.mayLag = slices.Clone(w.superseded), within(ctx, time.Until(w.mayLag))
	answer, err := w.deliver(ctx)
	if err != nil {
		return object, err
	}
	if err := w.know(ctx, completed(w.plan, w.known)); err != nil {
		return object, err
	}
	if err := w.know(ctx, completed(w.plan, w.keepingID(w.withShownOnce(ctx, w.answered(ctx, answer))))); err != nil {
		return object, err
	}
	w.before, w.answer, w.async = w.view(ctx, w.was), w.viewAnswer(ctx, answer), w.hasStatus()
	if w.answer.version == "" && partial(w.rules(ctx), w.change.Changed, w.before.shown, w.answer.shown) {
		w.answer = view{}
	}
	w.moving = moving(ctx, w.rules(ctx), w.fresh, w.want, w.before.shown)
	return w.await(ctx, w.untimed(), &w.landing)
}

// keepingID returns what an answer showed, but for the parts of the id that it left blank.
func (w *write[C, M, T]) keepingID(answered tftypes.Value) tftypes.Value {
	return taking(answered, w.known, func(name string) bool {
		return (name == "id" || slices.Contains(w.scheme.Parts(), name)) && partText(answered, name) == ""
	})
}

func (w *write[C, M, T]) deliver(ctx context.Context) (answer T, err error) {
	var until time.Time
	for tries := 0; ; tries++ {
		waited, err := w.takeTurn(ctx)
		if err != nil {
			return answer, err
		}
		if waited || tries == 0 {
			until = within(ctx, w.lag())
		}
		if !w.sent { // A request that the API may have taken is repeated just as it was.
			if err := w.prepare(ctx); err != nil {
				return answer, err
			}
		}
		answer, err = w.send(ctx, func(ctx context.Context) (T, error) { return w.do(ctx, w.client, w.change) })
		// A repeat may be refused because the first try is under way. That is excused once.
		twice := w.sent && mayHaveLanded(err)
		w.sent = w.sent || err == nil || mayHaveLanded(err)
		if err == nil || twice || !w.mayPass(ctx, err, tries, until, w.isNew) {
			return answer, err
		}
	}
}

// prepare makes the request for the object as it was just seen. It has a new
// key, since an API may answer one that it has refused with that refusal.
func (w *write[C, M, T]) prepare(ctx context.Context) (err error) {
	want, prior := w.compose(w.was)
	w.want, w.change.Key = want, uuid.NewString()
	if w.change.Want, err = w.exactly(ctx, want); err != nil {
		return err
	}
	w.change.Prior, err = w.decode(ctx, prior)
	return err
}

// takeTurn waits until the object is stable or has failed, which an update may cure. It
// reports whether the object was busy.
func (w *write[C, M, T]) takeTurn(ctx context.Context) (waited bool, err error) {
	m := w.untimed()
	m.Stable, m.Failed = append(m.Stable[:len(m.Stable):len(m.Stable)], m.Failed...), nil
	m.Delay, m.Hold, m.NotFoundGrace = 0, 0, cmp.Or(time.Until(w.isNew), -1)
	object, err := m.Settle(ctx, func(ctx context.Context) (T, error) {
		object, err := w.get(ctx)
		if err == nil && time.Now().Before(w.mayLag) && slices.Contains(w.superseded, w.mark(ctx, object)) {
			return object, statemachine.Retryable(errBehind)
		}
		waited = waited || err == nil && w.phase(object) == busy
		return object, err
	})
	if err == nil {
		w.was = object
		if mark := w.mark(ctx, object); mark != "" {
			w.old = append(w.old, mark)
		}
	}
	return waited, err
}

// mayPass decides whether a write that was refused is worth another try, and pauses if so.
// APIs refuse a busy object with all kinds of errors, so it looks at the object. A conflict
// with one that does not look busy is tried until a moment, since the look may be behind.
func (c *call[C, M, T]) mayPass(ctx context.Context, err error, tries int, until, isNew time.Time) bool {
	conflict := errors.Is(err, statemachine.ErrConflict)
	switch {
	case ctx.Err() != nil, isAccepted(err), errors.As(err, new(*statemachine.Error)), mayHaveLanded(err) && !conflict:
		return false
	case errors.Is(err, statemachine.ErrNotFound):
		return pause(ctx, tries, isNew)
	case c.hasStatus():
		if object, err := c.look(ctx); err == nil && c.phase(object) == busy {
			return pause(ctx, tries, time.Now().Add(time.Minute))
		}
	}
	return conflict && pause(ctx, tries, until)
}
