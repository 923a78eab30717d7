package statemachine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
)

// A Goal is where [Machine.Drive] takes an object, and the only actions that it
// may use. Drive searches for no route, because the shortest is often wrong: the
// quickest way to make a job exit is to kill it.
type Goal[T any, S comparable] struct {
	// Want lists the statuses that meet the goal. They are taken literally, so list
	// a transient status too if Drive need not wait for it to pass.
	Want []S

	// Gone, in place of Want, makes the goal that the object is not found.
	Gone bool

	// Actions are tried in this order.
	Actions []Action[T, S]

	// Hold is how long the goal must last once an action has run, if that is longer
	// than the Machine's Hold. It catches a process that starts and dies at once.
	Hold time.Duration

	// GiveUp lists statuses from which the object will not reach the goal by itself.
	// If it stays in one for the hold time, and no action is left for it, Drive ends
	// with [ErrFailed] and does not wait for the deadline. The hold must cover the
	// time for which the API may still show the status from before an action.
	GiveUp []S
}

// An Action is a request that moves an object towards a [Goal].
type Action[T any, S comparable] struct {
	// Name is a verb for logs and errors, such as "start".
	Name string

	// From lists the statuses in which the API accepts the action. If it is empty,
	// that is all of them.
	From []S

	// Do sends the request, and need not wait for its effect. It marks a refusal
	// that may pass, such as a conflict with another change, as [Retryable]. Near
	// the deadline, and when its request may have taken effect, it is treated as the
	// function of [Retry] is.
	//
	// [ErrNotFound] from Do does not say that the object is gone, since the request
	// may name other things. If polls still find the object, Do is tried a few more
	// times over the Machine's NotFoundGrace, and then its error ends the wait.
	Do func(context.Context, T) error
}

// Drive takes the object to the goal. At each poll that does not meet the goal it
// runs the first action that is valid in the object's status, and otherwise
// waits. Each action runs at most once, unless it fails as [Retryable] or with
// [ErrNotFound]; it is then tried again at the next poll that finds it valid.
//
// A failed status ends Drive, unless an action is valid in it. Drive then allows
// that status to linger after the action, but not to come back.
func (m Machine[T, S]) Drive(ctx context.Context, get Getter[T], goal Goal[T, S]) (T, error) {
	w := m.drive(ctx, get, goal, false)
	return w.object, w.err
}

// drive is Drive. With mustSee, an object that has not appeared yet is not gone.
func (m Machine[T, S]) drive(ctx context.Context, get Getter[T], goal Goal[T, S], mustSee bool) *waiter[T, S] {
	w := m.begin(get, goal.awaited(), m.checkGoal(goal))
	left := slices.Clone(goal.Actions)
	w.writes = len(left) > 0
	var acted time.Time // when the last action ran
	actedOn := 0        // and the value of w.changes then

	for w.poll(ctx) {
		met := w.found && slices.Contains(goal.Want, w.status) || goal.Gone && !w.found && (w.seen || !mustSee)
		if met && w.polls == 1 {
			w.Learned = nil // There was no operation to time.
		}
		if w.reached(met) {
			break
		}
		i := slices.IndexFunc(left, func(a Action[T, S]) bool { return len(a.From) == 0 || slices.Contains(a.From, w.status) })
		switch {
		case met:
		case !w.found:
			w.endIfLost()
		case i >= 0:
			if w.act(ctx, cmp.Or(left[i].Name, "action"), left[i].Do) {
				left = slices.Delete(left, i, i+1)
				acted, actedOn = time.Now(), w.changes
				w.hold, w.writes = max(m.Hold, goal.Hold), len(left) > 0
				w.err = w.restart(m.BackOff, m.Expected, m.Learned)
				w.followWrite()
			}
		case slices.Contains(goal.GiveUp, w.status):
			if w.lasted(later(w.changed, acted), w.hold) {
				w.endOnStatus(ErrFailed)
			}
		case w.changes != actedOn:
			w.endIfLost()
		}
	}
	return w
}

func (g Goal[T, S]) awaited() string {
	if g.Gone {
		return "the object to be gone"
	}
	return "status " + either(g.Want)
}

func (m Machine[T, S]) checkGoal(g Goal[T, S]) error {
	if g.Gone == (len(g.Want) > 0) {
		return invalid("a Goal has both Want and Gone, or neither; set one")
	}
	if g.Hold < 0 {
		return invalid("Goal.Hold is negative; leave it zero for none")
	}
	for _, status := range g.GiveUp {
		if slices.Contains(g.Want, status) {
			return invalid("status %s is in both Goal.Want and Goal.GiveUp; keep it in one", quote(status))
		}
	}
	for _, a := range g.Actions {
		if a.Do == nil {
			return invalid("Action %q has no Do; set it to a function that sends the request", a.Name)
		}
		if err := m.checkDeclared(fmt.Sprintf("Action %q", a.Name), a.From); err != nil {
			return err
		}
	}
	return cmp.Or(m.checkDeclared("Goal.Want", g.Want), m.checkDeclared("Goal.GiveUp", g.GiveUp))
}
