package statemachine_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/providerkit/providerkit/statemachine"
)

// A fleet is a list API. The key of an object is the time at which it is ready,
// and its reason is the time at which it was listed.
type fleet struct {
	statemachine.Poller[time.Duration, *object]
	start   time.Time
	latency time.Duration
	fail    func(call int) error

	mu      sync.Mutex
	calls   []time.Duration
	keys    [][]time.Duration
	running atomic.Int32
}

func newFleet(t *testing.T, latency time.Duration) *fleet {
	f := &fleet{start: time.Now(), latency: latency, fail: func(int) error { return nil }}
	f.List = func(ctx context.Context, keys []time.Duration) (map[time.Duration]*object, error) {
		wantEqual(t, "calls in progress", f.running.Add(1), 1)
		defer f.running.Add(-1)
		f.mu.Lock()
		f.calls, f.keys = append(f.calls, f.now()), append(f.keys, slices.Sorted(slices.Values(keys)))
		call := len(f.calls)
		f.mu.Unlock()

		objects := map[time.Duration]*object{}
		for _, key := range keys {
			if key >= 0 {
				objects[key] = &object{status: statusAt(f.start.Add(key)), reason: f.now().String()}
			}
		}
		select {
		case <-time.After(f.latency):
			return objects, f.fail(call)
		case <-ctx.Done():
			time.Sleep(time.Millisecond) // Cleaning up takes a moment.
			return nil, ctx.Err()
		}
	}
	return f
}

func (f *fleet) now() time.Duration { return time.Since(f.start) }

func (f *fleet) wait(ctx context.Context, key time.Duration) error {
	return errOf(machine().WaitFor(ctx, f.Get(key), "available"))
}

func TestOneListCallAnswersEveryWait(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		f := newFleet(t, 100*time.Millisecond)
		var group sync.WaitGroup
		for i := range 200 {
			group.Go(func() {
				ready := time.Duration(i/2+5) * time.Second // Two waits for each key.
				wantEqual(t, "error", f.wait(ctx, ready), nil)
				f.mu.Lock()
				defer f.mu.Unlock()
				first, _ := slices.BinarySearch(f.calls, ready)
				wantEqual(t, "time of return", f.now(), f.calls[first]+f.latency)
			})
		}
		group.Wait()
		if len(f.calls) > 30 {
			t.Errorf("%d calls for 200 waits", len(f.calls))
		}
		wantEqual(t, "keys in the second call", len(f.keys[1]), 100)
		for i := range f.calls[1:] {
			if gap := f.calls[i+1] - f.calls[i]; gap < time.Second+f.latency {
				t.Errorf("call %d came %s after the one before", i+1, gap)
			}
		}
	})
}

func TestWaitsJoinAndLeaveFreelyAndNeverGetAnOlderAnswer(t *testing.T) {
	for seed := range uint64(20) {
		virtually(t, func(ctx context.Context, t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			upTo := func(d time.Duration) time.Duration { return time.Duration(random.Int64N(int64(d))) }
			f := newFleet(t, upTo(5*time.Second))
			var group sync.WaitGroup
			for i := range 40 {
				joins, ready, patience := upTo(3*time.Minute), upTo(4*time.Minute), upTo(time.Minute)
				group.Go(func() {
					time.Sleep(joins)
					ctx, cancel := context.WithCancel(ctx)
					defer cancel()
					if i%2 == 0 {
						defer time.AfterFunc(patience, cancel).Stop()
					}
					_, err := machine().WaitFor(ctx, func(ctx context.Context) (*object, error) {
						asked := f.now()
						o, err := f.Get(ready)(ctx)
						if err == nil {
							if listed, _ := time.ParseDuration(o.reason); listed < asked {
								t.Errorf("seed %d: asked at %s, answered from %s", seed, asked, listed)
							}
						}
						return o, err
					}, "available")
					onTime := i%2 == 0 && errors.Is(err, context.Canceled) && f.now() <= joins+patience+time.Millisecond
					if err != nil && !onTime {
						t.Errorf("seed %d, wait %d, at %s: %v", seed, i, f.now(), err)
					}
				})
			}
			group.Wait()
			wantEqual(t, "calls in progress after the last wait", f.running.Load(), 0)
		})
	}
}

func TestTheWaitThatBeganACallMayLeaveIt(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		f := newFleet(t, 10*time.Second)
		wantErr(t, f.wait(ctx, 0), nil) // The next call is then held back until both have asked.
		go func() { _ = f.wait(within(t, 5*time.Second), 1) }()
		synctest.Wait()
		wantErr(t, f.wait(ctx, 2), nil)
		wantEqual(t, "keys of each call", fmt.Sprint(f.keys), "[[0s] [1ns 2ns]]")
	})
}

func TestAHungCallEndsWithItsLastWaitAndFreesTheNext(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		f := newFleet(t, 24*time.Hour)
		go func() { _ = f.wait(within(t, time.Second), 1) }()
		synctest.Wait()
		wantErr(t, f.wait(within(t, time.Second/2), 2), context.DeadlineExceeded)
		wantErr(t, f.wait(within(t, time.Minute), 3), context.DeadlineExceeded)
		wantEqual(t, "calls in progress", f.running.Load(), 0)

		f.latency = 0
		wantErr(t, f.wait(ctx, 4), nil)
		wantEqual(t, "keys of each call", fmt.Sprint(f.keys), "[[1ns] [3ns] [4ns]]")
	})
}

func TestOne429PausesEveryWait(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		f := newFleet(t, 0)
		f.fail = func(call int) error {
			if call == 1 {
				return statemachine.RetryAfter(errThrottled, 5*time.Minute)
			}
			return nil
		}
		// The wait that met the 429 leaves before the others join.
		wantErr(t, f.wait(within(t, time.Second), 0), errThrottled)
		var group sync.WaitGroup
		for key := range time.Duration(10) {
			group.Go(func() { wantEqual(t, "error", f.wait(ctx, key), nil) })
		}
		group.Wait()
		wantEqual(t, "calls", fmt.Sprint(f.calls), "[0s 5m0s]")
	})
}

func TestAListErrorOrPanicReachesTheWait(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		f := newFleet(t, 0)
		wantErr(t, f.wait(ctx, -1), statemachine.ErrNotFound)
		f.fail = func(int) error { return errForbidden }
		wantErr(t, f.wait(ctx, 0), errForbidden)
		f.fail = func(int) error { panic("nil map") }
		wantErr(t, f.wait(ctx, 0), statemachine.ErrInvalid, "List panicked: nil map")
	})
}

func TestASharedWaitStillMakesItsLastPoll(t *testing.T) {
	for timeout := time.Minute; timeout < 2*time.Minute; timeout += time.Second {
		virtually(t, func(_ context.Context, t *testing.T) {
			wantErr(t, newFleet(t, 0).wait(within(t, timeout), timeout-2*time.Second), nil)
		})
	}
}

func TestGetWorksOutsideAWait(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		f := newFleet(t, 0)
		f.Interval = time.Minute
		for range 2 {
			wantErr(t, errOf(f.Get(0)(ctx)), nil)
		}
		wantErr(t, errOf(f.Get(0)(within(t, -1))), context.DeadlineExceeded)
		wantEqual(t, "calls", fmt.Sprint(f.calls), "[0s 1m0s]")
	})
}
