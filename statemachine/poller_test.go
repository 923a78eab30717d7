package statemachine_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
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

// limited gives each request five seconds, and takes running out of them as fatal.
func limited(get statemachine.Getter[*object]) statemachine.Getter[*object] {
	return func(ctx context.Context) (*object, error) {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		return get(ctx)
	}
}

func TestATimeoutForOneRequestDoesNotCountSleepOrQueueing(t *testing.T) {
	for name, prepare := range map[string]func(*fleet){
		"the default":     func(*fleet) {},
		"a slow list":     func(f *fleet) { f.latency = 4 * time.Second },
		"a long Interval": func(f *fleet) { f.Interval = 30 * time.Second },
		"a pause": func(f *fleet) {
			f.fail = func(call int) error {
				return statemachine.RetryAfter(map[int]error{1: errThrottled}[call], time.Minute)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			virtually(t, func(ctx context.Context, t *testing.T) {
				f, m := newFleet(t, 100*time.Millisecond), machine()
				m.Learned = new(statemachine.Durations)
				prepare(f)
				var group sync.WaitGroup
				for i := range 20 {
					group.Go(func() {
						time.Sleep(time.Duration(i) * 23 * time.Second)
						wantEqual(t, "error of a Read", readErr(ctx, limited(f.Get(0))), nil)
						wantEqual(t, "error of a wait", errOf(m.Settle(ctx, limited(f.Get(f.now()+2*time.Minute)))), nil)
					})
				}
				group.Wait()
			})
		})
	}
	t.Run("but does end a list call that hangs", func(t *testing.T) {
		virtually(t, func(ctx context.Context, t *testing.T) {
			f := newFleet(t, time.Hour)
			err := errOf(machine().Settle(ctx, limited(f.Get(0))))
			wantErr(t, err, context.DeadlineExceeded)
			wantNot(t, err, statemachine.ErrTimedOut)
			wantBetween(t, "time taken", f.now(), 5*time.Second, 6*time.Second)
		})
	})
}

func readErr(ctx context.Context, get statemachine.Getter[*object]) error {
	_, _, err := machine().Read(ctx, get)
	return err
}

// Without a Poller, these Reads take five seconds and a thousand calls.
func TestARefreshThroughAPollerIsAboutAsQuickAsWithout(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		f := newFleet(t, 50*time.Millisecond)
		var group sync.WaitGroup
		for worker := range 10 {
			group.Go(func() {
				for i := range 100 {
					time.Sleep(time.Duration(worker) * 100 * time.Microsecond) // The CLI does not ask for all at one instant.
					wantEqual(t, "error", readErr(ctx, f.Get(time.Duration(worker*100+i))), nil)
				}
			})
		}
		group.Wait()
		wantBetween(t, "time taken", f.now(), 5*time.Second, 5500*time.Millisecond)
		wantBetween(t, "calls", len(f.calls), 100, 102)
	})
}

// strict is an API that fails a whole request if any key is negative. With
// translate, its List does as Poller.List says for a request of one key.
func strict(calls *int, translate bool) *statemachine.Poller[int, *object] {
	return &statemachine.Poller[int, *object]{List: func(_ context.Context, keys []int) (map[int]*object, error) {
		*calls++
		time.Sleep(50 * time.Millisecond)
		objects := map[int]*object{}
		if slices.Min(keys) < 0 {
			if translate && len(keys) == 1 {
				return objects, nil
			}
			return nil, statemachine.FromHTTP(errNoSuchID, &http.Response{StatusCode: http.StatusNotFound})
		}
		for _, key := range keys {
			objects[key] = &object{status: "available"}
		}
		return objects, nil
	}}
}

var errNoSuchID = errors.New("one of the ids does not exist")

func TestOneMissingKeyDoesNotSpeakForItsBatch(t *testing.T) {
	for _, translate := range []bool{true, false} {
		virtually(t, func(ctx context.Context, t *testing.T) {
			var calls int
			var group sync.WaitGroup
			poller := strict(&calls, translate)
			wantErr(t, readErr(ctx, poller.Get(0)), nil) // The next call is then held back until all have asked.
			for key := -1; key < 63; key++ {
				group.Go(func() {
					err := readErr(ctx, poller.Get(key))
					wantEqual(t, fmt.Sprint("key ", key, " fails"), err != nil, key < 0)
					wantEqual(t, fmt.Sprint("key ", key, " is gone"), errors.Is(err, statemachine.ErrNotFound), key < 0 && translate)
				})
			}
			group.Wait()
			wantEqual(t, "calls, with two for each of six halvings", calls, 2+2*6)
		})
	}
}

func TestAListErrorNeverSaysThatAnObjectIsGone(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		get := strict(new(int), false).Get(-1)
		for _, err := range []error{
			errOf(get(ctx)),
			readErr(ctx, get),
			errOf(machine().Settle(ctx, get)),
			errOf(machine().Settle(within(t, 10*time.Second), get)),
			machine().WaitGone(ctx, get),
			errOf(machine().Drive(ctx, get, goal{Gone: true})),
			errOf(power(nil).Read(ctx, get, value("on"))),
		} {
			wantErr(t, err, errNoSuchID, "does not show that the object is gone")
			wantNot(t, err, statemachine.ErrNotFound)
		}

		f := newFleet(t, 0)
		f.fail = func(int) error { return statemachine.RetryAfter(statemachine.ErrNotFound, time.Second) }
		wantNot(t, readErr(within(t, time.Minute), f.Get(0)), statemachine.ErrNotFound)
	})
}

func TestANewObjectThatFailsTheListCallHasItsGrace(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		f := newFleet(t, 0)
		f.fail = func(int) error { return map[bool]error{true: statemachine.ErrNotFound}[f.now() < 40*time.Second] }
		wantErr(t, f.wait(ctx, 0), nil)
	})
}

func TestAThrottledListCallIsNotSplitFurther(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		f := newFleet(t, time.Second)
		f.fail = func(call int) error {
			return map[int]error{2: statemachine.ErrNotFound, 3: statemachine.RetryAfter(errThrottled, time.Minute)}[call]
		}
		wantErr(t, f.wait(ctx, 0), nil)
		var group sync.WaitGroup
		for key := range time.Duration(8) {
			group.Go(func() { wantEqual(t, "error", f.wait(ctx, key), nil) })
		}
		group.Wait()
		wantEqual(t, "calls", fmt.Sprint(f.calls), "[0s 2s 3s 1m4.003s]")
	})
}

func TestWaitsThatMayNotPollSoonerStillShareTheirCalls(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		f, m := newFleet(t, 100*time.Millisecond), machine()
		m.MinInterval = time.Minute
		var group sync.WaitGroup
		for key := range time.Duration(50) {
			group.Go(func() { wantEqual(t, "error", errOf(m.Settle(ctx, f.Get(10*time.Minute+key))), nil) })
		}
		group.Wait()
		// The first call may leave before all have asked, which makes two groups.
		wantBetween(t, "calls", len(f.calls), 11, 22)
	})
}
