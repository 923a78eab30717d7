package statemachine_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/providerkit/providerkit/statemachine"
)

// counted notes the time of each call of get.
func counted(get statemachine.Getter[*object]) (statemachine.Getter[*object], *[]time.Duration) {
	start, polls := time.Now(), new([]time.Duration)
	return func(ctx context.Context) (*object, error) {
		*polls = append(*polls, time.Since(start))
		return get(ctx)
	}, polls
}

func TestPollAfterReplacesTheSchedule(t *testing.T) {
	m := machine()
	m.PollAfter = func(*object) time.Duration { return statemachine.RequestedDelay(http.Header{"Retry-After": {"60"}}) }
	t.Run("alone", func(t *testing.T) {
		virtually(t, func(ctx context.Context, t *testing.T) {
			get, polls := counted(readyAfter(10*time.Minute, 0))
			wantErr(t, errOf(m.Settle(ctx, get)), nil)
			wantEqual(t, "polls", len(*polls), 11)
		})
	})
	t.Run("under a Poller that another wait keeps busy", func(t *testing.T) {
		virtually(t, func(ctx context.Context, t *testing.T) {
			f := newFleet(t, 0)
			var group sync.WaitGroup
			group.Go(func() { wantEqual(t, "error", f.wait(ctx, 11*time.Minute), nil) })
			get, polls := counted(f.Get(10 * time.Minute))
			wantErr(t, errOf(m.Settle(ctx, get)), nil)
			wantEqual(t, "polls", len(*polls), 11)
			group.Wait()
		})
	})
	t.Run("but for the last poll before the deadline", func(t *testing.T) {
		virtually(t, func(_ context.Context, t *testing.T) {
			get, polls := counted(readyAfter(80*time.Second, 0))
			wantErr(t, errOf(m.Settle(within(t, 90*time.Second), get)), nil)
			wantEqual(t, "polls", fmt.Sprint(*polls), "[0s 1m0s 1m29s]")
		})
	})
	t.Run("only while the server gives advice", func(t *testing.T) {
		virtually(t, func(ctx context.Context, t *testing.T) {
			m, api := machine(), answers("creating:1m", "creating", "creating:-1s", "creating:2s", "404", "creating:1ns", "available")
			m.BackOff = every(7 * time.Second)
			m.PollAfter = func(o *object) time.Duration { d, _ := time.ParseDuration(o.reason); return d }
			wantErr(t, errOf(m.Settle(ctx, api.get)), nil)
			wantEqual(t, "polls", fmt.Sprint(api.polls), "[0s 1m0s 1m7s 1m14s 1m16s 1m23s 1m23.001s]")
		})
	})
}

func TestADelayIsNeverCutShort(t *testing.T) {
	virtually(t, func(_ context.Context, t *testing.T) {
		m, stale := machine(), answers("available")
		m.Delay = 2 * time.Minute
		wantErr(t, errOf(m.WaitFor(within(t, time.Minute), stale.get, "available")), statemachine.ErrTimedOut)
		wantErr(t, m.WaitGone(within(t, time.Minute), stale.get), statemachine.ErrTimedOut)
		wantEqual(t, "polls", len(stale.polls), 0)

		start := goal{Want: []string{"available"}, Actions: []action{{Do: nothing}}}
		wantErr(t, errOf(m.Drive(within(t, time.Minute), answers("stopped", "available").get, start)), statemachine.ErrTimedOut)
	})
}

// Whatever else is set, a wait keeps to its Delay, its MinInterval and the server's
// Retry-After, ends by its deadline, and succeeds only on the awaited status.
func TestEveryScheduleKeepsItsPromises(t *testing.T) {
	for seed := range uint64(300) {
		virtually(t, func(_ context.Context, t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			upTo := func(d time.Duration) time.Duration { return time.Duration(random.Int64N(int64(d))) }
			maybe := func(d time.Duration) time.Duration { return upTo(d) * time.Duration(random.IntN(2)) }

			m, advice, latency := machine(), maybe(time.Minute), maybe(2*time.Second)
			m.Delay, m.MinInterval, m.Hold, m.Expected = maybe(time.Minute), maybe(30*time.Second), maybe(time.Minute), maybe(20*time.Minute)
			m.PollAfter, m.Learned = func(*object) time.Duration { return advice }, new(statemachine.Durations)
			shared := random.IntN(2) == 0
			for range 3 {
				f, takes, timeout := newFleet(t, latency), upTo(5*time.Minute), time.Second+upTo(10*time.Minute)
				get := readyAfter(takes, latency)
				if shared {
					get = f.Get(takes)
				}
				allowed := m.Delay
				_, err := m.Settle(within(t, timeout), func(ctx context.Context) (*object, error) {
					if f.now() < allowed {
						t.Errorf("seed %d: a poll at %s, before %s", seed, f.now(), allowed)
					}
					o, err := get(ctx)
					allowed = f.now() + m.MinInterval
					if pause := upTo(time.Minute); random.IntN(20) == 0 {
						allowed = max(allowed, f.now()+pause)
						return nil, statemachine.RetryAfter(errThrottled, pause)
					}
					return o, err
				})
				if err == nil {
					wantBetween(t, fmt.Sprint("seed ", seed, ": time of success"), f.now(), takes+m.Hold, timeout)
				} else {
					wantErr(t, err, statemachine.ErrTimedOut)
					wantBetween(t, fmt.Sprint("seed ", seed, ": time of failure"), f.now(), timeout, timeout+time.Millisecond)
				}
			}
		})
	}
}
