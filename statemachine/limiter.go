package statemachine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
	"golang.org/x/time/rate"
)

// A Limiter keeps all the requests of one client within the API's rate limit. Make it
// a field of the client, and send each request through [Limiter.Do].
//
// It holds nothing back until the server first throttles a request. All callers then
// wait for as long as the server asked, and return one at a time, at the pace that the
// server has been accepting. That pace creeps up again, in case the limit has risen.
//
// The zero value is ready for use, and must not be copied afterwards. There is
// nothing to close.
type Limiter struct {
	// PerSecond is the most requests to send in a second, if the API documents a
	// limit. Zero means that the limit is only learned from refusals.
	PerSecond float64

	mu        sync.Mutex
	turn      chan struct{} // holds a token while a caller is at the head of the queue
	spacing   *rate.Limiter
	gauge     gauge
	holds     int // how many have begun
	heldUntil time.Time
	unadvised int // how many holds in a row the server gave no length for
}

// Do waits for a turn, calls send once, and returns its error. It learns from an
// error that is marked by [FromHTTP], [RetryAfter] or [Throttled]. It repeats nothing:
// that is the work of [Retry] or the wait in which it is called.
//
// If the turn would come too near the deadline of ctx for a request to finish, Do
// sends nothing and returns a [Retryable] error. The first Do within another of the same
// Limiter uses that one's turn. A nil Limiter only calls send.
func (l *Limiter) Do(ctx context.Context, send func(context.Context) error) error {
	switch {
	case send == nil:
		return invalid("the function of Limiter.Do is nil; pass one that sends the request")
	case l == nil:
		return send(ctx)
	case !(l.PerSecond >= 0):
		return invalid("Limiter.PerSecond is %v; set a positive number, or leave it zero", l.PerSecond)
	}
	holds, err := l.admit(ctx)
	if err != nil {
		return marked(err, func(m *marks) { m.unsent = true })
	}
	a := &admission{holds: holds}
	sent := time.Now()
	err = send(context.WithValue(ctx, admittedBy{l}, a))
	if known := marksOf(err); !known.unsent && (known.throttled || !a.passedOn.Load()) {
		l.learn(ctx, a.holds, sent, known)
	}
	return err
}

// An admission is one turn.
type admission struct {
	holds    int         // how many there had been when it came
	passedOn atomic.Bool // whether an inner Do has used it
}

type admittedBy struct{ *Limiter }

// admit returns when a request may be sent, with the number of holds so far.
func (l *Limiter) admit(ctx context.Context) (int, error) {
	if outer, ok := ctx.Value(admittedBy{l}).(*admission); ok && !outer.passedOn.Swap(true) {
		return outer.holds, nil
	}
	l.mu.Lock()
	if l.turn == nil {
		l.turn, l.spacing = make(chan struct{}, 1), rate.NewLimiter(rate.Inf, 1)
	}
	l.mu.Unlock()

	queue := ctx
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		queue, cancel = context.WithDeadline(ctx, deadline.Add(-min(lastWriteMargin, time.Until(deadline)/2)))
		defer cancel()
	}
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-queue.Done():
	}
	for queue.Err() == nil {
		holds, heldUntil := l.hold()
		if time.Now().Before(heldUntil) {
			if last, ok := queue.Deadline(); ok && heldUntil.After(last) {
				break
			}
			sleepUntil(queue, heldUntil)
			continue
		}
		l.setPace()
		if l.spacing.Wait(queue) != nil {
			break
		}
		if now, _ := l.hold(); now == holds {
			return holds, nil
		}
	}

	if err := ctx.Err(); err != nil {
		return 0, err
	}
	_, heldUntil := l.hold()
	if left := time.Until(heldUntil); left > 0 {
		return 0, marked(fmt.Errorf("%w for another %s", errHeldBack, round(left)), func(m *marks) { m.retry, m.delay = true, left })
	}
	return 0, Retryable(errHeldBack)
}

var errHeldBack = errors.New("the request was not sent, since the API's rate limit allows none")

func (l *Limiter) hold() (count int, until time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.holds, l.heldUntil
}

func (l *Limiter) setPace() {
	l.mu.Lock()
	defer l.mu.Unlock()
	pace := l.gauge.pace(time.Now(), earlier(l.heldUntil, time.Now()))
	if l.PerSecond > 0 {
		pace = min(pace, l.PerSecond)
	}
	l.spacing.SetLimit(rate.Limit(pace))
}

// learn takes in the outcome of a request that was sent after a number of holds.
func (l *Limiter) learn(ctx context.Context, holds int, sent time.Time, outcome marks) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// A request that was in flight when the last hold began is part of its cause.
	news := holds == l.holds
	if !outcome.throttled {
		l.gauge.accept(sent)
		if news {
			l.unadvised = 0
		}
		return
	}

	pause := outcome.delay
	if pause == 0 {
		if news {
			l.unadvised++
		}
		// A server may go on refusing writes while it answers reads.
		pause = unadvisedPause(max(l.unadvised, strikesOf(ctx)+1))
	}
	l.heldUntil = later(l.heldUntil, time.Now().Add(pause))
	if news {
		l.holds++
		l.gauge.refuse(sent, pause)
		tflog.Debug(ctx, "Holding back all requests for the rate limit", map[string]any{"pause": pause.String()})
	}
}

type strikesKey struct{}

// withStrikes tells a Limiter how many times in a row this caller has been throttled
// with no advice.
func withStrikes(ctx context.Context, n int) context.Context {
	if n == 0 {
		return ctx
	}
	return context.WithValue(ctx, strikesKey{}, n)
}

func strikesOf(ctx context.Context) int {
	n, _ := ctx.Value(strikesKey{}).(int)
	return n
}
