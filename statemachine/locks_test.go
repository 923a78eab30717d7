package statemachine_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/providerkit/providerkit/statemachine"
)

func TestTenChildrenOfOneParentLoseNoWriteUnderALock(t *testing.T) {
	for locked, want := range map[bool]int{false: 1, true: 10} {
		virtually(t, func(ctx context.Context, t *testing.T) {
			var (
				locks  statemachine.Locks[string]
				parent atomic.Pointer[[]int]
				group  sync.WaitGroup
			)
			parent.Store(new([]int))
			for child := range 10 {
				group.Go(func() {
					if locked {
						unlock, err := locks.Lock(ctx, "parent")
						wantEqual(t, "error", err, nil)
						defer unlock()
					}
					_, err := machine().WhenSettled(ctx, answers("available").get, func(context.Context, *object) error {
						children := append(slices.Clone(*parent.Load()), child)
						time.Sleep(time.Second)
						parent.Store(&children)
						return nil
					})
					wantEqual(t, "error", err, nil)
				})
			}
			group.Wait()
			wantEqual(t, "children", len(*parent.Load()), want)
		})
	}
}

// A deadlock would end a caller that has no patience of its own with ErrTimedOut.
func TestRandomCallersNeverShareAKeyOrDeadlockAndLeaveNothingBehind(t *testing.T) {
	for seed := range uint64(200) {
		virtually(t, func(ctx context.Context, t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 3))
			// Whole seconds make arrivals, releases and deadlines coincide.
			upTo := func(seconds int) time.Duration { return time.Duration(random.IntN(seconds)) * time.Second }
			var (
				locks statemachine.Locks[int]
				held  [6]atomic.Int32
				group sync.WaitGroup
			)
			for caller := range int32(30) {
				keys, arrives, works, patience := make([]int, random.IntN(5)), upTo(20), upTo(4), upTo(10)
				for i := range keys {
					keys[i] = random.IntN(len(held))
				}
				group.Go(func() {
					time.Sleep(arrives)
					ctx, asked, impatient := ctx, time.Now(), caller%3 == 0
					if impatient {
						ctx = within(t, patience)
					}
					unlock, err := locks.Lock(ctx, keys...)
					defer unlock()
					if err != nil {
						if !impatient || !errors.Is(err, statemachine.ErrTimedOut) || time.Since(asked) != patience {
							t.Errorf("seed %d, caller %d: %v", seed, caller, err)
						}
						return
					}
					for _, key := range keys {
						if other := held[key].Swap(caller + 1); other != 0 && other != caller+1 {
							t.Errorf("seed %d: callers %d and %d both hold key %d", seed, caller, other-1, key)
						}
					}
					time.Sleep(works)
					for _, key := range keys {
						held[key].Store(0)
					}
					clear(keys) // The slice is still the caller's,
					unlock()    // and a second unlock must free nobody else's key.
				})
			}
			group.Wait()
			wantEqual(t, "the Locks is as new", reflect.ValueOf(&locks).Elem().IsZero(), true)
		})
	}
}

func TestLocksServeInOrderOfArrivalAndLeaveOtherKeysFree(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		var (
			locks statemachine.Locks[rune]
			group sync.WaitGroup
		)
		start, got := time.Now(), make([]time.Duration, 5)
		for i, keys := range []string{"a", "ab", "b", "c", "ba"} {
			group.Go(func() {
				unlock, err := locks.Lock(ctx, []rune(keys)...)
				defer unlock()
				wantEqual(t, "error", err, nil)
				got[i] = time.Since(start)
				time.Sleep(time.Second)
			})
			synctest.Wait()
		}
		group.Wait()
		wantEqual(t, "times", fmt.Sprint(got), "[0s 1s 2s 0s 3s]")
	})
}

func TestALockThatIsGivenUpHoldsNothing(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		var locks statemachine.Locks[string]
		wantErr(t, errOf(locks.Lock(ctx, "taken")), nil)

		interrupted, cancel := context.WithCancel(ctx)
		time.AfterFunc(time.Second, cancel)
		wantErr(t, errOf(locks.Lock(interrupted, "free", "taken")), context.Canceled)
		wantErr(t, errOf(locks.Lock(interrupted, "free")), context.Canceled)
		err := errOf(locks.Lock(within(t, time.Minute), "free", "taken"))
		wantErr(t, err, statemachine.ErrTimedOut)
		wantEqual(t, "detail", statemachine.Diagnostic("the rule", err).Detail(),
			"For the rule: timed out after 1m0s of waiting for other changes to the same object to finish.\n\n"+
				"This change was not sent. Raise the timeout, or run again.")
		wantErr(t, errOf(locks.Lock(ctx, "free")), nil)
	})
}
