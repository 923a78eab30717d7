package statemachine_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/retry"

	"github.com/providerkit/providerkit/statemachine"
)

// These benchmarks count calls and lag in virtual time, so each runs once and
// reports no ns/op. Both waiters meet the same completion times. Lag is the time
// from an object's completion until its waiter returns.

const (
	patience = 24 * time.Hour
	pageSize = 100
)

// A distribution maps a quantile to a completion time.
type distribution func(q float64) time.Duration

func logUniform(from, to time.Duration) distribution {
	return func(q float64) time.Duration {
		return time.Duration(float64(from) * math.Pow(float64(to)/float64(from), q))
	}
}

func logNormal(median time.Duration) distribution {
	const sigma = 0.25
	return func(q float64) time.Duration {
		return time.Duration(float64(median) * math.Exp(sigma*math.Sqrt2*math.Erfinv(2*q-1)))
	}
}

// A workload is a number of objects to wait for, once for each seed.
type workload struct {
	times                       distribution
	seeds, objects, parallelism int
}

// A waitFunc waits for the object that is ready at a moment, counting API calls.
type waitFunc func(ctx context.Context, id int, ready time.Time) error

// A contender makes the waitFunc for one run.
type contender func(calls *atomic.Int64) waitFunc

// cost is a mean for each object.
type cost struct{ calls, lag float64 }

func statusAt(ready time.Time) string {
	if time.Now().Before(ready) {
		return "creating"
	}
	return "available"
}

func sdk(calls *atomic.Int64) waitFunc {
	return func(ctx context.Context, id int, ready time.Time) error {
		conf := retry.StateChangeConf{
			Pending: []string{"creating"}, Target: []string{"available"}, Timeout: patience,
			Refresh: func() (any, string, error) {
				calls.Add(1)
				return id, statusAt(ready), nil
			},
		}
		_, err := conf.WaitForStateContext(ctx)
		return err
	}
}

func alone(expected time.Duration) contender {
	m := machine()
	m.Expected = expected
	return func(calls *atomic.Int64) waitFunc {
		return func(ctx context.Context, _ int, ready time.Time) error {
			_, err := m.WaitFor(ctx, func(context.Context) (*object, error) {
				calls.Add(1)
				return &object{status: statusAt(ready)}, nil
			}, "available")
			return err
		}
	}
}

// shared lists the awaited objects by id, and pays one call for each page.
func shared(calls *atomic.Int64) waitFunc {
	var readyAt sync.Map
	poller := &statemachine.Poller[int, *object]{List: func(_ context.Context, ids []int) (map[int]*object, error) {
		calls.Add(int64((len(ids) + pageSize - 1) / pageSize))
		objects := make(map[int]*object, len(ids))
		for _, id := range ids {
			ready, _ := readyAt.Load(id)
			objects[id] = &object{status: statusAt(ready.(time.Time))}
		}
		return objects, nil
	}}
	return func(ctx context.Context, id int, ready time.Time) error {
		readyAt.Store(id, ready)
		_, err := machine().WaitFor(ctx, poller.Get(id), "available")
		return err
	}
}

func (w workload) measure(b *testing.B, c contender) cost {
	var calls, lag atomic.Int64
	inVirtualTime(b, func(t *testing.T) {
		calls.Store(0)
		lag.Store(0)
		for seed := range w.seeds {
			w.run(t, rand.New(rand.NewPCG(uint64(seed), 0)), c(&calls), &lag)
		}
	})
	n := float64(w.seeds * w.objects)
	return cost{float64(calls.Load()) / n, time.Duration(lag.Load()).Seconds() / n}
}

func (w workload) run(t *testing.T, random *rand.Rand, wait waitFunc, lag *atomic.Int64) {
	slots := make(chan struct{}, w.parallelism)
	var group sync.WaitGroup
	// Each object is drawn from its own slice of the distribution, in random order.
	for _, id := range random.Perm(w.objects) {
		takes := w.times((float64(id) + random.Float64()) / float64(w.objects))
		slots <- struct{}{}
		group.Go(func() {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			ready := time.Now().Add(takes)
			if err := wait(ctx, id, ready); err != nil {
				t.Error(err)
			}
			lag.Add(int64(time.Since(ready)))
			<-slots
		})
	}
	group.Wait()
}

// inVirtualTime borrows a testing.T, since synctest accepts no testing.B. With
// -count it calls f that many times.
func inVirtualTime(b *testing.B, f func(*testing.T)) {
	all := func(string, string) (bool, error) { return true, nil }
	if !testing.RunTests(all, []testing.InternalTest{{Name: "VirtualTime", F: func(t *testing.T) { synctest.Test(t, f) }}}) {
		b.FailNow()
	}
}

// compare reports a contender beside SDKv2, and fails unless target accepts them.
func compare(b *testing.B, name string, w workload, c contender, target func(ours, sdk cost) bool) {
	var ours, theirs cost
	b.Run(name, func(b *testing.B) {
		if b.N == 1 { // Larger values of N only repeat the report.
			log.SetOutput(io.Discard) // SDKv2 logs every poll.
			defer log.SetOutput(os.Stderr)
			ours, theirs = w.measure(b, c), w.measure(b, sdk)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(ours.calls, "calls")
		b.ReportMetric(theirs.calls, "calls-sdk")
		b.ReportMetric(ours.calls/theirs.calls, "calls/sdk")
		b.ReportMetric(ours.lag, "lag-s")
		b.ReportMetric(theirs.lag, "lag-s-sdk")
		b.ReportMetric(ours.lag/theirs.lag, "lag/sdk")
		if target != nil && !target(ours, theirs) {
			b.Errorf("missed the target: %+v against SDKv2's %+v", ours, theirs)
		}
	})
}

func BenchmarkSchedule(b *testing.B) {
	bounds := []time.Duration{500 * time.Millisecond, 2 * time.Second, 10 * time.Second, 30 * time.Second, 2 * time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour}
	compare(b, "all", workload{logUniform(bounds[0], time.Hour), 100, 400, 1}, alone(0), func(ours, sdk cost) bool {
		return ours.calls <= 0.93*sdk.calls && ours.lag <= 0.93*sdk.lag
	})
	for i, to := range bounds[1:] {
		compare(b, fmt.Sprint(bounds[i], "-", to), workload{logUniform(bounds[i], to), 10, 200, 1}, alone(0), nil)
	}
}

func BenchmarkExpected(b *testing.B) {
	const hint = 5 * time.Minute
	compare(b, "right", workload{logNormal(hint), 25, 400, 1}, alone(hint), func(ours, _ cost) bool {
		return ours.calls <= 30 && ours.lag <= 4.5
	})
	compare(b, "5x-too-long", workload{logNormal(hint / 5), 10, 200, 1}, alone(hint), nil)
	compare(b, "5x-too-short", workload{logNormal(hint * 5), 10, 200, 1}, alone(hint), nil)
}

func BenchmarkPoller(b *testing.B) {
	for _, times := range []struct {
		name string
		distribution
	}{{"500ms-1h", logUniform(500*time.Millisecond, time.Hour)}, {"about-5m", logNormal(5 * time.Minute)}} {
		compare(b, times.name+"/ten-at-a-time", workload{times.distribution, 10, 1000, 10}, shared, func(ours, sdk cost) bool {
			return ours.calls <= sdk.calls/4 && ours.lag < sdk.lag
		})
		compare(b, times.name+"/all-at-once", workload{times.distribution, 10, 1000, 1000}, shared, func(ours, sdk cost) bool {
			return ours.calls <= sdk.calls/60
		})
	}
}
