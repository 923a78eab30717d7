package statemachine_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/providerkit/providerkit/statemachine"
)

func answering(err error) func(context.Context) error {
	return func(context.Context) error { return err }
}

// sendTimes makes ten calls at once, and returns when each was sent.
func sendTimes(ctx context.Context, t *testing.T, l *statemachine.Limiter) []time.Duration {
	start, sent := time.Now(), make([]time.Duration, 10)
	atOnce(10, 10, func(i int) {
		if err := l.Do(ctx, func(context.Context) error { sent[i] = time.Since(start); return nil }); err != nil {
			t.Error(err)
		}
	})
	slices.Sort(sent)
	return sent
}

func TestWhichAnswersHoldBackEveryCaller(t *testing.T) {
	for script, held := range map[string]time.Duration{
		"200": 0, "404": 0, "403": 0, "503": 0, "409+": 0, "500+": 0,
		"429": time.Second, "429+": 2 * time.Second, "403+": 2 * time.Second, "503+": 2 * time.Second,
	} {
		virtually(t, func(ctx context.Context, t *testing.T) {
			l := new(statemachine.Limiter)
			client, _ := scripted(t, script)
			_ = l.Do(ctx, func(ctx context.Context) error { return send(ctx, client, http.MethodGet, "/") })
			sent := sendTimes(ctx, t, l)
			wantEqual(t, script+": the first", sent[0], held)
			if held == 0 {
				wantEqual(t, script+": the last", sent[9], 0)
				return
			}
			for i := range 9 {
				wantBetween(t, script+": a gap", sent[i+1]-sent[i], 20*time.Millisecond, time.Second/2)
			}
		})
	}
}

func TestTwoHundredCreatesKeepWithinALimitThatIsNotStated(t *testing.T) {
	for name, q := range map[string]quota{"bucket": bucket(20, 20), "window": fixedWindow(20, time.Second/2), "sliding": slidingWindow(20), "slow": bucket(2, 2), "slow window": slidingWindow(5)} {
		virtually(t, func(_ context.Context, t *testing.T) {
			r := rush{q, 200, 1, 50 * time.Millisecond}
			got := r.run(t, withLimiter(0))
			wantEqual(t, name+": failed", got.failed, 0)
			wantBetween(t, name+": refused", got.refused, 0, 0.05)
			wantBetween(t, name+": time taken", got.took, 0, times(r.least(), 1.15))
		})
	}
}

func TestThePaceRecovers(t *testing.T) {
	for name, c := range map[string]struct {
		refuses func(n int) bool
		within  time.Duration
	}{
		"from one early refusal":           {func(n int) bool { return n == 1 }, 30 * time.Second},
		"from one that seems to be a rate": {func(n int) bool { return n == 20 }, 70 * time.Second},
		// The pauses alone take 100 s.
		"from refusals that no pace avoids": {func(n int) bool { return n%30 == 0 }, 6 * time.Minute},
	} {
		virtually(t, func(_ context.Context, t *testing.T) {
			n := 0
			q := func() func() bool { return func() bool { n++; return !c.refuses(n) } }
			wantBetween(t, name, rush{q, 3000, 0, 50 * time.Millisecond}.run(t, withLimiter(0)).took, 0, c.within)
		})
	}
}

func TestRefusalsInAQuietTimeDoNotSlowTheNextRush(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		l := new(statemachine.Limiter)
		for range 3 {
			time.Sleep(20 * time.Second)
			_ = l.Do(ctx, answering(nil))
			_ = l.Do(ctx, answering(statemachine.RetryAfter(errThrottled, time.Second)))
		}
		wantBetween(t, "the tenth", sendTimes(ctx, t, l)[9], time.Second, 5*time.Second/2)
	})
}

func TestRefusalsWithNoAdviceSlowEveryCallerToAMinute(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		l, start, sent := new(statemachine.Limiter), time.Now(), []time.Duration(nil)
		for _, refused := range []bool{true, true, true, true, true, false, true, false} {
			_ = l.Do(ctx, func(context.Context) error {
				sent = append(sent, time.Since(start).Truncate(time.Second))
				return map[bool]error{true: statemachine.Throttled(errThrottled)}[refused]
			})
		}
		wantEqual(t, "sent", fmt.Sprint(sent), "[0s 1s 5s 21s 1m21s 2m21s 2m21s 2m22s]")
	})
}

func TestRefusedWritesSlowEveryCallerAlthoughReadsSucceed(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		l, writes := new(statemachine.Limiter), 0
		var group sync.WaitGroup
		var done atomic.Bool
		group.Go(func() {
			defer done.Store(true)
			_ = writers["Retry"](ctx, func(ctx context.Context) error {
				return l.Do(ctx, func(context.Context) error {
					writes++
					return map[bool]error{true: statemachine.Throttled(errThrottled)}[writes <= 4]
				})
			})
		})
		var longest time.Duration
		for !done.Load() {
			began := time.Now()
			wantErr(t, l.Do(ctx, answering(nil)), nil)
			longest = max(longest, time.Since(began))
			time.Sleep(100 * time.Millisecond)
		}
		group.Wait()
		wantBetween(t, "the longest that a read was held", longest, 59*time.Second, 70*time.Second)
	})
}

func TestARequestThatIsHeldPastItsDeadlineIsNotSentAndNotInDoubt(t *testing.T) {
	for name, write := range writers {
		for _, hold := range []time.Duration{55 * time.Second, time.Hour} {
			virtually(t, func(ctx context.Context, t *testing.T) {
				l, sent := new(statemachine.Limiter), 0
				_ = l.Do(ctx, answering(statemachine.RetryAfter(errThrottled, hold)))
				do := func(ctx context.Context) error { return l.Do(ctx, func(context.Context) error { sent++; return nil }) }

				interrupted, cancel := context.WithCancel(context.Background())
				time.AfterFunc(time.Second/10, cancel)
				err := write(interrupted, do)
				wantErr(t, err, context.Canceled)
				wantNot(t, err, statemachine.ErrInDoubt)

				err = write(within(t, time.Minute), do)
				wantErr(t, err, statemachine.ErrTimedOut, "not sent", "rate limit")
				wantNot(t, err, statemachine.ErrInDoubt)
				wantEqual(t, name+": sent", sent, 0)
			})
		}
	}
}

func TestAPollWithItsOwnTimeoutOutlastsALongHold(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		l, api := new(statemachine.Limiter), answers("available")
		_ = l.Do(ctx, answering(statemachine.RetryAfter(errThrottled, time.Minute)))
		_, err := machine().Settle(ctx, func(ctx context.Context) (o *object, err error) {
			ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
			defer cancel()
			err = l.Do(ctx, func(ctx context.Context) error { o, err = api.get(ctx); return err })
			return o, err
		})
		wantErr(t, err, nil)
		wantEqual(t, "polls", fmt.Sprint(api.polls), "[1m0s]")
	})
}

func TestAStatedLimit(t *testing.T) {
	virtually(t, func(ctx context.Context, t *testing.T) {
		l := &statemachine.Limiter{PerSecond: 4}
		wantEqual(t, "the tenth", sendTimes(ctx, t, l)[9], 2250*time.Millisecond)

		start := time.Now()
		wantErr(t, l.Do(ctx, func(ctx context.Context) error {
			return errors.Join(l.Do(ctx, answering(nil)), l.Do(ctx, answering(errForbidden)))
		}), errForbidden)
		wantEqual(t, "two within one", time.Since(start), 500*time.Millisecond)

		wantErr(t, (*statemachine.Limiter)(nil).Do(ctx, answering(errForbidden)), errForbidden)
		wantErr(t, l.Do(ctx, nil), statemachine.ErrInvalid)
		for _, bad := range []float64{-1, math.NaN()} {
			wantErr(t, (&statemachine.Limiter{PerSecond: bad}).Do(ctx, answering(nil)), statemachine.ErrInvalid, "PerSecond")
		}
	})
}
